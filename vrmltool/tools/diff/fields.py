"""Decides which nodes of a world are entries of its outline, and reads their fields.

Every node is an entry with all its fields, except for these:

- A passive node that no event can reach, such as a Transform or a Box. The drawn shapes show all that it does.
- A PROTO instance all of whose fields are passed on by IS. The nodes of its body take its place.
- A node within an entry's fields, such as the Box of a Collision's proxy. Its fields become that entry's.
"""

from collections.abc import Sequence

from vrmltool.common.source import Source
from vrmltool.language.scene import Node, Prototype
from vrmltool.language.scene.graph import below
from vrmltool.language.scene.hierarchy import subtrees
from vrmltool.language.scene.node import is_unknown
from vrmltool.language.schema import CHILD, Dialect, Trait
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.printing.reformat import fingerprint
from vrmltool.tools.diff.entries import Link
from vrmltool.tools.diff.model import Model
from vrmltool.tools.diff.values import TOLERANCE, Value, Values

PASSIVE_TYPES = frozenset({"Group", "Transform", "Switch", "Shape", "WorldInfo"})
HINT_FIELDS = frozenset({"bboxCenter", "bboxSize"})  # They only help a browser to leave out what is not in view.


class FieldReader:
    """`links` gets a link for each entry that is held in the fields which have been read."""

    def __init__(self, model: Model) -> None:
        self.links: list[Link] = []
        self.visited = {visit.node for visit in model.walk.visits if visit.node}
        self._model = model
        self._live = model.events.live
        self._drawn = {draw.shape for draw in model.draws}
        self._read: dict[Node, tuple[Values, Values]] = {}
        self._inner_nodes = 0
        # These Shapes hold a node which events can reach, such as an animated Material.
        shapes = [node for node in model.written if Trait.SHAPE in node.kind.traits] if self._live else []
        self._shapes_around_live = {shape for shape in shapes if not self._live.isdisjoint(subtrees([shape]))}

    def is_entry(self, node: Node) -> bool:
        if node not in self._model.written:  # A Script has made it, and that Script's program is compared.
            return Trait.LIGHT in node.kind.traits or Trait.VIEWPOINT in node.kind.traits
        return node in self._live or node in self._shapes_around_live or not is_passive(node)

    def read(self, node: Node) -> tuple[Values, Values]:
        """Return the values and the inner values of a node's entries."""
        if node not in self._read:
            self._read[node] = self._own_values(node), self._inner_values(node)
        return self._read[node]

    def _own_values(self, node: Node) -> Values:
        """Return all the values of a node but the nodes in it."""
        values: Values = {}
        if Trait.INLINE in node.kind.traits and node.inner is not None:
            return values  # The content of its file stands for its URL.
        for field in _own_fields(node):
            if field not in node.kind.node_fields:
                values[field] = self._model.value(node, field)
        if Trait.SCRIPT in node.kind.traits:
            values |= declarations_of(node)
        elif Trait.ANCHOR in node.kind.traits:
            self._link_viewpoint(node, values)
        elif is_unknown(node.kind):
            values["fields"] = unread_value(node)
        elif isinstance(node.kind, Prototype) and node.inner is None:
            values["EXTERNPROTO"] = Value(self._model.files.of_urls(urls_of(node.kind), node.kind.place()))
        return values

    def _link_viewpoint(self, anchor: Node, values: Values) -> None:
        """Link an Anchor whose URL is `#Name` to that Viewpoint, in place of the name, which does not count."""
        urls = self._model.written_value(anchor, "url")
        if len(urls) != 1 or not urls[0].startswith("#"):
            return
        named = self._model.world.scene.names.get(urls[0].removeprefix("#"))
        viewpoint = named and named.standard
        if viewpoint and Trait.VIEWPOINT in viewpoint.kind.traits:
            self.links.append(Link(anchor, "url", viewpoint))
            values["url"] = Value("a Viewpoint of this world")

    def _inner_values(self, node: Node) -> Values:
        """Return the fields of the nodes within an entry's node, other than those which the walk has visited."""
        values: Values = {}
        standard = node.standard
        is_visited = standard in self.visited
        for field in _own_fields(node):
            if is_visited and field == node.kind.children_field:
                self._link_children(node, field)
            elif field in node.kind.node_fields and not self._is_drawn_as_it_is(node, field):
                self._add_nodes(node, self._nodes_in(node, field), field, values)
        if node.inner and not is_visited:
            self._add_nodes(node, below(node), "content", values)
        elif standard and standard is not node and self.is_entry(standard):
            self.links.append(Link(node, "content", standard))
        if Trait.VIEWPOINT in node.kind.traits and self._model.world.dialect.is_like_vrml1:
            # VRML97 has no such camera, so this counts only between two VRML 1.0 files.
            height = node.notes.orthographic_height if node.notes else None
            values["the height of an orthographic view"] = Value(height or 0.0, TOLERANCE)
        return values

    def _link_children(self, group: Node, field: str) -> None:
        """Link a group to its children in their order, if a Script can take them by number."""
        if group in self._model.events.held or group in self._model.events.holders:
            for position, child in enumerate(self._nodes_in(group, field)):
                self.links.append(Link(group, f"{field}[{position}]", child))

    def _is_drawn_as_it_is(self, shape: Node, field: str) -> bool:
        """Whether this is the geometry of a drawn Shape in which events can reach nothing but the Material."""
        if field != "geometry" or shape not in self._drawn:
            return False
        return all(node.kind.name == "Material" for node in subtrees([shape]) if node in self._live)

    def _nodes_in(self, node: Node, field: str) -> list[Node]:
        held = self._model.written_value(node, field) or []
        return [held] if isinstance(held, Node) else list(held)

    def _add_nodes(self, owner: Node, nodes: Sequence[Node], path: str, values: Values) -> None:
        """Link `owner` to those of the nodes that are entries, and add the fields of the others to `values`.

        `path` leads from `owner` to the field that holds the nodes, such as `proxy.appearance`.
        """
        nodes = [self._expanded(node) for node in nodes]
        values[path] = Value(tuple(map(type_name_of, nodes)))
        for position, node in enumerate(nodes):
            node_path = path if len(nodes) == 1 else f"{path}[{position}]"
            if self.is_entry(node):
                self.links.append(Link(owner, node_path, node))
                continue
            self._inner_nodes += 1
            what = "the number of nodes, with each USE counted,"
            self._model.world.limits.check("instances", self._inner_nodes, node.place(), what)
            for name, value in self._own_values(node).items():
                values[f"{node_path}.{name}"] = value
            for field in node.kind.node_fields:
                self._add_nodes(owner, self._nodes_in(node, field), f"{node_path}.{field}", values)
            if node.inner:
                self._add_nodes(owner, node.inner.roots, f"{node_path}.content", values)

    def _expanded(self, node: Node) -> Node:
        """Return the first node of a PROTO's body in place of an instance that is not an entry."""
        while isinstance(node.kind, Prototype) and below(node) and not self.is_entry(node):
            node = below(node)[0]
        return node


