"""`vrml diff` finds a change of place, of size and of colour that is planted in each world, and names the parts.

A change is made through the Python API, in one node that is chosen at random, and the result is saved and compared with
the original file. Which parts it touches is read from `vrmltool.parts`, whose arrays keep their order.
"""

import json
import random
import warnings
from contextlib import chdir

import numpy as np

import vrmltool
from tests.corpus.check import SKIPPED, Check, Result
from tests.support import vrml
from vrmltool.nodes import Box, Cone, Coordinate, Cylinder, Material, Sphere, Transform

LEAST_SHARE = 0.99
GROWTH = 1.05
SHIFT = 0.02  # This is a fraction of the world's size.
SIZES = {
    Transform: "scale",
    Box: "size",
    Sphere: "radius",
    Cylinder: "height",
    Cone: "bottomRadius",
    Coordinate: "point",
}


def move(node, size):
    field = "translation" if isinstance(node, Transform) else "point"
    node[field] = np.add(node[field], (SHIFT * size, 0, SHIFT * size / 2))


def resize(node, _size):
    field = SIZES[type(node)]
    node[field] = np.multiply(node[field], GROWTH).tolist()


def recolour(node, _size):
    red, green, blue = np.clip(node.diffuseColor, 0, 1)
    node.diffuseColor = (red, green + (0.1 if green < 0.5 else -0.1), blue)


PLANTS = {"moved": (move, (Transform, Coordinate)), "resized": (resize, SIZES), "recoloured": (recolour, (Material,))}


def touched(before, after):
    """The names of the parts whose boxes or colours differ."""
    return {
        new.name
        for old, new in zip(before, after, strict=True)
        if np.abs(old.box - new.box).max() > 1e-3 * np.ptp(old.box, axis=0).max()
        or not np.array_equal(np.unique(old.colours, axis=0), np.unique(new.colours, axis=0))
    }


def parts_of_text(text, world, folder):
    """The parts of a text whose URLs are relative to the world's file, with each LOD at its finest level."""
    with chdir(world.parent):
        return vrmltool.parts(vrmltool.loads(text, root=folder), camera="fit")


def run(world, folder, scratch):
    warnings.simplefilter("ignore", vrmltool.LossWarning)
    try:
        original = vrmltool.load(world, root=folder)
        before = parts_of_text(original.dumps(), world, folder)
    except vrmltool.WorldError:
        return Result(SKIPPED)
    if not before:
        return Result(SKIPPED)
    size = float(np.ptp([corner for part in before for corner in part.box], axis=0).max())
    chance, planted, missed = random.Random(world.name), 0, []
    for verb, (plant, classes) in PLANTS.items():
        changed = original.copy()
        nodes = []
        for node_class in classes:
            nodes += changed.find(node_class)
        if not nodes:
            continue
        try:
            plant(chance.choice(nodes), size)
        except (ValueError, TypeError):  # The old value was out of range, or empty.
            continue
        after = parts_of_text(text := changed.dumps(), world, folder)
        if len(after) != len(before) or not (expected := touched(before, after)):
            continue  # The node is not drawn, or an interpolator sets its field at load.
        (scratch / "new.wrl").write_bytes(text.encode())
        ran = vrml("diff", world, scratch / "new.wrl", "--path", world, "--root", folder, "--format", "json")
        named = {change["name"] for change in json.loads(ran.stdout)["changes"] if change["change"] == verb}
        planted += 1
        if expected - named:
            missed.append(f"{verb} {min(expected - named)}")
    return Result("missed one" if missed else "found all", ", ".join(missed), data=(planted, len(missed)))


def conclude(results, report):
    planted, missed = map(sum, zip((0, 0), *(each.data for each in results.values() if each.data), strict=True))
    print(f"diff found {planted - missed:,} of {planted:,} planted changes, with every part that they touch")
    return planted - missed >= LEAST_SHARE * planted


CHECK = Check("diff_planted", run, quick=False, conclude=conclude)
