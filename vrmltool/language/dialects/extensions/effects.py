"""Tells whether leaving out a field of an extension changes anything. Any field that is not listed here does."""

from vrmltool.language.syntax import tree

# These fields describe a node, spare the browser work, or set how finely a curved surface is cut into faces.
_WITHOUT_EFFECT = """
    metadata name description info version containerField
    bboxCenter bboxSize forceTransitions proxy plane separate
    octree octreeRendering octreeDynamicCollisions octreeVisibleTriangles
    tessellation uTessellation vTessellation tessellationScale quality distance uClosed vClosed closed
    joints segments sites llimit ulimit limitOrientation stiffness mass centerOfMass momentsOfInertia
    skinCoord skinNormal loa
"""
WITHOUT_EFFECT = frozenset(_WITHOUT_EFFECT.split())
# With these values, the extension does what the standard node does.
NEUTRAL_VALUES = {
    **dict.fromkeys(("enabled", "load", "pickable", "render", "solid", "visible"), "TRUE"),
    **dict.fromkeys(("bboxDisplay", "retainUserOffsets", "shadows", "unload"), "FALSE"),
}
# A Text is seen from both sides, and only a DirectionalLight is confined to its group (4.6.6).
NEUTRAL_VALUES_BY_TYPE = {
    ("Text", "solid"): "FALSE",
    ("DirectionalLight", "global"): "FALSE",
    ("PointLight", "global"): "TRUE",
    ("SpotLight", "global"): "TRUE",
}


def event_has_effect(word: str) -> bool:
    return word.removeprefix("set_").removesuffix("_changed") not in WITHOUT_EFFECT


def has_effect(node_type: str, field: tree.Field) -> bool:
    value = field.value
    if field.name in WITHOUT_EFFECT or not tree.entries(value):
        return False
    neutral = NEUTRAL_VALUES_BY_TYPE.get((node_type, field.name), NEUTRAL_VALUES.get(field.name))
    return not (isinstance(value, tree.Word) and value.text in ("NULL", neutral))
