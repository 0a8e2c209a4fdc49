"""Nodes as a program sees them: a class for each type, whose attributes are its fields and little else.

An instance wraps a node of the scene, so that no field of a PROTO can collide with the scene's own attributes.
`wrap` and `unwrap` convert values that cross between the two.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self, TypeVar
from weakref import WeakValueDictionary

import numpy as np

from vrmltool.api.edits import note_exposed_array, note_structure, note_value
from vrmltool.common.diagnostics import Place, did_you_mean
from vrmltool.common.source import Source
from vrmltool.language import scene
from vrmltool.language.scene.coercion import coerce
from vrmltool.language.scene.node import NO_FILE, reachable
from vrmltool.language.schema import VRML97, FieldSpec, NodeType, Trait
from vrmltool.language.schema.fields import MFNode

Found = TypeVar("Found", bound="Node")

MUTATORS = ("__delitem__", "__iadd__", "__imul__", "__setitem__", "clear", "insert", "pop", "remove", "reverse", "sort")
_WRAPPERS: "WeakValueDictionary[scene.Node, Node]" = WeakValueDictionary()


class Node:
    """A node of any type. `node["radius"]` is always the field, and so is `node.radius`.

    A field takes precedence over the attributes below: in a PROTO with a field `name`, use `def_name`.
    """

    __slots__ = ("__weakref__", "_lists", "_node")

    _type: ClassVar[NodeType]
    _node: scene.Node
    _lists: dict[str, "LiveList"]  # The lists that have been handed out, by field.

    def __new__(cls, def_name: str | None = None, /, **fields: Any) -> Self:
        if "name" not in cls._type.fields:
            def_name = fields.pop("name", def_name)
        if not isinstance(def_name, str | None):
            raise TypeError(f"the first argument of {cls.__name__} is its DEF name; give fields by their names")
        made: Self = wrap(scene.new_node(cls._type, {}, name=def_name))
        for name, value in fields.items():
            assign(made._node, name, value)
        return made

    def __repr__(self) -> str:
        return repr(self._node)

    def __getitem__(self, name: str) -> Any:
        node = self._node
        spec = _field(node, name, KeyError)
        value = node[name]
        # The caller may change a list or an array in place, so it has to be this node's own.
        if spec.type is MFNode:
            if name not in node.values or not isinstance(value, list):
                _store(node, name, list(value))
            self._lists[name] = LiveList.over(node[name], self._lists.get(name), self)
            return self._lists[name]
        if isinstance(value, np.ndarray):
            if not (value.flags.writeable and name in node.values):
                _store(node, name, value.copy())
            note_exposed_array(node)
        return wrap(node[name])

    def __setitem__(self, name: str, value: Any) -> None:
        assign(self._node, _field(self._node, name, KeyError).name, value)

    @property
    def def_name(self) -> str | None:
        """Its DEF name."""
        return self._node.name

    @def_name.setter
    def def_name(self, name: str | None) -> None:
        if not isinstance(name, str | None):
            raise TypeError(f"a DEF name is a string or None, not {name!r}")
        self._node.name = name
        note_structure()

    name = def_name

    @property
    def standard(self) -> Any:
        """The built-in node that this one stands for: itself, or a PROTO's first node. None if that is unknown."""
        return wrap(self._node.standard)

    def find(self, node_class: type[Found]) -> list[Found]:
        """This node and all below it that are of a class, such as `vrmltool.nodes.Shape`."""
        return find_among([self._node], node_class)


@dataclass(frozen=True)
class Route:
    """A ROUTE. The fields go by their declared names: `translation`, not `set_translation`."""

    source: Node
    source_field: str
    target: Node
    target_field: str
    _place: Place[Source] = field(default=NO_FILE.place(), compare=False, repr=False)


class LiveList(list[Any]):
    """A program's list of nodes or routes. Each change to it is made to the scene's own list too."""

    __slots__ = ("_backing", "_owner")

    _backing: list[Any]
    _owner: object  # The owner is kept alive, so that it hands out this same list again.

    @classmethod
    def over(cls, backing: list[Any], earlier: "LiveList | None", owner: object) -> "LiveList":
        """The list for `backing`: `earlier` if that still mirrors it."""
        if earlier is not None and earlier._backing is backing and len(earlier) == len(backing):
            return earlier
        made = cls(map(wrap, backing))
        made._backing = backing
        made._owner = owner
        return made

    def append(self, item: Any) -> None:
        self.extend([item])

    def extend(self, items: Iterable[Any]) -> None:
        added = list(items)
        super().extend(added)
        self._backing.extend(map(unwrap, added))
        note_structure()

    def __reduce_ex__(self, protocol: Any) -> Any:
        return list, (list(self),)  # A copy is a plain list, and changes no node.


