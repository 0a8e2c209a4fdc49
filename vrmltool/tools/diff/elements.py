"""Decides whether two meshes have the same triangles, lines or points, whatever the order of their vertices."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import Floats, Indices, box_of, lengths, normalised, sums_by, triangle_crosses
from vrmltool.model.geometry import Topology

NEAR_VERTICES = 4  # Each vertex is joined to at most this many others, and through them to all that lie with it.


class Elements(NamedTuple):
    """A mesh in the world. A row of `vertices` has the place, and then a colour or such values in steps of 1."""

    vertices: Floats
    indices: Indices  # Triangles are counterclockwise in the world, seen from their fronts.


def same_sets(first: Floats, second: Floats, tolerance: float) -> bool:
    """Whether each row of either array is within the tolerance of some row of the other, in every column."""
    if first.shape == second.shape and np.abs(first - second).max(initial=0) <= tolerance:
        return True
    if not (len(first) and len(second)) or not np.abs(box_of(first) - box_of(second)).max() <= tolerance:
        return False
    first, second = np.unique(first, axis=0), np.unique(second, axis=0)
    return _nearest(first, second, tolerance) is not None and _nearest(second, first, tolerance) is not None


def same_elements(old: Elements, new: Elements, tolerance: float, precision: float) -> bool:
    """Whether each place is the same to `tolerance`, and the elements join the same vertices.

    Vertices of one mesh that are within `precision` of each other count as one. The meshes have as many elements.
    """
    # 1. Measure in steps of the tolerance. Most meshes that are the same list their vertices in the same order.
    steps = np.ones(new.vertices.shape[1])
    steps[:3] = tolerance
    old_rows, new_rows = old.vertices / steps, new.vertices / steps
    is_in_order = np.array_equal(old.indices, new.indices) and old_rows.shape == new_rows.shape
    if is_in_order and np.abs(old_rows - new_rows).max() <= 1:
        return True
    if not np.abs(box_of(old_rows) - box_of(new_rows)).max() <= 1:
        return False

    # 2. Give each distinct vertex of the new mesh a number, and each old vertex the number of the nearest new one.
    distinct, new_numbers = np.unique(new_rows, axis=0, return_inverse=True)
    old_numbers = _nearest(old_rows, distinct, 1.0)
    if old_numbers is None or _nearest(distinct, np.unique(old_rows, axis=0), 1.0) is None:
        return False
    welded = _welded(distinct, precision / tolerance)
    old_corners = welded[old_numbers][old.indices]
    new_corners = welded[new_numbers.ravel()][new.indices]

    # 3. Compare the elements by the numbers of their corners.
    old_only, new_only = _unmatched(_in_standard_order(old_corners), _in_standard_order(new_corners))
    if not len(old_only):
        return True
    if new.indices.shape[1] != Topology.TRIANGLES:
        return False
    return _cover_the_same(distinct[:, :3] * tolerance, old_only, new_only, precision)


def _nearest(rows: Floats, candidates: Floats, tolerance: float) -> Indices | None:
    """Return the number of the nearest candidate for each row, or None if some row has none within the tolerance."""
    from scipy.spatial import KDTree  # It takes a third of a second to import.

    distances, numbers = KDTree(candidates).query(rows, p=np.inf, distance_upper_bound=1.001 * tolerance)
    return np.asarray(numbers) if np.isfinite(distances).all() else None


def _welded(rows: Floats, distance: float) -> Indices:
    """Return, for each row, the number of one row that stands for all those which lie together with it."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    distances, neighbours = KDTree(rows).query(rows, NEAR_VERTICES, p=np.inf, distance_upper_bound=distance)
    is_near = np.isfinite(distances)
    graph = coo_array((is_near[is_near], (is_near.nonzero()[0], neighbours[is_near])), shape=(len(rows), len(rows)))
    _, clusters = connected_components(graph, directed=False)
    _, first_rows = np.unique(clusters, return_index=True)
    return np.asarray(first_rows[clusters])


def _in_standard_order(corners: Indices) -> Indices:
    """Start each element at its least corner. A triangle keeps its direction."""
    if corners.shape[1] != Topology.TRIANGLES:
        return np.sort(corners, axis=1)
    columns = (corners.argmin(axis=1)[:, None] + np.arange(3)) % 3
    return np.take_along_axis(corners, columns, axis=1)


def _unmatched(old: Indices, new: Indices) -> Sequence[Indices]:
    """Return the rows that only the old array has, and those that only the new one has. Repeated rows count."""
    rows, numbers = np.unique(np.concatenate((old, new)), axis=0, return_inverse=True)
    numbers = numbers.ravel()
    surplus = np.bincount(numbers[: len(old)], minlength=len(rows))
    surplus -= np.bincount(numbers[len(old) :], minlength=len(rows))
    return rows.repeat(np.maximum(surplus, 0), axis=0), rows.repeat(np.maximum(-surplus, 0), axis=0)


def _cover_the_same(points: Floats, old: Indices, new: Indices, precision: float) -> bool:
    """Whether two sets of triangles are the same flat faces, cut along other diagonals.

    Each triangle adds its facing to each of its edges, negated if it runs along the edge backwards, and negated again
    if it is an old one. Along a diagonal, the two triangles of a flat face cancel. Along the face's border, the old
    triangle cancels the new one. Any edge with a sum left over belongs to a face that only one mesh has.
    """
    triangles = np.concatenate((old, new))
    crosses = triangle_crosses(points, triangles)
    normals = normalised(crosses)
    # The facing is the normal with its squares and products. A triangle that is turned over has the opposite normal
    # and runs backwards too, so the normal alone would not show that.
    facings = np.column_stack((normals, normals * normals, normals * np.roll(normals, 1, axis=1)))
    facings[: len(old)] *= -1
    starts, ends = triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()

    # The thinner a triangle is, the less its rounded points say about its normal.
    longest_sides = lengths(points[ends] - points[starts]).reshape(-1, 3).max(axis=1)
    heights = lengths(crosses) / np.maximum(longest_sides, precision)
    slack = np.minimum(8 * precision / np.maximum(heights, precision), 3.0)

    edge_keys = np.minimum(starts, ends).astype(np.int64) * len(points) + np.maximum(starts, ends)
    edges, edge_numbers = np.unique(edge_keys, return_inverse=True)
    signed_facings = facings.repeat(3, axis=0) * np.sign(ends - starts)[:, None]
    left_over = lengths(sums_by(edge_numbers, signed_facings, len(edges)))
    return bool((left_over <= np.bincount(edge_numbers, slack.repeat(3), len(edges))).all())
