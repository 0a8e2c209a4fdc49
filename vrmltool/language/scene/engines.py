"""Open Inventor's connections, by which an engine or a node drives a field: `angle 0 = ElapsedTime { } . timeOut`.

The tree has two fields for one. The first is named `=`, or `angle =` if no value is stated, and holds the source. The
second is named `.`, and holds the name of the source's output.
"""

from collections.abc import Container

from vrmltool.language.scene.node import Node
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.patterns import CONNECTION_MARK, IGNORE_FLAG, OUTPUT_MARK


def _is_connection(item: tree.Item | None) -> bool:
    return isinstance(item, tree.Field) and item.name.endswith(CONNECTION_MARK)


def without_connections(node: Node, items: list[tree.Item]) -> list[tree.Item]:
    """The items of the node's body without the connections, which go into the node's notes."""
    kept: list[tree.Item] = []
    previous = None
    field_name = ""
    for item in items:
        if not isinstance(item, tree.Field):
            kept.append(item)
        elif _is_connection(item):
            node.annotate().driven.append((item.name.removesuffix(CONNECTION_MARK).strip() or field_name, item))
        elif item.name != OUTPUT_MARK or not _is_connection(previous):
            kept.append(item)
            if item.name != IGNORE_FLAG:
                field_name = item.name
        previous = item
    return kept


def sources_of(node: Node, node_types: Container[str]) -> list[tree.Node | tree.Use]:
    """The engines, nodes and USEs in the node's connections and in their engines, in the order of the file."""
    found: list[tree.Node | tree.Use] = []
    waiting: list[tree.Item] = [connection for _, connection in reversed(node.notes.driven)] if node.notes else []
    while waiting:
        item = waiting.pop()
        if isinstance(item, tree.Node | tree.Use):
            found.append(item)
        if not (isinstance(item, tree.Node) and item.type in node_types):
            waiting += reversed(tree.parts(item))
    return found
