"""Vector, rotation and matrix arithmetic on numpy arrays. It depends on nothing else in the package.

A matrix acts on column vectors, `matrix @ point`, so a parent's matrix stands to the left of its child's.
A rotation is VRML's (x, y, z, angle), whose axis need not be of unit length; with a zero axis it does nothing.
A quaternion is (x, y, z, w). The functions accept degenerate input, such as a zero vector or a scale of 0.
"""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Number: TypeAlias = float | Floats
Vector: TypeAlias = Sequence[float] | Floats
Rotation: TypeAlias = tuple[float, float, float, float]
Quaternion: TypeAlias = tuple[float, float, float, float]

FLOAT32_MAX = float(np.finfo(np.float32).max)
BATCH = 1 << 14  # This many rows are processed at a time, so that temporary arrays stay in the processor's cache.
NEARLY_PARALLEL = 1e-6  # An arc of fewer radians is replaced by its chord.
NO_ROTATION: Rotation = (0.0, 0.0, 1.0, 0.0)
IDENTITY: Floats = np.eye(4)
IDENTITY.flags.writeable = False
X, Y, Z = IDENTITY[:3, :3]


def clamp(value: float, low: float = 0.0, high: float = 1.0) -> float:
    return min(max(value, low), high)


def cross(first: Floats, second: Floats) -> Floats:
    """Return the cross products of two vectors, or of two arrays row by row.

    It is ten times quicker than np.cross for small arrays.
    """
    (ax, ay, az), (bx, by, bz) = first.T, second.T
    product = np.empty(first.shape, first.dtype)
    product[..., 0] = ay * bz - az * by
    product[..., 1] = az * bx - ax * bz
    product[..., 2] = ax * by - ay * bx
    return product


def triangle_crosses(points: Floats, triangles: Indices) -> Floats:
    """Return each triangle's normal, with a length of twice the triangle's area."""
    products = np.empty(triangles.shape)
    for start in range(0, len(triangles), BATCH):
        first, second, third = (points.take(column, axis=0) for column in triangles[start : start + BATCH].T)
        products[start : start + BATCH] = cross(second - first, third - first)
    return products


