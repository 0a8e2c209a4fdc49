"""Converts 3 by 3 matrices to the fields of a Transform, with numbers that are fit to be written.

Points are columns.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from vrmltool.common.maths import NO_ROTATION, Floats, quaternion_of_matrix

Matrix: TypeAlias = Floats
Vector: TypeAlias = tuple[float, ...]

IDENTITY = np.eye(3)
DIGITS = 8  # Computed numbers keep a few more digits than single precision holds.
POSITION_DIGITS = 12  # Worlds in survey coordinates need more.
NOISE = 1e-5  # Exporters write matrices with six digits, so less shear or stretch than this is not meant.
THINNEST = 1e-6  # Where VRML97 forbids 0, this fraction of the largest dimension stands for it.
HUGE = 1e38


def tidy(number: float, digits: int = DIGITS) -> float:
    """Round away the noise of arithmetic, and clamp the number to single precision's range."""
    return float(f"{max(-HUGE, min(HUGE, number)):.{digits}g}") + 0.0


def tidy_vector(vector: Any, digits: int = DIGITS) -> Vector:
    numbers = [float(number) for number in vector]
    least = max(map(abs, numbers)) * 10.0**-digits
    return tuple([tidy(number, digits) if abs(number) > least else 0.0 for number in numbers])


def unit_axis(rotation: Vector) -> Vector:
    """Normalise a rotation's axis. VRML 1.0 takes any axis, but VRML97 needs one of unit length (5.8)."""
    length = math.hypot(*rotation[:3])
    if not length or not rotation[3]:
        return NO_ROTATION
    if abs(length - 1) < 1e-3:
        return rotation
    return (*tidy_vector([component / length for component in rotation[:3]]), rotation[3])


def axis_and_angle(matrix: Matrix) -> Vector:
    """Return the rotation of a pure rotation matrix, rounded for writing."""
    *axis, real = quaternion_of_matrix(matrix)
    length = math.hypot(*axis)
    angle = 2 * math.atan2(length, abs(real))
    if angle < 10.0**-DIGITS:
        return NO_ROTATION
    return (*tidy_vector([component / math.copysign(length, real) for component in axis]), tidy(angle))


def decompose(linear: Matrix) -> dict[str, Vector]:
    """Return the rotation, scale and scaleOrientation of a matrix that does not mirror, without the defaults."""
    scale = np.linalg.norm(linear, axis=0)
    turn = linear / np.where(scale > 0, scale, 1)
    fields = {}
    if np.abs(turn.T @ turn - IDENTITY).max() > NOISE:
        left, scale, right = np.linalg.svd(linear)
        # The signs of singular vectors are free, and both factors have to be rotations.
        left[:, 2] *= np.sign(np.linalg.det(left))
        right[2] *= np.sign(np.linalg.det(right))
        turn = left @ right
        fields["scaleOrientation"] = axis_and_angle(right.T)
        scale = np.where(scale > scale.max() * 1e-14, scale, 0)
    fields["rotation"] = axis_and_angle(turn)
    if np.abs(scale - 1).max() > NOISE / 5:
        fields["scale"] = thickened([tidy(factor) for factor in scale.tolist()])
    return {name: value for name, value in fields.items() if value != NO_ROTATION}


def thickened(sizes: list[float]) -> Vector:
    """Replace each size of 0 by a very small one."""
    thinnest = max(tidy((max(sizes) or 1) * THINNEST, 1), 1 / HUGE)
    return tuple([size if size >= 1 / HUGE else thinnest for size in sizes])
