"""Tells whether triangles form a closed surface, and measures the volume inside it.

A surface is closed if each edge is met as often in one direction as in the other, with points in the same place taken
as one. Sorting the edges would take several times as long as building the mesh, so a checksum stands in for that: each
edge adds a pseudo-random number, and the same edge in the other direction subtracts it. The checksums of several meshes
add up, modulo 2**64, so they also show which open surfaces close each other.
"""

import math

import numpy as np
from numpy.typing import NDArray

from vrmltool.common.maths import BATCH, Floats, Indices, lengths, triangle_crosses
from vrmltool.model.geometry.mesh import Mesh

Keys = NDArray[np.uint64]

WELD_BITS = 20  # Points are one if they agree to about a millionth of the size, as the digits in most files do.
ODD = np.uint64(0x9E3779B97F4A7C15)  # Multiplying by an odd number loses no bits, and this one spreads them well.


def weld_step(size: float, furthest: float) -> float:
    """Return the spacing of the grid on which points are compared, for shapes of a size, so far from the origin.

    The spacing is a power of two, so that 0 and other round numbers lie in the middle of a cell.
    """
    _, exponent = math.frexp(max(size, furthest * 2.0**-24, 1e-300))
    return math.ldexp(1.0, exponent - WELD_BITS)


def step_of(mesh: Mesh) -> float:
    return weld_step(float(np.ptp(mesh.box, axis=0).max()), float(np.abs(mesh.box).max()))


def point_keys(points: Floats, step: float) -> Keys:
    """Return a number for each point of a (..., 3) array, which is the same for points in one cell of the grid."""
    cells = np.rint(points / step).astype(np.int64).view(np.uint64)
    return _mixed(_mixed(_mixed(cells[..., 0]) + cells[..., 1]) + cells[..., 2])


def boundary_checksum(keys: Keys, triangles: Indices) -> Keys:
    """Return the checksum of the edges for each row of (k, n) point keys. It is 0 where the triangles are closed."""
    first, second = _mixed(keys), _mixed(~keys)
    total = np.zeros(len(keys), np.uint64)
    for start in range(0, len(triangles), BATCH):
        corners = triangles[start : start + BATCH].T
        xa, xb, xc = (first.take(column, axis=1) for column in corners)
        ya, yb, yc = (second.take(column, axis=1) for column in corners)
        # An edge from a to b adds xa * yb - xb * ya, and this is the sum of that over a triangle's three edges.
        total += ((xb - xa) * (yc - ya) - (xc - xa) * (yb - ya)).sum(axis=1, dtype=np.uint64)
    return total


def is_closed(mesh: Mesh) -> bool:
    """Whether a mesh of triangles is closed on its own."""
    return not boundary_checksum(point_keys(mesh.points[None], step_of(mesh)), mesh.indices)[0]


def is_sliver(mesh: Mesh) -> bool:
    """Whether each triangle of a mesh is a mere line or point, as are those that tessellators leave behind."""
    # The first triangle alone settles nearly every mesh.
    return _are_thin(mesh.points, mesh.indices[:1]) and _are_thin(mesh.points, mesh.indices)


def _are_thin(points: Floats, triangles: Indices) -> bool:
    """Whether no triangle is wider than about a millionth of its length."""
    corners = points[triangles]
    edges = corners - corners[:, (1, 2, 0)]
    squared_lengths = (edges * edges).sum(axis=2).max(axis=1)
    return bool((lengths(triangle_crosses(points, triangles)) <= squared_lengths * 2.0**-WELD_BITS).all())


def welded(mesh: Mesh) -> tuple[Floats, Indices]:
    """Return a mesh's points and triangles with its seams joined, so that the indices of a closed mesh are closed."""
    if not boundary_checksum(np.arange(len(mesh.points), dtype=np.uint64)[None], mesh.indices)[0]:
        return mesh.points, mesh.indices  # Points that merely touch stay apart, as the author has them.
    _, firsts, numbers = np.unique(point_keys(mesh.points, step_of(mesh)), return_index=True, return_inverse=True)
    order = firsts.argsort()
    return mesh.points[firsts[order]], order.argsort()[numbers][mesh.indices]


def cone_volume(mesh: Mesh) -> tuple[float, Floats]:
    """Return the signed volume between the triangles and the middle of their box, and the sum of their area vectors."""
    vectors = mesh.area_vectors()
    corners = mesh.points.take(mesh.indices[:, 0], axis=0) - mesh.box.mean(axis=0)
    return float(np.vdot(corners, vectors)) / 3, np.einsum("ij->j", vectors)


def _mixed(keys: Keys) -> Keys:
    for shift in (np.uint64(31), np.uint64(29)):
        keys = (keys + ODD) * ODD
        keys ^= keys >> shift
    return keys
