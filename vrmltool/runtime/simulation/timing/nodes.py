"""The state machine of one time-dependent node (4.6.9): a TimeSensor, an AudioClip or a MovieTexture."""

from collections.abc import Callable
from typing import Any

from vrmltool.language.scene import Node
from vrmltool.language.schema import Resource
from vrmltool.runtime.simulation.events.router import Router
from vrmltool.runtime.simulation.timing.clock import SECOND, Clock, nanoseconds

ASSUMED_DURATION = 1.0  # A clip whose file is missing or cannot be read lasts this many seconds.
FIXED_WHILE_ACTIVE = ("startTime", "cycleInterval", "pitch", "speed")


class TimeDependent:
    """Events only change the node's fields, and `update_state` starts or stops the node once all have arrived.

    So a stopTime and a startTime of one cascade restart it, in whichever order they come.
    """

    def __init__(self, node: Node, router: Router, clock: Clock) -> None:
        self.node = node
        self.active = False
        self.ending = False  # The node's final events are queued, and isActive will follow them (4.11.3).
        self.cycle = 0  # The length of a cycle in nanoseconds, while the node is active.
        self.evaluated: int | None = None  # The last moment for which the node sent its continuous events.
        self._router = router
        self._clock = clock
        self._origin = 0  # The moment at which its first cycle began.
        self._last_cycle_end: int | None = None  # This is None while the node loops.
        self._moments: dict[str, tuple[float, int]] = {}  # startTime and stopTime, each with its moment.
        self._ignored_events: dict[str, Any] = {}  # These events count after all if this cascade stops the node.
        self._switched = 0  # The cascade in which the node last started or stopped.
        self._last_settings: tuple[Any, ...] = ()

    def cycle_seconds(self) -> float:
        raise NotImplementedError

    def evaluate(self, *, sampling: bool = False, final: bool = False) -> None:
        """Send the continuous events of this moment."""

    def receive(self, name: str, value: Any) -> None:
        if self.active and name in FIXED_WHILE_ACTIVE:
            self._ignored_events[name] = value
        elif not (self.active and name == "stopTime" and value <= self.node["startTime"]):
            self._router.emit(self.node, name, value)

    @property
    def has_changed(self) -> bool:
        """Whether a program has changed the node's fields without an event."""
        return self._last_settings != self._settings()

    def update_state(self) -> bool:
        """Start or stop as the fields now say. Returns False if that has to wait for the next cascade."""
        now = self._clock.now
        if self.ending:
            self._stop()
        # 1. Convert startTime and stopTime to moments, if they have changed.
        for name in ("startTime", "stopTime"):
            if name not in self._moments or self._moments[name][0] != self.node[name]:
                self._moments[name] = self.node[name], self._clock.moment_of(self.node[name])
        self._last_settings = self._settings()
        # 2. Decide whether the node has to start or to stop.
        if self.active:
            if self.node["loop"]:
                self._last_cycle_end = None
            elif self._last_cycle_end is None:
                self._last_cycle_end = self.next_cycle()
            end = self.end
            switching = not self._enabled or (end is not None and end <= now)
        else:
            switching = self._should_run(now)
        if not switching:
            self._ignored_events.clear()
            return True
        # 3. Start or stop, which a node may do only once in a cascade.
        if self._switched == self._router.cascade:
            return False  # isActive has already sent its one event of this cascade.
        self._switched = self._router.cascade
        if self.active:
            self.evaluate(final=True)
            self.ending = True
            return True
        self._start()
        return self.update_state()

    @property
    def start(self) -> int | None:
        """The moment at which an inactive node will start by itself, if it will."""
        start = self._moments["startTime"][1]
        return start if self._enabled and start > self._clock.now else None

    @property
    def end(self) -> int | None:
        """The moment at which an active node will stop by itself, if it will."""
        return min((end for end in (self._stop_moment, self._last_cycle_end) if end is not None), default=None)

    def next_cycle(self) -> int:
        now = self._clock.now
        return now + self.cycle - (now - self._origin) % self.cycle

    @property
    def _enabled(self) -> bool:
        return bool(self.node.values.get("enabled", True))

    @property
    def _stop_moment(self) -> int | None:
        start, _ = self._moments["startTime"]
        stop, moment = self._moments["stopTime"]
        return moment if stop > start else None

    def _settings(self) -> tuple[Any, ...]:
        return tuple(map(self.node.values.get, ("enabled", "loop", "stopTime", "url", *FIXED_WHILE_ACTIVE)))

    def _cycle_length(self) -> int:
        seconds = self.cycle_seconds()
        return max(nanoseconds(seconds), 1) if seconds > 0 else 0

    def _should_run(self, now: int) -> bool:
        start, stop = self._moments["startTime"][1], self._stop_moment
        if not self._enabled or now < start or (stop is not None and stop <= now):
            return False
        cycle = self._cycle_length()
        return cycle > 0 and (self.node["loop"] or now < start + cycle)

    def _start(self) -> None:
        self.active = True
        self.cycle = self._cycle_length()
        self._last_cycle_end = None
        start_time, self._origin = self._moments["startTime"]
        if self.node["loop"] and self._clock.is_long_ago(start_time):
            self._origin = -(-nanoseconds(start_time) % self.cycle)  # The phase is as if startTime counted from load.
        self._router.emit(self.node, "isActive", True)
        self.evaluate()

    def _stop(self) -> None:
        self.active = self.ending = False
        self._router.emit(self.node, "isActive", False)
        while self._ignored_events:
            self._router.emit(self.node, *self._ignored_events.popitem())


