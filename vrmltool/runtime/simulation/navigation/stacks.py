"""Keeps the binding stacks of Viewpoint, Background, Fog and NavigationInfo (4.6.10)."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from vrmltool.language.scene import Node, Prototype, Scene
from vrmltool.language.scene.node import new_node, reachable
from vrmltool.language.schema import VRML97, FieldSpec, Trait, types_with
from vrmltool.model.snapshot import BoundNodes
from vrmltool.model.snapshot.environment import Navigation, navigation_of
from vrmltool.model.snapshot.wrappers import outside_inlines, wrapped_bindables
from vrmltool.runtime.simulation.events.router import Delivery, Router
from vrmltool.runtime.simulation.timing.clock import Clock

# The arguments are the old Viewpoint, the new one, whether the old one was popped, and whether the view jumps.
ViewpointChange = Callable[[Node | None, Node | None, bool, bool], None]


class BindingStacks:
    def __init__(self, router: Router, clock: Clock) -> None:
        self.on_viewpoint_change: ViewpointChange | None = None
        self.routed = False  # Whether events can change a stack.
        self._router = router
        self._clock = clock
        self._stacks: dict[str, list[Node]] = {kind: [] for kind in types_with(Trait.BINDABLE)}
        self._new: dict[Node, None] = {}  # The nodes that `bind_first` has not yet seen.
        self._unannounced: list[Node] = []
        self._overrides: dict[str, Any] = {}

    @property
    def bound(self) -> BoundNodes:
        return BoundNodes(self.top("Viewpoint"), self.top("Background"), self.top("Fog"), self.top("NavigationInfo"))

    @property
    def navigation(self) -> Navigation:
        return navigation_of(self.navigation_info)

    @property
    def navigation_info(self) -> Node | None:
        """The bound NavigationInfo or, if a Script has overridden any of its values, a copy that has those."""
        bound = self.top("NavigationInfo")
        if not self._overrides:
            return bound
        values = bound.values if bound else {}
        return new_node(VRML97["NavigationInfo"], {**values, **self._overrides})

    def override_navigation(self, field: str, value: Any) -> None:
        """Use a value in place of a field of the bound NavigationInfo, until another one is bound."""
        self._overrides[field] = value

    def top(self, kind: str) -> Node | None:
        stack = self._stacks[kind]
        return stack[-1] if stack else None

    def below_top(self, kind: str) -> list[Node]:
        return self._stacks[kind][:-1]

    def add(self, node: Node) -> None:
        self._new[node] = None

    def remove(self, node: Node) -> None:
        self._new.pop(node, None)
        self.set_bind(node, False)

    def behaviour(self, node: Node, spec: FieldSpec) -> Delivery | None:
        if spec.name != "set_bind":
            return None
        self.routed = True
        return partial(self.set_bind, node)

    def exclude_new(self) -> None:
        """Keep `bind_first` from binding the nodes added so far. A node that an event brings is never bound first."""
        self._new.clear()

    def bind_first(self, scene: Scene, viewpoint: Node | None = None) -> None:
        """Put the first new node of each type on its stack, if that is empty.

        The nodes send nothing until `announce`, because Scripts are initialized in between.
        """
        new, self._new = self._new, {}
        candidates = [node for node in scene.nodes if node in new] if new else []
        if len(candidates) < len(new):
            tops = [node for node in scene.nodes if node in new or isinstance(node.kind, Prototype)]
            candidates = [node for node in reachable(tops, outside_inlines) if node in new]
        self._bind_where_empty([viewpoint, *candidates] if viewpoint else candidates)

    def bind_wrapped(self, scene: Scene) -> None:
        """If the world only inlines the real one, bind that one's first nodes. Clause 4.6.10 would not."""
        self._bind_where_empty([node for node, _ in wrapped_bindables(scene).values()])

    def bind_among(self, roots: Sequence[Node]) -> None:
        """Do as `bind_first` for the nodes of a world that replaces the old one."""
        nodes = reachable(roots, outside_inlines)
        self._bind_where_empty([node for node in nodes if Trait.BINDABLE in node.kind.traits])

    def _bind_where_empty(self, candidates: list[Node]) -> None:
        for node in candidates:
            if not self._stacks[node.kind.name]:
                self._stacks[node.kind.name].append(node)
                self._unannounced.append(node)

    @property
    def waiting(self) -> bool:
        """Whether there is something for `announce` to send."""
        return bool(self._unannounced)

    def announce(self) -> None:
        """Send isBound for the nodes that were bound for being the first."""
        nodes, self._unannounced = self._unannounced, []
        for node in nodes:
            if node is self.top(node.kind.name) and not node["isBound"]:
                self._send_bound(node, True)

    def set_bind(self, node: Node, binding: bool, *, must_jump: bool = False) -> None:
        kind = node.kind.name
        stack, before = self._stacks[kind], self.top(kind)
        if node in stack:
            stack.remove(node)
        if binding:
            stack.append(node)
        after = self.top(kind)
        if after is not before:
            if kind == "NavigationInfo":
                self._overrides.clear()
            for changed, is_bound in ((before, False), (after, True)):
                if changed and changed["isBound"] != is_bound:
                    self._send_bound(changed, is_bound)
        if Trait.VIEWPOINT in node.kind.traits and self.on_viewpoint_change and (after is not before or must_jump):
            # 6.53 lets both viewpoints' jump fields decide whether the view goes back on a pop.
            deciding = [after] if binding else [before, after]
            jumping = all(viewpoint["jump"] for viewpoint in deciding if viewpoint)
            self.on_viewpoint_change(before, after, not binding, jumping or must_jump)

    def _send_bound(self, node: Node, is_bound: bool) -> None:
        self._router.emit(node, "isBound", is_bound)
        if Trait.VIEWPOINT in node.kind.traits:
            self._router.emit(node, "bindTime", self._clock.timestamp)
