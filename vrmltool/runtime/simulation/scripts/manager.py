"""Decides when each Script node's engine is made, called and shut down (4.10.3, 4.12)."""

from collections.abc import Container
from functools import partial
from typing import Any

from vrmltool.common.diagnostics.catalogue.running import NO_ENGINE
from vrmltool.language.scene import Node
from vrmltool.language.schema import FieldSpec
from vrmltool.runtime.simulation.events.router import Delivery, Outlet, Router
from vrmltool.runtime.simulation.scripts.browser import Browser
from vrmltool.runtime.simulation.scripts.interface import EngineFactory, NodeHolder, ScriptEngine, ScriptType
from vrmltool.runtime.simulation.timing.clock import Clock

# Only Scripts can keep a cascade going for ever: by calling each other, or by making more Scripts.
# Such calls take far longer than other events, so they count for more against the limit on events.
REPEATED_CALL_COST = 50
LATE_START_COST = 200
MOST_HELD_BACK = 64  # A Script gets this many held-back events in one call at most.


class ScriptManager:
    def __init__(self, router: Router, clock: Clock, browser: Browser, engines: EngineFactory | None) -> None:
        self.all: dict[Node, ScriptEngine | None] = {}  # A Script with no code that runs has None.
        self._router = router
        self._clock = clock
        self._browser = browser
        self._engines = engines
        self._starting: dict[Node, list[tuple[FieldSpec, Any]]] = {}  # New Scripts, with their waiting events.
        self._deferred: dict[Outlet, None] = {}  # The eventOuts to send again in the next cascade.
        self._postponed: list[tuple[Node, FieldSpec, Any]] = []  # Events that Scripts get in the next cascade.
        self._sent_at_start: set[Node] = set()  # The Scripts whose initialize has sent events in this cascade.
        self._stopping: list[ScriptEngine] = []
        self._called: dict[Node, None] = {}  # The Scripts that were called since their last eventsProcessed.
        self._held_back: dict[ScriptEngine, list[tuple[str, Any, float]]] = {}  # Each engine's next batch.
        self._last_call: dict[tuple[Node, str], int] = {}  # The cascade in which each eventIn was last called.
        self._last_start = 0
        self._round = 0  # The number of rounds of calls to eventsProcessed.
        self._sent_in: dict[Outlet, int] = {}  # The round in which each eventOut first sent in this cascade.

    def add(self, node: Node) -> None:
        if node not in self.all:
            self.all[node] = None
            self._starting[node] = []

    def remove(self, node: Node) -> None:
        self._starting.pop(node, None)
        if engine := self.all.pop(node, None):
            self._stopping.append(engine)

    @property
    def waiting(self) -> bool:
        return bool(self._starting or self._stopping or self._called)

    @property
    def has_deferred(self) -> bool:
        """Whether there is something for `resume` to do."""
        return bool(self._deferred or self._postponed)

    def held_nodes(self) -> list[Node] | None:
        """Return the nodes that the running Scripts' variables refer to, or None if any of them cannot tell."""
        self.catch_up()
        nodes: list[Node] = []
        for holder in self._node_holders():
            held = holder.held_nodes() if holder else None
            if held is None:
                return None
            nodes += held
        return nodes

    def keep_only(self, nodes: Container[Node]) -> None:
        """Forget all other nodes, which no Script holds."""
        self._last_call = {key: cascade for key, cascade in self._last_call.items() if key[0] in nodes}
        self._sent_in = {outlet: number for outlet, number in self._sent_in.items() if outlet.node in nodes}
        for holder in self._node_holders():
            if holder:
                holder.keep_only(nodes)

    def _node_holders(self) -> set[NodeHolder | None]:
        return {engine.node_holder for engine in self.all.values() if engine}

    def behaviour(self, node: Node, spec: FieldSpec) -> Delivery:
        return partial(self._set_url, node) if spec.name == "url" else partial(self._receive, node, spec)

    def _set_url(self, node: Node, url: tuple[str, ...]) -> None:
        self._router.emit(node, "url", url)
        if node in self.all:
            self.remove(node)
            self.add(node)

    def _receive(self, node: Node, spec: FieldSpec, value: Any) -> None:
        if spec.holds_value:  # The standard allows a Script no exposedField, but some browsers did.
            self._router.emit(node, spec.name, value)
        self._dispatch(node, spec, value)

    def _dispatch(self, node: Node, spec: FieldSpec, value: Any) -> None:
        if node in self._starting:
            self._starting[node].append((spec, value))
        elif node in self._sent_at_start:  # A reply must be later than the events of initialize (4.12.3).
            self._postponed.append((node, spec, value))
        else:
            self._call(node, spec.name, value)

    def _call(self, node: Node, name: str, value: Any) -> None:
        if engine := self.all.get(node):
            if self._last_call.get((node, name)) == self._router.cascade:
                self._router.spend(REPEATED_CALL_COST, node)
            self._last_call[node, name] = self._router.cascade
            self._called[node] = None
            if engine.can_batch(name):
                events = self._held_back.setdefault(engine, [])
                events.append((name, value, self._clock.timestamp))
                if len(events) == MOST_HELD_BACK:
                    self.catch_up()
            else:
                self.catch_up()
                engine.receive(name, value, self._clock.timestamp)

    def catch_up(self) -> None:
        """Deliver the held-back events. Do this before any other call into a Script, and before a field is read."""
        if self._held_back:
            held_back, self._held_back = self._held_back, {}
            for engine, events in held_back.items():
                engine.receive_batch(events)

    def emit(self, node: Node, name: str, value: Any) -> None:
        """Send one of a Script's eventOuts.

        An eventOut sends once in a cascade. A second value from a later round of eventsProcessed follows in the next
        cascade, unless it is in a loop, because the standard's example D.19 relies on getting it.
        """
        router = self._router
        outlet = router.outlet(node, name)
        if outlet.cascade != router.cascade:
            self._sent_in[outlet] = self._round
        elif self._sent_in.get(outlet, self._round) != self._round and not router.leads_to(outlet, node):
            self._deferred[outlet] = None
        router.send(outlet, value)

    def resume(self) -> None:
        """Deliver, at the start of a cascade, the events that were put off in the last one."""
        deferred, self._deferred = self._deferred, {}
        postponed, self._postponed = self._postponed, []
        self._sent_at_start.clear()
        for outlet in deferred:
            self.emit(outlet.node, outlet.name, outlet.value)
        for event in postponed:
            self._dispatch(*event)

    def sync(self) -> None:
        for engine in self.all.values():
            if engine:
                engine.sync(self._clock.timestamp)

    def shut_down(self) -> None:
        while self._stopping:
            self.catch_up()
            self._stopping.pop(0).shutdown(self._clock.timestamp)

    def events_processed(self) -> None:
        self._round += 1
        called, self._called = self._called, {}
        for node in called:
            engine = self.all.get(node)
            if engine and engine.wants_events_processed:
                self.catch_up()
                engine.events_processed(self._clock.timestamp)

    def initialize(self) -> None:
        starting, self._starting = self._starting, {}
        if not starting:
            return
        if self._last_start == self._router.cascade:
            self._router.spend(LATE_START_COST * len(starting), next(iter(starting)))
        self._last_start = self._router.cascade
        for node in starting:
            self.all[node] = self._engine_for(node)
        for node, events in starting.items():
            if engine := self.all[node]:
                self._router.spend(1, node)  # Counting an event gives later events a later timestamp.
                queued = self._router.queued
                self.catch_up()
                engine.initialize(self._clock.timestamp)
                if self._router.queued > queued:
                    self._sent_at_start.add(node)
            for spec, value in events:
                self._dispatch(node, spec, value)

    def close(self) -> None:
        for node in list(self.all):
            self.remove(node)
        self.shut_down()

    def _engine_for(self, node: Node) -> ScriptEngine | None:
        factory = node.kind.engine if isinstance(node.kind, ScriptType) else self._engines
        if factory:
            return factory(node, self._browser)
        if node["url"]:
            self._browser.world.sink.report(NO_ENGINE, node.place(), "this Script was not run", lost=True)
        return None