def is_passive(node: Node) -> bool:
    """Whether a node does nothing but draw, or place what is drawn, as long as no event reaches it."""
    if isinstance(node.kind, Prototype):
        return node.inner is not None and not _own_fields(node)
    if Trait.INLINE in node.kind.traits:
        return node.inner is not None
    if Trait.TIME_DEPENDENT in node.kind.traits:
        return False
    return node.kind.name in PASSIVE_TYPES or node.kind.role not in (CHILD, None)


def declarations_of(script: Node) -> Values:
    """Return the kind and the type of each field and event of a Script."""
    values = {}
    for name, spec in script.kind.fields.items():
        values[f"{name}'s declaration"] = Value(f"{spec.access} {spec.type.name}")
    return values


def type_name_of(node: Node) -> str:
    """Return the name of a node's type. That of a defined PROTO does not count, as `upgrade` may change it."""
    return "PROTO" if isinstance(node.kind, Prototype) and node.inner else node.kind.name


def urls_of(kind: Prototype) -> tuple[str, ...]:
    """Return the URLs of an EXTERNPROTO."""
    strings = tree.entries(kind.syntax.value) if isinstance(kind.syntax, tree.ExternProto) else []
    return tuple(string.value for string in strings if isinstance(string, tree.String))


def unread_value(node: Node) -> Value:
    """Return a digest of the items that a node's type does not know, which can only be compared as they are spelt."""
    items = node.notes.unread if node.notes else []
    return Value(fingerprint(tree.Document(Source(""), Dialect.VRML97, tree.Word(""), items)))


def _own_fields(node: Node) -> list[str]:
    """Return the fields that hold a value, less the hints and those that IS passes on to a PROTO's body."""
    passed = {outer for outer, _, _ in node.inner.passed_values} if node.inner else set()
    fields = []
    for name, spec in node.kind.fields.items():
        if spec.holds_value and name not in passed and name not in HINT_FIELDS:
            fields.append(name)
    return fields
