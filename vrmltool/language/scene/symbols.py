"""The names that a file's author gives, and every place where each of them is written.

The builder resolves the same names, but keeps only the resulting nodes. Renaming and navigation need the places.
The scopes are those of 4.4.6: a PROTO's body has its own DEF names, and sees the types declared before it.
"""

from collections import ChainMap
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from vrmltool.language.scene.added_types import added_type
from vrmltool.language.scene.self_described import described_type
from vrmltool.language.schema import VRML97, Access, Dialect, FieldSpec, NodeType, Trait
from vrmltool.language.schema.fields import X3D_TYPES, declare
from vrmltool.language.schema.inventor import INVENTOR_NODES
from vrmltool.language.schema.x3d import ACCESS_BY_NAME
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.positions import Span, def_name_span


class Namespace(Enum):
    NODE = "node"  # after DEF
    TYPE = "node type"  # after PROTO or EXTERNPROTO
    FIELD = "field"  # a field or an event that a PROTO, an EXTERNPROTO or a Script declares


class Occurrence(NamedTuple):
    """Where a name is written. Of `set_size`, that is only `size`."""

    start: int
    end: int
    item: tree.Item


@dataclass(eq=False, slots=True)
class SymbolScope:
    """A file, or the body of a PROTO."""

    types: "ChainMap[str, Symbol]"
    proto: "Symbol | None" = None
    nodes: "dict[str, Symbol]" = field(default_factory=dict)  # the latest DEF of each name
    waiting: list[tuple[tree.Route, tree.Word, tree.Word]] = field(default_factory=list)  # ROUTE ends before a DEF


@dataclass(eq=False, slots=True)
class Symbol:
    """One definition of a name. Two DEFs of the same name are two symbols."""

    name: str
    namespace: Namespace
    scope: SymbolScope
    occurrences: list[Occurrence]  # the definition comes first
    kind: NodeType | None = None  # The type of a named node, or the interface of a PROTO.
    spec: FieldSpec | None = None  # The description of a field.
    owner: tree.Item | None = None  # the PROTO, EXTERNPROTO or Script that declares a field

    @property
    def definition(self) -> Occurrence:
        return self.occurrences[0]


def built_in_type(name: str, dialect: Dialect) -> NodeType | None:
    """The type that a name stands for unless a PROTO takes it."""
    if name in dialect.node_types:
        return dialect.node_types[name]
    return INVENTOR_NODES.get(name) if dialect.is_like_vrml1 else added_type(name)


def declared_field(access: str, type_name: str | None, name: str) -> FieldSpec | None:
    """What a declaration describes, or None if there is no such field type."""
    kind = X3D_TYPES.get(type_name or "")
    return declare(ACCESS_BY_NAME.get(access) or Access(access), kind, name) if kind else None


