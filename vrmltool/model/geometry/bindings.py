"""Binds a node's colours, normals and texture coordinates to the corners of its mesh (6.17, 6.23, 6.24)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vrmltool.common.diagnostics import Sink, plural
from vrmltool.common.diagnostics.catalogue.running import MISSING_VALUES
from vrmltool.common.maths import FLOAT32_MAX, Floats, Indices, dot, normalised
from vrmltool.language.scene import Node
from vrmltool.model.geometry.mesh import Attribute, Mesh
from vrmltool.model.geometry.polygons import Polygons


class Layout(NamedTuple):
    """How the elements of a mesh came from a node's points and its runs. A run is a face or a polyline."""

    used: Indices | slice  # Which of the node's points the mesh kept.
    highest: int  # The highest index among them.
    numbers: Callable[[], Indices]  # Returns the number of each drawn run among all the node's runs.
    places: Callable[[], Indices]  # Returns the position in coordIndex of each corner of the drawn runs.
    by_run: Callable[[Indices], Indices]  # Expands one value for each run to one for each corner of the mesh.
    by_corner: Callable[[Indices], Indices]  # Does the same from one value for each of `places`.


class AttributeFields(NamedTuple):
    """The names of the fields that bind one kind of value."""

    node: str
    values: str
    indices: str
    per_vertex: str
    noun: str


COLOURS = AttributeFields("color", "color", "colorIndex", "colorPerVertex", "colour")
NORMALS = AttributeFields("normal", "vector", "normalIndex", "normalPerVertex", "normal")
TEX_COORDS = AttributeFields("texCoord", "point", "texCoordIndex", "", "texture coordinate")


class Binding:
    """One attribute of a node, captured as it is now so that a mesh can compute it later and yet never change."""

    def __init__(self, node: Node, kind: AttributeFields, holder: Node, sink: Sink) -> None:
        self._node = node
        self._kind = kind
        self._sink = sink
        self._values: Floats = holder[kind.values]
        self._index: Indices | None = node.values.get(kind.indices)
        self._per_vertex: bool = node.values.get(kind.per_vertex, True)
        self.is_valid = True

    @classmethod
    def of(cls, node: Node, kind: AttributeFields, sink: Sink) -> "Binding | None":
        holder = node.node_at(kind.node)
        return cls(node, kind, holder, sink) if holder and len(holder[kind.values]) else None

    def attribute(self, layout: Layout) -> Attribute:
        """Return the bound attribute. It keeps only the values in use, as thousands of shapes may share one list."""
        if self._index is not None and len(self._index):
            choices = self._indexed(self._index, layout.places() if self._per_vertex else layout.numbers())
        elif not self._per_vertex:
            choices = layout.numbers()
        elif layout.highest < len(self._values):
            return Attribute(self._values[layout.used])
        else:
            return Attribute(self._values[self._within(np.r_[layout.used])])
        choices = self._within(choices)
        values = self._values
        if len(values) > len(choices):
            kept, choices = np.unique(choices, return_inverse=True)
            values = values[kept]
        expand = layout.by_corner if self._per_vertex else layout.by_run
        return Attribute(values, expand(choices))

    def _indexed(self, index: Indices, places: Indices) -> Indices:
        if places[-1] >= len(index):
            self._report(self._kind.indices, f"{self._kind.indices} is too short, with {plural(len(index), 'number')}")
        choices = index.take(places, mode="clip")
        if choices.min() < 0:
            self._report(self._kind.indices, f"{self._kind.indices} has -1 where a {self._kind.noun} is needed")
            before = np.maximum.accumulate(np.where(index < 0, 0, np.arange(len(index))))
            choices = np.maximum(index[before.take(places, mode="clip")], 0)
        return choices

    def _within(self, choices: Indices) -> Indices:
        count = len(self._values)
        needed = int(choices.max()) + 1
        if needed <= count:
            return choices
        self._report(self._kind.node, f"the shape needs {plural(needed, self._kind.noun)} and has {count:,}")
        return np.minimum(choices, count - 1)

    def _report(self, field: str, message: str) -> None:
        self.is_valid = False
        self._sink.report(MISSING_VALUES, self._node.place(field), message)


def bound_colours(node: Node, layout: Layout, sink: Sink) -> Attribute | None:
    binding = Binding.of(node, COLOURS, sink)
    if not binding:
        return None
    values, indices = binding.attribute(layout)
    return Attribute(values.clip(0, 1), indices)


def _bound_normals(binding: Binding, layout: Layout, generate: Callable[[], Attribute], own: Indices) -> Attribute:
    """Return the node's normals at unit length, with generated ones in place of any that have no direction.

    `own` is the mesh's own indices. If the node has too few normals, all are generated.
    """
    values, indices = binding.attribute(layout)
    if not binding.is_valid:
        return generate()
    values = normalised(values.clip(-FLOAT32_MAX, FLOAT32_MAX))
    is_zero = dot(values, values) < 0.5
    if not is_zero.any():
        return Attribute(values, indices)
    values[is_zero] = (0, 0, 1)
    generated, generated_indices = generate()
    if indices is None:
        indices = own
    if generated_indices is None:
        generated_indices = own
    mended = np.where(is_zero[indices], len(values) + generated_indices, indices)
    return Attribute(np.concatenate((values, generated)), mended)


def surface_mesh(
    node: Node,
    polygons: Polygons,
    layout: Layout,
    default_normals: Callable[[], Attribute | None],
    default_tex_coords: Callable[[], Floats],
    sink: Sink,
) -> Mesh:
    """Build the mesh of an IndexedFaceSet or an ElevationGrid. The defaults serve where the node gives no values."""
    normal_binding = Binding.of(node, NORMALS, sink)
    tex_coord_binding = Binding.of(node, TEX_COORDS, sink)
    triangles = polygons.by_corner(polygons.corners)

    def fallback_normals() -> Attribute:
        return default_normals() or Mesh(polygons.points, triangles).flat_normals()

    def normals() -> Attribute | None:
        if normal_binding:
            return _bound_normals(normal_binding, layout, fallback_normals, triangles)
        return default_normals()

    def tex_coords() -> Attribute:
        if not tex_coord_binding:
            return Attribute(default_tex_coords())
        values, indices = tex_coord_binding.attribute(layout)
        return Attribute(values.clip(-FLOAT32_MAX, FLOAT32_MAX), indices)

    colours = bound_colours(node, layout, sink)
    mesh = Mesh(polygons.points, triangles, node["solid"], colours, normals, tex_coords)
    normal_node = node.node_at("normal")
    mesh.explicit_normals = normal_node["vector"] if normal_node else None
    mesh.has_explicit_tex_coords = bool(node.node_at("texCoord"))
    return mesh
