"""One scope of an X3D file, with its names resolved, and the edits that every step of the translation makes to it."""

import re
from collections import ChainMap, defaultdict
from dataclasses import dataclass, field
from typing import Any

from vrmltool.common.diagnostics import Sink
from vrmltool.common.diagnostics.catalogue.upgrading import APPROXIMATED
from vrmltool.language.dialects.extensions.stand_ins import StandIns
from vrmltool.language.dialects.remarks import comment_out, remark
from vrmltool.language.scene.literals import literal
from vrmltool.language.schema import VRML97, Access, FieldType, x3d
from vrmltool.language.schema.fields import declare
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.values import ValueFault, decode

EVENT_AFFIX = re.compile(r"^set_|_changed$")


@dataclass
class X3dFile:
    """What the scopes of one file share."""

    document: tree.Document
    version: x3d.Version
    sink: Sink
    to_file: bool  # Whether the tree is to be written as VRML97, rather than loaded.
    is_plain_vrml97: bool  # Whether it is for any browser. Our loader and our player add what VRML97 cannot say.
    stand_ins: StandIns = field(default_factory=StandIns)
    mesh_count: int = 0  # The number of primitives that have become IndexedFaceSets.

    def approximate(self, item: tree.Item, message: str, *, lost: bool = False) -> None:
        start = item.type_start if isinstance(item, tree.Node) else item.start
        self.sink.report(APPROXIMATED, self.document.source.place(start), message, lost=lost)
        remark(self.document, start, message)

    def keep_as_comment(self, item: tree.Item, why: str) -> None:
        if self.to_file:
            comment_out(self.document, item, why)


