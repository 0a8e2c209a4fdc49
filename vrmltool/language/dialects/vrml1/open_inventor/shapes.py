"""Restating a shape and its state as a Separator of VRML 1.0 nodes, under the current draw style and light model."""

from collections.abc import Hashable

import numpy as np

from vrmltool.language.dialects.vrml1.bindings import CoordIndexRuns, bind
from vrmltool.language.dialects.vrml1.factory import NodeFactory
from vrmltool.language.dialects.vrml1.materials import component
from vrmltool.language.dialects.vrml1.open_inventor.grids import NURBS, nurbs_mesh, primitive_mesh
from vrmltool.language.dialects.vrml1.open_inventor.meshes import BINDING_NODES, MESHES, binding_of, restate_mesh
from vrmltool.language.dialects.vrml1.open_inventor.nodes import stand_in, unnamed
from vrmltool.language.dialects.vrml1.open_inventor.properties import START
from vrmltool.language.dialects.vrml1.shapes import SIZES
from vrmltool.language.dialects.vrml1.state import INITIAL, READS, State
from vrmltool.language.dialects.vrml1.textures import is_on
from vrmltool.language.scene import Node

TEXTS = ("AsciiText", "Text2", "Text3")
SHAPES = frozenset({*MESHES, *NURBS, *SIZES, *TEXTS, "WWWInline"})
Restated = tuple[Node, State] | None  # A VRML 1.0 shape, and the properties that replace the current ones for it.

# The geometry of a mesh depends on these properties, and not on its material or texture.
_MESH_READS = (
    "Coordinate3", "Coordinate4", "LinearProfile", "MaterialBinding", "NormalBinding", "ShapeHints",
    "TextureCoordinateBinding",
)  # fmt: skip
_UNLIT = {name: START[name] for name in ("Normal", "Texture2")}


