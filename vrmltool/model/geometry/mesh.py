"""The Mesh, which is a geometry node as arrays."""

from collections.abc import Callable
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import Floats, Indices, box_of, lengths, normalised, triangle_crosses


class Topology(IntEnum):
    """The kind of element that a mesh is made of. The value is the number of corners of one element."""

    POINTS = 1
    LINES = 2
    TRIANGLES = 3


class Attribute(NamedTuple):
    """The colours, normals or texture coordinates of a mesh."""

    values: Floats
    indices: Indices | None = None  # These match the mesh's indices. None means one value for each point.


Deferred = Callable[[], Attribute | None]


class Mesh:
    """Triangles, line segments or points, at least one, in the node's own coordinates.

    - `points` (n, 3) are float64, within float32's range. Those of a Coordinate that the node leaves unused are gone.
    - `indices` is (m, 3), (m, 2) or (m, 1), int32, all valid. A triangle is counterclockwise seen from its front,
      whatever `ccw` said, and may have no area.
    - `colours` lie within 0..1. `normals` are of unit length. `normals` and `tex_coords` are worked out on first use.
    - The same picture is `unit` under the positive `scale`. All spheres have one `unit`, and so on for each
      primitive; any other mesh is its own. Draw `unit`, and key buffers by it.

    A mesh never changes, and its arrays may be a node's own: do not write to them. `vertices.py` has the
    form that a GPU takes, and `measures.py` areas in world coordinates.
    """

    scale: tuple[float, float, float] = (1.0, 1.0, 1.0)
    explicit_normals: Floats | None = None  # The vectors of the node's Normal node, if it has one.
    has_explicit_tex_coords = False
    has_seams = False  # Whether points are repeated along edges, as a primitive's are for its normals and texture.
    # On a round primitive's unit mesh, this returns that mesh with another number of segments, a multiple of 4.
    with_segments: "Callable[[int], Mesh] | None" = None

    def __init__(
        self,
        points: Floats,
        indices: Indices,
        solid: bool = False,
        colours: Attribute | None = None,
        normals: Deferred = lambda: None,
        tex_coords: Deferred = lambda: None,
    ) -> None:
        self.points = points
        self.indices = indices
        self.solid = solid  # Whether back faces are hidden.
        self.colours = colours
        self._normals = normals
        self._tex_coords = tex_coords

    @property
    def unit(self) -> "Mesh":
        return self

    @property
    def topology(self) -> Topology:
        return Topology(self.indices.shape[1])

    @property
    def triangle_count(self) -> int:
        return len(self.indices) if self.indices.shape[1] == Topology.TRIANGLES else 0

    @cached_property
    def normals(self) -> Attribute | None:
        """The normals, or None for lines, points and flat shading, where each triangle is lit by its plane's normal."""
        return self._normals()

    @cached_property
    def tex_coords(self) -> Attribute | None:
        """The texture coordinates, which are None only for lines and points."""
        return self._tex_coords()

    @cached_property
    def box(self) -> Floats:
        """The bounding box, as two rows: the least corner and the greatest."""
        return box_of(self.points)

    @cached_property
    def area(self) -> float:
        return float(lengths(self.area_vectors()).sum()) if self.triangle_count else 0.0

    def area_vectors(self) -> Floats:
        """Return each triangle's normal, with the triangle's area as its length."""
        vectors = triangle_crosses(self.points, self.indices)
        vectors /= 2
        return vectors

    def flat_normals(self) -> Attribute:
        """Return each triangle's own normal, which is what applies when `normals` is None."""
        vectors = normalised(self.area_vectors())
        vectors[~vectors.any(axis=1)] = (0, 0, 1)
        return Attribute(vectors, np.broadcast_to(np.arange(len(vectors))[:, None], self.indices.shape))

    def at_corners(self, attribute: Attribute, elements: int | slice | Indices = slice(None)) -> Floats:
        """Return the attribute's value at each corner of one element, or of several."""
        indices = self.indices if attribute.indices is None else attribute.indices
        return attribute.values[indices[elements]]


class ScaledMesh(Mesh):
    """A primitive: a shared unit mesh and a scale. It costs almost nothing until its own points are asked for."""

    def __init__(self, unit: Mesh, scale: tuple[float, float, float]) -> None:
        self._unit = unit
        self.scale = scale
        self.indices = unit.indices
        self.solid = unit.solid
        self.colours = None

    @property
    def unit(self) -> Mesh:
        return self._unit

    @cached_property
    def points(self) -> Floats:  # type: ignore[override]
        return self._unit.points * self.scale

    @cached_property
    def normals(self) -> Attribute | None:
        normals = self._unit.normals
        if normals is None:
            return None
        return Attribute(normalised(normals.values * min(self.scale) / self.scale), normals.indices)

    @cached_property
    def tex_coords(self) -> Attribute | None:
        return self._unit.tex_coords

    @cached_property
    def box(self) -> Floats:
        return self._unit.box * self.scale
