"""Translating a VRML 1.0 shape, with its state, into a Shape or a Group of them."""

import math
from collections.abc import Hashable
from itertools import product
from typing import Any

from vrmltool.language.dialects.vrml1.appearances import AppearanceNodes
from vrmltool.language.dialects.vrml1.factory import NodeFactory, copy_origin
from vrmltool.language.dialects.vrml1.materials import period
from vrmltool.language.dialects.vrml1.matrices import thickened, tidy
from vrmltool.language.dialects.vrml1.meshes import MeshTranslator, Part
from vrmltool.language.dialects.vrml1.state import INITIAL, State
from vrmltool.language.scene import Node, new_node
from vrmltool.language.schema import VRML1
from vrmltool.language.schema.fields import MFInt32, MFVec2f, MFVec3f
from vrmltool.language.schema.vrml1 import JUSTIFY

# The parts stand in the order in which materials are bound to them, each with its VRML97 field.
PARTS = {
    "Cone": {"SIDES": "side", "BOTTOM": "bottom"},
    "Cylinder": {"SIDES": "side", "TOP": "top", "BOTTOM": "bottom"},
}
SIZES = {
    "Cone": ("bottomRadius", "height"),
    "Cube": ("width", "height", "depth"),
    "Cylinder": ("radius", "height"),
    "Sphere": ("radius",),
}

# A cube's faces are front, back, left, right, top and bottom, each from its texture's lower left corner.
CUBE_CORNERS = MFVec3f.array([(x, y, z) for z, y, x in product((0.5, -0.5), (-0.5, 0.5), (-0.5, 0.5))])
CUBE_FACES = MFInt32.array([(*map(int, face), -1) for face in ("0132", "5467", "4026", "1573", "2376", "4510")])
_CUBE_STATE: State = {
    "Normal": INITIAL["Normal"],
    "MaterialBinding": new_node(VRML1["MaterialBinding"], {"value": "PER_FACE"}),
    "TextureCoordinate2": new_node(VRML1["TextureCoordinate2"], {"point": MFVec2f.array([0, 0, 1, 0, 1, 1, 0, 1])}),
    "ShapeHints": new_node(
        VRML1["ShapeHints"], {"vertexOrdering": "COUNTERCLOCKWISE", "shapeType": "SOLID", "creaseAngle": 0.0}
    ),
}


