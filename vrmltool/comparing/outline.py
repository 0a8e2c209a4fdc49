"""The outline of a world: all that it holds beyond its drawn shapes, as entries and the links between them.

Every node becomes an entry with all its fields, except for these:

- A passive node that no event can reach. The drawn shapes show all that it does.
- A PROTO instance all of whose fields are passed on by IS. The nodes of its body take its place.
- A node within an entry's fields, such as the Box of a Collision's proxy. Its fields become that entry's.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from vrmltool.comparing.changes import Kind
from vrmltool.comparing.entries import Context, Entry, Link, Scope
from vrmltool.comparing.model import Model
from vrmltool.comparing.placing import in_world
from vrmltool.comparing.values import Value, Values, key_of
from vrmltool.comparing.walk import Visit
from vrmltool.scene import Node, Prototype
from vrmltool.scene.graph import below
from vrmltool.scene.hierarchy import subtrees
from vrmltool.scene.node import is_unknown
from vrmltool.schema import CHILD, Dialect, Trait
from vrmltool.source.text import Source
from vrmltool.syntax import tree
from vrmltool.syntax.printing.reformat import fingerprint

PASSIVE_TYPES = frozenset({"Group", "Transform", "Switch", "Shape", "WorldInfo"})
# These work alike in any coordinate system.
FRAMELESS_TRAITS = (Trait.INTERPOLATOR, Trait.SCRIPT, Trait.TIME_DEPENDENT)
FRAMELESS_TYPES = frozenset({"NavigationInfo", "WorldInfo", "Anchor", "TouchSensor"})
HINT_FIELDS = frozenset({"bboxCenter", "bboxSize"})  # They only help a browser to leave out what is not in view.
STRENGTHS = ("intensity", "ambientIntensity")


class Outline:
    """`shape_keys` has a rough key for each draw of the model, and `contexts` gets the context of each."""

    def __init__(self, model: Model, shape_keys: Sequence[int]) -> None:
        self.model = model
        self.entries: list[Entry] = []
        self.links: list[Link] = []
        self.contexts: list[Context] = []
        self._live = model.events.live
        self._visited = {visit.node for visit in model.walk.visits}
        self._drawn = {draw.shape for draw in model.draws}
        self._fields_by_node: dict[Node, tuple[Values, Values]] = {}
        self._inner_nodes = 0
        self._lights: dict[Hashable, Entry] = {}
        self._senders_of_hits: set[Node] = set()
        self._shapes_around_live = self._find_shapes_around_live()

        for (source, source_field), (target, target_field), route in model.events.connections:
            self.links.append(Link(source, source_field, target, target_field, route))
            if source_field.startswith("hit"):
                self._senders_of_hits.add(source)
        self._add_hierarchy(shape_keys)
        self._add_unplaced()

    # Which nodes are entries.

    def _find_shapes_around_live(self) -> set[Node]:
        """Return the Shapes that hold a node which events can reach, such as an animated Material."""
        if not self._live:
            return set()
        shapes = [node for node in self.model.written if Trait.SHAPE in node.kind.traits]
        return {shape for shape in shapes if not self._live.isdisjoint(subtrees([shape]))}

    def _is_entry(self, node: Node) -> bool:
        if node not in self.model.written:  # A Script has made it, and that Script's program is compared.
            return Trait.LIGHT in node.kind.traits or Trait.VIEWPOINT in node.kind.traits
        return node in self._live or node in self._shapes_around_live or not self._is_passive(node)

    def _is_passive(self, node: Node) -> bool:
        if isinstance(node.kind, Prototype):
            return node.inner is not None and not _own_fields(node)
        if Trait.INLINE in node.kind.traits:
            return node.inner is not None
        return node.kind.name in PASSIVE_TYPES or node.kind.role not in (CHILD, None)

    # Where the entries stand.

    def _add_hierarchy(self, shape_keys: Sequence[int]) -> None:
        """Add an entry for each place of each node that needs one, and find the context of each entry and draw."""
        visits = self.model.walk.visits

        # 1. Sum up the shapes in each group, from the leaves to the root.
        contents: dict[Visit | None, int] = defaultdict(int)
        contents.update(zip(self.model.walk.visits_of_draws, shape_keys, strict=True))
        for visit in reversed(visits):
            contents[visit.parent] += contents[visit]

        # 2. Make the entries. A group's sensors and lights have to be known before the contexts of its children.
        own_entries: dict[Visit, Entry] = {}
        instances: dict[Visit, list[Entry]] = {}
        sensors: dict[Visit | None, list[Entry]] = defaultdict(list)
        lights: dict[Visit | None, list[Entry]] = defaultdict(list)
        for visit in visits:
            if visit.node is None or visit.parent is None:
                continue
            if visit.written_as is not visit.node:
                instances[visit] = [self._add(node, contents[visit]) for node in self._instances(visit.written_as)]
            entry = self._add_visited(visit) if self._is_entry(visit.node) else None
            if entry is None:
                continue
            own_entries[visit] = entry
            traits = visit.node.kind.traits
            entry.content = contents[visit]
            if Trait.ANCHOR in traits:
                sensors[visit].append(entry)
            elif Trait.POINTING_SENSOR in traits:
                sensors[visit.parent].append(entry)
                entry.content = contents[visit.parent]
            elif Trait.LIGHT in traits and Trait.GLOBAL_LIGHT not in traits:
                lights[visit.parent].append(entry)
                entry.content = contents[visit.parent]

        # 3. Hand the contexts down from the root.
        within: dict[Visit | None, Context] = {None: Context()}
        for visit in visits:
            context = within[visit.parent]
            if visit.parent in own_entries and visit.parent and visit.parent.chosen_position is not None:
                context = context._replace(position=visit.position)
            elif not visit.is_chosen:
                context = context._replace(is_switched_off=True)
            for instance in instances.get(visit, ()):
                instance.context = context._replace(scope=Scope())
            scope = _widened(context.scope, sensors.get(visit, ()), [*lights.get(visit, ()), *instances.get(visit, ())])
            entry = own_entries.get(visit)
            if entry:
                # Sensors and lights act on shapes, and on the groups to which events can add shapes.
                is_acted_on = entry.node in self._live and Trait.GROUP in entry.node.kind.traits
                entry.context = context if is_acted_on else context._replace(scope=Scope())
            if entry and (Trait.ANCHOR not in entry.node.kind.traits or entry.node in self._live):
                within[visit] = Context(entry, None, context.is_switched_off, scope)
            else:
                within[visit] = context if scope is context.scope else context._replace(scope=scope)
            self._add_undefined_members(visit, within[visit])
        self.contexts = [within[visit] for visit in self.model.walk.visits_of_draws]

    def _instances(self, outermost: Node | None) -> Iterator[Node]:
        """Yield the entries among a node and, if it is a PROTO instance, the first nodes of the bodies within it."""
        node = outermost
        while node and (isinstance(node.kind, Prototype) or is_unknown(node.kind)):
            if self._is_entry(node):
                yield node
            node = node.inner.roots[0] if node.inner and node.inner.roots else None

    def _add_undefined_members(self, group: Visit, context: Context) -> None:
        """Add the children that the walk leaves out because their types have no definition. They may draw anything."""
        for position, member in enumerate(group.members):
            if member.standard is None:
                for node in self._instances(member):
                    entry = self._add(node)
                    entry.frame = group.matrix
                    entry.context = context if group.chosen_position is None else context._replace(position=position)

    def _add_visited(self, visit: Visit) -> Entry | None:
        """Add the entry for one place of a built-in node, unless it is a light that adds up with another."""
        node, parent = visit.node, visit.parent
        assert node
        assert parent
        entry = self._add(node)
        entry.children_frame = visit.matrix
        if entry.kind == "node" and node.kind.name != "Sound":
            entry.frame = parent.matrix if self._has_frame(node) else None
            return entry
        if node in self._live:  # Events bring values in its own coordinates.
            entry.inner_values = entry.inner_values | entry.values
            entry.frame = parent.matrix
        entry.values = in_world(entry.values, parent.matrix, self.model)
        if entry.kind != "light" or node in self._live or parent.chosen_position is not None:
            return entry

        # Lights that differ only in strength add up. That is how VRML97 has to write one that is brighter than 1.
        key = parent, key_of({name: value for name, value in entry.values.items() if name not in STRENGTHS})
        first = self._lights.setdefault(key, entry)
        if first is entry:
            return entry
        for name in STRENGTHS:
            first.values[name] = first.values[name]._replace(value=first.values[name].value + entry.values[name].value)
        self.entries.pop()
        return None

    def _has_frame(self, node: Node) -> bool:
        """Whether the coordinate system that a node stands in makes a difference to what it does."""
        if node.kind.name == "TouchSensor":
            return node in self._senders_of_hits or node in self.model.events.held
        if node.kind.name == "Collision":
            return node in self._live or node["proxy"] is not None
        if Trait.ANCHOR in node.kind.traits:
            return node in self._live
        return node.kind.name not in FRAMELESS_TYPES and node.kind.traits.isdisjoint(FRAMELESS_TRAITS)

    def _add_unplaced(self) -> None:
        """Add the entries that stand in no group, and those for what the reader could not make sense of."""
        placed = {entry.node for entry in self.entries}
        for node in self.model.written:
            if node not in placed and node not in self._visited and self._is_entry(node):
                self._add(node)
            if node.notes and node.notes.unread and not is_unknown(node.kind):
                values = {"fields that its type lacks": _unread_value(node)}
                self.entries.append(Entry("node", node, self.model.name_of(node), "unread fields", values))

    # What an entry holds.

    def _add(self, node: Node, content: int = 0) -> Entry:
        if node not in self._fields_by_node:
            self._fields_by_node[node] = self._fields(node)
        values, inner_values = self._fields_by_node[node]
        # `upgrade` may rename a PROTO, so its name does not count.
        type_name = "PROTO" if isinstance(node.kind, Prototype) and node.inner else node.kind.name
        entry = Entry(_kind_of(node), node, self.model.name_of(node), type_name, values, inner_values)
        entry.is_passive = self._is_passive(node) and Trait.TIME_DEPENDENT not in node.kind.traits
        entry.content = content
        self.entries.append(entry)
        return entry

    def _fields(self, node: Node) -> tuple[Values, Values]:
        """Return the values and the inner values of a node's entries, and add the links from its fields."""
        values = self._plain_values(node)
        if Trait.ANCHOR in node.kind.traits:
            self._link_viewpoint(node, values)
        inner_values: Values = {}
        is_placed = node.standard in self._visited and node.standard is not None
        for field in _own_fields(node):
            if field in node.kind.node_fields and not self._is_drawn_as_is(node, field):
                is_walked = is_placed and field == node.kind.children_field
                self._add_field(node, node, field, field, inner_values, is_walked=is_walked)
        if node.inner and not is_placed:
            self._add_nodes(node, below(node), "content", inner_values)
        elif isinstance(node.kind, Prototype) and node.standard and self._is_entry(node.standard):
            self.links.append(Link(node, "content", node.standard))
        return values, inner_values

    def _plain_values(self, node: Node) -> Values:
        """Return all the values of a node but the nodes in it."""
        values: Values = {}
        for field in _own_fields(node):
            is_loaded_url = Trait.INLINE in node.kind.traits and node.inner is not None
            if field not in node.kind.node_fields and not is_loaded_url:
                values[field] = self.model.value(node, field)
        if Trait.SCRIPT in node.kind.traits:
            for spec in node.kind.fields.values():
                if not spec.holds_value or spec.holds_nodes:
                    values[spec.name] = Value(spec.type.name)
        if is_unknown(node.kind):
            values["fields"] = _unread_value(node)
        elif isinstance(node.kind, Prototype) and isinstance(node.kind.syntax, tree.ExternProto) and not node.inner:
            strings = tree.entries(node.kind.syntax.value)
            urls = [string.value for string in strings if isinstance(string, tree.String)]
            values["EXTERNPROTO"] = Value(self.model.files.of_urls(urls, node.kind.place()))
        return values

    def _link_viewpoint(self, anchor: Node, values: Values) -> None:
        """Link an Anchor whose URL is `#Name` to that Viewpoint, in place of the name, which does not count."""
        urls = self.model.written_value(anchor, "url")
        if len(urls) == 1 and urls[0].startswith("#"):
            named = self.model.world.scene.names.get(urls[0][1:])
            if named and named.standard and Trait.VIEWPOINT in named.standard.kind.traits:
                self.links.append(Link(anchor, "url", named.standard))
                values["url"] = Value("a Viewpoint of this world")

    def _is_drawn_as_is(self, shape: Node, field: str) -> bool:
        """Whether this is the geometry of a drawn Shape in which events can reach nothing but the Material."""
        if field != "geometry" or shape not in self._drawn:
            return False
        return all(node.kind.name == "Material" for node in subtrees([shape]) if node in self._live)

    def _add_field(self, owner: Node, node: Node, field: str, path: str, values: Values, *, is_walked: bool) -> None:
        """Take in the nodes that one field holds. `node` is the entry's own node `owner`, or lies within it."""
        held = self.model.written_value(node, field) or []
        nodes = [held] if isinstance(held, Node) else list(held)
        if not is_walked:
            self._add_nodes(owner, nodes, path, values)
            return
        # The children of a group have their own places. Their order counts only if a Script can take them by number.
        if owner in self.model.events.held or owner in self.model.events.holders:
            for position, child in enumerate(nodes):
                self.links.append(Link(owner, f"{path}[{position}]", child))

    def _add_nodes(self, owner: Node, nodes: Sequence[Node], path: str, values: Values) -> None:
        """Link `owner` to those of the nodes that are entries, and add the fields of the others to `values`."""
        nodes = [self._expanded(node) for node in nodes]
        type_names = tuple("PROTO" if node.inner else node.kind.name for node in nodes)
        values[path] = Value(type_names)
        for position, node in enumerate(nodes):
            node_path = path if len(nodes) == 1 else f"{path}[{position}]"
            if self._is_entry(node):
                self.links.append(Link(owner, node_path, node))
                continue
            self._inner_nodes += 1
            self.model.world.limits.check("instances", self._inner_nodes, node.place(), "the number of nodes")
            for name, value in self._plain_values(node).items():
                values[f"{node_path}.{name}"] = value
            for field in node.kind.node_fields:
                self._add_field(owner, node, field, f"{node_path}.{field}", values, is_walked=False)
            if node.inner:
                self._add_nodes(owner, node.inner.roots, f"{node_path}.content", values)

    def _expanded(self, node: Node) -> Node:
        """Return the first node of a PROTO's body in place of an instance that is not an entry."""
        while isinstance(node.kind, Prototype) and node.inner and node.inner.roots and not self._is_entry(node):
            node = node.inner.roots[0]
        return node


def _own_fields(node: Node) -> list[str]:
    """Return the fields that hold a value, less the hints and those that IS passes on to a PROTO's body."""
    passed = {outer for outer, _, _ in node.inner.passed_values} if node.inner else set()
    fields = []
    for name, spec in node.kind.fields.items():
        if spec.holds_value and name not in passed and name not in HINT_FIELDS:
            fields.append(name)
    return fields


def _kind_of(node: Node) -> Kind:
    if Trait.VIEWPOINT in node.kind.traits:
        return "viewpoint"
    return "light" if Trait.LIGHT in node.kind.traits else "node"


def _widened(scope: Scope, sensors: Sequence[Entry], others: Sequence[Entry]) -> Scope:
    """Return the scope within a group that has these entries of its own."""
    if not sensors and not others:
        return scope
    levels = (*scope.sensors, tuple(sensors)) if sensors else scope.sensors
    return Scope(levels, (*scope.others, *others))


def _unread_value(node: Node) -> Value:
    """Return a digest of the items that a node's type does not know, which can only be compared as they are spelt."""
    items = node.notes.unread if node.notes else []
    return Value(fingerprint(tree.Document(Source(""), Dialect.VRML97, tree.Word(""), items)))
