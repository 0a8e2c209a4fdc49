"""Builds the meshes of IndexedFaceSet, IndexedLineSet and PointSet."""

from functools import partial
from typing import NamedTuple

import numpy as np

from vrmltool.common.budget import Budget
from vrmltool.common.diagnostics import Sink, plural
from vrmltool.common.diagnostics.catalogue.running import MISSING_GEOMETRY
from vrmltool.common.maths import Floats, Indices, box_of, ranges, runs_of, starts_of
from vrmltool.language.scene import Node
from vrmltool.model.geometry.bindings import Layout, bound_colours, surface_mesh
from vrmltool.model.geometry.mesh import Mesh
from vrmltool.model.geometry.normals import generated_normals
from vrmltool.model.geometry.polygons import Polygons

SPARSE = 8  # With this many times more points than corners, sorting the corners beats marking the points.


class DrawableRuns(NamedTuple):
    """The faces or polylines of a coordIndex that can be drawn."""

    points: Floats  # Only the points that the runs use.
    used: Indices | slice
    highest: int
    corners: Indices  # Indices into `points`, run after run.
    starts: Indices  # Where each run starts in coordIndex.
    sizes: Indices
    numbers: Indices | None  # The number of each run among all the node's runs, or None if none was left out.

    def all_numbers(self) -> Indices:
        return np.arange(len(self.sizes)) if self.numbers is None else self.numbers

    def places(self) -> Indices:
        return ranges(self.starts, self.sizes)


def face_set(node: Node, sink: Sink, budget: Budget) -> Mesh | None:
    runs = _runs(node, 3, "face", sink)
    if not runs:
        return None
    polygons = Polygons(runs.points, runs.corners, runs.sizes, node, budget.limits)
    layout = Layout(runs.used, runs.highest, runs.all_numbers, runs.places, polygons.by_face, polygons.by_corner)
    normals = partial(generated_normals, polygons, node["creaseAngle"])
    return surface_mesh(node, polygons, layout, normals, lambda: _box_mapping(runs.points), sink)


def line_set(node: Node, sink: Sink, budget: Budget) -> Mesh | None:
    runs = _runs(node, 2, "line", sink)
    if not runs:
        return None
    counts = runs.sizes - 1
    segments = ranges(starts_of(runs.sizes), counts)[:, None] + (0, 1)

    def by_line(values: Indices) -> Indices:
        return values.repeat(2 * counts).reshape(-1, 2)

    def by_corner(values: Indices) -> Indices:
        return values.take(segments)

    layout = Layout(runs.used, runs.highest, runs.all_numbers, runs.places, by_line, by_corner)
    return Mesh(runs.points, runs.corners[segments], colours=bound_colours(node, layout, sink))


def point_set(node: Node, sink: Sink, budget: Budget) -> Mesh | None:
    coord = node.node_at("coord")
    count = len(coord["point"]) if coord else 0
    if not coord or not count:
        return None
    order = np.arange(count, dtype=np.int32)
    layout = Layout(slice(0, count), count - 1, order.view, order.view, np.atleast_2d, np.atleast_2d)
    return Mesh(coord["point"], order[:, None], colours=bound_colours(node, layout, sink))


def _runs(node: Node, fewest: int, noun: str, sink: Sink) -> DrawableRuns | None:
    """Return the runs that have at least `fewest` corners and name only points that exist, or None if none does."""
    coord, index = node.node_at("coord"), node["coordIndex"]
    if not coord:
        return None
    points = coord["point"]
    starts, sizes = runs_of(index)  # A doubled -1 is not a run, and takes no colour.
    if not len(sizes):
        return None
    numbers = None
    highest = int(index.max())
    if highest < len(points) and sizes.min() >= fewest:
        corners = index[index >= 0]
    else:
        drawn = sizes >= fewest
        broken = drawn & (np.maximum.reduceat(index, starts) >= len(points))
        if count := int(broken.sum()):
            message = (
                f"{count:,} of {plural(len(sizes), noun)} cannot be drawn: "
                f"coordIndex goes up to {highest}, and the Coordinate has {plural(len(points), 'point')}"
            )
            sink.report(MISSING_GEOMETRY, node.place("coordIndex"), message, lost=True)
        (numbers,) = (drawn & ~broken).nonzero()
        if not len(numbers):
            return None
        starts, sizes = starts[numbers], sizes[numbers]
        corners = index[ranges(starts, sizes)]
        highest = int(corners.max())
    used, corners = _compacted(corners, highest + 1)
    return DrawableRuns(points[used], used, highest, corners, starts, sizes, numbers)


def _compacted(corners: Indices, count: int) -> tuple[Indices | slice, Indices]:
    """Return which points are used, and the corners renumbered. The work is linear in the corners, not in `count`."""
    if count > SPARSE * len(corners) + 1000:
        used, renumbered = np.unique(corners, return_inverse=True)
        return used, renumbered.astype(np.int32)
    marks = np.zeros(count, bool)
    marks[corners] = True
    if marks.all():
        return slice(0, count), corners
    return marks.nonzero()[0], (marks.cumsum(dtype=np.int32) - 1)[corners]


def _box_mapping(points: Floats) -> Floats:
    """Return the default texture coordinates: s runs along the box's longest side and t along the next (6.23)."""
    low, high = box_of(points)
    # Rounding in `high - low` must not break a tie that the author's numbers make.
    sides = ((high - low) / 2).astype(np.float32)  # They are halved so that they fit float32.
    axes = (-sides).argsort(kind="stable")[:2]
    mapped: Floats = (points[:, axes] - low[axes]) / ((high - low)[axes[0]] or 1)
    return mapped
