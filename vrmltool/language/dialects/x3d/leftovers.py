"""The fields and events that no step could translate are dropped, and reported by what that changes."""

from vrmltool.common.diagnostics import quoted
from vrmltool.language.dialects.extensions.effects import WITHOUT_EFFECT, has_effect
from vrmltool.language.dialects.extensions.rewrites import CONTACT_EVENTS
from vrmltool.language.dialects.remarks import report_unrepaired
from vrmltool.language.dialects.x3d.scope import EVENT_AFFIX, Scope, fields_of, read, remove_fields
from vrmltool.language.schema import VRML97, Access, x3d
from vrmltool.language.schema.fields import SFFloat, SFRotation, SFString, SFVec3f
from vrmltool.language.syntax import tree

# These fields describe a node, or tune a browser's work and its controls.
_HINTS = """
    autoRefresh autoRefreshTimeLimit bboxDisplay castShadow centerOfRotation farDistance mapping metadata nearDistance
    retainUserOffsets shadowIntensity tangent title transitionTime transitionType
"""
HINTS = frozenset(_HINTS.split())
# X_ITE adds these hints to standard nodes, and writes them into the files that it saves.
X_ITE_HINTS = ("colorSpaceConversion", "pointerEvents", "shadowBias", "shadowColor", "shadowMapSize")
# Without these fields, or any that names a texture, every shape is still there and only looks otherwise.
_LOOKS = """
    acousticProperties alphaCutoff alphaMode attrib backMaterial fillProperties fogCoord gain global lineProperties
    navigationInfo normal normalScale occlusionStrength pointProperties shaders shadows textureProperties
    transparency viewAll
"""
LOOKS = frozenset(_LOOKS.split())
NEUTRAL_VALUES = {
    "alphaMode": (SFString, "AUTO"),
    "autoRefresh": (SFFloat, 0),
    "gain": (SFFloat, 1),
    "pauseTime": (SFFloat, 0),
    "pitch": (SFFloat, 1),
    "resumeTime": (SFFloat, 0),
    "transparency": (SFFloat, 0),
}


def drop_leftovers(scope: Scope, original_types: dict[tree.Node, str]) -> None:
    """A name that X3D lacks too is left for the builder to report, and X3D's own nodes for `extensions`."""
    referred_to = {*scope.ends.values(), *scope.shared}
    for node in scope.nodes:
        original = x3d.node_types().get(original_types[node])
        if original:
            for item in fields_of(node):
                if _is_in(original, item.name) and _is_leftover(node, item.name):
                    _drop_field(scope, node, item)
            remove_fields(node, *X_ITE_HINTS)
            _report_kept_fields(scope, node)
        is_at_top = scope.parents[node] is None and scope.proto is None
        if node.type.startswith("Metadata") and is_at_top and node not in referred_to:
            scope.removed.add(node)
            scope.file.keep_as_comment(node, "VRML97 has no metadata")
    for instance, proto in scope.instances.items():
        for item in fields_of(instance):
            if item.name == "metadata" and item.name not in tree.declarations(proto.interface.items):
                _drop_field(scope, instance, item)
    for route in scope.routes:
        _check_route(scope, route, original_types)


def _report_kept_fields(scope: Scope, node: tree.Node) -> None:
    """Report what VRML97 has a field for, but does not allow there."""
    file = scope.file
    if node.type == "Transform" and file.to_file and min(read(node, "scale", SFVec3f, (1,))) < 0:
        place = file.document.source.place(node.type_start)
        report_unrepaired(file.sink, place, "this Transform keeps its negative scale", "nothing else mirrors a shape")
    if scope.proto is None or node.type not in VRML97:
        return
    for item in fields_of(node):
        spec = VRML97[node.type].fields.get(item.name)
        if isinstance(item.value, tree.Is) and spec and spec.access is Access.FIELD:
            outer = tree.declarations(scope.proto.interface.items).get(item.value.name)
            if outer and outer.access == Access.EXPOSED and x3d.is_input_output(node.type, item.name):
                file.approximate(item, f"in VRML97 {quoted(item.name)} takes no events, and keeps its first value")


def _is_in(kind: x3d.X3dNode, word: str) -> bool:
    return any(name in kind.fields for name in (word, EVENT_AFFIX.sub("", word), f"{word}_changed", f"set_{word}"))


def _is_leftover(node: tree.Node, word: str) -> bool:
    name = EVENT_AFFIX.sub("", word)
    if node.type not in VRML97:
        return name in ("bboxDisplay", "fogCoord", "metadata", "tangent")
    return not VRML97[node.type].has_member(word) and name not in CONTACT_EVENTS.get(node.type, ())


def _drop_field(scope: Scope, node: tree.Node, item: tree.Field) -> None:
    node.items.remove(item)
    name = EVENT_AFFIX.sub("", item.name)
    if name in ("metadata", "description"):
        scope.file.keep_as_comment(item, f"VRML97 has no field for {quoted(name)}")
    elif name == "solid" and has_effect(node.type, item):
        sides = "both sides" if node.type == "Text" else "outside only"
        scope.file.approximate(item, f"in VRML97 this {node.type} is seen from {sides}")
    elif name not in HINTS and has_effect(node.type, item) and not _is_neutral(node, item):
        scope.file.approximate(item, f"VRML97 has no field for {quoted(item.name)}", lost=not _is_look(name))


def _is_neutral(node: tree.Node, item: tree.Field) -> bool:
    alone = tree.Node(node.type, None, [item])
    if item.name == "axisRotation":
        return bool(read(alone, item.name, SFRotation, (0, 0, 1, 1))[3] == 0)
    if item.name in NEUTRAL_VALUES:
        kind, neutral = NEUTRAL_VALUES[item.name]
        return bool(read(alone, item.name, kind, None) == neutral)
    return item.name.endswith("TextureMapping")


def _is_look(name: str) -> bool:
    return name in LOOKS or name.endswith("Texture")


def _check_route(scope: Scope, route: tree.Route, original_types: dict[tree.Node, str]) -> None:
    """Drop a ROUTE for an event that X3D added, or for a field that takes events only in X3D."""
    for name, event, is_sender in ((route.from_node, route.from_event, True), (route.to_node, route.to_event, False)):
        node = scope.ends.get(name)
        if node not in original_types or node.type not in VRML97 or node.type == "Script":
            continue
        kind = VRML97[node.type]
        bare = EVENT_AFFIX.sub("", event.text)
        if (kind.event_out if is_sender else kind.event_in)(event.text) or bare in CONTACT_EVENTS.get(node.type, ()):
            continue
        original = x3d.node_types()[original_types[node]]
        if _is_in(original, event.text) or original_types[node] != node.type:
            scope.removed.add(route)
            is_lost = is_sender or not (bare in HINTS or bare in WITHOUT_EFFECT)
            message = f"{quoted(name.text)} has no event {quoted(event.text)} in VRML97, so this ROUTE is left out"
            scope.file.approximate(route, message, lost=is_lost)
            return
