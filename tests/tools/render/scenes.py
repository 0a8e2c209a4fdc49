"""Small worlds to draw, and the standard's equation (4.14) written out to compare them with."""

import math

import numpy as np

from tests.support import load
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions
from vrmltool.tools.render.pictures import picture_of

SIDE = 65
EYE = np.array((0, 0, 10.0))
SPOTS = ((32, 32), (44, 26), (14, 40), (25, 55), (57, 9))  # pixels at which a wall is checked
DARK = "NavigationInfo { headlight FALSE }"


def draw(text, background=None, time=0, **options):
    options = {"size": (SIDE, SIDE), "camera": "world"} | options
    with simulate(load(text), RunOptions(**options)) as simulation:
        simulation.advance(time)
        return np.asarray(picture_of(simulation, background), int)


def wall(appearance="", fields="", half=5, z=0):
    """A square that faces the viewer, and at its usual size fills the picture."""
    points = f"-{half} -{half} {z}, {half} -{half} {z}, {half} {half} {z}, -{half} {half} {z}"
    faces = f"IndexedFaceSet {{ coord Coordinate {{ point [{points}] }} coordIndex [0 1 2 3] {fields} }}"
    return f"Shape {{ appearance Appearance {{ {appearance} }} geometry {faces} }}"


def glowing(colour, transparency=0):
    return f"material Material {{ diffuseColor 0 0 0 emissiveColor {colour} transparency {transparency} }}"


def point_at(x, y):
    """Where a pixel's ray from the default viewpoint meets the plane z = 0."""
    reach = 10 * math.tan(0.785398 / 2)
    return np.array(((2 * x + 1) / SIDE - 1, 1 - (2 * y + 1) / SIDE, 0)) * reach


def unit(vector):
    return np.array(vector) / np.linalg.norm(vector)


def assert_colour(pixel, colour):
    expected = 255 * np.clip(colour, 0, 1)
    assert np.abs(pixel - expected).max() <= 2, f"{pixel} is not {expected}"
