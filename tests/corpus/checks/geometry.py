"""The area and box of each world's geometry nodes, one by one, against Coin3D's.

Each node is written alone, so that the two readers' differences over hierarchy, PROTOs and faults play no part.
"""

import json
import subprocess

import numpy as np

from tests.corpus.check import SKIPPED, Check, Result
from tests.support import load, write_world
from tests.tools.export.measures import difference
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.files.options import ReadOptions
from vrmltool.model.geometry import MeshCache

PYTHON = "/usr/bin/python3"  # Debian's, which has python3-pivy
KINDS = ("IndexedFaceSet", "ElevationGrid", "Extrusion")
MOST_NODES, MOST_TRIANGLES = 20, 20_000  # of one world; Coin3D hands each triangle to Python
SCRIPT = """
import json, sys
from pivy import coin

def triangles(path):
    source, found = coin.SoInput(), []
    source.openFile(path)
    root = coin.SoDB.readAll(source)
    root.ref()
    walk = coin.SoCallbackAction()
    keep = lambda _, action, *corners: found.append([corner.getPoint().getValue() for corner in corners])
    walk.addTriangleCallback(coin.SoShape.getClassTypeId(), keep, None)
    walk.apply(root)
    return found

print(json.dumps([triangles(path) for path in sys.argv[1:]]))
"""


def needs():
    ran = subprocess.run(f"{PYTHON} -c 'import pivy'", shell=True, capture_output=True, check=False)
    return "python3-pivy" if ran.returncode else None


def written(node):
    """With `convex FALSE`, since Coin3D otherwise fans a concave face."""
    words = ["convex FALSE"] * ("convex" in node.kind.fields)
    if coord := node.node_at("coord"):
        words.append(f"coord Coordinate {{ point {coord['point'].ravel().tolist()} }}")
    for name, value in node.values.items():
        if name in ("coordIndex", "height", "spine", "crossSection", "scale", "orientation"):
            words.append(f"{name} {value.ravel().tolist()}")
        elif name.endswith(("Dimension", "Spacing", "Cap")):
            words.append(f"{name} {str(value).upper()}")
    return f"Shape {{ geometry {node.kind.name} {{ {' '.join(words)} }} }}"


def sound_meshes(world):
    """Of the nodes that draw whole; Coin3D reads past the end of a short array."""
    found, triangles = {}, 0
    for node in (node for scope in world.scene.scopes() for node in scope.nodes if node.kind.name in KINDS):
        sink = Sink()
        mesh = MeshCache(sink, world.budget).of(node)
        if mesh and not sink.lost and triangles + mesh.triangle_count <= MOST_TRIANGLES:
            found[node] = mesh
            triangles += mesh.triangle_count
            if len(found) == MOST_NODES:
                break
    return found


def run(world, folder, scratch):
    try:
        meshes = sound_meshes(load(world, ReadOptions(folder)))
    except WorldError:
        return Result(SKIPPED)
    if not meshes:
        return Result(SKIPPED)
    files = [write_world(scratch / f"{number}.wrl", written(node)) for number, node in enumerate(meshes)]
    ran = subprocess.run([PYTHON, "-c", SCRIPT, *files], capture_output=True, timeout=120, check=False)
    if ran.returncode:
        return Result("Coin3D fails")
    wrong = []
    for (node, mesh), triangles in zip(meshes.items(), json.loads(ran.stdout.splitlines()[-1]), strict=True):
        corners = np.array(triangles or np.zeros((1, 3, 3)))
        area = np.linalg.norm(np.cross(*(corners[:, 1:] - corners[:, :1]).swapaxes(0, 1)), axis=1).sum() / 2
        theirs = (area, (corners.min(axis=(0, 1)), corners.max(axis=(0, 1))))
        if found := difference(theirs, (mesh.area, mesh.box), tolerance=0.01):
            wrong.append(f"{node.kind.name} on line {node.place().locate().line}: Coin3D has {found}")
    detail = f"{len(wrong)} of {len(meshes)}; {wrong[0]}" if wrong else ""
    return Result("differs" if wrong else "same", detail, data=(len(meshes), len(wrong)))


def conclude(results, _report):
    compared, differing = np.sum([(0, 0), *(result.data for result in results.values() if result.data)], axis=0)
    print(f"geometry: {compared - differing} of {compared} nodes have Coin3D's area and box to 1%")
    return differing <= 0.03 * compared


CHECK = Check("geometry: Coin3D", run, quick=False, needs=needs, conclude=conclude)
