"""Triangulates polygons."""

import copy
import math
from functools import cached_property

import mapbox_earcut
import numpy as np
from numpy.typing import NDArray

from vrmltool.common.limits import Limits
from vrmltool.common.maths import BATCH, Floats, Indices, dot, ranges, starts_of, triangle_crosses
from vrmltool.language.scene import Node

FLIPPED = -1e-9  # A fan triangle faces backwards if its share of the face's area is below this.
PAIRS_PER_TRIANGLE = 100  # Ear clipping is quadratic at worst, so this many pairs of corners count as a triangle.
PLANE_AXES = np.array(((1, 2), (2, 0), (0, 1)))  # The axes that remain when X, Y or Z is dropped.


class Polygons:
    """Faces of three corners or more. `corners` holds their point indices, face after face.

    A face is cut as a fan if that covers it exactly, and otherwise by ear clipping, whatever the
    node's `convex` says: the author meant the outline. `convex` decides only for a face that crosses itself.
    """

    def __init__(self, points: Floats, corners: Indices, sizes: Indices, node: Node, limits: Limits) -> None:
        self.points = points
        self.corners = corners
        self.sizes = sizes
        self.ccw: bool = node["ccw"]
        self._triangles: Indices | None = None  # Positions in `corners`, or None if all faces are triangles.
        self._faces: Indices | None = None  # The face of each triangle.
        if len(corners) > 3 * len(sizes):
            self._triangulate(node, limits)

    def by_corner(self, values: Indices) -> Indices:
        """Expand one value for each of `corners` to one for each corner of each triangle."""
        rows = values.reshape(-1, 3) if self._triangles is None else values[self._triangles]
        return rows if self.ccw else np.ascontiguousarray(rows[:, ::-1])

    def by_face(self, values: Indices) -> Indices:
        """Expand one value for each face to one for each corner of each triangle."""
        return (values if self._faces is None else values[self._faces]).repeat(3).reshape(-1, 3)

    @cached_property
    def _vectors(self) -> Floats:
        return triangle_crosses(self.points, self.corners.reshape(-1, 3))

    def face_vectors(self) -> Floats:
        """Return each face's normal, towards its front, with a length of twice the face's area."""
        return self._vectors if self.ccw else -self._vectors

    def non_planar(self, angle: float) -> NDArray[np.bool_]:
        """Return, for each face, whether one of its triangles' normals is further than `angle` from its own."""
        non_planar = np.zeros(len(self.sizes), bool)
        if self._triangles is None or self._faces is None:
            return non_planar
        for start in range(0, len(self._faces), BATCH):
            faces = self._faces[start : start + BATCH]
            own = self._crosses(self._triangles[start : start + BATCH])
            around = self._vectors.take(faces, axis=0)
            own_squares, face_squares = dot(own, own), dot(around, around)
            apart = dot(own, around) < math.cos(angle) * np.sqrt(own_squares) * np.sqrt(face_squares)
            non_planar[faces[apart & (own_squares > 1e-8 * face_squares)]] = True  # A sliver's normal means nothing.
        return non_planar

    def split(self, chosen: NDArray[np.bool_]) -> "Polygons":
        """Return the same triangles in the same order, with each triangle of a chosen face as a face of its own."""
        if self._triangles is None or self._faces is None or not chosen.any():
            return self
        whole_corners = (~chosen).repeat(self.sizes)  # The corners of the faces that stay whole.
        loose = chosen[self._faces]  # The triangles that become faces.
        places = self._triangles[loose]
        count = np.count_nonzero(loose)
        split = copy.copy(self)
        split.corners = np.concatenate((self.corners[whole_corners], self.corners[places].ravel()))
        split.sizes = np.concatenate((self.sizes[~chosen], np.full(count, 3, np.int32)))
        split._vectors = np.concatenate((self._vectors[~chosen], self._crosses(places)))
        split._triangles = (whole_corners.cumsum(dtype=np.int32) - 1)[self._triangles]
        split._triangles[loose] = np.arange(len(split.corners) - 3 * count, len(split.corners)).reshape(-1, 3)
        split._faces = ((~chosen).cumsum(dtype=np.int32) - 1)[self._faces]
        split._faces[loose] = np.arange(len(split.sizes) - count, len(split.sizes))
        return split

    def _crosses(self, places: Indices) -> Floats:
        return triangle_crosses(self.points, self.corners.take(places))

    def _triangulate(self, node: Node, limits: Limits) -> None:
        # 1. Cut every face as a fan. A face is concave if one of its triangles then faces backwards.
        counts = self.sizes - 2
        starts = starts_of(self.sizes)  # Each face's first corner.
        firsts = starts_of(counts)  # Each face's first triangle.
        faces = np.arange(len(counts), dtype=np.int32).repeat(counts)
        triangles = np.empty((len(faces), 3), np.int32)
        self._vectors = np.empty((len(counts), 3))
        self._triangles, self._faces = triangles, faces
        concave = np.empty(len(counts), bool)
        for start in range(0, len(counts), BATCH):
            batch = slice(start, start + BATCH)
            low = int(firsts[start])
            high = low + int(counts[batch].sum())
            fans, fan_faces = triangles[low:high], faces[low:high]
            fans[:, 0] = starts[batch].repeat(counts[batch])
            fans[:, 1] = np.arange(low + 1, high + 1) + 2 * fan_faces
            fans[:, 2] = fans[:, 1] + 1
            crosses = self._crosses(fans)
            places = firsts[batch] - low
            self._vectors[batch] = np.add.reduceat(crosses, places)
            around = self._vectors.take(fan_faces, axis=0)
            concave[batch] = np.logical_or.reduceat(dot(crosses, around) < FLIPPED * dot(around, around), places)
        if not concave.any():
            return

        # 2. Cut each concave quadrilateral along its other diagonal.
        (quads,) = (concave & (counts == 2)).nonzero()
        triangles[firsts[quads]] = starts[quads, None] + (1, 2, 3)
        triangles[firsts[quads] + 1] = starts[quads, None] + (1, 3, 0)

        # 3. Replace the fans of larger concave faces by ear clipping.
        (larger,) = (concave & (counts > 2)).nonzero()
        if len(larger):
            largest = int(self.sizes[larger].max())
            what = f"the work of cutting a concave face of {largest:,} corners into triangles"
            limits.check("triangles", largest**2 // PAIRS_PER_TRIANGLE, node.place(), what)
            clipped, owners = self._clip_ears(larger, starts[larger], node["convex"])
            keep = np.ones(len(counts), bool)
            keep[owners] = False
            self._triangles = np.concatenate((triangles[keep[faces]], clipped))
            self._faces = np.concatenate((faces[keep[faces]], owners))

    def _clip_ears(self, faces: Indices, starts: Indices, convex: bool) -> tuple[Indices, Indices]:
        """Triangulate concave faces, and return the triangles and the face of each. Faces that fail are left out."""
        # 1. Flatten each face by dropping the axis that is nearest to its normal.
        sizes, vectors = self.sizes[faces], self._vectors[faces]
        dropped = np.abs(vectors).argmax(axis=1)
        outlines = self.points[self.corners[ranges(starts, sizes), None], PLANE_AXES[dropped].repeat(sizes, axis=0)]
        firsts = starts_of(sizes)
        outlines -= outlines[firsts].repeat(sizes, axis=0)

        # 2. Cut the flat outlines.
        pieces = [
            mapbox_earcut.triangulate_float64(outlines[first : first + size], np.array((size,), np.uint32))
            for first, size in zip(firsts.tolist(), sizes.tolist(), strict=True)
        ]
        owners = np.arange(len(faces)).repeat([len(piece) // 3 for piece in pieces])
        triangles = np.concatenate(pieces).astype(np.int32).reshape(-1, 3) + starts[owners, None].astype(np.int32)

        # 3. Find each triangle's share of its face's area, and turn round the triangles that face backwards.
        face_areas = vectors[np.arange(len(faces)), dropped]
        shares = self._crosses(triangles)[np.arange(len(owners)), dropped[owners]] / face_areas[owners]
        triangles[shares < 0] = triangles[shares < 0, ::-1]
        if convex:  # If the areas do not add up, the outline crosses itself, and a browser would show the fan.
            is_valid = (np.abs(np.bincount(owners, np.abs(shares), len(faces)) - 1) < 0.01)[owners]
            triangles, owners = triangles[is_valid], owners[is_valid]
        return triangles, faces[owners]
