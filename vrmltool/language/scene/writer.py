"""Turning typed VRML97 nodes back into a syntax tree, for `upgrade` and for saving from Python.

Values keep the author's spelling wherever it still reads as the same value. Nodes and
fields keep their offsets, so the printer puts the comments back beside them.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, cast

from vrmltool.common.limits import Limits, deep_recursion
from vrmltool.common.numbering import Numbering
from vrmltool.common.source import Source
from vrmltool.language.links.moving import follow_renaming
from vrmltool.language.scene.added_types import URN, added_name
from vrmltool.language.scene.literals import literal
from vrmltool.language.scene.node import NO_FILE, Node, Prototype, Route, Scene
from vrmltool.language.schema import VRML97, Dialect, Element, FieldSpec, NodeType, Trait
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.patterns import FORBIDDEN_IN_NAME, KEYWORDS
from vrmltool.language.syntax.values import ValueFault, decode

SCRIPT = VRML97["Script"]


def to_document(scene: Scene, limits: Limits) -> tree.Document:
    """The tree of a scene. Shared nodes become DEF and USE, names are made legal and unique, and defaults are left out.

    The result shares no string with the scene's own trees, so its URLs may be changed.
    """
    original = scene.document
    header = tree.Word(Dialect.VRML97.header)
    document = tree.Document(original.source if original else NO_FILE, Dialect.VRML97, header)
    if original:
        header.start = original.header.start
        header.end = original.header.end
        document.literal_spans = original.literal_spans
    with deep_recursion(limits):
        writer = _Serialiser(scene, document)
        document.items = writer.items()
        follow_renaming(document, writer.renamed_viewpoints)
    return document


def legal_name(name: str) -> str:
    """The name, changed as little as it takes to be legal in VRML97."""
    if name.isascii() and name.isidentifier() and name not in KEYWORDS:
        return name
    name = name.strip('"')
    if name[:1] in "+-0123456789":  # This also holds for an empty name.
        name = f"_{name}"
    legal = FORBIDDEN_IN_NAME.sub("_", name)
    return f"{legal}_" if legal in KEYWORDS else legal


class _Serialiser:
    def __init__(self, scene: Scene, document: tree.Document) -> None:
        self._scene = scene
        self._document = document
        self._items: list[tree.Item] = []
        self._undeclared = scene.prototypes[::-1]
        self._declared: set[NodeType] = set()
        self._is_shared = _nodes_to_write(scene)
        self._routes: list[Route] = []
        self._routed: set[Node] = set()
        for route in scene.routes:
            if route.source in self._is_shared and route.target in self._is_shared:
                self._routes.append(route)
                self._routed.update((route.source, route.target))
        self._owners = owners_of_names(self._is_shared, document.source, _is_vrml1(scene))
        kinds = {node.kind for node in self._is_shared}
        self._built_in_used = {kind.name for kind in kinds if not isinstance(kind, Prototype)}
        self._type_names: dict[tree.Item, str] = {}
        self.renamed_viewpoints: dict[tuple[Source, str], str] = {}  # by file and old name
        self._names: dict[Node, str] = {}
        self._taken: set[str] = set()
        self._taken_types: set[str] = set()
        self._numbering = Numbering("_")

    def items(self) -> list[tree.Item]:
        for node in self._scene.roots:
            written = self._node(node)
            self._declare_up_to(written.end)
            self._items.append(written)
        self._declare_up_to(math.inf)
        return [*self._items, *map(self._route, self._routes)]

    def _route(self, route: Route) -> tree.Route:
        is_placed = route.place.file is self._document.source and route.place.end
        return tree.Route(
            tree.Word(self._names[route.source]),
            tree.Word(_event_name(route.source, route.source_field, "{}_changed")),
            tree.Word(self._names[route.target]),
            tree.Word(_event_name(route.target, route.target_field, "set_{}"), end=route.place.end),
            route.place.start if is_placed else tree.NOWHERE,
        )

    def _declare_up_to(self, offset: float) -> None:
        """Declare the file's PROTOs that start before `offset`.

        PROTOs keep their places among the roots, because a name may mean another type further on.
        """
        while self._undeclared and self._undeclared[-1].place().start < offset:
            self._declare_prototype(self._undeclared.pop())

    def _free_type_name(self, stem: str) -> str:
        """A name for a PROTO that no other type has. A numbered name also avoids those of the author's other types."""

        def is_taken(name: str) -> bool:
            is_in_use = name in self._taken_types or name in self._built_in_used
            return is_in_use or (name != stem and name in self._authors_types)

        return Numbering("_").free_name(stem, is_taken)

    def _new_name(self, node: Node) -> str:
        def is_taken(name: str) -> bool:
            return name in self._taken or self._owners.get(name, node) is not node

        name = self._numbering.free_name(legal_name(node.name or node.kind.name), is_taken)
        self._taken.add(name)
        if node.name and _is_viewpoint(node):
            key = (node.file, node.name.strip('"'))
            self.renamed_viewpoints.pop(key, None)  # Links lead to the last Viewpoint of a name in its file.
            if name != node.name:
                self.renamed_viewpoints[key] = name
        return name

    def _declare_prototype(self, kind: Prototype) -> str:
        """Declare a PROTO once, after the PROTOs that it uses. Returns its name, which is unique in the file."""
        if kind.syntax is None:
            return kind.name
        if kind.syntax in self._type_names:
            return self._type_names[kind.syntax]

        # 1. Declare the outside PROTOs of which the body has instances.
        bodies = _definitions(kind)
        nested: set[Prototype] = set()
        for body in bodies:
            nested.update(body.prototypes)
        types: dict[Node, str] = {}
        for body in bodies:
            for node in body.nodes:
                if isinstance(node.kind, Prototype) and node.kind not in nested:
                    types[node] = self._declare_prototype(node.kind)

        # 2. Choose a name that no other type has.
        name = self._free_type_name(legal_name(kind.name))
        self._taken_types.add(name)
        self._type_names[kind.syntax] = name

        # 3. Copy the definition, with the new names of the types.
        copies: dict[tree.Item, Any] = {}
        self._items.append(tree.copied(kind.syntax, copies, placed=kind.file is self._document.source))
        copies[kind.syntax].name = name
        for node, type_name in types.items():
            if node.syntax in copies:
                copies[node.syntax].type = type_name
        self._note_file(copies[kind.syntax], kind.file)
        return name

    @cached_property
    def _authors_types(self) -> set[str]:
        """The names that a renamed PROTO may not take, as one of them may come later or hide it in a body."""
        kinds = set(self._scene.prototypes)
        kinds.update(node.kind for node in self._is_shared if isinstance(node.kind, Prototype))
        names = {kind.name for kind in kinds}
        for kind in kinds:
            for body in _definitions(kind):
                names.update(nested.name for nested in body.prototypes)
        return names

    def _note_file(self, item: tree.Item, file: Source) -> None:
        """Record which file an item comes from, as its URLs are relative to that file."""
        if file is not self._document.source or self._document.files:
            self._document.files[item] = file

    def _declare_added_type(self, name: str, kind: NodeType) -> None:
        """Declare a Script that is written in Python as an EXTERNPROTO, which other readers can skip."""
        known = any(prototype.name == name for prototype in self._scene.prototypes)
        if kind not in self._declared and not known:
            self._declared.add(kind)
            specs = [spec for spec in kind.fields.values() if spec.name not in SCRIPT.fields]
            interface = tree.List([tree.Declaration(spec.access, spec.type.name, spec.name) for spec in specs])
            self._items.append(tree.ExternProto(name, interface, tree.String.of(URN + name)))

    def _node(self, node: Node) -> tree.Node | tree.Use:
        if node.inner:
            node = _as_saved(node)

        # 1. Write a USE for a node that has been written already. Name any node that a USE or a ROUTE will need.
        if node in self._names:
            return tree.Use(self._names[node])
        if node.name or self._is_shared[node] or node in self._routed:
            self._names[node] = self._new_name(node)

        # 2. Open the node, at its old place if it is from this file, and declare its type if that is not built in.
        kind = node.kind
        syntax = node.syntax
        items: list[tree.Item] = []
        written = tree.Node(kind.name, self._names.get(node), items)
        if syntax and node.file is self._document.source:
            written.start = syntax.start
            written.type_start = syntax.type_start
            written.end = syntax.end
        is_instance = isinstance(kind, Prototype)
        if isinstance(kind, Prototype):
            written.type = self._declare_prototype(kind)
        elif kind.name == SCRIPT.name:
            added = added_name(kind)
            if added:
                self._declare_added_type(added, kind)
                written.type = added
        self._note_file(written, node.file)

        # 3. Write a Script's declarations, and the fields that differ from their defaults.
        # An instance keeps even default values, because an EXTERNPROTO's defaults may be unknown, or may change.
        fields = kind.fields
        if written.type == SCRIPT.name and not is_instance:
            items += [self._declaration(node, spec) for spec in fields.values() if spec.name not in SCRIPT.fields]
            fields = SCRIPT.fields
        for name, value in node.values.items():
            spec = fields.get(name)
            if spec and spec.holds_value and (is_instance or not spec.type.same(value, spec.default)):
                items.append(self._field(node, spec, value))

        # 4. Keep the items that could not be read, and the remarks of an upgrade.
        if node.notes:
            if not _is_vrml1(self._scene):
                placed = node.file is self._document.source
                written.items += [tree.copied(item, {}, placed=placed) for item in node.notes.unread]
            if node.notes.remarks:
                self._document.remarks[written] = node.notes.remarks
        return written

    def _declaration(self, script: Node, spec: FieldSpec) -> tree.Declaration:
        field = self._field(script, spec, script[spec.name]) if spec.holds_value else tree.Field(spec.name, None)
        start = field.start
        return tree.Declaration(spec.access, spec.type.name, spec.name, field.value, start, start, start)

    def _field(self, node: Node, spec: FieldSpec, value: Any) -> tree.Field:
        """The tree of a field, at the offset where it was written."""
        origin = node.peek_origin(spec.name)
        local = origin.syntax if origin and origin.file is self._document.source else None
        original = local.value if local else None
        spelt: tree.Value
        if not spec.holds_nodes:
            as_written = _as_written(original, spec, value) if original else None
            spelt = as_written or literal(value, spec.type)
            if type(spelt) is not tree.Numbers and spec.type.element is Element.STRING:
                spelt = cast(tree.Value, tree.copied(spelt, {}))
        elif spec.type.many:
            nodes: list[tree.Item] = [self._node(child) for child in value]
            spelt = replace(original, items=nodes) if type(original) is tree.List else tree.List(nodes)
        else:
            spelt = self._node(value) if value else tree.Word("NULL")
        return tree.Field(spec.name, spelt, local.start if local else tree.NOWHERE)


