"""Builds the mesh of each geometry node once, and again only when the node has changed."""

from collections.abc import Container, Hashable
from weakref import WeakValueDictionary

import numpy as np

from vrmltool.common.budget import Budget, Quantity
from vrmltool.common.diagnostics import Sink
from vrmltool.common.diagnostics.catalogue.running import MISSING_GEOMETRY
from vrmltool.common.maths import FLOAT32_MAX
from vrmltool.language.scene import Node
from vrmltool.model.geometry.elevation import elevation_grid
from vrmltool.model.geometry.extrusion import extrusion
from vrmltool.model.geometry.indexed import face_set, line_set, point_set
from vrmltool.model.geometry.mesh import Mesh, ScaledMesh
from vrmltool.model.geometry.primitives import box, cone, cylinder, sphere


def _text(node: Node, sink: Sink, budget: Budget) -> Mesh | None:
    from vrmltool.model.geometry.text.layout import text  # Most worlds need no fonts.

    return text(node, sink, budget)


# Each geometry type is in one of these tables. A primitive is a shared mesh under a scale, and costs nothing.
PRIMITIVES = {"Box": box, "Cone": cone, "Cylinder": cylinder, "Sphere": sphere}
# These meshes are no larger than the node's own lists, so they are counted after they are built.
LISTED = {
    "IndexedFaceSet": face_set,
    "IndexedLineSet": line_set,
    "PointSet": point_set,
    "ElevationGrid": elevation_grid,
}
# A few lines can ask for millions of triangles here, so these builders check the budget before they build.
GENERATED = {"Extrusion": extrusion, "Text": _text}
TRIANGLES_PER_ENTRY = 2  # The most that one height, point or index of a list that is written out can give.


class _Entry:
    """The mesh of one node, or of several that agree. Its triangles count against the budget while this exists."""

    __slots__ = ("__weakref__", "mesh", "values")

    def __init__(self, parts: list[Node]) -> None:
        self.mesh: Mesh | None = None
        self.values = [dict(part.values) for part in parts]  # Holding the arrays keeps their ids from being reused.


class MeshCache:
    """The meshes of one world. `_first_uses` maps the id of each array to the first mesh that used it."""

    def __init__(self, sink: Sink, budget: Budget) -> None:
        self._sink = sink
        self._budget = budget
        # Each mesh is kept with its node's revision, and a built one also with those of the nodes in that node.
        self._primitives: dict[Node, tuple[int, Mesh | None]] = {}
        self._built: dict[Node, tuple[object, _Entry]] = {}
        self._shared: WeakValueDictionary[Hashable, _Entry] = WeakValueDictionary()  # The keys come from `_content`.
        self._first_uses: WeakValueDictionary[int, _Entry] = WeakValueDictionary()

    def of(self, node: Node) -> Mesh | None:
        """Return the mesh of a built-in geometry node, or None if it draws nothing.

        The mesh is the same object until the node, or a node in its fields, changes. The copies that a PROTO makes of
        one node share a mesh while they agree. Raises WorldError past the limit on triangles.
        """
        if primitive := PRIMITIVES.get(node.kind.name):
            known = self._primitives.get(node)
            if known is None or known[0] != node.revision:
                known = self._primitives[node] = node.revision, self._within_range(node, primitive(node))
            return known[1]
        parts = [node]
        for name in node.kind.node_fields:
            if held := node.node_at(name):
                parts.append(held)
        state = (parts, [part.revision for part in parts])
        if node not in self._built or self._built[node][0] != state:
            self._built.pop(node, None)  # The old mesh does not count against the new one.
            self._built[node] = state, self._shared_or_new(parts)
        return self._built[node][1].mesh

    def keep_only(self, nodes: Container[Node]) -> None:
        """Forget the meshes of all other nodes."""
        self._primitives = {node: known for node, known in self._primitives.items() if node in nodes}
        self._built = {node: known for node, known in self._built.items() if node in nodes}

    def _shared_or_new(self, parts: list[Node]) -> _Entry:
        if any(part.revision for part in parts):  # A program may have changed its arrays in place.
            return self._build(parts)
        content = tuple(map(_content, parts))
        built = self._shared.get(content)
        if not built:
            built = self._shared[content] = self._build(parts)
        return built

    def _build(self, parts: list[Node]) -> _Entry:
        node = parts[0]
        built = _Entry(parts)
        is_generated = node.kind.name in GENERATED
        build = GENERATED[node.kind.name] if is_generated else LISTED[node.kind.name]
        with np.errstate(all="ignore"):  # `_within_range` finds the numbers that overflow.
            built.mesh = self._within_range(node, build(node, self._sink, self._budget))
        if built.mesh:
            counted = len(built.mesh.indices)
            if not is_generated:
                counted -= self._exempt_triangles(built)
            self._budget.spend(Quantity.TRIANGLES, counted, node.place(), built)
        return built

    def _exempt_triangles(self, built: _Entry) -> int:
        """Return how many triangles are not counted, because the file's size already bounds each list's first use."""
        entries = 0
        for values in built.values:
            for value in values.values():
                if not isinstance(value, np.ndarray):
                    continue
                first_user = self._first_uses.setdefault(id(value), built)
                if first_user is built:
                    entries += len(value)
        return TRIANGLES_PER_ENTRY * entries

    def _within_range(self, node: Node, mesh: Mesh | None) -> Mesh | None:
        if mesh is None:
            return None
        reach = max(mesh.scale) if isinstance(mesh, ScaledMesh) else np.abs(mesh.box).max()
        if reach <= FLOAT32_MAX:
            return mesh
        message = f"the {node.kind.name} is not drawn: it reaches past the range of a 32-bit float"
        self._sink.report(MISSING_GEOMETRY, node.place(), message, lost=True)
        return None


def _content(node: Node) -> Hashable:
    """Return a key that is equal for nodes with the very same values, leaving aside the nodes that they hold."""
    node_fields = node.kind.node_fields
    key: list[Hashable] = [node.kind]
    for name, value in node.values.items():
        if name not in node_fields:
            key.append((name, id(value) if isinstance(value, np.ndarray) else value))
    return tuple(key)
