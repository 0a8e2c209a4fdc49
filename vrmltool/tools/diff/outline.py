"""The outline of a world: all that it holds beyond its drawn shapes, as entries and the links between them."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from vrmltool.language.scene import Node, Prototype
from vrmltool.language.scene.graph import below
from vrmltool.language.scene.node import is_unknown
from vrmltool.language.schema import Trait
from vrmltool.tools.diff.changes import Kind
from vrmltool.tools.diff.entries import UNKNOWN_FIELDS, Context, Entry, Link, Scope
from vrmltool.tools.diff.fields import FieldReader, is_passive, type_name_of, unread_value
from vrmltool.tools.diff.model import Model
from vrmltool.tools.diff.placing import in_world
from vrmltool.tools.diff.values import key_of
from vrmltool.tools.diff.walk import Visit

# These work alike in any coordinate system.
FRAMELESS_TRAITS = (Trait.INTERPOLATOR, Trait.SCRIPT, Trait.TIME_DEPENDENT)
FRAMELESS_TYPES = frozenset({"NavigationInfo", "WorldInfo"})
STRENGTHS = ("intensity", "ambientIntensity")
NO_SCOPE = Scope()


class Outline:
    """`shape_keys` has a rough key for each draw of the model, and `contexts` gets the context of each."""

    def __init__(self, model: Model, shape_keys: Sequence[int]) -> None:
        self.model = model
        self.entries: list[Entry] = []
        self._live = model.events.live
        self._fields = FieldReader(model)
        self._entry_at: dict[Visit | None, Entry] = {}
        self._instances_at: dict[Visit, list[Entry]] = {}  # The PROTO instances that stand for the visited node.
        self._sensors_in: dict[Visit | None, list[Entry]] = defaultdict(list)
        self._lights_in: dict[Visit | None, list[Entry]] = defaultdict(list)
        self._like_lights: dict[Hashable, Entry] = {}
        routes = [Link(*source, *target, route) for source, target, route in model.events.connections]
        self._senders_of_hits = {link.source for link in routes if link.source_field.startswith("hit")}
        visits = model.walk.visits

        # 1. Sum up the keys of the shapes in each group, from the leaves to the root.
        self._contents: dict[Visit | None, int] = defaultdict(int)
        self._contents.update(zip(model.walk.visits_of_draws, shape_keys, strict=True))
        for visit in reversed(visits):
            self._contents[visit.parent] += self._contents[visit]

        # 2. Make the entries of the hierarchy. A group's sensors and lights act on the children before them too.
        for visit in visits:
            self._add_visited(visit)

        # 3. Hand the contexts down from the root.
        within: dict[Visit | None, Context] = {None: Context()}
        for visit in visits:
            within[visit] = self._enter(visit, within[visit.parent])
            self._add_undefined_members(visit, within[visit])
        self.contexts = [within[visit] for visit in model.walk.visits_of_draws]

        # 4. Add what stands in no group.
        self._add_unplaced()
        self.links = [*routes, *self._fields.links]

    def _add(self, node: Node, content: int = 0) -> Entry:
        values, inner_values = self._fields.read(node)
        entry = Entry(_kind_of(node), node, self.model.name_of(node), type_name_of(node), values, inner_values)
        entry.is_passive = is_passive(node)
        entry.content = content
        self.entries.append(entry)
        return entry

    def _add_visited(self, visit: Visit) -> None:
        """Add the entries for one place of a built-in node."""
        node, parent = visit.node, visit.parent
        if node is None or parent is None:
            return
        if visit.written_as is not node:
            instances = self._instances(visit.written_as)
            self._instances_at[visit] = [self._add(instance, self._contents[visit]) for instance in instances]
        if not self._fields.is_entry(node):
            return
        entry = self._add(node, self._contents[visit])
        entry.children_frame = visit.matrix
        self._place(entry, parent)
        if entry.kind == "light" and self._adds_to_another(entry, parent):
            self.entries.pop()
            return
        self._entry_at[visit] = entry

        traits = node.kind.traits
        if Trait.ANCHOR in traits:
            self._sensors_in[visit].append(entry)
        elif Trait.POINTING_SENSOR in traits:
            self._sensors_in[parent].append(entry)
            entry.content = self._contents[parent]
        elif Trait.LIGHT in traits and Trait.GLOBAL_LIGHT not in traits:
            self._lights_in[parent].append(entry)
            entry.content = self._contents[parent]

    def _instances(self, outermost: Node | None) -> Iterator[Node]:
        """Yield the entries among a node that is not built in, and the first nodes of the PROTO bodies within it."""
        node = outermost
        while node and (isinstance(node.kind, Prototype) or is_unknown(node.kind)):
            if self._fields.is_entry(node):
                yield node
            node = next(iter(below(node)), None) if node.inner else None

    def _place(self, entry: Entry, parent: Visit) -> None:
        """Put an entry's values into world coordinates, or give it the frame that they are in."""
        node = entry.node
        if entry.kind == "node" and node.kind.name != "Sound":
            entry.frame = parent.matrix if self._has_frame(node) else None
            return
        if node in self._live:  # Events bring values in the node's own coordinates.
            entry.inner_values = entry.inner_values | entry.values
            entry.frame = parent.matrix
        entry.values = in_world(entry.values, parent.matrix, self.model)

    def _has_frame(self, node: Node) -> bool:
        """Whether the coordinate system that a node stands in makes a difference to what it does."""
        if node.kind.name == "TouchSensor":
            return node in self._senders_of_hits or node in self.model.events.held
        if node.kind.name == "Collision":
            return node in self._live or node["proxy"] is not None
        if Trait.ANCHOR in node.kind.traits:
            return node in self._live
        return node.kind.name not in FRAMELESS_TYPES and node.kind.traits.isdisjoint(FRAMELESS_TRAITS)

    def _adds_to_another(self, light: Entry, group: Visit) -> bool:
        """Add a light's strength to an earlier one of its group that is otherwise the same, if there is one.

        That is how VRML97 has to write a light that is brighter than 1.
        """
        if light.node in self._live or group.chosen_position is not None:
            return False
        other_values = {name: value for name, value in light.values.items() if name not in STRENGTHS}
        first = self._like_lights.setdefault((group, key_of(other_values)), light)
        if first is light:
            return False
        for name in STRENGTHS:
            total = first.values[name].value + light.values[name].value
            first.values[name] = first.values[name]._replace(value=total)
        return True

    def _enter(self, visit: Visit, outer: Context) -> Context:
        """Give the entries of a visit their context, and return that of its children, or of its own draw."""
        context = outer
        if visit.parent and visit.parent.chosen_position is not None and visit.parent in self._entry_at:
            context = context._replace(position=visit.position)
        elif not visit.is_chosen:
            context = context._replace(is_switched_off=True)

        instances = self._instances_at.get(visit, [])
        for instance in instances:
            instance.context = context._replace(scope=NO_SCOPE)
        others = [*self._lights_in.get(visit, ()), *instances]
        scope = _widened(context.scope, self._sensors_in.get(visit, ()), others)

        entry = self._entry_at.get(visit)
        if entry:
            is_live = entry.node in self._live
            traits = entry.node.kind.traits
            # Sensors and lights act only on shapes, and on the groups to which events can add shapes.
            entry.context = context if is_live and Trait.GROUP in traits else context._replace(scope=NO_SCOPE)
            if is_live or Trait.ANCHOR not in traits:  # Any other Anchor is only a sensor.
                return Context(entry, None, context.is_switched_off, scope)
        return context if scope is context.scope else context._replace(scope=scope)

    def _add_undefined_members(self, group: Visit, context: Context) -> None:
        """Add the children that the walk leaves out because their types have no definition. They may draw anything."""
        for position, member in enumerate(group.members):
            if member.standard is None:
                for node in self._instances(member):
                    entry = self._add(node)
                    entry.frame = group.matrix
                    entry.context = context if group.chosen_position is None else context._replace(position=position)

    def _add_unplaced(self) -> None:
        """Add the entries that stand in no group, and those for fields that their nodes' types do not have."""
        placed = {entry.node for entry in self.entries} | self._fields.visited
        for node in self.model.written:
            if node not in placed and self._fields.is_entry(node):
                self._add(node)
            if node.notes and node.notes.unread and not is_unknown(node.kind):
                values = {"unknown fields": unread_value(node)}
                self.entries.append(Entry("node", node, self.model.name_of(node), UNKNOWN_FIELDS, values))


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
