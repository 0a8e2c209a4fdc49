"""Tracks the nodes of a running world: those that were loaded, those that are added later, and those that leave.

A node is *active* if its type has a manager, as timers, sensors, Scripts and bindable nodes do, and it has not left the
scene. The registry tells the managers of each arrival and departure, and connects the routes of new scopes.
"""

from collections.abc import Callable, Collection, Container, Sequence
from functools import partial
from typing import Any, Protocol

from vrmltool.common.budget import Quantity
from vrmltool.common.diagnostics import quoted
from vrmltool.common.diagnostics.catalogue.scene import RECURSION
from vrmltool.language.scene import Node, Prototype, Route, Scene
from vrmltool.language.scene.graph import below, check_graph
from vrmltool.language.scene.hierarchy import contents_of, subtrees
from vrmltool.language.scene.node import reachable
from vrmltool.language.schema import FieldSpec, Trait
from vrmltool.model.loading import World
from vrmltool.runtime.simulation.events.router import Delivery
from vrmltool.runtime.simulation.events.wiring import Wiring
from vrmltool.runtime.simulation.names import Names

ACTIVE_NODE_COST = 20  # A timer, a sensor or a Script that a Script has made counts as this many copied nodes.


class NodeManager(Protocol):
    """Runs the active nodes of some types. Adding a node twice, or removing an unknown one, does nothing."""

    def add(self, node: Node) -> None: ...

    def remove(self, node: Node) -> None: ...