class Symbols:
    """The symbols of one document, in the order of their definitions. Make it under `deep_recursion`."""

    def __init__(self, document: tree.Document) -> None:
        self.document = document
        self.all: list[Symbol] = []
        self.file_scope = SymbolScope(ChainMap())
        self._own_kinds: dict[tree.Node, NodeType] = {}  # The types of instances, Scripts and self-described nodes.
        self._fields: dict[FieldSpec, Symbol] = {}
        self._visit(document.items, self.file_scope)
        self._finish(self.file_scope)

    def at(self, offset: int) -> tuple[Symbol, Occurrence] | None:
        """The symbol whose name is written at the offset, or ends there."""
        for symbol in self.all:
            for occurrence in symbol.occurrences:
                if occurrence.start <= offset <= occurrence.end:
                    return symbol, occurrence
        return None

    def kind_of(self, node: tree.Node) -> NodeType | None:
        return self._own_kinds.get(node) or built_in_type(node.type, self.document.dialect)

    def of_field(self, spec: FieldSpec | None) -> Symbol | None:
        """The symbol of a declared field. A field of a built-in type has none."""
        return self._fields.get(spec) if spec else None

    def _define(self, name: str, namespace: Namespace, scope: SymbolScope, span: Span, item: tree.Item) -> Symbol:
        symbol = Symbol(name, namespace, scope, [Occurrence(*span, item)])
        self.all.append(symbol)
        return symbol

    def _visit(self, items: list[tree.Item], scope: SymbolScope) -> None:
        for item in items:
            if isinstance(item, tree.Node):
                self._node(item, scope)
            elif isinstance(item, tree.List):
                self._visit(item.items, scope)
            elif isinstance(item, tree.LABELLED):
                self._visit([item.value] if item.value else [], scope)
            elif isinstance(item, tree.Use):
                if symbol := scope.nodes.get(item.name):
                    symbol.occurrences.append(Occurrence(item.end - len(item.name), item.end, item))
            elif isinstance(item, tree.Is) and scope.proto:
                self._refer_to_field(scope.proto.kind, item.name, item.end - len(item.name), item)
            elif isinstance(item, tree.Route):
                for end in ((item, item.from_node, item.from_event), (item, item.to_node, item.to_event)):
                    if not self._route_end(*end, scope):
                        scope.waiting.append(end)
            elif isinstance(item, tree.Import | tree.Export):
                word = item.inline if isinstance(item, tree.Import) else item.local
                if symbol := scope.nodes.get(word.text):
                    symbol.occurrences.append(Occurrence(word.start, word.end, item))
            elif isinstance(item, tree.PROTOTYPES):
                self._prototype(item, scope)

    def _node(self, node: tree.Node, scope: SymbolScope) -> None:
        items = node.body if isinstance(node.body, list) else []  # A folded body holds no name of the author's.
        kind = self.document.dialect.node_types.get(node.type)
        own_kind = None
        declared = scope.types.get(node.type) if scope.types else None  # A look-up in a ChainMap is slow.
        if declared:
            declared.occurrences.append(Occurrence(node.type_start, node.type_start + len(node.type), node))
            own_kind = declared.kind
            items = node.items
        elif kind and Trait.SCRIPT in kind.traits:
            own_kind = kind.extended(self._declare(items, node, scope))
        elif kind is None and self.document.dialect.is_like_vrml1:
            own_kind = described_type(node, self.document.dialect.node_types)
        if own_kind:
            self._own_kinds[node] = own_kind
            for item in items:
                if isinstance(item, tree.Field):
                    self._refer_to_field(own_kind, item.name, item.start, item)
        if node.name:
            span = def_name_span(node, self.document.source.text)
            symbol = scope.nodes[node.name] = self._define(node.name, Namespace.NODE, scope, span, node)
            symbol.kind = self.kind_of(node)
        self._visit(items, scope)

    def _prototype(self, syntax: tree.Proto | tree.ExternProto, scope: SymbolScope) -> None:
        span = syntax.name_start, syntax.name_start + len(syntax.name)
        symbol = self._define(syntax.name, Namespace.TYPE, scope, span, syntax)
        symbol.kind = NodeType(syntax.name, None, *self._declare(syntax.interface.items, syntax, scope))
        if isinstance(syntax, tree.Proto):
            body = SymbolScope(scope.types.new_child(), symbol)
            self._visit([syntax.interface, *syntax.items], body)
            self._finish(body)
        scope.types[syntax.name] = symbol

    def _declare(self, items: list[tree.Item], owner: tree.Item, scope: SymbolScope) -> list[FieldSpec]:
        specs: dict[str, FieldSpec] = {}
        reserved = VRML97["Script"].fields if isinstance(owner, tree.Node) else {}
        for item in items:
            if not isinstance(item, tree.Declaration) or item.name in specs or item.name in reserved:
                continue
            if spec := declared_field(item.access, item.type, item.name):
                span = item.name_start, item.name_start + len(item.name)
                symbol = self._fields[spec] = self._define(item.name, Namespace.FIELD, scope, span, item)
                symbol.spec = spec
                symbol.owner = owner
                specs[item.name] = spec
        return list(specs.values())

    def _refer_to_field(self, kind: NodeType | None, word: str, start: int, item: tree.Item) -> None:
        if kind:
            self._note(kind.fields.get(word) or kind.event_in(word) or kind.event_out(word), word, start, item)

    def _note(self, spec: FieldSpec | None, word: str, start: int, item: tree.Item) -> None:
        if symbol := self.of_field(spec):
            first = start + len("set_") if word == f"set_{symbol.name}" else start
            symbol.occurrences.append(Occurrence(first, first + min(len(word), len(symbol.name)), item))

    def _route_end(self, route: tree.Route, name: tree.Word, event: tree.Word, scope: SymbolScope) -> bool:
        """Note the node and the event at one end of a ROUTE. Returns False if no node has that name yet."""
        symbol = scope.nodes.get(name.text)
        if symbol is None:
            return False
        symbol.occurrences.append(Occurrence(name.start, name.end, route))
        if symbol.kind:
            find = symbol.kind.event_out if name is route.from_node else symbol.kind.event_in
            self._note(find(event.text), event.text, event.start, route)
        return True

    def _finish(self, scope: SymbolScope) -> None:
        """A ROUTE ahead of a DEF is a fault, and is read as if it stood at the end of its scope."""
        for end in scope.waiting:
            self._route_end(*end, scope)