class ShapeTranslator:
    def __init__(self, factory: NodeFactory) -> None:
        self._factory = factory
        self._appearances = AppearanceNodes(factory)
        self._font_styles: dict[Hashable, Node] = {}
        self._meshes = MeshTranslator(self._appearances, factory)

    def _parts(self, source: Node, state: State, mirrored: bool) -> list[Part]:
        match source.kind.name:
            case "IndexedFaceSet":
                return self._meshes.faces(source, state, mirrored)
            case "IndexedLineSet":
                return self._meshes.lines(source, state, mirrored)
            case "PointSet":
                return self._meshes.points(source, state, mirrored)
            case "Cube":
                return self._cube(source, state, mirrored)
            case "Sphere":
                return self._sphere(source, state, mirrored)
            case "AsciiText":
                return self._text(source, state)
        return self._cone_or_cylinder(source, state, mirrored)

    def of(self, source: Node, state: State, mirrored: bool) -> Node | None:
        """The node for a shape, or None if it draws nothing. The caller has to mirror text."""
        kind = source.kind.name
        make = self._factory.make
        shapes = [
            make("Shape", source, {"appearance": appearance, "geometry": geometry})
            for appearance, geometry in self._parts(source, state, mirrored)
        ]
        if not shapes:
            return None
        if kind == "Cone" and source["height"] < 0:
            made = make("Transform", source, {"rotation": (1.0, 0.0, 0.0, tidy(math.pi)), "children": shapes})
        else:
            made = shapes[0] if len(shapes) == 1 else make("Group", source, {"children": shapes})
        made.name = source.name
        return made

    def _sizes(self, source: Node) -> tuple[float, ...]:
        sizes = [abs(source[name]) for name in SIZES[source.kind.name]]
        if all(sizes):
            return tuple(sizes)
        self._factory.approximate(source, None, f"a {source.kind.name} of size 0 gets a very small size")
        return thickened(sizes)

    def _appearance(self, state: State, mirrored: bool, index: int = 0) -> Node | None:
        return self._appearances.entry(state, index, self._appearances.mapping(state, mirrored))

    def _sphere(self, source: Node, state: State, mirrored: bool) -> list[Part]:
        appearance = self._appearance(state, mirrored)
        sphere = self._factory.make("Sphere", source, {"radius": self._sizes(source)[0]})
        return [(appearance, sphere)]

    def _cube(self, source: Node, state: State, mirrored: bool) -> list[Part]:
        size = (abs(source["width"]), abs(source["height"]), abs(source["depth"]))
        by_face = state["MaterialBinding"]["value"].startswith(("PER_PART", "PER_FACE"))
        by_face = by_face and period(state["Material"]) > 1
        mapping = self._appearances.mapping(state, mirrored)
        if not by_face and all(size) and (mapping is None or mapping.exact):
            return [(self._appearance(state, mirrored), self._factory.make("Box", source, {"size": size}))]
        values = {"coordIndex": CUBE_FACES, "textureCoordIndex": MFInt32.array([0, 1, 2, 3, -1] * 6)}
        faces = new_node(VRML1["IndexedFaceSet"], values, source.file, source.syntax)
        corners = new_node(VRML1["Coordinate3"], {"point": CUBE_CORNERS * size}, source.file, source.syntax)
        binding = {} if by_face else {"MaterialBinding": INITIAL["MaterialBinding"]}
        return self._meshes.faces(faces, {**state, **_CUBE_STATE, **binding, "Coordinate3": corners}, mirrored)

    def _cone_or_cylinder(self, source: Node, state: State, mirrored: bool) -> list[Part]:
        kind = source.kind.name
        fields = PARTS[kind]
        named_parts = source["parts"]
        shown = [part for part in fields if part in named_parts or "ALL" in named_parts]
        sizes: dict[str, Any] = dict(zip(SIZES[kind], self._sizes(source), strict=True))
        is_by_part = state["MaterialBinding"]["value"].startswith("PER_PART")
        cycle = period(state["Material"]) if is_by_part else 1
        if cycle > 1:
            entries = {part: index % cycle for index, part in enumerate(fields) if part in shown}
        else:
            entries = dict.fromkeys(shown, 0)
        parts = []
        for entry in dict.fromkeys(entries.values()):
            off = {field: False for part, field in fields.items() if entries.get(part) != entry}
            parts.append((self._appearance(state, mirrored, entry), self._factory.make(kind, source, sizes | off)))
        if parts and len(shown) < len(fields):
            self._factory.approximate(
                source, parts[0][1], f"VRML97 does not draw the inside of an open {kind}", "parts"
            )
        return parts

    def _text(self, source: Node, state: State) -> list[Part]:
        if not any(source["string"]):
            return []
        font = state["FontStyle"]
        spacing = source["spacing"]
        key = (font, spacing, source["justification"])
        if key not in self._font_styles:
            values = {
                "family": (font["family"],),
                "style": "".join(word for word in ("BOLD", "ITALIC") if word in font["style"]) or "PLAIN",
                "size": thickened([abs(font["size"])])[0],
                "spacing": abs(spacing),
                "justify": (JUSTIFY[source["justification"]],),
                "topToBottom": spacing >= 0,
            }
            self._font_styles[key] = self._factory.make("FontStyle", font, values, font.name)
        made = self._factory.make("Text", source, {"string": source["string"], "fontStyle": self._font_styles[key]})
        if (source["width"] > 0).any():
            made.values["length"] = source["width"].clip(0)
            copy_origin(made, "length", source, "width")
        return [(self._appearance(state, False), made)]
