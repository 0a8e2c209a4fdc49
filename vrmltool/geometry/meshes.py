"""The mesh of each geometry node, built once and again only when the node has changed."""

from collections.abc import Callable, Hashable

import numpy as np

from vrmltool.diagnostics import Sink
from vrmltool.geometry import indexed, primitives
from vrmltool.geometry.bindings import LARGEST
from vrmltool.geometry.codes import MISSING_GEOMETRY
from vrmltool.geometry.elevation import elevation_grid
from vrmltool.geometry.extrusion import extrusion, extrusion_size
from vrmltool.geometry.mesh import Mesh, ScaledMesh
from vrmltool.scene import Node
from vrmltool.source.limits import Limits

PRIMITIVES: dict[str, Callable[[Node], Mesh | None]] = {
    "Box": primitives.box,
    "Cone": primitives.cone,
    "Cylinder": primitives.cylinder,
    "Sphere": primitives.sphere,
}


class Meshes:
    def __init__(self, sink: Sink, limits: Limits) -> None:
        self._sink = sink
        self._limits = limits
        self._built: dict[Node, tuple[object, Mesh | None]] = {}  # with the state that it was built from
        # By `_content`; the values are kept so that their ids stay theirs.
        self._shared: dict[Hashable, tuple[Mesh | None, list[dict[str, object]]]] = {}
        self._generated: dict[Node, int] = {}  # triangles, of Extrusions and Text
        self._all_generated = 0

    def of(self, node: Node) -> Mesh | None:
        """The mesh of a built-in geometry node, as `shape.node_at("geometry")` gives it; None if it draws nothing.

        It is the same object until the node, or a node in its fields, changes. The copies that a PROTO makes of
        one node have one mesh while they agree. Raises WorldError past the limit on triangles.
        """
        primitive = PRIMITIVES.get(node.kind.name)
        state: object = node.revision
        if not primitive:
            parts = [node, *(held for name in node.kind.node_fields if (held := node.node_at(name)))]
            state = (parts, [part.revision for part in parts])
        if (built := self._built.get(node)) and built[0] == state:
            return built[1]
        mesh = self._within_range(node, primitive(node)) if primitive else self._shared_or_new(parts)
        self._built[node] = (state, mesh)
        return mesh

    def _shared_or_new(self, parts: list[Node]) -> Mesh | None:
        if any(part.revision for part in parts):  # its arrays may have been changed in place
            return self._build(parts[0])
        content = tuple(map(_content, parts))
        if not (known := self._shared.get(content)):
            known = self._shared[content] = (self._build(parts[0]), [dict(part.values) for part in parts])
        return known[0]

    def _build(self, node: Node) -> Mesh | None:
        with np.errstate(all="ignore"):  # numbers that overflow are found in the result
            match node.kind.name:
                case "IndexedFaceSet":
                    mesh = indexed.face_set(node, self._sink, self._limits)
                case "IndexedLineSet":
                    mesh = indexed.line_set(node, self._sink)
                case "PointSet":
                    mesh = indexed.point_set(node, self._sink)
                case "ElevationGrid":
                    mesh = elevation_grid(node, self._sink, self._limits)
                case _:
                    mesh = self._generate(node)
        return self._within_range(node, mesh)

    def _generate(self, node: Node) -> Mesh | None:
        """A few lines of these can ask for millions of triangles, so the limit is on all of them together."""

        def afford(triangles: int) -> None:
            what = "the number of triangles in Extrusions and Text"
            self._limits.check("triangles", self._all_generated + triangles, node.place(), what)

        self._all_generated -= self._generated.pop(node, 0)
        mesh = None
        if node.kind.name == "Extrusion":
            afford(extrusion_size(node))
            mesh = extrusion(node, self._limits)
        elif node.kind.name == "Text":
            from vrmltool.geometry.text.layout import text  # most worlds need no fonts

            mesh = text(node, self._sink, afford)
        if mesh:
            self._generated[node] = mesh.triangle_count
            self._all_generated += mesh.triangle_count
        return mesh

    def _within_range(self, node: Node, mesh: Mesh | None) -> Mesh | None:
        if mesh is None or (max(mesh.scale) if isinstance(mesh, ScaledMesh) else np.abs(mesh.box).max()) <= LARGEST:
            return mesh
        message = f"the {node.kind.name} is not drawn: it reaches past the range of a 32-bit float"
        self._sink.report(MISSING_GEOMETRY, node.place(), message, lost=True)
        return None


def _content(node: Node) -> Hashable:
    """Equal for nodes whose values, but for the nodes that they hold, are the very same."""
    held = node.kind.node_fields
    values = node.values.items()
    return node.kind, *((name, id(v) if isinstance(v, np.ndarray) else v) for name, v in values if name not in held)