class Timer(TimeDependent):
    """A TimeSensor."""

    def __init__(self, node: Node, router: Router, clock: Clock) -> None:
        super().__init__(node, router, clock)
        self.fraction = router.outlet(node, "fraction_changed")
        self.time = router.outlet(node, "time")
        self.cycle_time = router.outlet(node, "cycleTime")
        self.outlets = self.fraction, self.time, self.cycle_time, router.outlet(node, "isActive")
        self._cycles: int | None = None  # How many cycles were complete at its last cycleTime.

    def cycle_seconds(self) -> float:
        return float(self.node["cycleInterval"])

    def evaluate(self, *, sampling: bool = False, final: bool = False) -> None:
        clock, send = self._clock, self._router.send
        cycles, into = divmod(clock.now - self._origin, self.cycle)
        if cycles != self._cycles and not (final and into == 0):
            send(self.cycle_time, clock.absolute(clock.now - into) if into else clock.timestamp)
        send(self.time, clock.timestamp)
        send(self.fraction, into / self.cycle if into or not cycles else 1.0)
        if not sampling:
            self.evaluated = clock.now
            self._cycles = None if final else cycles


def is_movie(clip: Node) -> bool:
    return clip.kind.fields["url"].resource is Resource.MOVIE


class Clip(TimeDependent):
    """An AudioClip or a MovieTexture. `measure` gives its duration in seconds, or -1."""

    def __init__(self, node: Node, router: Router, clock: Clock, measure: Callable[[Node], float]) -> None:
        super().__init__(node, router, clock)
        self._measure = measure
        self._rate = "speed" if is_movie(node) else "pitch"
        self._url: Any = None
        self._duration = -1.0
        self._stopped_at: float | None = None

    def update_state(self) -> bool:
        if self._url != self.node["url"]:
            self._url = self.node["url"]
            self._duration = self._measure(self.node)
            self._router.emit(self.node, "duration_changed", self._duration)
        return super().update_state()

    def cycle_seconds(self) -> float:
        rate = abs(self.node[self._rate])
        duration = self._duration if self._duration >= 0 else ASSUMED_DURATION
        return duration / rate if rate else float("inf")

    def _should_run(self, now: int) -> bool:
        # At speed 0 a cycle never ends, and one that began in 1970 is not meant to be running.
        frozen = not self.node[self._rate] and not self.node["loop"] and self._clock.is_long_ago(self.node["startTime"])
        return not frozen and super()._should_run(now)

    def evaluate(self, *, sampling: bool = False, final: bool = False) -> None:
        if final:
            self._stopped_at = self._playhead(final=True)

    @property
    def position(self) -> float:
        """Seconds into the file: where it is playing, where it stopped, or where it will begin."""
        if self.active:
            return self._playhead(final=False)
        if self._stopped_at is not None:
            return self._stopped_at
        return max(self._duration, 0.0) if self.node[self._rate] < 0 else 0.0

    def _playhead(self, *, final: bool) -> float:
        cycles, into = divmod(self._clock.now - self._origin, self.cycle)
        if final and cycles and not into:  # The clip has stopped at the end of a cycle, not at the start of the next.
            into = self.cycle
        rate = self.node[self._rate]
        played = into / SECOND * rate
        return float(max(self._duration + played, 0.0) if rate < 0 else played)
