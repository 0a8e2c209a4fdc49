"""Nodes that stand among children, where their type may not: authors left them there to USE them later."""

from functools import cache

from vrmltool.common.diagnostics import Sink
from vrmltool.language.dialects.remarks import remark, report_unrepaired
from vrmltool.language.scene import Node, Scene
from vrmltool.language.schema import CHILD, VRML97, NodeType
from vrmltool.language.syntax import tree
from vrmltool.tools.upgrade.script_reach import ScriptReach

# The holders that the standard has for each role, where it has several.
PREFERRED_HOLDERS = ("Shape", "Appearance", "IndexedFaceSet", "Text", "Sound")


def wrap_misplaced_nodes(document: tree.Document, scope: Scene, reach: ScriptReach, sink: Sink) -> None:
    """Put each misplaced node into the nodes that it belongs in, under a Switch that draws nothing."""
    misplaced = _misplaced(scope.roots) if scope.document else []
    if misplaced:
        if len(misplaced) < len(scope.roots):
            _wrap_in_switches(document, document.items, scope.roots)
        else:
            _report_left(sink, misplaced[0], "a file with no other nodes can only be meant for a Script to load")
    for node in scope.nodes:
        field = node.kind.children_field
        if not (field and node.syntax):
            continue
        misplaced = _misplaced(node[field])
        if not misplaced:
            continue
        if reach.may_use(node, field):
            _report_left(sink, misplaced[0], "a Script may take it from there")
            continue
        for item in node.syntax.items:
            if isinstance(item, tree.Field) and item.name == field and item.value:
                if not isinstance(item.value, tree.List | tree.Is):
                    item.value = tree.List([item.value])
                if isinstance(item.value, tree.List):
                    _wrap_in_switches(document, item.value.items, node[field])


def _misplaced(nodes: list[Node]) -> list[Node]:
    return [node for node in nodes if not node.kind.fits(CHILD)]


def _report_left(sink: Sink, node: Node, why: str) -> None:
    report_unrepaired(sink, node.place(), f"this {node.kind.name} stays among children", why)


def _wrap_in_switches(document: tree.Document, items: list[tree.Item], nodes: list[Node]) -> None:
    # Two nodes may have one name, and the USE of one that belongs here has to stay.
    proper_names = {node.name for node in nodes if node.kind.fits(CHILD)}
    misplaced: dict[object, NodeType] = {}
    for node in _misplaced(nodes):
        misplaced[node.syntax] = node.kind
        if node.name not in proper_names:
            misplaced[node.name] = node.kind
    for position, item in enumerate(items):
        if not isinstance(item, tree.Node | tree.Use):
            continue
        if kind := misplaced.get(item.name if isinstance(item, tree.Use) else item):
            remark(document, item.start, f"this {kind.name} cannot stand among children, and is not drawn there")
            wrapped: tree.Node | tree.Use = item
            while not kind.fits(CHILD):
                kind, field = _holder_of(kind.role)
                wrapped = tree.Node(kind.name, None, [tree.Field(field, wrapped)])
            items[position] = tree.Node(
                "Switch", None, [tree.Field("choice", wrapped)], item.start, item.start, item.end
            )


@cache
def _holder_of(role: str) -> tuple[NodeType, str]:
    """Return the node type, and its field, that takes a node of this role."""
    for type_name in PREFERRED_HOLDERS:
        kind = VRML97[type_name]
        for name in kind.node_fields:
            if kind.fields[name].accepts == role:
                return kind, name
    raise AssertionError(f"no field takes a node of the role {role}")
