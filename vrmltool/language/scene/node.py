"""Typed nodes, and the scopes that hold them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from vrmltool.common.diagnostics import Place
from vrmltool.common.source import Source
from vrmltool.language.schema import NodeType
from vrmltool.language.syntax import tree

NO_FILE = Source("<python>")


class Origin(NamedTuple):
    """Where a field's value was written."""

    file: Source
    syntax: tree.Field | tree.Declaration


@dataclass(slots=True)
class Notes:
    """Details that few nodes have, kept apart so that the others stay small."""

    origins: dict[str, Origin] = field(default_factory=dict)  # Where values from IS or an upgrade were written.
    connections: list["Connection"] = field(default_factory=list)  # The IS statements, in a PROTO's body.
    unread: list[tree.Item] = field(default_factory=list)  # Items that the type lacks, saved as they were.
    remarks: list[str] = field(default_factory=list)  # Comments for the writer to put before the node.
    ignored: frozenset[str] = frozenset()  # The fields that have Open Inventor's ignore flag. They have no values.
    driven: list[tuple[str, tree.Field]] = field(default_factory=list)  # Open Inventor's connections, by field.
    faulty: bool = False  # A value could not be read. That has been reported, so rules leave the node alone.
    holders: int = 1  # The number of nodes that hold this node. Only the Python API counts them.
    host: Source | None = None  # In a copy of a PROTO's body, the instance's file, which is a base for URLs (4.5.3).
    orthographic_height: float | None = None  # Set on a Viewpoint that was a VRML 1.0 OrthographicCamera.


class Node:
    """A node of any type. `node["radius"]` is a field's value, or an eventOut's latest."""

    __slots__ = ("file", "inner", "kind", "name", "notes", "revision", "syntax", "values")

    kind: NodeType
    name: str | None  # The name after DEF.
    values: dict[str, Any]  # Only the values that were set. The rest are the type's defaults.
    file: Source
    syntax: tree.Node | None
    inner: "Scene | None"  # a PROTO instance's copy of the body, or an Inline's content
    notes: Notes | None
    revision: int  # This number grows at each change, so that caches can tell when they are stale.

    def __getitem__(self, name: str) -> Any:
        values = self.values
        return values[name] if name in values else self.kind.defaults[name]

    def __repr__(self) -> str:
        return f"<DEF {self.name} {self.kind.name}>" if self.name else f"<{self.kind.name}>"

    def store(self, name: str, value: Any) -> None:
        """Replace a value, unchecked and without an event."""
        self.values[name] = value
        self.revision += 1

    def annotate(self) -> Notes:
        """The node's Notes, which are made on first use."""
        if self.notes is None:
            self.notes = Notes()
        return self.notes

    @property
    def faulty(self) -> bool:
        return self.notes is not None and self.notes.faulty

    @property
    def standard(self) -> "Node | None":
        """The built-in node that this node stands for in the scene: itself, or a PROTO's first node.

        None for an unknown type, and for an EXTERNPROTO whose definition was not found.
        """
        node = self
        while isinstance(node.kind, Prototype):
            if node.inner is None or not node.inner.roots:
                return None
            node = node.inner.roots[0]
        return node if node.kind.role else None

    def node_at(self, name: str) -> "Node | None":
        """The built-in node in an SFNode field, if it is of a type that belongs there."""
        held: Node | None = self.values.get(name)
        node = held.standard if held else None
        return node if node and node.kind.fits(self.kind.fields[name].accepts) else None

    def held(self) -> list["Node"]:
        """The nodes in all its fields. PROTO instances are not replaced by the nodes that they stand for."""
        found: list[Node] = []
        for name in self.kind.node_fields:
            if value := self.values.get(name):
                found += [value] if isinstance(value, Node) else value
        return found

    def origin(self, name: str) -> Origin | None:
        """Where the field's value was written; None if it was left at its default."""
        if self.notes and name in self.notes.origins:
            return self.notes.origins[name]
        return self.peek_origin(name) if self.syntax and self.syntax.items else None

    def peek_origin(self, name: str) -> Origin | None:
        """As `origin`, for a caller that will not change the tree. It is quicker, because no body is unfolded."""
        if self.notes and name in self.notes.origins:
            return self.notes.origins[name]
        item = self.syntax.peek(name) if self.syntax else None
        return Origin(self.file, item) if item else None

    def place(self, name: str | None = None) -> Place[Source]:
        """The place for a diagnostic: the name of the field `name` if it was written, or else the node's type."""
        origin = self.origin(name) if name else None
        if origin:
            return Place(origin.file, *tree.name_span(origin.syntax))
        return Place(self.file, *tree.name_span(self.syntax)) if self.syntax else self.file.place()