def _mirrored(method: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a method of `list`, so that its change is copied to the scene's list."""

    def change(self: LiveList, *arguments: Any, **keywords: Any) -> Any:
        result = method(self, *arguments, **keywords)
        self._backing[:] = map(unwrap, self)
        note_structure()
        return result

    return change


for _name in MUTATORS:
    setattr(LiveList, _name, _mirrored(getattr(list, _name)))


def wrap(value: Any) -> Any:
    """A value of the scene as a program gets it. One node always has one wrapper."""
    if isinstance(value, scene.Node):
        wrapper = _WRAPPERS.get(value)
        if wrapper is None:
            wrapper = object.__new__(class_of(value.kind))
            wrapper._node = value
            wrapper._lists = {}
            _WRAPPERS[value] = wrapper
        return wrapper
    if isinstance(value, scene.Route):
        return Route(wrap(value.source), value.source_field, wrap(value.target), value.target_field, value.place)
    if isinstance(value, list | tuple) and value and isinstance(value[0], scene.Node):
        return [wrap(node) for node in value]
    return value


def unwrap(value: Any) -> Any:
    """A program's value as the scene holds it. What is neither nodes nor a route is left for `coerce` to check."""
    if isinstance(value, Node):
        return value._node
    if isinstance(value, Route):
        ends = unwrap(value.source), value.source_field, unwrap(value.target), value.target_field
        return scene.Route(*ends, value._place)
    if isinstance(value, list | tuple) and any(isinstance(item, Node) for item in value):
        return [unwrap(item) for item in value]
    return value


def find_among(nodes: Iterable[scene.Node], node_class: type[Found]) -> list[Found]:
    return [wrap(node) for node in reachable(nodes) if issubclass(class_of(node.kind), node_class)]


def class_of(kind: NodeType, base: type[Node] = Node) -> type[Node]:
    """The class of a type's nodes, made on first use. A Script with its own fields gets a subclass of Script."""
    if kind.node_class is None:
        if not isinstance(kind, scene.Prototype) and VRML97.get(kind.name, kind) is not kind:
            base = class_of(VRML97[kind.name])
        members = {name: _attribute(spec) for name, spec in kind.fields.items() if not _is_reserved(name)}
        kind.node_class = type(kind.name, (base,), {**members, "__slots__": (), "_type": kind})
    made: type[Node] = kind.node_class
    return made


def _is_reserved(name: str) -> bool:
    """Whether an attribute of this name would replace one that Python or Node needs. Such a field is `node[name]`."""
    return name.startswith("__") or (name.startswith("_") and hasattr(Node, name))


def _attribute(spec: FieldSpec) -> property:
    name = spec.name
    return property(
        lambda node: node[name], lambda node, value: assign(node._node, name, value), doc=f"{spec.access} {spec.type}"
    )


def _field(node: scene.Node, name: str, error: type[Exception]) -> FieldSpec:
    if spec := node.kind.fields.get(name):
        return spec
    message = f"{node.kind.name} has no field {name!r}."
    if hint := did_you_mean(str(name), node.kind.fields):
        message += f" {hint}"
    raise error(message)


def checked(value: Any, spec: FieldSpec) -> Any:
    """A program's value in the form that the scene holds. Raises TypeError or ValueError if it does not fit."""
    if spec.type is MFNode and isinstance(value, Iterable):
        value = list(value)
    return coerce(unwrap(value), spec)


def assign(node: scene.Node, name: str, value: Any) -> None:
    """Set a field from a program's value, without an event."""
    spec = _field(node, name, TypeError)
    if not spec.holds_value:
        raise AttributeError(f"{spec.name} is an {spec.access} and holds no value")
    value = checked(value, spec)
    if isinstance(value, np.ndarray):
        # The array is our own copy. Only the arrays that the program has read need to be watched for changes.
        value.flags.writeable = False
    _store(node, name, value)


def _store(node: scene.Node, name: str, value: Any) -> None:
    """Store a value in a field. In a PROTO's instance, it also goes wherever IS passes it."""
    note_value()
    waiting = [(node, name)]
    for holder, held_in in waiting:
        if isinstance(value, scene.Node) and value is not holder.values.get(held_in):
            # A node that has been assigned before, or comes from a file, now has one holder more.
            is_new = value.notes is None and value.file is NO_FILE
            notes = value.annotate()  # From now on the node is no longer new.
            if not is_new:
                notes.holders += 1
        holder.store(held_in, value)
        if holder.kind.fields[held_in].holds_nodes or Trait.INLINE in holder.kind.traits:
            note_structure()
        if isinstance(holder.kind, scene.Prototype) and holder.kind.expansion:
            holder.inner = None  # The instance has to be expanded again.
            note_structure()
        elif holder.inner:
            for outer_field, inner_node, inner_field in holder.inner.passed_values:
                if outer_field == held_in:
                    waiting.append((inner_node, inner_field))
