"""The nodes that set how a whole picture is drawn, of which VRML97 can express little."""

from vrmltool.language.dialects.vrml1.factory import NodeFactory
from vrmltool.language.dialects.vrml1.open_inventor.nodes import has_other_than_default
from vrmltool.language.scene import Node, new_node
from vrmltool.language.schema import VRML97

# These nodes are hints, or act only in a program, so a picture is the same without them.
WITHOUT_EFFECT = frozenset(
    {"Callback", "EventCallback", "PickStyle", "PolygonOffset", "ProfileCoordinate2", "ProfileCoordinate3"}
)
EFFECTS = WITHOUT_EFFECT | {
    "ClipPlane", "ColorIndex", "Complexity", "Environment", "Image", "MaterialIndex", "SurroundScale",
    "TransparencyType",
}  # fmt: skip
LINEAR_FOGS = ("HAZE", "LINEAR")
# Version 1.0 has a density, and SGI's reader divides these numbers by it for the visibility.
VISIBILITY_BY_DENSITY = {"EXPONENTIAL": 2.0, "EXPONENTIAL_SQUARED": 4.0, "LINEAR": 4.0}


def restate_effect(node: Node, far_distance: float, factory: NodeFactory) -> list[Node]:
    """The nodes, if any, that stand for a node of a type in EFFECTS. `far_distance` is the latest camera's."""
    match node.kind.name:
        case "Environment":
            return _environment(node, far_distance, factory)
        case "ClipPlane" if node["on"] and node.values:
            factory.approximate(node, None, "VRML97 has no ClipPlane, so the shapes after it are drawn whole")
        case "ColorIndex" | "MaterialIndex" if node.values:
            factory.approximate(node, None, "colours from a display's colour map are not known, and are left out")
        case "Complexity" if node["type"] == "BOUNDING_BOX":
            factory.approximate(node, None, "shapes that were drawn as their boxes are drawn in full", "type")
        case "Image" if node["filename"] or len(node["image"].pixels):
            factory.report_loss(node, "an Image, which is drawn in the pixels of the screen, is left out")
        case "SurroundScale" if node["numNodesUpToContainer"] > 0:
            factory.report_loss(node, "a SurroundScale is left out, so the shapes after it keep their own size")
        case "TransparencyType" if node["value"].endswith(("ADD", "NONE")):
            factory.approximate(node, None, "transparent shapes are always blended in VRML97", "value")
    return []


def _environment(node: Node, far_distance: float, factory: NodeFactory) -> list[Node]:
    if has_other_than_default(node, "ambientIntensity", "ambientColor", "attenuation"):
        factory.approximate(node, None, "the ambient light and the attenuation of an Environment are left out")
    kind = node["fogType"]
    if kind == "NONE":
        return []
    visibility = node["fogVisibility"]
    if node["fogDensity"] > 1e-20:
        visibility = VISIBILITY_BY_DENSITY.get(kind, 4.0) / node["fogDensity"]
    values = {
        "color": tuple(min(max(channel, 0.0), 1.0) for channel in node["fogColor"]),
        "fogType": "LINEAR" if kind in LINEAR_FOGS else "EXPONENTIAL",
        "visibilityRange": visibility if visibility > 0 else max(far_distance, 0.0),
    }
    factory.approximate(node, None, "the first fog now fills the whole world", "fogType")
    return [new_node(VRML97["Fog"], values, node.file, None, node.name)]
