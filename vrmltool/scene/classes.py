"""A Python class for each node type, with its fields as checked attributes."""

from typing import Any

import numpy as np

from vrmltool.diagnostics import did_you_mean
from vrmltool.scene.coercion import coerce
from vrmltool.scene.node import NO_FILE, Node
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
            node = new_node(kind, {}, name=name)
            for field, value in fields.items():
                if field not in kind.fields:
                    raise TypeError(f"{kind.name} has no field {field!r}; {did_you_mean(field, kind.fields) or ''}")
                _assign(node, kind.fields[field], value)
            return node

        attributes = {name: _attribute(spec) for name, spec in kind.fields.items() if not hasattr(Node, name)}
        members = {name: each for name, each in attributes.items() if not name.startswith("__")}
        kind.node_class = type(kind.name, (Node,), {**members, "__slots__": (), "__new__": construct})
    made: type[Node] = kind.node_class
    return made


def _assign(node: Node, spec: FieldSpec, value: Any) -> None:
    if not spec.holds_value:
        raise AttributeError(f"{spec.name} is an {spec.access} and holds no value")
    node.store(spec.name, coerce(value, spec))


def _attribute(spec: FieldSpec) -> property:
    def read(node: Node) -> Any:
        value = node[spec.name]
        # The caller may change a list or an array in place, so it has to be this node's own.
        if spec.type is MFNode:
            node.store(spec.name, value if isinstance(value, list) else list(value))
        elif isinstance(value, np.ndarray):
            node.store(spec.name, value if value.flags.writeable else value.copy())
        return node[spec.name]

    return property(read, lambda node, value: _assign(node, spec, value), doc=f"{spec.access} {spec.type.name}")
