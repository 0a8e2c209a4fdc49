"""Splits triangles and lines along planes, and makes meshes of the pieces that a cut leaves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import Flags, Floats, Indices, normalised, transform_points
from vrmltool.model.geometry import Attribute, Mesh, Topology
from vrmltool.model.snapshot.cuts.regions import HalfSpace, Region


class Planes(NamedTuple):
    """The cuts as they apply to one shape or solid."""

    regions: Sequence[Region]
    tolerance: float  # A point this near to a plane lies in it.
    # What lies in the planes of these half-spaces goes too. So a solid's face is removed with the material behind it.
    inclusive: frozenset[HalfSpace] = frozenset()

    @property
    def half_spaces(self) -> list[HalfSpace]:
        return sorted({half for region in self.regions for half in region})

    def depths(self, half: HalfSpace, points: Floats) -> Floats:
        """Return how far each point lies within a half-space, which is negative outside it."""
        depths = half.sign * (points[..., half.axis] - half.position)
        return np.where(np.abs(depths) <= self.tolerance, 0, depths)

    def removes(self, points: Floats) -> Flags:
        """Return which of the (n, 3) points are taken away."""
        removed = np.zeros(len(points), bool)
        for region in self.regions:
            within = np.ones(len(points), bool)
            for half in region:
                depths = self.depths(half, points)
                within &= depths >= 0 if half in self.inclusive else depths > 0
            removed |= within
        return removed

    def split(self, corners: Floats) -> Floats:
        """Split (n, 2, k) lines or (n, 3, k) triangles until none crosses a plane.

        The first three of a corner's k numbers are its place in the world, and the rest are interpolated with it.
        """
        for half in self.half_spaces:
            depths = self.depths(half, corners)
            crosses = _crosses(depths)
            if crosses.any():
                corners = np.concatenate((corners[~crosses], _pieces(corners[crosses], depths[crosses])))
        return corners


def _crosses(depths: Floats) -> Flags:
    return np.asarray((depths > 0).any(axis=1) & (depths < 0).any(axis=1))


def _pieces(corners: Floats, depths: Floats) -> Floats:
    """Return the pieces of lines or triangles that all cross the plane. A triangle's pieces face as it does."""
    if corners.shape[1] == Topology.LINES:
        middles = crossing_points(corners[:, 0], corners[:, 1], depths[:, 0], depths[:, 1])
        return np.concatenate((np.stack((corners[:, 0], middles), 1), np.stack((middles, corners[:, 1]), 1)))
    (a, b, c), (depth_a, depth_b, depth_c) = lone_corner_first(corners, depths, depths > 0)
    on_ab, on_ac = crossing_points(a, b, depth_a, depth_b), crossing_points(a, c, depth_a, depth_c)
    # A corner in the plane leaves a piece with no area, which is dropped.
    beside_b = np.stack((on_ab, b, c), 1)[depth_b != 0]
    beside_c = np.stack((on_ab, c, on_ac), 1)[depth_c != 0]
    return np.concatenate((np.stack((a, on_ab, on_ac), 1), beside_b, beside_c))


def lone_corner_first(corners: Floats, depths: Floats, is_beyond: Flags) -> tuple[Floats, Floats]:
    """Return the (3, n, k) corners and (3, n) depths of triangles, each starting at the corner alone on its side."""
    lone = (is_beyond == (is_beyond.sum(axis=1) == 1)[:, None]).argmax(axis=1)
    turned = np.arange(len(corners)), (lone + np.arange(3)[:, None]) % 3
    return corners[turned], depths[turned]


def crossing_points(starts: Floats, ends: Floats, start_depths: Floats, end_depths: Floats) -> Floats:
    """Return where lines meet the plane. A line gives exactly the same point in either direction."""
    spans = start_depths - end_depths
    return starts * (-end_depths / spans)[:, None] + ends * (start_depths / spans)[:, None]


def cut_mesh(mesh: Mesh, matrix: Floats, planes: Planes, solid: bool) -> Mesh | None:
    """Return what is left of a mesh that `matrix` places in the world, in its own coordinates, or None if nothing."""
    # 1. Find the elements that cross a plane. The rest stay or go whole.
    points = transform_points(matrix, mesh.points)
    size = mesh.indices.shape[1]
    crosses = np.zeros(len(mesh.indices), bool)
    for half in planes.half_spaces:
        crosses |= _crosses(planes.depths(half, points)[mesh.indices])
    middles = np.sum([points[column] for column in mesh.indices.T], axis=0) / size
    whole = np.flatnonzero(~crosses & ~planes.removes(middles))

    # 2. Split them. Each corner carries its element's number, and its weights among that element's corners.
    crossing = np.flatnonzero(crosses)
    corners = np.empty((len(crossing), size, 4 + size))
    corners[..., :3] = points[mesh.indices[crossing]]
    corners[..., 3] = crossing[:, None]
    corners[..., 4:] = np.eye(size)
    corners = planes.split(corners)
    corners = corners[~planes.removes(corners[..., :3].mean(axis=1))]
    if not len(whole) + len(corners):
        return None
    sources, weights = np.rint(corners[:, 0, 3]).astype(np.intp), corners[..., 4:]

    # 3. Carry the points and the attributes over to the pieces.
    def carried(attribute: Attribute | None) -> Attribute | None:
        return attribute and Attribute(*_carried(mesh, attribute, whole, sources, weights))

    def normals() -> Attribute | None:
        attribute = carried(mesh.normals)
        return attribute and attribute._replace(values=normalised(attribute.values))

    new_points, indices = _carried(mesh, Attribute(mesh.points), whole, sources, weights)
    return Mesh(new_points, indices, solid, carried(mesh.colours), normals, lambda: carried(mesh.tex_coords))


def _carried(
    mesh: Mesh, attribute: Attribute, whole: Indices, sources: Indices, weights: Floats
) -> tuple[Floats, Indices]:
    """Return an attribute's values and indices for the whole elements and then the pieces, with no value unused."""
    indices = (mesh.indices if attribute.indices is None else attribute.indices)[whole]
    is_used = np.zeros(len(attribute.values), bool)
    is_used[indices] = True
    interpolated = (weights @ mesh.at_corners(attribute, sources)).reshape(-1, attribute.values.shape[1])
    new_indices = np.count_nonzero(is_used) + np.arange(len(interpolated)).reshape(-1, indices.shape[1])
    all_indices = np.concatenate(((is_used.cumsum() - 1)[indices], new_indices)).astype(np.int32)
    return np.concatenate((attribute.values[is_used], interpolated)), all_indices
