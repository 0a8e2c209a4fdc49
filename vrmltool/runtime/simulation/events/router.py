"""Carries events from eventOuts to eventIns, through the queue of one cascade."""

from collections import deque
from collections.abc import Callable, Container, Iterable
from typing import Any, NamedTuple

from vrmltool.common.limits import Limits
from vrmltool.language.scene import Node

Delivery = Callable[[Any], None]
UNSET = object()


class Inlet(NamedTuple):
    """An eventIn, and the function that handles its events.

    An inlet is *plain* if it remembers nothing but its latest value, as a field or an interpolator does. Only a plain
    inlet has `downstream`, which returns the ports that its events pass on to. A sample reaches only plain inlets, and
    a tick that reaches no others can be skipped.
    """

    node: Node
    name: str
    deliver: Delivery
    downstream: "Callable[[], list[Outlet | Inlet]] | None" = None


class Outlet:
    """An eventOut. It sends at most once in a cascade, which is what breaks loops (4.10.3)."""

    __slots__ = ("cascade", "inlets", "name", "node", "value")

    def __init__(self, node: Node, name: str) -> None:
        self.node = node
        self.name = name
        self.inlets: list[Inlet] = []
        self.cascade = 0  # The last cascade in which this outlet sent.
        self.value: Any = None


class DirectEvent(Outlet):
    """One event on its way straight to an eventIn, with no ROUTE."""

    __slots__ = ()


