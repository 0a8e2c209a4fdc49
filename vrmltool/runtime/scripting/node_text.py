"""The text that a Script gets for a node. It is the same for a world and for its X3D export."""

from collections.abc import Mapping

from vrmltool.common.limits import Limits
from vrmltool.language.scene import Node, Scene
from vrmltool.language.scene.writer import to_document
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.printing.printer import format_document


def node_text(node: Node, limits: Limits) -> str:
    """The node as VRML, after the PROTOs that it needs."""
    document = to_document(Scene(roots=[node]), limits)
    for item in document.items:
        if isinstance(item, tree.Proto):
            _restore_names(item, document.files[item].original_names if item in document.files else {})
    for item in tree.walk(document.items):
        if isinstance(item, tree.Node):
            item.items.sort(key=_rank)
    return format_document(document, limits).partition("\n")[2].strip()


def _restore_names(proto: tree.Proto, originals: Mapping[str, str]) -> None:
    """A PROTO is written as it stands in its file, where an X3D export may have numbered its DEF names."""
    for item in tree.walk([proto]):
        if isinstance(item, tree.Node | tree.Use) and item.name:
            item.name = originals.get(item.name, item.name)
        elif isinstance(item, tree.Route):
            item.from_node = tree.Word(originals.get(item.from_node.text, item.from_node.text))
            item.to_node = tree.Word(originals.get(item.to_node.text, item.to_node.text))


def _rank(item: tree.Item) -> int:
    """XML has values, connections and nodes apart, and a program after the other values. Nodes keep their order."""
    if not isinstance(item, tree.Field):
        return 3
    if isinstance(item.value, tree.Is):
        return 2
    if any(isinstance(entry, tree.Node | tree.Use) for entry in tree.entries(item.value)):
        return 3
    return 1 if item.name == "url" else 0
