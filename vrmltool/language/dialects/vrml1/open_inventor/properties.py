"""What Inventor's property nodes do to the traversal state."""

from collections.abc import Callable
from typing import Any

import numpy as np

from vrmltool.language.dialects.vrml1.bindings import Indices
from vrmltool.language.dialects.vrml1.factory import NodeFactory, copy_origin
from vrmltool.language.dialects.vrml1.inventor import font_style
from vrmltool.language.dialects.vrml1.open_inventor.nodes import (
    changed,
    has_other_than_default,
    ignored_fields,
    stand_in,
    unnamed,
)
from vrmltool.language.dialects.vrml1.state import INITIAL, State
from vrmltool.language.scene import Node, new_node
from vrmltool.language.schema import VRML1
from vrmltool.language.schema.inventor_files import INVENTOR

# The state has VRML 1.0's properties and these. ShapeHints is among them because its default differs.
_OWN = "Coordinate4 DrawStyle LightModel LinearProfile ShapeHints TextureCoordinateBinding Units"
START: State = INITIAL | {name: new_node(INVENTOR[name], {}) for name in _OWN.split()}
_TEXTURE_TRANSFORM = tuple(VRML1["Texture2Transform"].fields)


def changes_of(node: Node, state: State, factory: NodeFactory) -> State:
    """The properties that a node of one of the types in PROPERTIES sets."""
    return _CHANGES.get(node.kind.name, _replace)(node, state, factory)


def _replace(node: Node, state: State, _: NodeFactory) -> State:
    """The node becomes the current one of its type, and inherits the values of its ignored fields."""
    name = node.kind.name
    current = state[name]
    inherited = {field: current.values[field] for field in ignored_fields(node) if field in current.values}
    return {name: changed(node, inherited) if inherited else node}


def _material(node: Node, state: State, _: NodeFactory) -> State:
    """An empty list leaves its part of the material as it was, like an ignored one."""
    kept = ignored_fields(node) | {name for name, value in node.values.items() if not len(value)}
    inherited = {name: state["Material"][name] for name in node.kind.fields if name in kept}
    return {"Material": changed(node, inherited) if inherited else node}


def _base_colour(node: Node, state: State, _: NodeFactory) -> State:
    if ignored_fields(node) or not len(node["rgb"]):
        return {}
    made = stand_in("Material", node, **{**state["Material"].values, "diffuseColor": node["rgb"]})
    copy_origin(made, "diffuseColor", node, "rgb")
    return {"Material": made}


def _unpacked(packed: Indices, state: State, red_first: bool = True) -> dict[str, Any]:
    """The fields of the current Material, with the colours and transparencies of a list of packed colours."""
    shifts = np.array([24, 16, 8, 0] if red_first else [0, 8, 16, 24])
    channels = ((packed[:, None] >> shifts) & 0xFF) / 0xFF
    colours = {"diffuseColor": channels[:, :3].round(4), "transparency": (1 - channels[:, 3]).round(4)}
    return {**state["Material"].values, **colours}


def _packed_colour(node: Node, state: State, _: NodeFactory) -> State:
    is_old = "rgba" in node.values  # Until version 2.0, the field had this name and the opposite order of bytes.
    packed = node["rgba" if is_old else "orderedRGBA"]
    if ignored_fields(node) or not len(packed):
        return {}
    return {"Material": stand_in("Material", node, **_unpacked(packed, state, red_first=not is_old))}


def _vertex_property(node: Node, state: State, _: NodeFactory) -> State:
    """An empty list leaves its property, and that property's binding, as it was."""
    changes = {}
    for field, kind, name in (
        ("vertex", "Coordinate3", "point"),
        ("normal", "Normal", "vector"),
        ("texCoord", "TextureCoordinate2", "point"),
    ):
        if len(node[field]):
            changes[kind] = unnamed(kind, node, **{name: node[field]})
            copy_origin(changes[kind], name, node, field)
    if len(node["vertex"]):
        changes["Coordinate3"].name = node.name
        changes["Coordinate4"] = START["Coordinate4"]
    if len(node["normal"]):
        changes["NormalBinding"] = unnamed("NormalBinding", node, value=node["normalBinding"])
    if len(node["orderedRGBA"]):
        changes["Material"] = unnamed("Material", node, **_unpacked(node["orderedRGBA"], state))
        changes["MaterialBinding"] = unnamed("MaterialBinding", node, value=node["materialBinding"])
    return changes


