"""Where a world's events go, and which nodes they can change. It has to be found before the world runs."""

from typing import NamedTuple

from vrmltool.language.scene import Node, Prototype, Route, Scene
from vrmltool.language.scene.node import reachable
from vrmltool.language.schema import Trait

End = tuple[Node, str]  # A node, and the declared name of one of its fields or events.


class Connection(NamedTuple):
    """One path of events, with each IS followed, so that it is the same whether a PROTO is used or written out."""

    source: End
    target: End
    route: Route | None  # It is None for an IS that leads into or out of an instance which a Script holds.


class Events:
    """`live` has the nodes that events can reach or that send them. `held` has those of them that a Script can read."""

    def __init__(self, scene: Scene, nodes: list[Node]) -> None:
        self.connections: list[Connection] = []
        self.held: dict[Node, None] = {}
        self.live: set[Node] = set()
        self.holders: set[Node] = set()  # The Scripts, and the nodes that send the nodes in their fields as events.
        self._waiting = [node for node in nodes if Trait.SCRIPT in node.kind.traits]

        # 1. The ends of each ROUTE are live.
        for scope in scene.scopes():
            for route in scope.routes:
                for source in _sources((route.source, route.source_field)):
                    for target in _targets((route.target, route.target_field)):
                        self._connect(source, target, route)

        # 2. So are the nodes in a Script's fields or in a field that is sent, and all that their own fields hold.
        while self._waiting:
            holder = self._waiting.pop()
            self.holders.add(holder)
            for node in reachable(holder.held(), self._unvisited_contents):
                if node not in self.held:
                    self.held[node] = None
                    self._open_interface(node)
        self.live.update(self.held)

        # 3. Scripts, timers, sounds and movies change by themselves.
        for node in nodes:
            if Trait.SCRIPT in node.kind.traits or Trait.TIME_DEPENDENT in node.kind.traits:
                self.live.add(node)

    def _unvisited_contents(self, node: Node) -> list[Node]:
        return [] if node in self.held else node.held()

    def _connect(self, source: End, target: End, route: Route | None) -> None:
        self.connections.append(Connection(source, target, route))
        sender, field = source
        self.live.update((sender, target[0]))
        if field in sender.kind.node_fields and sender not in self.holders:
            self._waiting.append(sender)

    def _open_interface(self, instance: Node) -> None:
        """Connect the fields of a PROTO instance that a Script holds to the nodes in its body."""
        if not (isinstance(instance.kind, Prototype) and instance.inner):
            return
        for link in instance.inner.interface_routes:
            outer, inner = (instance, link.outer), (link.node, link.inner)
            if link.inward:
                for target in _targets(inner):
                    self._connect(outer, target, None)
            if link.outward:
                for source in _sources(inner):
                    self._connect(source, outer, None)


def _inner_ends(end: End, *, inward: bool) -> list[End]:
    """Return the fields in an instance's body that IS joins to one of its own, for events in one direction."""
    node, field = end
    if node.inner is None:
        return []
    ends = []
    for link in node.inner.interface_routes:
        if link.outer == field and (link.inward if inward else link.outward):
            ends.append((link.node, link.inner))
    return ends


def _sources(start: End) -> list[End]:
    """Return the eventOuts whose events leave by this one."""
    found = []
    waiting = [start]
    while waiting:
        end = waiting.pop()
        inner_ends = _inner_ends(end, inward=False)
        waiting += inner_ends
        if not inner_ends:
            found.append(end)
    return found


def _targets(start: End) -> list[End]:
    """Return the eventIns that get what is sent to this one."""
    found = []
    waiting = [start]
    while waiting:
        node, field = end = waiting.pop()
        inner_ends = _inner_ends(end, inward=True)
        waiting += inner_ends
        # An instance's exposedField passes an event on by itself, unless a field of its body does that.
        if not inner_ends or (node.kind.fields[field].sends and not _inner_ends(end, inward=False)):
            found.append(end)
    return found