def dot(first: Floats, second: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->i", first, second)
    return products


def lengths(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def normalised(vectors: Floats) -> Floats:
    """Return the rows scaled to unit length. A row that is too short to have a direction becomes zero."""
    squares = dot(vectors, vectors)
    squares[squares < np.finfo(vectors.dtype).tiny] = np.inf
    return vectors / np.sqrt(squares)[:, None]


def sums_by(groups: Indices, vectors: Floats, count: int) -> Floats:
    """Return the sum of the rows in each of `count` groups. `groups` has each row's group number."""
    sums = np.empty((count, vectors.shape[1]), vectors.dtype)
    for axis, column in enumerate(vectors.T):
        sums[:, axis] = np.bincount(groups, column, count)
    return sums


def starts_of(sizes: Indices) -> Indices:
    """Return where each run begins if runs of these sizes are laid end to end."""
    starts: Indices = sizes.cumsum(dtype=sizes.dtype) - sizes
    return starts


def ranges(starts: Indices, sizes: Indices) -> Indices:
    """Return the concatenation of `range(start, start + size)` for each run."""
    shifts = (starts - starts_of(sizes)).repeat(sizes)
    shifts += np.arange(len(shifts))
    return shifts


def distinct(numbers: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return the distinct values among a few indices, in order. np.unique takes 9 ms to import numpy.ma."""
    return np.array(sorted(set(numbers.tolist())), np.intp)


def box_of(points: Floats) -> Floats:
    """Return the bounding box of the points as two rows: the least corner and the greatest."""
    columns = np.ascontiguousarray(points.T)  # Reducing along the long axis is ten times faster.
    return np.array((columns.min(axis=1), columns.max(axis=1)))


def runs_of(index: Indices) -> tuple[Indices, Indices]:
    """Split a coordIndex at its negative entries, and return the start and the size of each run that is not empty."""
    bounds = np.concatenate(((-1,), (index < 0).nonzero()[0], (len(index),)), dtype=np.int32)
    starts = bounds[:-1] + 1
    sizes = bounds[1:] - starts
    filled = sizes > 0
    return starts[filled], sizes[filled]


def quaternion_of(rotation: Vector) -> Quaternion:
    x, y, z, angle = map(float, rotation)
    if not (length := math.hypot(x, y, z)):
        return (0.0, 0.0, 0.0, 1.0)
    sine = math.sin(angle / 2)
    return (x / length * sine, y / length * sine, z / length * sine, math.cos(angle / 2))


def rotation_of(quaternion: Vector) -> Rotation:
    """Convert a quaternion to a rotation with a unit axis and an angle from 0 to 2 pi."""
    x, y, z, w = map(float, quaternion)
    if not (sine := math.hypot(x, y, z)):
        return NO_ROTATION
    return (x / sine, y / sine, z / sine, 2 * math.atan2(sine, w))


def quaternion_product(outer: Vector, inner: Vector) -> Quaternion:
    """Return the quaternion that turns by `inner` first and then by `outer`."""
    (x, y, z, w), (i, j, k, r) = map(float, outer), map(float, inner)
    return (
        w * i + x * r + y * k - z * j,
        w * j - x * k + y * r + z * i,
        w * k + x * j - y * i + z * r,
        w * r - x * i - y * j - z * k,
    )


def quaternion_of_matrix(matrix: Floats) -> Quaternion:
    """Convert a pure rotation matrix, 3 by 3 or 4 by 4, to a quaternion whose w is not negative."""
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


def rotation_of_matrix(matrix: Floats) -> Rotation:
    """Return the rotation that a pure rotation matrix performs, with an angle from 0 to pi."""
    return rotation_of(quaternion_of_matrix(matrix))


def rotation_between(start: Vector, end: Vector) -> Rotation:
    """Return the shortest rotation from one direction to another."""
    (ax, ay, az), (bx, by, bz) = map(float, start), map(float, end)
    x, y, z = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
    sine, cosine = math.hypot(x, y, z), ax * bx + ay * by + az * bz
    if sine > 1e-12 * abs(cosine):
        return (x / sine, y / sine, z / sine, math.atan2(sine, cosine))
    if cosine >= 0:
        return NO_ROTATION
    x, y, z = (0.0, az, -ay) if ay or az else (0.0, 1.0, 0.0)  # The directions are opposite, so any normal axis serves.
    length = math.hypot(x, y, z)
    return (x / length, y / length, z / length, math.pi)


def slerp(first: Sequence[float], second: Sequence[float], share: float) -> tuple[float, ...]:
    """Interpolate two rotations along the shorter arc.

    It uses plain floats, as numpy takes ten times as long over four numbers.
    """
    x, y, z, angle = first
    length = math.hypot(x, y, z)
    if length and x == second[0] and y == second[1] and z == second[2]:
        return x / length, y / length, z / length, angle + math.remainder(second[3] - angle, math.tau) * share
    ax, ay, az, aw = quaternion_of(first)
    bx, by, bz, bw = quaternion_of(second)
    cosine = ax * bx + ay * by + az * bz + aw * bw
    arc = math.acos(min(abs(cosine), 1.0))
    a, b = (1 - share, share) if arc < NEARLY_PARALLEL else (math.sin(arc * (1 - share)), math.sin(arc * share))
    if cosine < 0:
        b = -b
    x, y, z = a * ax + b * bx, a * ay + b * by, a * az + b * bz
    length = math.hypot(x, y, z)
    if not length:
        return 0.0, 0.0, 1.0, 0.0
    return x / length, y / length, z / length, 2 * math.atan2(length, a * aw + b * bw)


def rotation_matrix(rotation: Vector) -> Floats:
    """Return the 3 by 3 matrix of a rotation."""
    x, y, z, w = quaternion_of(rotation)
    return np.array(_rotation_entries(x, y, z, w)).reshape(3, 3)


def rotation_matrices(rotations: Floats) -> Floats:
    """Return the (n, 3, 3) matrices of (n, 4) rotations."""
    axes = rotations[:, :3]
    half = np.where(lengths(axes) > 0, rotations[:, 3] / 2, 0)
    x, y, z = normalised(axes).T * np.sin(half)
    return np.array(_rotation_entries(x, y, z, np.cos(half))).T.reshape(-1, 3, 3)


def _rotation_entries(x: Number, y: Number, z: Number, w: Number) -> tuple[Number, ...]:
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
    """Return the 4 by 4 matrix of a Transform's fields: T C R SR S -SR -C (6.52)."""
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


def transform_points(matrix: Floats, points: Vector) -> Floats:
    """Apply a 4 by 4 matrix to one point, or to rows of points."""
    moved: Floats = points @ matrix[:3, :3].T + matrix[:3, 3]
    return moved


def cofactors(matrices: Floats) -> Floats:
    """Return the 3 by 3 matrix that transforms cross products, for one matrix or for each of a stack.

    It is the inverse transpose times the determinant, and exists for a singular matrix too.
    """
    after, before = matrices[..., (1, 2, 0), :3], matrices[..., (2, 0, 1), :3]
    return after[..., (1, 2, 0)] * before[..., (2, 0, 1)] - after[..., (2, 0, 1)] * before[..., (1, 2, 0)]


def transform_normals(matrix: Floats, normals: Floats) -> Floats:
    """Apply a matrix to rows of normals. The results have unit length, and point outwards even after a mirroring."""
    carry = cofactors(matrix)
    return normalised(normals @ (carry.T if carry[0] @ matrix[0, :3] >= 0 else -carry.T))


def unit(vector: Any, fallback: Floats = Z) -> Floats:
    """Return the vector scaled to length 1, or `fallback` if its length is 0 or not finite."""
    length = np.linalg.norm(vector)
    return np.asarray(vector) / length if 0 < length < np.inf else fallback


def inverse(matrix: Floats) -> Floats:
    """Invert an affine 4 by 4 matrix. Along an axis that is scaled to nothing, every point maps to 0."""
    result = np.eye(4)
    if np.isfinite(matrix).all():
        result[:3, :3] = np.linalg.pinv(matrix[:3, :3])
        result[:3, 3] = -result[:3, :3] @ matrix[:3, 3]
    return result


def facing(backward: Any, up: Any, position: Any = (0, 0, 0)) -> Floats:
    """Return the rigid matrix whose Z axis is `backward` and whose Y axis is as near to `up` as it can be."""
    z = unit(backward)
    x = unit(cross(np.asarray(up, float), z), unit(cross(Z, z), X))
    matrix = np.eye(4)
    matrix[:3] = np.stack([x, cross(z, x), z, position], axis=1)
    return matrix


def rigid(matrix: Floats) -> Floats:
    """Return the matrix without its scale and shear."""
    return facing(matrix[:3, 2], matrix[:3, 1], np.nan_to_num(matrix[:3, 3], posinf=0, neginf=0))


def inverse_each(matrices: Floats) -> Floats:
    """Invert a stack of affine matrices. It is quicker than `inverse`, and treats degenerate ones alike."""
    matrices = np.where(np.isfinite(matrices).all(axis=(1, 2), keepdims=True), matrices, IDENTITY)
    try:
        linear = np.linalg.inv(matrices[:, :3, :3])
    except np.linalg.LinAlgError:  # Some axis is scaled to nothing.
        linear = np.linalg.pinv(matrices[:, :3, :3])
    inverses = matrices.copy()
    inverses[:, :3, :3] = linear
    inverses[:, :3, 3:] = -linear @ matrices[:, :3, 3:]
    return inverses
