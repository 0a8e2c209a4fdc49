"""Compares an area and a box with those of `vrml info`, for the corpus checks."""

import json

import numpy as np

from tests.support import vrml


def info_of(world, folder):
    """The area and the box, or None if the world cannot be measured."""
    ran = vrml("info", world, "--format", "json", "--root", folder)
    if not ran.stdout.strip():
        return None
    info = json.loads(ran.stdout)
    return info["area"], info["box"]


def difference(found, expected, tolerance=1e-4):
    """What is wrong, or an empty string. Boxes agree to a share of their size."""
    (area, box), (expected_area, expected_box) = found, expected
    box, expected_box = (np.zeros(6) if each is None else np.ravel(each) for each in (box, expected_box))
    size = np.linalg.norm(expected_box[3:] - expected_box[:3])
    if not abs(area - expected_area) <= tolerance * expected_area + (1e-3 * tolerance * size) ** 2:
        return f"area {area:.7g} for {expected_area:.7g}"
    if not np.abs(box - expected_box).max() <= tolerance * size + 1e-12:
        return f"box {box.round(5).tolist()} for {expected_box.round(5).tolist()}"
    return ""