def _nodes_to_write(scene: Scene) -> dict[Node, bool]:
    """Each node to be written, in the order of the text, and whether it stands in several places."""
    is_shared: dict[Node, bool] = {}
    waiting = scene.roots[::-1]
    while waiting:
        node = waiting.pop()
        if node.inner:
            node = _as_saved(node)
        is_known = node in is_shared
        is_shared[node] = is_known
        if node.kind.node_fields and not is_known:
            waiting += reversed(node.held())
    return is_shared


def _is_vrml1(scene: Scene) -> bool:
    return scene.document is not None and scene.document.dialect.is_like_vrml1


def _is_viewpoint(node: Node) -> bool:
    return Trait.VIEWPOINT in (node.standard or node).kind.traits


def owners_of_names(nodes: Iterable[Node], file: Source, first: bool) -> dict[str, Node]:
    """For each DEF name, the node that keeps it when several have it. The others get a number.

    The last Viewpoint keeps it, as links lead there. Otherwise the last node does, or with `first` the first.
    """
    named = [node for node in nodes if node.name]
    viewpoints = sorted(filter(_is_viewpoint, named), key=lambda node: node.file is file)
    if first:
        named.reverse()
    # In a dict, the last entry of a name wins.
    return {str(node.name): node for node in named + viewpoints}


def _as_saved(node: Node) -> Node:
    """The node to write. A type that Python expands is saved as its standard nodes, so that any reader can read it."""
    while node.inner and isinstance(node.kind, Prototype) and node.kind.expansion:
        node.inner.roots[0].name = node.name or node.inner.roots[0].name
        node = node.inner.roots[0]
    return node


def _definitions(kind: Prototype) -> list[Scene]:
    """The bodies of a PROTO and of the PROTOs declared inside it."""
    return kind.body.source_scopes() if kind.body else []


def _as_written(written: tree.Value, spec: FieldSpec, value: Any) -> tree.Value | None:
    """The tree of the value as the author wrote it, or None if that no longer reads as `value`."""
    if isinstance(written, tree.List):
        if written.array is value:
            return written
        if len(written.items) == 1 and not spec.type.many:
            only = written.items[0]
            if not isinstance(only, tree.Numbers):
                return None
            written = only
    try:
        return written if spec.type.same(decode(written, spec), value) else None
    except ValueFault:
        return None


def _event_name(node: Node, name: str, pattern: str) -> str:
    return pattern.format(name) if node.kind.fields[name].holds_value else name
