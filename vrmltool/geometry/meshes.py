"""The mesh of each geometry node, built once and again only when the node has changed."""

from collections.abc import Callable
from typing import NamedTuple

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
INDEXED: dict[str, Callable[[Node, Sink], Mesh | None]] = {
    "IndexedFaceSet": indexed.face_set,
    "IndexedLineSet": indexed.line_set,
    "PointSet": indexed.point_set,
}


class Built(NamedTuple):
    state: list[object]
    mesh: Mesh | None


class Meshes:
    def __init__(self, sink: Sink, limits: Limits) -> None:
        self._sink = sink
        self._limits = limits
        self._built: dict[Node, Built] = {}

    def of(self, node: Node) -> Mesh | None:
        """The mesh of a built-in geometry node, as `shape.node_at("geometry")` gives it; None if it draws nothing.

        It is the same object until the node, or a node in its fields, changes.
        Raises WorldError past the limit on triangles.
        """
        state: list[object] = [node.revision]
        for name in node.kind.node_fields:
            if held := node.node_at(name):
                state += (held, held.revision)
        built = self._built.get(node)
        if built is None or built.state != state:
            built = self._built[node] = Built(state, self._within_range(node, self._build(node)))
        return built.mesh

    def _build(self, node: Node) -> Mesh | None:
        name = node.kind.name
        if name in PRIMITIVES:
            return PRIMITIVES[name](node)
        with np.errstate(all="ignore"):  # numbers that overflow are found in the result
            if name in INDEXED:
                return INDEXED[name](node, self._sink)
            if name == "ElevationGrid":
                return elevation_grid(node, self._sink, self._limits)
            if name == "Extrusion":
                self._limits.check("triangles", extrusion_size(node), node.place(), "the number of triangles")
                return extrusion(node)
        return None

    def _within_range(self, node: Node, mesh: Mesh | None) -> Mesh | None:
        if mesh is None or (max(mesh.scale) if isinstance(mesh, ScaledMesh) else np.abs(mesh.box).max()) <= LARGEST:
            return mesh
        message = f"the {node.kind.name} is not drawn: it reaches past the range of a 32-bit float"
        self._sink.report(MISSING_GEOMETRY, node.place(), message, lost=True)
        return None