class Scope:
    """The top level of a file, or the interface and the body of a PROTO.

    A step may drop a node, or put it in a second place. `relinking` afterwards mends the DEFs, USEs and ROUTEs.
    """

    def __init__(
        self,
        file: X3dFile,
        proto: tree.Proto | None = None,
        outer: "Scope | None" = None,
        root: tree.Item | None = None,
    ) -> None:
        self.file = file
        self.proto = proto
        self.types: ChainMap[str, tree.Proto | tree.ExternProto] = outer.types.new_child() if outer else ChainMap()
        self.inner: list[Scope] = []
        self.nodes: list[tree.Node] = []  # These are the nodes of X3D's own types, in the order of the text.
        self.instances: dict[tree.Node, tree.Proto | tree.ExternProto] = {}
        self.named: dict[str, tree.Node] = {}
        self.used: dict[tree.Use, tree.Node] = {}
        self.unresolved: list[tree.Use] = []  # No node of this scope has their name.
        self.routes: list[tree.Route] = []
        self.ends: dict[tree.Word, tree.Node] = {}  # The key is the name of a node in a ROUTE.
        self.statements: list[tree.Import | tree.Export] = []
        self.declarations: list[tree.Declaration] = []
        self.parents: dict[tree.Node, tree.Node | None] = {}
        # Each replacement takes its node's places in the scene, and may hold that node.
        self.replacements: dict[tree.Node, tree.Node] = {}
        self.siblings: dict[tree.Node, tree.Node] = {}  # Each sibling is added beside its node in all its places.
        self.added_roots: list[tree.Item] = []  # These items go to the end of the scope.
        self.removed: set[tree.Item] = set()
        self._roots: dict[tree.Node, tree.Item] = {}  # The item of the file's top level that holds each node.
        self._events: dict[tree.Node, list[tuple[tree.Word, tree.Word]]] = defaultdict(list)
        for item in [proto.interface, *proto.items] if proto else file.document.items:
            self._collect(item, None, root or item)
        self._resolve_routes()
        self.shared = set(self.used.values())

    def _collect(self, item: tree.Item, parent: tree.Node | None, root: tree.Item) -> None:
        if isinstance(item, tree.Node):
            if item.type in self.types:
                self.instances[item] = self.types[item.type]
            else:
                self.nodes.append(item)
            if item.name:
                self.named[item.name] = item
            self.parents[item] = parent
            self._roots[item] = root
            parent = item
        elif isinstance(item, tree.Use) and item.name in self.named:
            self.used[item] = self.named[item.name]
        elif isinstance(item, tree.Use):
            self.unresolved.append(item)
        elif isinstance(item, tree.Route):
            self.routes.append(item)
            self._resolve_ends(item)
        elif isinstance(item, tree.Import | tree.Export):
            self.statements.append(item)
        elif isinstance(item, tree.Declaration):
            self.declarations.append(item)
        elif isinstance(item, tree.ExternProto):
            self.types[item.name] = item
        elif isinstance(item, tree.Proto):
            self.inner.append(Scope(self.file, item, self, root))
            self.types[item.name] = item
            return
        for part in tree.parts(item):
            self._collect(part, parent, root)

    def _resolve_ends(self, route: tree.Route) -> None:
        for name, event in ((route.from_node, route.from_event), (route.to_node, route.to_event)):
            if name not in self.ends and name.text in self.named:
                self.ends[name] = self.named[name.text]
                self._events[self.ends[name]].append((name, event))

    def _resolve_routes(self) -> None:
        """Browsers also take a ROUTE that stands before its nodes."""
        for route in self.routes:
            self._resolve_ends(route)

    def with_inner(self) -> list["Scope"]:
        """This scope and all within it. A PROTO's scope comes before the scopes that can use the PROTO."""
        scopes = []
        for inner in self.inner:
            scopes += inner.with_inner()
        return [*scopes, self]

    def of_type(self, *type_names: str) -> list[tree.Node]:
        return [node for node in self.nodes if node.type in type_names]

    def node_in(self, node: tree.Node, name: str) -> tree.Node | None:
        """The node in an SFNode field, whether it is defined there or USEd."""
        item = field_of(node, name)
        values = tree.entries(item.value) if item else []
        value = values[0] if values else None
        if isinstance(value, tree.Use):
            return self.used.get(value)
        return value if isinstance(value, tree.Node) else None

    def route_ends(self, node: tree.Node, name: str) -> list[tuple[tree.Word, tree.Word]]:
        """The node's name and the event's, in each ROUTE to or from one of its fields."""
        return [end for end in self._events.get(node, ()) if name in (end[1].text, EVENT_AFFIX.sub("", end[1].text))]

    def may_change(self, node: tree.Node, name: str) -> bool:
        """Whether a ROUTE or an IS names a field."""
        joined = [item.name for item in fields_of(node) if isinstance(item.value, tree.Is)]
        return bool(self.route_ends(node, name)) or any(EVENT_AFFIX.sub("", word) == name for word in joined)

    def rename_field(self, node: tree.Node, old: str, new: str) -> None:
        """Rename a field and its events, also in ROUTEs."""
        for item in fields_of(node):
            if EVENT_AFFIX.sub("", item.name) == old:
                item.name = item.name.replace(old, new)
        for _, event in self.route_ends(node, old):
            event.text = event.text.replace(old, new)

    def move_field(self, node: tree.Node, name: str, other: tree.Node) -> None:
        """Give a field and its ROUTEs to a new node."""
        for item in fields_of(node):
            if EVENT_AFFIX.sub("", item.name) == name:
                node.items.remove(item)
                other.items.append(item)
        for node_name, event in self.route_ends(node, name):
            self._events[node].remove((node_name, event))
            self.ends[node_name] = other

    def use_stand_in(self, node: tree.Node, definition: str, beside: tree.Node) -> None:
        """Make a node an instance of one of the library's PROTOs, which is declared before `beside`."""
        node.type = definition
        while node.type in self.types:
            node.type += "_"
        self.file.stand_ins.declaration_for(node.type, definition)
        self.file.stand_ins.note_use(node.type, self._roots[beside])

    def name_of(self, node: tree.Node) -> str:
        """The node's DEF name, which it gets now if it has none."""
        number = len(self.named)
        while not node.name:
            number += 1
            name = f"{node.type}_{number}"
            if name not in self.named:
                node.name = name
                self.named[name] = node
        return node.name


def fields_of(node: tree.Node) -> list[tree.Field]:
    """A node's fields in a new list, so that the caller may remove some from the node."""
    return [item for item in node.items if isinstance(item, tree.Field)]


def field_of(node: tree.Node, name: str) -> tree.Field | None:
    return next((item for item in reversed(fields_of(node)) if item.name == name), None)


def decoded(value: tree.Value | None, kind: FieldType, default: Any = None) -> Any:
    """A value, or `default` for an IS and for a faulty value."""
    if value is None or isinstance(value, tree.Is):
        return default
    try:
        return decode(value, declare(Access.FIELD, kind, "value"))
    except ValueFault:
        return default


def read(node: tree.Node, name: str, kind: FieldType, default: Any) -> Any:
    item = field_of(node, name)
    return decoded(item.value if item else None, kind, default)


def remove_fields(node: tree.Node, *names: str) -> None:
    node.items = [item for item in node.items if not (isinstance(item, tree.Field) and item.name in names)]


def write(node: tree.Node, name: str, value: Any) -> None:
    """Set a field of a node whose type is VRML97's."""
    remove_fields(node, name)
    is_node = isinstance(value, tree.Node)
    node.items.append(tree.Field(name, value if is_node else literal(value, VRML97[node.type].fields[name].type)))


def new_node(type_name: str, **values: Any) -> tree.Node:
    node = tree.Node(type_name, None, [])
    for name, value in values.items():
        write(node, name, value)
    return node
