"""A Python class for each node type, with its fields as checked attributes."""

from typing import Any

import numpy as np

from vrmltool.diagnostics import did_you_mean
from vrmltool.scene.coercion import coerce
from vrmltool.scene.node import NO_FILE, Node, Prototype
from vrmltool.schema import FieldSpec, NodeType
from vrmltool.schema.fields import MFNode
from vrmltool.source.text import Source
from vrmltool.syntax import tree


def new_node(
    kind: NodeType,
    values: dict[str, Any],
    file: Source = NO_FILE,
    syntax: tree.Node | None = None,
    name: str | None = None,
) -> Node:
    """A node with these values, unchecked. `file` and `syntax` say where diagnostics point."""
    node: Node = object.__new__(kind.node_class or class_of(kind))
    node.kind = kind
    node.name = name
    node.values = values
    node.file = file
    node.syntax = syntax
    node.inner = node.notes = None
    node.revision = 0
    return node


def class_of(kind: NodeType) -> type[Node]:
    if kind.node_class is None:

        def construct(_: type, name: str | None = None, **fields: Any) -> Node:
            if not isinstance(name, str | None):
                raise TypeError(f"the first argument of {kind.name} is its DEF name; give fields by their names")
            node = new_node(kind, {}, name=name)
            for field, value in fields.items():
                assign(node, field, value)
            return node

        attributes = {name: _attribute(spec) for name, spec in kind.fields.items() if not hasattr(Node, name)}
        members = {name: each for name, each in attributes.items() if not name.startswith("__")}
        kind.node_class = type(kind.name, (Node,), {**members, "__slots__": (), "__new__": construct})
    made: type[Node] = kind.node_class
    return made


def assign(node: Node, name: str, value: Any) -> None:
    """Set a field from a Python value, checked."""
    spec = node.kind.fields.get(name)
    if spec is None:
        raise TypeError(
            f"{node.kind.name} has no field {name!r}. {did_you_mean(name, node.kind.fields) or ''}".rstrip()
        )
    if not spec.holds_value:
        raise AttributeError(f"{spec.name} is an {spec.access} and holds no value")
    _store(node, spec.name, coerce(value, spec))


def _store(node: Node, name: str, value: Any) -> None:
    """In a PROTO's instance, also wherever IS took the value."""
    waiting = [(node, name)]
    for holder, field in waiting:
        holder.store(field, value)
        if isinstance(holder.kind, Prototype) and holder.kind.expansion:
            holder.inner = None  # to be expanded again
        elif holder.inner:
            waiting += [(inner, to) for outer, inner, to in holder.inner.value_links if outer == field]


def _attribute(spec: FieldSpec) -> property:
    def read(node: Node) -> Any:
        value = node[spec.name]
        # The caller may change a list or an array in place, so it has to be this node's own.
        if spec.type is MFNode and (spec.name not in node.values or not isinstance(value, list)):
            _store(node, spec.name, list(value))
        elif isinstance(value, np.ndarray) and not (value.flags.writeable and spec.name in node.values):
            _store(node, spec.name, value.copy())
        return node[spec.name]

    return property(read, lambda node, value: assign(node, spec.name, value), doc=f"{spec.access} {spec.type.name}")