class Router:
    def __init__(self, limits: Limits, on_new_outlet: Callable[[Outlet], None]) -> None:
        self.cascade = 1
        self.events = 0  # The number of events delivered in this cascade.
        self.revision = 0  # This number grows when routes change.
        self.listener: Callable[[Outlet], None] | None = None
        self._limits = limits
        self._on_new_outlet = on_new_outlet
        self._outlets: dict[tuple[Node, str], Outlet] = {}
        self._routes: set[tuple[Outlet, Inlet]] = set()
        self._queue: deque[Outlet] = deque()
        self._undo_log: list[tuple[Node, str, Any, Any]] | None = None

    def outlet(self, node: Node, name: str) -> Outlet:
        """Return an eventOut. Outlets are made on first use, so a node that never sends costs nothing."""
        outlet = self._outlets.get((node, name))
        if outlet is None:
            outlet = self._outlets[node, name] = Outlet(node, name)
            self._on_new_outlet(outlet)
        return outlet

    def connect(self, outlet: Outlet, inlet: Inlet) -> None:
        if (outlet, inlet) not in self._routes:
            self._routes.add((outlet, inlet))
            outlet.inlets.append(inlet)
            self.revision += 1

    def disconnect(self, outlet: Outlet, inlet: Inlet) -> None:
        if (outlet, inlet) in self._routes:
            self._routes.remove((outlet, inlet))
            outlet.inlets.remove(inlet)
            self.revision += 1

    def is_routed(self, node: Node, name: str) -> bool:
        return bool(self._inlets_after(node, name))

    def targets(self) -> dict[Node, list[Node]]:
        """Map each node that has routes to the nodes that they lead to."""
        found: dict[Node, list[Node]] = {}
        for outlet, inlet in self._routes:
            found.setdefault(outlet.node, []).append(inlet.node)
        return found

    def keep_only(self, nodes: Container[Node]) -> None:
        """Forget the eventOuts and routes of all other nodes. No route may lead from a kept node to a forgotten one."""
        self._outlets = {key: outlet for key, outlet in self._outlets.items() if outlet.node in nodes}
        self._routes = {pair for pair in self._routes if pair[0].node in nodes}

    def leads_to(self, outlet: Outlet, goal: Node) -> bool:
        """Whether routes could bring an event to a node, if each node on the way passed it on by all its eventOuts."""
        nodes = [inlet.node for inlet in outlet.inlets]
        seen = set(nodes)
        for node in nodes:
            downstream: set[Node] = set()
            for name in node.kind.fields:
                downstream.update(inlet.node for inlet in self._inlets_after(node, name))
            if node.inner:
                downstream.update(link.node for link in node.inner.interface_routes if link.inward)
            nodes += downstream - seen
            seen |= downstream
        return goal in seen

    def _inlets_after(self, node: Node, name: str) -> list[Inlet]:
        outlet = self._outlets.get((node, name))
        return outlet.inlets if outlet else []

    def begin_cascade(self) -> None:
        self.cascade += 1
        self.events = 0

    def spend(self, events: int, cause: Node) -> None:
        """Count work as so many events. Raises WorldError when the cascade goes past the limit."""
        self.events += events
        if self.events > self._limits.events:
            self._queue.clear()
            raise self._limits.refusal("events", cause.place(), "the number of events in one cascade")

    def store(self, node: Node, name: str, value: Any) -> None:
        if self._undo_log is not None:
            self._undo_log.append((node, name, node.values.get(name, UNSET), value))
        node.store(name, value)

    def send(self, outlet: Outlet, value: Any) -> None:
        """Queue an event. If the outlet sends again before its turn comes, only the last value is delivered."""
        if self._undo_log is not None:
            self.store(outlet.node, outlet.name, value)
        else:
            outlet.node.store(outlet.name, value)
        outlet.value = value
        if outlet.cascade != self.cascade:
            outlet.cascade = self.cascade
            self._queue.append(outlet)

    def emit(self, node: Node, name: str, value: Any) -> None:
        self.send(self.outlet(node, name), value)

    def post(self, inlet: Inlet, value: Any) -> None:
        post = DirectEvent(inlet.node, inlet.name)
        post.inlets.append(inlet)
        post.value = value
        self._queue.append(post)

    @property
    def queued(self) -> int:
        """The number of events that are on their way."""
        return len(self._queue)

    def drain(self) -> None:
        """Deliver events until none is left. A queue replaces recursion, so a chain may be of any length."""
        # This is the innermost loop of a run, so what it reads for each event is kept in local variables.
        queue = self._queue
        listener = self.listener
        sampling = self._undo_log is not None
        most = self._limits.events
        while queue:
            outlet = queue.popleft()
            self.events += len(outlet.inlets) or 1
            if self.events > most:
                self.spend(0, outlet.node)
            if listener:
                listener(outlet)
            value = outlet.value
            for _, _, deliver, downstream in outlet.inlets:
                if downstream or not sampling:
                    deliver(value)

    def begin_sample(self) -> None:
        """Start a sample: from now on only plain inlets are reached, and every change is logged for `undo_sample`."""
        self._undo_log = []

    def undo_sample(self) -> None:
        for node, name, before, sampled in reversed(self._undo_log or ()):
            if node.values.get(name) is sampled:  # Otherwise the caller has changed it since.
                node.store(name, before)
                if before is UNSET:
                    del node.values[name]
        self._undo_log = None


def observed(outlets: Iterable[Outlet], watched: Container[Node]) -> set[Outlet | Inlet]:
    """Return the ports from these outlets on whose events can reach a watched node, or an inlet that is not plain."""
    # 1. Follow the routes forward to the inlets that notice events, and note which ports send to each port.
    senders: dict[Outlet | Inlet, list[Outlet | Inlet]] = {outlet: [] for outlet in outlets}
    ports = list(senders)
    found: list[Outlet | Inlet] = []
    for port in ports:
        next_ports: Iterable[Outlet | Inlet]
        if isinstance(port, Outlet):
            next_ports = port.inlets
        elif port.downstream is None or port.node in watched:
            found.append(port)
            continue
        else:
            next_ports = port.downstream()
        for following in next_ports:
            if following not in senders:
                senders[following] = []
                ports.append(following)
            senders[following].append(port)
    # 2. Go back from those inlets through every port that sends to them.
    reaching: set[Outlet | Inlet] = set(found)
    while found:
        new = [sender for sender in senders[found.pop()] if sender not in reaching]
        reaching.update(new)
        found += new
    return reaching
