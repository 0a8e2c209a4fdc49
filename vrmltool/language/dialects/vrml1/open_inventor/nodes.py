"""Making the VRML 1.0 nodes that stand for Inventor's."""

from typing import Any

from vrmltool.language.scene import Node, new_node
from vrmltool.language.schema import VRML1


def stand_in(kind: str, source: Node, **values: Any) -> Node:
    """A node that takes the place of `source`, and its DEF name."""
    return new_node(VRML1[kind], values, source.file, source.syntax, source.name)


def unnamed(kind: str, source: Node, **values: Any) -> Node:
    """A node that does a part of the work of `source`. Diagnostics about it point there."""
    return new_node(VRML1[kind], values, source.file, source.syntax)


def changed(source: Node, values: dict[str, Any]) -> Node:
    """A copy of `source` in which these fields have other values."""
    made = new_node(source.kind, {**source.values, **values}, source.file, source.syntax, source.name)
    made.notes = source.notes
    return made


def ignored_fields(node: Node) -> frozenset[str]:
    return node.notes.ignored if node.notes else frozenset()


def has_other_than_default(node: Node, *names: str) -> bool:
    """Whether one of these fields, or of all if none is named, differs from its default."""
    specs = [node.kind.fields[name] for name in names] if names else node.kind.fields.values()
    return any(not spec.type.same(node[spec.name], spec.default) for spec in specs)
