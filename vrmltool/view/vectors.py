"""Small pieces of linear algebra that cope with flat and collapsed coordinate systems."""

from typing import Any

import numpy as np

from vrmltool.geometry.arrays import Floats
from vrmltool.geometry.transforms import IDENTITY

X, Y, Z = IDENTITY[:3, :3]


def unit(vector: Any, fallback: Floats = Z) -> Floats:
    length = np.linalg.norm(vector)
    return np.asarray(vector) / length if 0 < length < np.inf else fallback


def inverse(matrix: Floats) -> Floats:
    """Of a 4x4 matrix. Along an axis that is scaled to nothing, every point maps to 0."""
    result = np.eye(4)
    if np.isfinite(matrix).all():
        result[:3, :3] = np.linalg.pinv(matrix[:3, :3])
        result[:3, 3] = -result[:3, :3] @ matrix[:3, 3]
    return result


def facing(backward: Any, up: Any, position: Any = (0, 0, 0)) -> Floats:
    """The rigid matrix whose Z axis is `backward` and whose Y axis is as near to `up` as it can be."""
    z = unit(backward)
    x = unit(np.cross(up, z), unit(np.cross(Z, z), X))
    matrix = np.eye(4)
    matrix[:3] = np.stack([x, np.cross(z, x), z, position], axis=1)
    return matrix


def rigid(matrix: Floats) -> Floats:
    """The matrix without its scale."""
    return facing(matrix[:3, 2], matrix[:3, 1], np.nan_to_num(matrix[:3, 3], posinf=0, neginf=0))
