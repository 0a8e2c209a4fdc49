"""trimesh reads each 3MF with the area, the box and the volume that `vrml info` gives, and finds it closed if we do."""

import json

import numpy as np
import trimesh
from pytest import approx

from tests.corpus.check import Check, Result
from tests.support import vrml
from tests.tools.export.measures import difference


def is_closed(mesh):
    """Whether each edge is used equally often in both directions. Unlike `is_watertight`, it lets solids touch."""
    edges = mesh.edges[:, 0] * len(mesh.vertices) + mesh.edges[:, 1]
    return np.array_equal(np.sort(edges), np.sort(mesh.edges[:, 1] * len(mesh.vertices) + mesh.edges[:, 0]))


def run(world, folder, scratch):
    ran = vrml("export", world, "-o", scratch / "out.3mf", "--root", folder)
    if ran.exit_code not in (0, 1):
        return Result(f"exit {ran.exit_code}", ran.stderr.strip()[-300:], failed=True)
    if not (scratch / "out.3mf").exists():
        return Result("refused")
    info = json.loads(vrml("info", world, "--format", "json", "--root", folder).stdout)
    if not info["area"]:  # trimesh cannot open a 3MF with nothing to build.
        return Result("no area")
    objects = trimesh.load_scene(scratch / "out.3mf", process=False).dump()
    whole = trimesh.util.concatenate(objects)
    # Lines, points and triangles that repeat a point are left out, and may have widened the box.
    is_whole = not (info["lines"] or info["points"]) and len(whole.faces) == info["triangles"]
    if wrong := difference((whole.area, whole.bounds), (info["area"], info["box"] if is_whole else whole.bounds)):
        return Result("differs", wrong, failed=True)
    if not info["closed"]:
        return Result("open")
    if not all(map(is_closed, objects)):
        return Result("not closed in the file", failed=True)
    whole.apply_translation(-whole.bounds.mean(axis=0))  # trimesh measures from the origin, which may be far away.
    if whole.volume != approx(info["volume"], rel=1e-4):
        return Result("differs", f"volume {whole.volume:.7g} for {info['volume']:.7g}", failed=True)
    return Result("closed, same volume")


CHECK = Check("export_3mf", run)