def new_node(
    kind: NodeType,
    values: dict[str, Any],
    file: Source = NO_FILE,
    syntax: tree.Node | None = None,
    name: str | None = None,
) -> Node:
    """A node with these values, unchecked. `file` and `syntax` say where diagnostics point."""
    node = Node()
    node.kind = kind
    node.name = name
    node.values = values
    node.file = file
    node.syntax = syntax
    node.inner = node.notes = None
    node.revision = 0
    return node


def reachable(nodes: Iterable[Node], following: Callable[[Node], list[Node]] = Node.held) -> dict[Node, None]:
    """The nodes, and all that `following` leads to from them, each once and in the order of the text."""
    found: dict[Node, None] = {}
    waiting = list(nodes)[::-1]
    while waiting:
        node = waiting.pop()
        if node not in found:
            found[node] = None
            waiting += following(node)[::-1]
    return found


def standard_nodes(nodes: Sequence[Node], role: str | None) -> list[Node]:
    """The built-in nodes that `nodes` stand for, without those that do not fit `role`."""
    found = []
    for node in nodes:
        standard = node.standard
        if standard and standard.kind.fits(role):
            found.append(standard)
    return found


@dataclass(frozen=True, slots=True)
class Route:
    """A ROUTE. Its fields have their declared names: `translation`, not `set_translation`."""

    source: Node
    source_field: str
    target: Node
    target_field: str
    place: Place[Source] = field(default=NO_FILE.place(), compare=False)


class Connection(NamedTuple):
    """A statement `inner IS outer` in a PROTO's definition, by declared names.

    The flags say whether it passes a value, events into the body, and events out of it.
    """

    inner: str
    outer: str
    value: bool
    inward: bool
    outward: bool


class InterfaceRoute(NamedTuple):
    """The route that an IS makes between an instance's field `outer` and the field `inner` of a node in its body."""

    outer: str
    node: Node
    inner: str
    inward: bool
    outward: bool


@dataclass(eq=False)
class Scene:
    """One scope of names: a file, a PROTO's definition, or an instance's copy of that."""

    roots: list[Node] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)  # All nodes made in this scope, in the order of the text.
    names: dict[str, Node] = field(default_factory=dict)  # the last DEF of each name
    routes: list[Route] = field(default_factory=list)
    interface_routes: list[InterfaceRoute] = field(default_factory=list)
    # The interface routes of events that an EXTERNPROTO leaves undeclared, which only a browser can use.
    undeclared_routes: list[InterfaceRoute] = field(default_factory=list)
    passed_values: list[tuple[str, Node, str]] = field(default_factory=list)  # (outer, node, inner) of each IS.
    prototypes: list["Prototype"] = field(default_factory=list)  # The PROTOs declared in this scope.
    document: tree.Document | None = None

    def scopes(self) -> list["Scene"]:
        """This scope and those of its instances and Inlines, at any depth, each once."""
        found = [self]
        seen = {self}
        for scene in found:
            for node in scene.nodes:
                if node.inner is not None and node.inner not in seen:
                    seen.add(node.inner)
                    found.append(node.inner)
        return found

    def source_scopes(self) -> list["Scene"]:
        """This scope and the bodies of its PROTOs at any depth, which are all the scopes written in its text."""
        found = [self]
        for scene in found:
            found += [prototype.body for prototype in scene.prototypes if prototype.body]
        return found


class Prototype(NodeType):
    """A type declared by PROTO or EXTERNPROTO."""

    file: Source = NO_FILE
    syntax: tree.Proto | tree.ExternProto | None = None
    body: Scene | None = None  # a PROTO's definition, whose instances of other PROTOs are not expanded
    # A PROTO is its own definition. That of an EXTERNPROTO is the PROTO which it names, if that was found.
    definition: "Prototype | None" = None
    expansion: Callable[[Node], Node] | None = None  # A type added from Python has this in place of a body.
    copies = 0  # The number of nodes that one instance makes, through all levels.
    levels = 0  # The depth of PROTOs within PROTOs.

    def place(self) -> Place[Source]:
        start = self.syntax.name_start if self.syntax else 0
        return Place(self.file, start, start + len(self.name))

    @cached_property
    def origins(self) -> dict[str, Origin]:
        """Where each field is first declared, and so has its default."""
        items = reversed(self.syntax.interface.items) if self.syntax else ()
        return {item.name: Origin(self.file, item) for item in items if isinstance(item, tree.Declaration)}


def is_unknown(kind: NodeType) -> bool:
    """Whether a type is neither built in nor declared, so that its fields and events are not known."""
    return kind.role is None and not isinstance(kind, Prototype)