class NodeRegistry:
    def __init__(self, world: World, wiring: Wiring, names: Names) -> None:
        self.managers: dict[str, NodeManager] = {}  # By the name of a built-in type.
        self.revision = 0  # This number grows when any node gains or loses children.
        self.hierarchy_revision = 0  # This number grows too, unless addChildren brings no active node.
        self.scopes_loaded = 0  # This includes the scopes that have since been freed.
        self._world = world
        self._wiring = wiring
        self._names = names
        self._active: set[Node] = set()
        self._routes: dict[Scene, dict[Route, None]] = {}  # The routes that are connected in each known scope.
        self._shared: set[Scene] = set()  # Scopes that are the content of several Inlines.
        self._detached: list[Node] = []
        self._route_changes: list[tuple[Callable[[Route], None], Route]] = []
        self._members: dict[Node, tuple[list[Node], set[Node]]] = {}  # Each group's children, to speed up addChildren.
        self._checked = 0

    def load(self, scene: Scene) -> None:
        """Register a scope and those within it, and connect their routes. This is the only pass over every node."""
        managers = self.managers
        scopes = [] if scene in self._routes else [scene]
        self._routes.setdefault(scene, {})
        for scope in scopes:
            # Most nodes need nothing, and a comprehension passes over them fastest.
            relevant = [node for node in scope.nodes if node.inner is not None or node.kind.name in managers]
            for node in relevant:
                if node.inner is None:
                    self._register(node)
                elif node.inner not in self._routes:
                    self._routes[node.inner] = {}
                    self._wiring.add_instance(node)
                    scopes.append(node.inner)
                else:
                    self._shared.add(node.inner)
        self.scopes_loaded += len(scopes)
        for scope in scopes:
            for route in scope.routes:
                self._routes[scope][route] = None
                self._wiring.connect(route)

    def adopt_node(self, node: Node) -> Node:
        """Adopt one new node as a scene of its own, which counts in the budget while it is in use. Returns the node."""
        scene = Scene(roots=[node], nodes=[node])
        self._world.budget.spend(Quantity.COPIES, 1, node.place(), scene)
        self.adopt(scene)
        return node

    def adopt(self, scene: Scene) -> None:
        """Load a scope that a Script has made and that nothing in the world holds yet, and count it in the budget."""
        if scene not in self._routes:
            self._names.add(scene)
            before = len(self._active)
            self.load(scene)
            place = (scene.document.source if scene.document else self._world.source).place()
            self._world.budget.spend(Quantity.COPIES, ACTIVE_NODE_COST * (len(self._active) - before), place, scene)

    @property
    def scopes(self) -> Collection[Scene]:
        """All the scopes that have been loaded and not freed."""
        return self._routes.keys()

    @property
    def active(self) -> Collection[Node]:
        """The timers, sensors, Scripts and other nodes that can act by themselves, in the world or outside it."""
        return self._active

    def keep_only(self, nodes: Container[Node], scopes: Container[Scene]) -> None:
        """Forget all other nodes and scopes, which nothing can reach."""
        self._routes = {scope: routes for scope, routes in self._routes.items() if scope in scopes}
        self._shared = {scope for scope in self._shared if scope in scopes}
        self._members = {group: members for group, members in self._members.items() if group in nodes}
        self._names.keep_only(scopes)

    def sync(self) -> None:
        """Find what a program has added to the world, or taken from it, without events."""
        scene = self._world.scene
        # 1. Register the nodes that are new.
        present = self._register_tree(scene.roots, everything=True)
        known: set[Node] = set()
        for scope in self._routes:
            known.update(scope.nodes)
        added = [node for node in present if node not in known]
        scene.nodes += added
        scene.names.update({node.name: node for node in added if node.name and node.name not in scene.names})
        # 2. Note the active nodes that have left.
        gone = subtrees(node for node in scene.nodes if node not in present)
        self._detached += [node for node in gone if node in self._active and node not in present]
        # 3. Note the routes that were deleted or added.
        for scope, connected in self._routes.items():
            routes = self._routes[scope] = dict.fromkeys(scope.routes)
            self._route_changes += [(self._wiring.disconnect, route) for route in connected if route not in routes]
            self._route_changes += [(self._wiring.connect, route) for route in routes if route not in connected]
        self._names.invalidate()
        self._members.clear()
        self.revision += 1
        self.hierarchy_revision += 1
        self.check_size()

    def unshare(self, inline: Node) -> None:
        """Give an Inline its own copy of its content, so that it can change. Inlines of a static file share one."""
        shared = inline.inner
        if shared and shared in self._shared:
            inline.inner = self._world.loader.own_copy(shared, inline)
            self._replace_nodes(shared.roots, [inline])
            self._names.invalidate()

    def change_route(self, route: Route, *, adding: bool) -> None:
        """Add or delete a route once the cascade's events have been delivered (4.10.3)."""
        self._route_changes.append((self._wiring.connect if adding else self._wiring.disconnect, route))

    def replace_roots(self, nodes: Sequence[Node]) -> None:
        scene = self._world.scene
        self._replace_nodes(scene.roots, nodes)
        scene.roots = list(nodes)

    @property
    def waiting(self) -> bool:
        return bool(self._detached or self._route_changes)

    def apply_route_changes(self) -> None:
        changes, self._route_changes = self._route_changes, []
        for change, route in changes:
            change(route)

    def finish_cascade(self) -> None:
        """Apply the pending route changes, and deactivate the nodes that have left the scene."""
        self.apply_route_changes()
        dropped, self._detached = self._detached, []
        leaving = [node for node in subtrees(dropped) if node in self._active]
        if leaving:
            # A node may have other parents, and a Script's field keeps it alive too.
            present = subtrees(self._world.scene.roots)
            for node in leaving:
                if node not in present:
                    self._active.remove(node)
                    self.managers[node.kind.name].remove(node)

    def check_size(self) -> None:
        """Raise WorldError if events have built a scene that is too deep or too large to walk."""
        if self._checked != self.revision:
            check_graph(self._world.scene.roots, self._world.sink, self._world.limits)
            self._checked = self.revision

    def node_behaviour(self, node: Node, spec: FieldSpec) -> Delivery:
        if spec.name == "addChildren":
            return partial(self._add_children, node)
        if spec.name == "removeChildren":
            return partial(self._remove_children, node)
        return partial(self._set_nodes, node, spec)

    def inline_behaviour(self, node: Node, spec: FieldSpec) -> Delivery:
        return partial(self._set_inline_url, node)

    def _add_children(self, group: Node, nodes: Sequence[Node]) -> None:
        """Handle addChildren. A world may add a few at every tick, so the existing children are not searched."""
        children = group["children"]
        known, present = self._members.get(group, ((), set()))
        if known is not children or len(present) != len(children):
            present = set(children)
        new = [node for node in dict.fromkeys(nodes) if node not in present]
        if new and self._check_acyclic(group, new):
            present.update(new)
            children = [*children, *new]
            self._members[group] = children, present
            registered = self._register_tree(new)
            if any(node.kind.name in self.managers for node in registered):
                self.hierarchy_revision += 1
            self.revision += 1
            self._wiring.router.emit(group, "children", children)

    def _remove_children(self, group: Node, nodes: Sequence[Node]) -> None:
        leaving = set(nodes)
        if not leaving.isdisjoint(group["children"]):
            staying = [child for child in group["children"] if child not in leaving]
            self._set_nodes(group, group.kind.fields["children"], staying)

    def _set_nodes(self, node: Node, spec: FieldSpec, value: Any) -> None:
        before = _as_list(node[spec.name], spec)
        after = _as_list(value, spec)
        present = set(before)
        if self._check_acyclic(node, [child for child in after if child not in present]):
            self._replace_nodes(before, after)
            self._wiring.router.emit(node, spec.name, after if spec.type.many else value)

    def _check_acyclic(self, node: Node, new: list[Node]) -> bool:
        if node not in reachable(new, below):
            return True
        message = f"an event would make {quoted(node.name or node.kind.name)} contain itself, and is ignored"
        self._world.sink.report(RECURSION, node.place(), message, lost=True)
        return False

    def _set_inline_url(self, inline: Node, url: tuple[str, ...]) -> None:
        self._wiring.router.emit(inline, "url", url)
        if inline.inner:
            self._detached += inline.inner.roots
        self._world.loader.load_inline(inline)
        self._replace_nodes([], [inline])
        self._names.invalidate()

    def _replace_nodes(self, before: Sequence[Node], after: Sequence[Node]) -> None:
        old, new = set(before), set(after)
        self._detached += [node for node in before if node not in new]
        self._register_tree([node for node in after if node not in old])
        self.revision += 1
        self.hierarchy_revision += 1

    def _register_tree(self, nodes: Sequence[Node], *, everything: bool = False) -> dict[Node, None]:
        """Register the nodes and their contents, which are new or have come back, and return them all.

        The nodes in an active Script's fields are skipped unless `everything` is set.
        """

        def visit(node: Node) -> list[Node]:
            if node in self._active and Trait.SCRIPT in node.kind.traits and not everything:
                return []  # A Script's fields may refer to the whole world.
            if node.inner is None and isinstance(node.kind, Prototype) and node.kind.definition:
                self._world.loader.prototypes.expander.expand(node)
            elif node.inner is None and Trait.INLINE in node.kind.traits and node.syntax is None:
                self._world.loader.load_inline(node)
            if node.inner is None:
                self._register(node)
            elif node.inner not in self._routes:
                self._wiring.add_instance(node)
                self.load(node.inner)
            return contents_of(node)

        return reachable(nodes, visit)

    def _register(self, node: Node) -> None:
        manager = self.managers.get(node.kind.name)
        if manager is not None and node not in self._active and node.kind.role and not isinstance(node.kind, Prototype):
            self._active.add(node)
            manager.add(node)


def _as_list(value: Any, spec: FieldSpec) -> list[Node]:
    """Return the nodes of an SFNode or an MFNode value."""
    if spec.type.many:
        return list(value)
    return [value] if value else []


class NodeSet(dict[Node, None]):
    """A manager that only lists its nodes. `revision` grows when they change."""

    revision = 0

    def add(self, node: Node) -> None:
        self[node] = None
        self.revision += 1

    def remove(self, node: Node) -> None:
        self.pop(node, None)
        self.revision += 1
