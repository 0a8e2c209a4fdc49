"""Rotations and matrices.

A matrix acts on column vectors, `matrix @ point`, so a parent's stands to the left of its child's.
A rotation is VRML's (x, y, z, angle), whose axis need not be of unit length; with a zero axis it does nothing.
A quaternion is (x, y, z, w).
"""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from vrmltool.geometry.arrays import Floats, lengths, normalised
from vrmltool.scene import Node

Vector: TypeAlias = Sequence[float] | Floats
Rotation: TypeAlias = tuple[float, float, float, float]
Quaternion: TypeAlias = tuple[float, float, float, float]

NO_ROTATION: Rotation = (0.0, 0.0, 1.0, 0.0)
IDENTITY: Floats = np.eye(4)
IDENTITY.flags.writeable = False

_TRANSFORM_FIELDS = ("translation", "rotation", "scale", "scaleOrientation", "center")


def quaternion_of(rotation: Vector) -> Quaternion:
    x, y, z, angle = map(float, rotation)
    if not (length := math.hypot(x, y, z)):
        return (0.0, 0.0, 0.0, 1.0)
    sine = math.sin(angle / 2)
    return (x / length * sine, y / length * sine, z / length * sine, math.cos(angle / 2))


def rotation_of(quaternion: Vector) -> Rotation:
    """With a unit axis, and an angle from 0 to 2 pi."""
    x, y, z, w = map(float, quaternion)
    if not (sine := math.hypot(x, y, z)):
        return NO_ROTATION
    return (x / sine, y / sine, z / sine, 2 * math.atan2(sine, w))


def quaternion_product(outer: Vector, inner: Vector) -> Quaternion:
    """The turn `inner`, and then the turn `outer`."""
    (x, y, z, w), (i, j, k, r) = map(float, outer), map(float, inner)
    return (
        w * i + x * r + y * k - z * j,
        w * j - x * k + y * r + z * i,
        w * k + x * j - y * i + z * r,
        w * r - x * i - y * j - z * k,
    )


def quaternion_of_matrix(matrix: Floats) -> Quaternion:
    """Of a pure rotation, 3 by 3 or 4 by 4. Its w is never negative."""
    (a, b, c), (d, e, f), (g, h, i) = matrix[:3, :3].tolist()
    # Each row is the quaternion times four of one of its own components; the longest is the best conditioned.
    rows = (
        (1 + a - e - i, b + d, c + g, h - f),
        (b + d, 1 - a + e - i, f + h, c - g),
        (c + g, f + h, 1 - a - e + i, d - b),
        (h - f, c - g, d - b, 1 + a + e + i),
    )
    x, y, z, w = rows[max(range(4), key=lambda row: rows[row][row])]
    length = math.hypot(x, y, z, w) * (-1 if w < 0 else 1)
    return (x / length, y / length, z / length, w / length)


def rotation_between(start: Vector, end: Vector) -> Rotation:
    """The shortest turn from one direction to another."""
    (ax, ay, az), (bx, by, bz) = map(float, start), map(float, end)
    x, y, z = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
    sine, cosine = math.hypot(x, y, z), ax * bx + ay * by + az * bz
    if sine > 1e-12 * abs(cosine):
        return (x / sine, y / sine, z / sine, math.atan2(sine, cosine))
    if cosine >= 0:
        return NO_ROTATION
    x, y, z = (0.0, az, -ay) if ay or az else (0.0, 1.0, 0.0)  # opposite: any axis at right angles serves
    length = math.hypot(x, y, z)
    return (x / length, y / length, z / length, math.pi)


def rotation_matrix(rotation: Vector) -> Floats:
    """3 by 3."""
    x, y, z, w = quaternion_of(rotation)
    return np.array(_rotation_entries(x, y, z, w)).reshape(3, 3)


def rotation_matrices(rotations: Floats) -> Floats:
    """(n, 3, 3) for (n, 4) rotations."""
    axes = rotations[:, :3]
    half = np.where(lengths(axes) > 0, rotations[:, 3] / 2, 0)
    x, y, z = normalised(axes).T * np.sin(half)
    return np.array(_rotation_entries(x, y, z, np.cos(half))).T.reshape(-1, 3, 3)


def _rotation_entries(
    x: float | Floats, y: float | Floats, z: float | Floats, w: float | Floats
) -> tuple[float | Floats, ...]:
    return (
        *(1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
        *(2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
        *(2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
    )


def compose(
    translation: Vector = (0, 0, 0),
    rotation: Vector = NO_ROTATION,
    scale: Vector = (1, 1, 1),
    scale_orientation: Vector = NO_ROTATION,
    center: Vector = (0, 0, 0),
) -> Floats:
    """The 4 by 4 matrix T C R SR S -SR -C (6.52)."""
    linear = rotation_matrix(rotation)
    if scale_orientation[3]:
        axes = rotation_matrix(scale_orientation)
        linear = linear @ (axes * scale) @ axes.T
    else:
        linear *= scale
    matrix = IDENTITY.copy()
    matrix[:3, :3] = linear
    matrix[:3, 3] = translation
    if any(center):
        matrix[:3, 3] += center - linear @ center
    return matrix


def transform_matrix(node: Node) -> Floats:
    """Of a Transform node."""
    return compose(*(node[name] for name in _TRANSFORM_FIELDS))


def texture_matrix(node: Node) -> Floats:
    """Of a TextureTransform: -C S R C T (6.49), 3 by 3, for (s, t, 1)."""
    cosine, sine = math.cos(node["rotation"]), math.sin(node["rotation"])
    matrix = np.eye(3)
    matrix[:2, :2] = np.diag(node["scale"]) @ ((cosine, -sine), (sine, cosine))
    matrix[:2, 2] = matrix[:2, :2] @ np.add(node["center"], node["translation"]) - node["center"]
    return matrix


def transform_points(matrix: Floats, points: Vector) -> Floats:
    """One point, or rows of them."""
    moved: Floats = points @ matrix[:3, :3].T + matrix[:3, 3]
    return moved


def cofactors(matrices: Floats) -> Floats:
    """What carries a cross product through a matrix, or through each of a stack; 3 by 3.

    It is the inverse transpose times the determinant, and exists for a flattening matrix too.
    """
    after, before = matrices[..., (1, 2, 0), :3], matrices[..., (2, 0, 1), :3]
    return after[..., (1, 2, 0)] * before[..., (2, 0, 1)] - after[..., (2, 0, 1)] * before[..., (1, 2, 0)]


def transform_normals(matrix: Floats, normals: Floats) -> Floats:
    """Rows of unit normals, which still point outwards after a mirroring."""
    carry = cofactors(matrix)
    return normalised(normals @ (carry.T if carry[0] @ matrix[0, :3] >= 0 else -carry.T))
