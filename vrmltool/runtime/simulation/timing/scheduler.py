"""Schedules all the time-dependent nodes of a world, so that only the moments which matter are run."""

import heapq
import itertools
from collections.abc import Callable, Container
from functools import partial
from typing import Any

from vrmltool.language.scene import Node
from vrmltool.language.schema import FieldSpec
from vrmltool.runtime.simulation.events.router import Delivery, Inlet, Outlet, Router, observed
from vrmltool.runtime.simulation.timing.clock import MILLISECOND, Clock
from vrmltool.runtime.simulation.timing.nodes import Clip, TimeDependent, Timer, is_movie

SHORTEST_CYCLE = MILLISECOND  # A shorter cycle gets no moments of its own, and is evaluated at ticks.


class TimerScheduler:
    def __init__(self, router: Router, clock: Clock, measure: Callable[[Node], float]) -> None:
        self.all: dict[Node, TimeDependent] = {}
        self.ticking: dict[Timer, None] = {}  # Running timers whose continuous events are observed.
        self.deferred: dict[TimeDependent, None] = {}  # These nodes start or stop in the next cascade.
        self.every_tick = False  # Whether to run even the ticks that nothing in the world could observe.
        self.every_cycle = False  # Whether to do the same for the start of each cycle.
        self.revision = 0  # This number grows when nodes are added.
        self._router = router
        self._clock = clock
        self._measure = measure
        self.running: dict[Timer, None] = {}
        self._stale: dict[TimeDependent, None] = {}
        self._scheduled: dict[TimeDependent, int] = {}
        self._waking: dict[TimeDependent, None] = {}  # The nodes that have left the queue at this moment.
        self._queue: list[tuple[int, int, TimeDependent]] = []  # A heap. An entry counts if `_scheduled` agrees.
        self._order = itertools.count()
        self._observed: set[Outlet | Inlet] = set()

    def add(self, node: Node) -> None:
        if node not in self.all:
            parts = node, self._router, self._clock
            timed = Clip(*parts, self._measure) if "url" in node.kind.fields else Timer(*parts)
            self.all[node] = timed
            self._stale[timed] = None
            self.revision += 1

    def remove(self, node: Node) -> None:
        timed: Any = self.all.pop(node, None)
        for members in (self.ticking, self.deferred, self.running, self._stale, self._scheduled):
            members.pop(timed, None)

    def behaviour(self, node: Node, spec: FieldSpec) -> Delivery:
        return partial(self._receive, node, spec.name)

    def _receive(self, node: Node, name: str, value: Any) -> None:
        if timed := self.all.get(node):
            timed.receive(name, value)
            self._stale[timed] = None
        else:
            self._router.emit(node, name, value)

    def sync(self) -> bool:
        """Pick up fields that a program has changed, and return whether any node's state needs updating."""
        self._stale.update({timed: None for timed in self.all.values() if timed.has_changed})
        return bool(self._stale)

    def find_observed(self, watched: Container[Node]) -> None:
        """Work out again which timers' events can be observed between their starts and stops."""
        timers = [timed for timed in self.all.values() if isinstance(timed, Timer)]
        outlets: list[Outlet] = []
        for timer in timers:
            outlets += timer.outlets
        self._observed = observed(outlets, watched)
        for timer in self.running:
            self._plan(timer)

    def movie_times(self) -> dict[Node, float]:
        """Return how many seconds each MovieTexture is into its movie."""
        return {node: clip.position for node, clip in self.all.items() if isinstance(clip, Clip) and is_movie(node)}

    def next_moment(self) -> int | None:
        queue = self._queue
        while queue and self._scheduled.get(queue[0][2]) != queue[0][0]:
            heapq.heappop(queue)
        return queue[0][0] if queue else None

    def is_observable(self) -> bool:
        """Whether this moment's events can reach more than interpolators and plain fields."""
        self._collect_waking()
        unobserved = (isinstance(timed, Timer) and self._observed.isdisjoint(timed.outlets) for timed in self._waking)
        return bool(self.ticking) or not all(unobserved)

    def _collect_waking(self) -> None:
        moment = self.next_moment()
        while moment is not None and moment <= self._clock.now:
            timed = heapq.heappop(self._queue)[2]
            del self._scheduled[timed]
            self._waking[timed] = None
            moment = self.next_moment()

    def wake(self, *, everything: bool) -> None:
        """Send this moment's events: of every running timer if `everything`, and else of those due or observed."""
        now = self._clock.now
        self._collect_waking()
        waking, self._waking = self._waking, {}
        # Those that stop go first. Where one timer takes over from another, the later event then wins.
        self._update_states([timed for timed in waking if timed.active])
        chosen = self.running if everything else [timed for timed in (*waking, *self.ticking) if timed in self.running]
        for timer in chosen:
            if timer.evaluated != now:
                timer.evaluate()
        self._update_states([timed for timed in waking if not timed.active])

    def sample(self) -> None:
        for timer in self.running:
            if timer.evaluated != self._clock.now:
                timer.evaluate(sampling=True)

    def resume(self) -> None:
        """Take up, at the start of a cascade, the nodes that could not start or stop in the last one."""
        self._stale.update(self.deferred)
        self.deferred.clear()

    def update_state(self) -> bool:
        """Let the nodes that were sent events start or stop, and return whether there were any."""
        stale, self._stale = list(self._stale), {}
        self._update_states(stale)
        return bool(stale)

    def _update_states(self, nodes: list[TimeDependent]) -> None:
        for timed in nodes:
            if not timed.update_state():
                self.deferred[timed] = None
            elif timed.ending:
                self._stale[timed] = None
            if isinstance(timed, Timer):
                if timed.active:
                    self.running[timed] = None
                else:
                    self.running.pop(timed, None)
                    self.ticking.pop(timed, None)
            self._plan(timed)

    def _plan(self, timed: TimeDependent) -> None:
        """Schedule the next moment that a node needs, and decide whether it needs every tick."""
        moment = timed.end if timed.active else timed.start
        if timed.active and isinstance(timed, Timer):
            continuous = timed.fraction in self._observed or timed.time in self._observed
            cycles = timed.cycle_time in self._observed
            brief = timed.cycle < SHORTEST_CYCLE
            if continuous or (cycles and brief) or self.every_tick:
                self.ticking[timed] = None
            else:
                self.ticking.pop(timed, None)
            if (continuous or cycles or self.every_cycle) and not brief:
                moment = timed.next_cycle() if moment is None else min(moment, timed.next_cycle())
        if moment is None or moment <= self._clock.now:  # A node that is overdue is ending, or deferred.
            self._scheduled.pop(timed, None)
        elif self._scheduled.get(timed) != moment:
            self._scheduled[timed] = moment
            heapq.heappush(self._queue, (moment, next(self._order), timed))
