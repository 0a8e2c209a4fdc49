"""Finds which triangles meet along each edge, whichever shapes they belong to."""

from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import Floats, Indices, dot, lengths, ranges, starts_of
from vrmltool.model.geometry.closure import point_keys

MOST_NEIGHBOURS = 64  # For each unmatched side, on average this many points are tried as T-junctions.
JUNCTION_STEPS = 4  # A point within this many steps of the grid from a side lies on it.


class Sides(NamedTuple):
    """Sides of triangles, in runs that each lie along one edge."""

    starts: Indices  # The number of each side's first point, in the direction of its triangle's corners.
    ends: Indices
    corners: Indices  # Three times the number of its triangle, plus the number of the corner where it starts.
    runs: Indices  # The place where each run begins.

    @property
    def run_sizes(self) -> Indices:
        return np.diff(self.runs, append=len(self.starts))


def welded(points: Floats, triangles: Indices, step: float) -> tuple[Floats, Indices]:
    """Return the points and the triangles, with the points in one cell of a grid taken as one."""
    _, firsts, numbers = np.unique(point_keys(points, step), return_index=True, return_inverse=True)
    return points[firsts], numbers[triangles]


def matched_sides(points: Floats, triangles: Indices, step: float) -> tuple[Sides, Sides]:
    """Return the sides that share both ends with another, and then the rest, split and matched at T-junctions."""
    sides = _sorted(triangles.ravel(), triangles[:, (1, 2, 0)].ravel(), np.arange(triangles.size))
    sizes = sides.run_sizes
    is_shared = (sizes > 1).repeat(sizes)
    runs = starts_of(sizes[sizes > 1])
    shared = Sides(sides.starts[is_shared], sides.ends[is_shared], sides.corners[is_shared], runs)
    starts, ends, corners = (column[~is_shared] for column in sides[:3])
    return shared, _split_at_junctions(points, starts, ends, corners, step)


def _sorted(starts: Indices, ends: Indices, corners: Indices) -> Sides:
    keys = np.minimum(starts, ends).astype(np.int64) << 32 | np.maximum(starts, ends)
    order = keys.argsort(kind="stable")
    return Sides(starts[order], ends[order], corners[order], np.flatnonzero(np.diff(keys[order], prepend=-1)))


def _split_at_junctions(points: Floats, starts: Indices, ends: Indices, corners: Indices, step: float) -> Sides:
    """Split unmatched sides where others end on them, as where one face has more points than its neighbour."""
    if not len(starts):
        return _sorted(starts, ends, corners)
    # SciPy is slow to import, and a closed model does without it.
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    # 1. Join the loose ends that are all but equal, and yet fell into different cells of the grid.
    loose = np.union1d(starts, ends)
    pairs = KDTree(points[loose]).query_pairs(JUNCTION_STEPS * step, output_type="ndarray")
    _, groups = connected_components(coo_array((np.ones(len(pairs)), pairs.T), (len(loose), len(loose))))
    kept = loose[np.unique(groups, return_index=True)[1]]
    starts, ends = kept[groups[loose.searchsorted((starts, ends))]]
    starts, ends, corners = (column[starts != ends] for column in (starts, ends, corners))

    # 2. Find the loose ends near each side. If there are too many, the sides with the most stay whole.
    tree = KDTree(points[kept])
    vectors = points[ends] - points[starts]
    middles, radii = points[starts] + vectors / 2, lengths(vectors) / 2 - step / 2
    counts = tree.query_ball_point(middles, radii.clip(0), return_length=True)
    order = counts.argsort(kind="stable")
    affordable = counts[order].cumsum() <= MOST_NEIGHBOURS * max(len(starts), 50_000)
    tried = order[affordable & (counts[order] > 0)]
    near = tree.query_ball_point(middles[tried], radii[tried].clip(0))
    owners = tried.repeat(counts[tried])
    junctions = kept[np.concatenate(near)] if len(tried) else kept[:0]

    # 3. Keep those that lie on the side.
    offsets, along = points[junctions] - points[starts[owners]], vectors[owners]
    shares = dot(offsets, along) / dot(along, along)
    is_on = (lengths(offsets - shares[:, None] * along) <= JUNCTION_STEPS * step) & (shares > 0) & (shares < 1)

    # 4. Put each side's points in order, and join each to the next.
    numbers = np.arange(len(starts))
    owners = np.concatenate((numbers, owners[is_on], numbers))
    shares = np.concatenate((np.zeros(len(starts)), shares[is_on], np.ones(len(starts))))
    chain = np.concatenate((starts, junctions[is_on], ends))[np.lexsort((shares, owners))]
    sizes = np.bincount(owners)
    places = ranges(starts_of(sizes), sizes - 1)
    return _sorted(chain[places], chain[places + 1], corners.repeat(sizes - 1))
