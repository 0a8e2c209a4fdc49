"""Khronos's validator finds no error in a .glb, still or baked, and trimesh finds the area and box of `vrml info`."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import trimesh

from tests.corpus.check import Check, Result
from tests.formats.gltf_reader import Glb
from tests.support import vrml
from tests.tools.export.measures import difference, info_of

VALIDATOR = Path(__file__).parents[3] / "build/gltf/node_modules/gltf-validator"
INSTALL = "npm install --prefix build/gltf gltf-validator"
SCRIPT = """
const [validator, ...files] = process.argv.slice(1);
const check = (file) => require(validator).validateBytes(new Uint8Array(require("fs").readFileSync(file)));
Promise.all(files.map(check)).then((all) => console.log(JSON.stringify(all.flatMap((one) => one.issues.messages))));
"""
ERROR, WARNING = 0, 1


def needs():
    return None if shutil.which("node") and VALIDATOR.is_dir() else f"Node.js, and `{INSTALL}`"


def issues_in(files):
    ran = subprocess.run(["node", "-e", SCRIPT, VALIDATOR, *files], capture_output=True, check=True, timeout=300)
    return json.loads(ran.stdout)


def measured_by_trimesh(file):
    scene = trimesh.load_scene(file)
    area, corners = 0.0, []
    for node in scene.graph.nodes_geometry:
        matrix, name = scene.graph[node]
        geometry = scene.geometry[name]
        points = geometry.vertices @ matrix[:3, :3].T + matrix[:3, 3]
        corners += [points.min(axis=0), points.max(axis=0)]
        if isinstance(geometry, trimesh.Trimesh):
            area += trimesh.triangles.area(points[geometry.faces]).sum()
    return area, (np.min(corners, axis=0), np.max(corners, axis=0)) if corners else None


def run(world, folder, scratch):
    still, baked = scratch / "still.glb", scratch / "baked.glb"
    vrml("export", world, "-o", still, "--root", folder)
    expected = info_of(world, folder)
    if not still.exists() or expected is None:
        return Result("refused", failed=still.exists() or expected is not None)
    vrml("export", world, "-o", baked, "--time", "0:2", "--fps", 5, "--root", folder)
    moving = baked.exists() and bool(Glb(baked.read_bytes())["animations"])
    issues = issues_in([still, baked] if moving else [still])
    errors, warnings = ({each["code"] for each in issues if each["severity"] == level} for level in (ERROR, WARNING))
    if errors:
        return Result("invalid", ", ".join(sorted(errors)), failed=True)
    if wrong := difference(measured_by_trimesh(still), expected):
        return Result("trimesh differs", wrong, failed=True)
    return Result("valid with warnings" if warnings else "valid", ", ".join(sorted(warnings)))


CHECK = Check("export: Khronos", run, quick=False, needs=needs)
