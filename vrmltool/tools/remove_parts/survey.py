"""Finds in one loaded world what its hidden parts consist of, and what the rest still needs."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from enum import Flag, auto
from pathlib import Path

from vrmltool.common.source import Source
from vrmltool.language.scene import Node, Prototype, Scene
from vrmltool.language.scene.node import Route, reachable
from vrmltool.language.schema import Dialect, Trait
from vrmltool.model.snapshot.selection import Selection
from vrmltool.tools.remove_parts.plan import NO_FIELD, Plan, Slot, Written

# The real path and the dialect of a text, or None for one that is no file, such as a data URL or our own PROTOs.
FileOf = Callable[[Source], tuple[Path, Dialect] | None]


class Holds(Flag):
    """What lies in or under a node."""

    NOTHING = 0
    HIDDEN = auto()
    NEEDED = auto()


class Survey:
    """Call `mark_slots` for all the worlds of a plan, and then `mark_uses` for each. Both need `deep_recursion`."""

    def __init__(self, scene: Scene, selection: Selection | None, plan: Plan, file_of: FileOf) -> None:
        self.scene = scene
        self.selection = selection
        self.scopes = scene.scopes()
        self.nodes = [node for scope in self.scopes for node in scope.nodes]
        self.placed: set[Node] = set()  # The nodes of the scene graph, drawn at present or not.
        self.staying: set[Node] = set()  # The nodes that are left after the cuts.
        self.uncut: list[Node] = []  # The hidden Shapes that the cuts leave in.
        self._plan = plan
        self._file_of = file_of
        self._holds: dict[tuple[Node, bool | None], Holds] = {}
        self._passed: set[tuple[Node, bool | None]] = set()
        self._in_hidden: set[Node] = set()
        self._in_shown: set[Node] = set()
        # A group has to stay, though empty, if it sends events, gets nodes or is held by a Script.
        self._watched: set[Node] = set()
        for scope in self.scopes:
            for route in scope.routes:
                self._watched.add(route.source)
                if carries_nodes(route) or Trait.BINDABLE in (route.target.standard or route.target).kind.traits:
                    self._watched.add(route.target)
        self._inlined: set[Node] = set()
        for node in self.nodes:
            if Trait.INLINE in node.kind.traits and node.inner:
                self._inlined.update(node.inner.nodes)
        for node in self.nodes:
            if Trait.SCRIPT in node.kind.traits:
                self._watched.update(node.held())

    def mark_slots(self) -> None:
        for slot, root in self._roots(self.scene):
            self._mark(slot, root, None)

    def mark_uses(self) -> None:
        for slot, root in self._roots(self.scene):
            self._keep(slot, root, None)
        self._drop_idle_interpolators()
        used = set(self.placed)
        for node in self.placed:
            used.update(self._components(node))
        for node in used:
            self._plan.used_before.update(self._writings(node))
        for node in self.staying:
            self._plan.used_after.update(self._writings(node))

    def is_left_out(self, node: Node) -> bool:
        """Whether a node is a hidden group or Shape, or belongs to hidden Shapes alone."""
        return node.standard in self._in_hidden and node.standard not in self._in_shown

    def _mark(self, slot: Slot | None, node: Node, outer: bool | None) -> Holds:
        status = self._status(node, outer)
        if (node, status) not in self._holds:
            self.placed.add(node)
            holds = self._holds[node, status] = self._own_holds(node, status)
            for child_slot, child in self._children(node):
                holds |= self._mark(child_slot, child, status)
            self._holds[node, status] = holds
            if Trait.SHAPE in node.kind.traits:
                (self._in_shown if status else self._in_hidden).update([node, *self._components(node)])
            elif Trait.GROUP in node.kind.traits:
                (self._in_shown if status else self._in_hidden).add(node)
        holds = self._holds[node, status]
        if slot and Holds.HIDDEN in holds:
            self._plan.hiding.add(slot)
        if slot and Holds.NEEDED in holds:
            self._plan.needed.add(slot)
        return holds

    def _own_holds(self, node: Node, status: bool | None) -> Holds:
        traits = node.kind.traits
        if Trait.SHAPE in traits:
            return Holds.NEEDED if status else Holds.HIDDEN
        if node in self._watched and Trait.POINTING_SENSOR not in traits:
            return Holds.NEEDED
        if Trait.GROUP in traits and not any(self._children(node)):
            # An empty group counts as a Shape does, since it may be an Inline whose file is missing.
            return Holds.NEEDED if status else Holds.HIDDEN
        if Trait.GROUP in traits or isinstance(node.kind, Prototype):
            return Holds.NOTHING
        if Trait.BINDABLE in traits and Trait.VIEWPOINT not in traits and node in self._inlined:
            return Holds.NOTHING  # Only an event could bind it (4.6.10).
        # A pointing sensor can do nothing once the Shapes beside it are gone.
        is_idle = Trait.POINTING_SENSOR in traits or node.kind.name == "WorldInfo" or node.standard is None
        return Holds.NOTHING if is_idle else Holds.NEEDED

    def _keep(self, slot: Slot | None, node: Node, outer: bool | None) -> None:
        status = self._status(node, outer)
        if self._plan.cuts(slot) or (node, status) in self._passed:
            return
        self._passed.add((node, status))
        if Trait.SHAPE in node.kind.traits and not status:
            self.uncut.append(node)
        self.staying.add(node)
        self.staying.update(self._components(node))
        for child_slot, child in self._children(node):
            self._keep(child_slot, child, status)

    def _drop_idle_interpolators(self) -> None:
        """An interpolator that moves only hidden nodes goes with them, since its keys may be their very points."""
        targets = defaultdict(list)
        passing_on: set[Node] = set()
        for scope in self.scopes:
            passing_on.update(route.node for route in scope.interface_routes if route.outward)
            for route in scope.routes:
                targets[route.source].append(route.target)
        for node in self.staying:
            if Trait.SCRIPT in node.kind.traits:
                passing_on.update(node.held())
        for source, moved in targets.items():
            if Trait.INTERPOLATOR in source.kind.traits and source not in passing_on and self.staying.isdisjoint(moved):
                self.staying.discard(source)

    def _status(self, node: Node, outer: bool | None) -> bool | None:
        if self.selection is None:
            return True
        if Trait.SHAPE in node.kind.traits or Trait.GROUP in node.kind.traits:
            return self.selection.status(node, outer)
        return outer

    def _children(self, node: Node) -> Iterator[tuple[Slot | None, Node]]:
        """Every choice of a Switch and every level of an LOD counts, and so does a Collision's proxy."""
        if isinstance(node.kind, Prototype):
            if node.inner and node.inner.roots:
                yield self._slot(node.inner.roots[0], NO_FIELD), node.inner.roots[0]
        elif node.inner:
            yield from self._roots(node.inner)
        elif Trait.GROUP in node.kind.traits:
            for name in node.kind.node_fields:
                value = node.values.get(name) or []
                origin = node.peek_origin(name) if value else None
                for child in [value] if isinstance(value, Node) else value:
                    yield self._slot(child, origin.syntax.start if origin else NO_FIELD), child

    def _roots(self, scene: Scene) -> list[tuple[Slot | None, Node]]:
        return [(self._slot(root, NO_FIELD), root) for root in scene.roots]

    def _components(self, node: Node) -> dict[Node, None]:
        """The nodes that a node needs besides its children: a Shape's geometry, or the rest of a PROTO's body."""
        if isinstance(node.kind, Prototype):
            return reachable(node.inner.roots[1:] if node.inner else [], _inside)
        return {} if Trait.GROUP in node.kind.traits else reachable(node.held(), _inside)

    def _slot(self, node: Node, field_start: int) -> Slot | None:
        file = self._file_of(node.file)
        if file is None or node.syntax is None:
            return None
        path, dialect = file
        if not dialect.is_like_vrml1:
            return Slot(path, field_start, node.syntax.start)
        # Any other node of VRML 1.0 may set the state of the nodes after it.
        if node.syntax.type == "Separator" or Trait.SHAPE in node.kind.traits or Trait.INLINE in node.kind.traits:
            return Slot(path, NO_FIELD, node.syntax.start)
        return None

    def _writings(self, node: Node) -> Iterator[Written]:
        """The node's text, with the declarations of its type or else the values that IS has passed to it."""
        places = [(node.file, node.syntax.start)] if node.syntax else []
        if isinstance(node.kind, Prototype):
            for kind in (node.kind, node.kind.definition):
                if kind and kind.syntax:
                    places.append((kind.file, kind.syntax.start))
        elif node.notes:
            places += [(origin.file, origin.syntax.start) for origin in node.notes.origins.values()]
        for source, start in places:
            if file := self._file_of(source):
                yield Written(file[0], start)


def carries_nodes(route: Route) -> bool:
    return route.target.kind.fields[route.target_field].type.name in ("SFNode", "MFNode")


def _inside(node: Node) -> list[Node]:
    return [*node.held(), *(node.inner.roots if node.inner else [])]