def _coordinate3(node: Node, *_: object) -> State:
    return {} if ignored_fields(node) else {"Coordinate3": node, "Coordinate4": START["Coordinate4"]}


def _coordinate4(node: Node, *_: object) -> State:
    """The node stays in the state beside its points in space, because NURBS need its weights."""
    if ignored_fields(node):
        return {}
    weights = node["point"][:, 3:]
    points = node["point"][:, :3] / np.where(np.abs(weights) > 1e-20, weights, 1)
    return {"Coordinate3": stand_in("Coordinate3", node, point=points), "Coordinate4": node}


def _normal(node: Node, *_: object) -> State:
    return {} if ignored_fields(node) else {"Normal": node if len(node["vector"]) else START["Normal"]}


def _shape_hints(node: Node, state: State, factory: NodeFactory) -> State:
    hints = _replace(node, state, factory)["ShapeHints"]
    if "hints" in node.values:
        words = node["hints"]
        values = {
            "shapeType": "SOLID" if "SOLID" in words else "UNKNOWN_SHAPE_TYPE",
            "vertexOrdering": "COUNTERCLOCKWISE" if "ORDERED" in words else "UNKNOWN_ORDERING",
            "faceType": "CONVEX" if "CONVEX" in words else "UNKNOWN_FACE_TYPE",
        }
        hints = changed(hints, values)
    return {"ShapeHints": hints}


def _texture(node: Node, *_: object) -> State:
    changes = {"Texture2": node}
    if transform := {name: node[name] for name in _TEXTURE_TRANSFORM if name in node.values}:
        changes["Texture2Transform"] = unnamed("Texture2Transform", node, **transform)
    return changes


def _draw_style(node: Node, state: State, factory: NodeFactory) -> State:
    if max(node["lineWidth"], node["pointSize"]) > 1 or has_other_than_default(node, "linePattern"):
        factory.approximate(node, None, "lines and points are thin and unbroken in VRML97")
    return _replace(node, state, factory)


def _light_model(node: Node, state: State, factory: NodeFactory) -> State:
    if node["model"] == "DEPTH":
        factory.approximate(node, None, "shapes that were coloured by their depth are now lit", "model")
    return _replace(node, state, factory)


def _font(node: Node, state: State, _: NodeFactory) -> State:
    made = font_style(node)
    current = state["FontStyle"]
    if "size" in ignored_fields(node):
        made.values["size"] = current["size"]
    if "name" in ignored_fields(node):
        made.values.update(family=current["family"], style=current["style"])
    return {"FontStyle": made}


def _environment_map(node: Node, _: State, factory: NodeFactory) -> State:
    factory.approximate(node, None, "a texture that mirrored the surroundings is now fixed to its shape")
    return {"TextureCoordinate2": START["TextureCoordinate2"]}


_CHANGES: dict[str, Callable[[Node, State, NodeFactory], State]] = {
    "BaseColor": _base_colour,
    "Coordinate3": _coordinate3,
    "Coordinate4": _coordinate4,
    "DrawStyle": _draw_style,
    "Font": _font,
    "LightModel": _light_model,
    "Material": _material,
    "Normal": _normal,
    "NurbsProfile": lambda node, *_: {"LinearProfile": node},
    "PackedColor": _packed_colour,
    "ShapeHints": _shape_hints,
    "Texture2": _texture,
    "Texture2Transform": lambda node, *_: {"Texture2Transform": node},  # An ignored field does not transform.
    "TextureCoordinateDefault": lambda *_: {"TextureCoordinate2": START["TextureCoordinate2"]},
    "TextureCoordinateEnvironment": _environment_map,
    "TextureCoordinatePlane": lambda node, *_: {"TextureCoordinate2": node},  # shapes.py projects each shape's points.
    "VertexProperty": _vertex_property,
}
PROPERTIES = frozenset({*START, *_CHANGES})
