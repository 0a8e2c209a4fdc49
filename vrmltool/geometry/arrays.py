"""Array types, and the vector arithmetic that numpy does slowly on rows of three."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.integer[Any]]

BATCH = 1 << 14  # rows worked on at a time, so that what lies between stays in the processor's cache


def cross(first: Floats, second: Floats) -> Floats:
    """Row by row. np.cross spends 30 microseconds on its axes, which thousands of small meshes feel."""
    (ax, ay, az), (bx, by, bz) = first.T, second.T
    product = np.empty(first.shape, first.dtype)
    product[:, 0] = ay * bz - az * by
    product[:, 1] = az * bx - ax * bz
    product[:, 2] = ax * by - ay * bx
    return product


def triangle_crosses(points: Floats, triangles: Indices) -> Floats:
    """Each triangle's normal, twice as long as its area."""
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
    """Rows of unit length. A row that is too short to have a direction becomes zero."""
    squares = dot(vectors, vectors)
    squares[squares < np.finfo(vectors.dtype).tiny] = np.inf
    return vectors / np.sqrt(squares)[:, None]


def sums_by(groups: Indices, vectors: Floats, count: int) -> Floats:
    """The sum of the rows in each of `count` groups."""
    sums = np.empty((count, vectors.shape[1]), vectors.dtype)
    for axis, column in enumerate(vectors.T):
        sums[:, axis] = np.bincount(groups, column, count)
    return sums


def starts_of(sizes: Indices) -> Indices:
    """Where each run begins, if runs of these sizes are laid end to end."""
    starts: Indices = sizes.cumsum(dtype=sizes.dtype) - sizes
    return starts


def ranges(starts: Indices, sizes: Indices) -> Indices:
    """start, start + 1, ... for each run, end to end."""
    shifts = (starts - starts_of(sizes)).repeat(sizes)
    shifts += np.arange(len(shifts))
    return shifts


def box_of(points: Floats) -> Floats:
    """The least and the greatest corner, as two rows."""
    columns = np.ascontiguousarray(points.T)  # reducing along the long axis is ten times faster
    return np.array((columns.min(axis=1), columns.max(axis=1)))