class ShapeRestater:
    """Gives the same Separator for a shape that is drawn again with the same properties, so that a USE stays one."""

    def __init__(self, factory: NodeFactory) -> None:
        self._factory = factory
        self._geometries: dict[Hashable, Restated] = {}
        self._made: dict[Hashable, Node] = {}

    def separator(self, source: Node, state: State) -> Node | None:
        """The Separator with the shape's properties and the shape. None if nothing is drawn."""
        style = state["DrawStyle"]["style"]
        restated = None if style == "INVISIBLE" else self._geometry(source, state, style)
        if restated is None:
            return None
        shape, changes = restated
        state = state | changes
        if style == "POINTS" and "coordIndex" in shape.values:
            shape, changes = self._corners(shape, state)
            state |= changes
        if state["TextureCoordinate2"].kind.name == "TextureCoordinatePlane":
            shape, state["TextureCoordinate2"] = self._projected(shape, state)
        if state["LightModel"]["model"] == "BASE_COLOR":
            state["Normal"] = START["Normal"]
            state["Material"] = self._unlit(state["Material"], shape.kind.name in ("IndexedLineSet", "PointSet"))
        reads = READS.get(shape.kind.name, ("Material", "Texture2"))
        children = (*[state[name] for name in reads if state[name] is not INITIAL[name]], shape)
        if children not in self._made:
            self._made[children] = unnamed("Separator", source, children=list(children))
        return self._made[children]

    def _geometry(self, source: Node, state: State, style: str) -> Restated:
        kind = source.kind.name
        reads = _MESH_READS if kind in MESHES or kind in NURBS else ("MaterialBinding",)
        key = (source, style, *[state[name] for name in reads])
        if key not in self._geometries:
            restated = self._filled(source, state, style)
            if restated and style == "LINES" and restated[0].kind.name == "IndexedFaceSet":
                restated = self._edges(*restated)
            self._geometries[key] = restated
        return self._geometries[key]

    def _filled(self, source: Node, state: State, style: str) -> Restated:
        kind = source.kind.name
        if kind in MESHES:
            return restate_mesh(source, state, self._factory)
        if kind in NURBS:
            return nurbs_mesh(source, state, self._factory)
        if kind in SIZES and style != "FILLED":
            return primitive_mesh(source)
        changes = {"MaterialBinding": BINDING_NODES["MaterialBinding", binding_of("materialIndex", state)]}
        if kind not in ("Text2", "Text3"):
            return source, changes
        if kind == "Text3" and source["parts"] != {"FRONT"}:
            self._factory.approximate(source, None, "a Text3 becomes flat text", "parts")
        values = {name: source[name] for name in ("string", "spacing", "justification")}
        return stand_in("AsciiText", source, **values), changes

    def _edges(self, faces: Node, changes: State) -> Restated:
        """An IndexedLineSet with a closed line round each face."""
        runs = CoordIndexRuns(faces["coordIndex"])
        if not len(runs):
            return None
        self._factory.count_generated(len(runs), faces, faces["coordIndex"])
        ends = np.repeat(np.cumsum(runs.sizes), 2)
        closing = np.column_stack([runs.starts, np.full(len(runs), -1)]).ravel()
        positions = np.insert(np.flatnonzero(runs.is_vertex), ends, closing)
        values = {"coordIndex": np.where(positions < 0, -1, runs.index[positions])}
        binding = changes["MaterialBinding"]["value"]
        if binding != "OVERALL":
            per_vertex, entries, _ = bind(binding, faces["materialIndex"], runs)
            values["materialIndex"] = np.where(positions < 0, -1, entries[positions]) if per_vertex else entries
            binding = "PER_VERTEX_INDEXED" if per_vertex else "PER_FACE_INDEXED"
        rebound = {"MaterialBinding": BINDING_NODES["MaterialBinding", binding]}
        return stand_in("IndexedLineSet", faces, **values), changes | _UNLIT | rebound

    def _corners(self, shape: Node, state: State) -> tuple[Node, State]:
        """A PointSet with the points that faces or lines use. Each has the colour of its first use."""
        runs = CoordIndexRuns(shape["coordIndex"])
        self._factory.count_generated(len(runs.vertices), shape, shape["coordIndex"])
        points = state["Coordinate3"]["point"]
        used, firsts = np.unique(runs.vertices, return_index=True)
        firsts = firsts[used < len(points)]
        changes = {**_UNLIT, "Coordinate3": unnamed("Coordinate3", shape, point=points[runs.vertices[firsts]])}
        binding = state["MaterialBinding"]["value"]
        if binding != "OVERALL" and len(firsts):
            bound = bind(binding, shape["materialIndex"], runs)
            entries = bound.used(runs) if bound.per_vertex else np.repeat(bound.entries, runs.sizes)
            material = state["Material"]
            colours = {name: component(material, name, entries[firsts]) for name in material.values}
            changes["Material"] = unnamed("Material", material, **colours)
        return stand_in("PointSet", shape), changes

    def _projected(self, shape: Node, state: State) -> tuple[Node, Node]:
        """The shape without texture indices, and the coordinates that a TextureCoordinatePlane gives its points."""
        plane = state["TextureCoordinate2"]
        if shape.kind.name != "IndexedFaceSet" or not is_on(state["Texture2"]):
            if is_on(state["Texture2"]):
                self._factory.approximate(plane, None, "a texture is projected onto faces, and no longer onto others")
            return shape, START["TextureCoordinate2"]
        points = state["Coordinate3"]
        if (plane, points) not in self._made:
            self._factory.count_generated(len(points["point"]), shape, points["point"])
            projected = points["point"] @ np.array([plane["directionS"], plane["directionT"]]).T
            self._made[plane, points] = unnamed("TextureCoordinate2", plane, point=projected.round(7))
        values = {name: value for name, value in shape.values.items() if name != "textureCoordIndex"}
        return stand_in("IndexedFaceSet", shape, **values), self._made[plane, points]

    def _unlit(self, material: Node, is_line_or_point: bool) -> Node:
        """A Material that shows the diffuse colour whatever the lights are. Lines and points do so already."""
        key = (material, is_line_or_point)
        if key not in self._made:
            values = {"diffuseColor": material["diffuseColor"], "transparency": material["transparency"]}
            if not is_line_or_point:
                values.update(diffuseColor=np.zeros((1, 3)), emissiveColor=material["diffuseColor"])
            self._made[key] = stand_in("Material", material, **values)
        return self._made[key]
