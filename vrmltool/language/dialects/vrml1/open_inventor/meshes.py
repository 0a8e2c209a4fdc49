"""Restating Inventor's vertex shapes as an IndexedFaceSet, an IndexedLineSet or a PointSet, with explicit indices.

In Inventor, PER_VERTEX gives each corner the next value, and a shape without indices takes any binding in that way.
"""

from typing import NamedTuple

import numpy as np

from vrmltool.language.dialects.vrml1.bindings import CoordIndexRuns, Indices, is_given, per_part
from vrmltool.language.dialects.vrml1.factory import NodeFactory
from vrmltool.language.dialects.vrml1.inventor import consecutive_index, quad_corners, strip_corners
from vrmltool.language.dialects.vrml1.open_inventor.nodes import stand_in, unnamed
from vrmltool.language.dialects.vrml1.state import State
from vrmltool.language.scene import Node, new_node
from vrmltool.language.schema import VRML1

LINE_SETS = ("IndexedLineSet", "LineSet")
POINT_SETS = ("MarkerSet", "PointSet")
STRIP_SETS = ("IndexedTriangleMesh", "IndexedTriangleStripSet", "TriangleStripSet")
MESHES = frozenset({"FaceSet", "IndexedFaceSet", "QuadMesh", *LINE_SETS, *POINT_SETS, *STRIP_SETS})
# For each index field: the type of its binding node, and the meaning of DEFAULT and NONE.
BINDINGS = {
    "materialIndex": ("MaterialBinding", "OVERALL"),
    "normalIndex": ("NormalBinding", "PER_VERTEX_INDEXED"),
    "textureCoordIndex": ("TextureCoordinateBinding", "PER_VERTEX_INDEXED"),
}
BINDING_NODES = {
    (kind, value): new_node(VRML1[kind], {"value": value})
    for kind in ("MaterialBinding", "NormalBinding")
    for value in VRML1[kind].fields["value"].choices
}


class Layout(NamedTuple):
    """How the faces or lines of the new shape are made from the vertices of the old one."""

    written: Indices  # The old shape's coordIndex, or the one that it would have.
    positions: Indices | None = None  # The new coordIndex, as positions in `written`. None if it is the same.
    parts: Indices | None = None  # The strip or row of each new face. None if the parts are VRML 1.0's too.

    def rearranged(self, values: Indices) -> Indices:
        """A list that is laid out like the old coordIndex, laid out like the new one."""
        if self.positions is None:
            return values
        taken = values.take(self.positions, mode="clip").clip(0)
        return np.where(self.positions < 0, -1, taken).astype(np.int32)


def binding_of(field: str, state: State) -> str:
    kind, default = BINDINGS[field]
    value: str = state[kind]["value"]
    return default if value in ("DEFAULT", "NONE") else value


def restate_mesh(shape: Node, state: State, factory: NodeFactory) -> tuple[Node, State] | None:
    """The VRML 1.0 shape, and the properties that it needs in place of the current ones. None if it draws nothing."""
    if shape.kind.name in POINT_SETS:
        return _points(shape, state, factory)
    layout = _layout(shape, state, factory)
    if not len(layout.written if layout.positions is None else layout.positions):
        return None
    values = {"coordIndex": layout.rearranged(layout.written)}
    changes = {}
    for field, (kind, _) in BINDINGS.items():
        binding, index = _rebound(shape, field, binding_of(field, state), layout, factory)
        if index is not None:
            values[field] = index
        if kind in VRML1:
            changes[kind] = BINDING_NODES[kind, binding]
    return stand_in("IndexedLineSet" if shape.kind.name in LINE_SETS else "IndexedFaceSet", shape, **values), changes


def _rebound(shape: Node, field: str, binding: str, layout: Layout, factory: NodeFactory) -> tuple[str, Indices | None]:
    """The binding and the index field with which the new shape gets the values that the old one had."""
    is_indexed = binding.endswith("_INDEXED") and field in shape.kind.fields
    own = shape[field] if is_indexed and is_given(shape[field]) else None
    if binding.startswith("PER_VERTEX"):
        if own is not None and layout.positions is not None and layout.positions.max() >= len(own):
            factory.approximate(shape, None, f"{field} is shorter than coordIndex, so its last entry repeats", field)
        if is_indexed:
            return "PER_VERTEX_INDEXED", None if own is None else layout.rearranged(own)
        is_vertex = layout.written >= 0
        in_order = np.where(is_vertex, np.cumsum(is_vertex, dtype=np.int32) - 1, -1)
        return "PER_VERTEX_INDEXED", layout.rearranged(in_order)
    if binding.startswith("PER_PART") and layout.parts is not None:
        return "PER_FACE_INDEXED", per_part(own, int(layout.parts[-1]) + 1).entries[layout.parts]
    return binding, own


def _layout(shape: Node, state: State, factory: NodeFactory) -> Layout:
    kind = shape.kind.name
    if kind == "QuadMesh":
        corners = quad_corners(shape, factory, state)
        index = np.arange(corners.max(initial=-1) + 1, dtype=np.int32) + max(shape["startIndex"], 0)
        rows = np.arange(len(corners), dtype=np.int32) // max(shape["verticesPerRow"] - 1, 1)
        return Layout(index, _ended(corners), rows)
    index = shape["coordIndex"] if "coordIndex" in shape.kind.fields else consecutive_index(shape, factory, state)
    if kind not in STRIP_SETS:
        return Layout(index)
    factory.count_generated(len(index), shape, index)
    positions = _without_swaps(index) if kind == "IndexedTriangleMesh" else None
    runs = CoordIndexRuns(index if positions is None else positions)
    corners = strip_corners(runs)
    strips = np.repeat(np.arange(len(runs), dtype=np.int32), (runs.sizes - 2).clip(0))
    return Layout(index, _ended(corners if positions is None else positions[corners]), strips)


def _ended(faces: Indices) -> Indices:
    """The rows of a table as one index list, with -1 after each."""
    return np.insert(faces, faces.shape[1], -1, axis=1).ravel().astype(np.int32)


def _without_swaps(index: Indices) -> Indices:
    """The positions in the coordIndex of version 1.0's triangle mesh that make plain strips.

    There, -2 swaps the last two vertices. Repeating the earlier one has the same effect.
    """
    positions: list[int] = []
    for position, point in enumerate(index.tolist()):
        if point >= -1:
            positions.append(position if point >= 0 else -1)
        elif len(positions) > 1 and min(positions[-2:]) >= 0:
            positions.append(positions[-2])
    return np.array(positions, np.int32)


def _points(shape: Node, state: State, factory: NodeFactory) -> tuple[Node, State] | None:
    """A PointSet that starts at its first point, since Inventor counts the materials from there."""
    source = state["Coordinate3"]
    start = max(shape["startIndex"], 0)
    if shape.kind.name == "MarkerSet":
        factory.approximate(shape, None, "the markers of a MarkerSet become points")
    changes = {"MaterialBinding": BINDING_NODES["MaterialBinding", binding_of("materialIndex", state)]}
    if start:
        changes["Coordinate3"] = unnamed("Coordinate3", source, point=source["point"][start:])
        factory.count_generated(len(changes["Coordinate3"]["point"]), shape, source["point"])
    return stand_in("PointSet", shape, numPoints=shape["numPoints"]), changes
