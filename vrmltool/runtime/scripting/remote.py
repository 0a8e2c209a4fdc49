"""Calls Scripts that run in a child process, and handles those that go past a limit.

Stopping one Script ends the process that it shares with others. ECMAScript is deterministic, so the messages to each
Script are logged, and replaying them in a new process restores the others.
"""

import json
import math
import time
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any

from vrmltool.common.budget import Quantity
from vrmltool.common.diagnostics import Place, printable, quoted
from vrmltool.common.diagnostics.catalogue.running import SCRIPT_ERROR, SCRIPT_NOT_RUN
from vrmltool.common.source import Source
from vrmltool.language.scene import Node
from vrmltool.runtime.scripting.bridge import Bridge
from vrmltool.runtime.scripting.codec import Codec, text_of
from vrmltool.runtime.scripting.process import LimitExceeded, ProcessDied, ScriptProcess
from vrmltool.runtime.simulation.scripts.browser import Browser
from vrmltool.runtime.simulation.scripts.interface import ScriptEngine

# After one Script has been stopped the others get less time, and after a few none is run any more.
# So a world of many endless loops costs less than twice the limit.
MOST_OVERRUNS = 4
SHARE_AFTER_OVERRUN = 1 / 8
SHARE_FOR_EACH_TICK = 1 / 10  # Each tick gives all the Scripts together this fraction of the limit on one call.
SHORTEST_WAIT = 1e-4  # A call that takes fewer seconds than this is not worth doing other work beside.
REPLAY_BYTES = 8_000_000
LINE_SHARE = 8  # A line of JSON takes up to this many times its size once it is parsed.
LONGEST_MESSAGE = 300
WHAT_OVERRAN = {
    "script_milliseconds": "the time in milliseconds of {}",
    "script_bytes": "the memory in bytes used by {}",
}
PROTOCOL_ERRORS = (TypeError, ValueError, LookupError, OverflowError)

encode = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=lambda number: number.item()).encode


class ScriptContext:
    """What the Scripts of one simulation have in common."""

    def __init__(self, browser: Browser) -> None:
        self.browser = browser
        self.world = browser.world
        self.sink = browser.world.sink
        self.limits = browser.world.limits
        self.codec = Codec()
        self.overruns = 0
        self.replay_bytes_left = REPLAY_BYTES
        self.started = 0  # The number of Scripts that have been started.
        self._counted_until = -math.inf  # A timestamp. What an earlier run of the world has spent is refunded.

    def count_time(self, script: Node, seconds: float) -> None:
        """Charge a finished call to the budget, less what the ticks since the last one allow. Raises WorldError."""
        budget, timestamp = self.world.budget, self.browser.timestamp
        if timestamp > self._counted_until:
            ticks = (timestamp - self._counted_until) * self.browser.frame_rate
            budget.refund(Quantity.SCRIPT_TIME, ticks * SHARE_FOR_EACH_TICK * max(budget.limits.script_milliseconds, 1))
            self._counted_until = timestamp
        budget.spend(Quantity.SCRIPT_TIME, seconds * 1000, script.place())

    def work_while_waiting(self, seconds: float) -> float:
        """Fill a wait of about this length with work that has been put off. Returns the processor time that it took."""
        if seconds < SHORTEST_WAIT or not self.browser.put_off_work:
            return 0.0
        started = time.thread_time()
        self.browser.put_off_work(seconds)
        return time.thread_time() - started

    @property
    def seconds(self) -> float:
        return self.limits.script_milliseconds / 1000 * (SHARE_AFTER_OVERRUN if self.overruns else 1)

    @property
    def longest_line(self) -> int:
        return max(1 << 16, self.limits.script_bytes // LINE_SHARE)


class LanguageHost(ABC):
    """Keeps one language's process, and the Scripts that have not been stopped."""

    def __init__(self, context: ScriptContext) -> None:
        self.context = context
        self.scripts: set[RemoteScript] = set()
        self._child: ScriptProcess | None = None

    @abstractmethod
    def start(self) -> ScriptProcess: ...

    @property
    def child(self) -> ScriptProcess:
        if self._child is None or not self._child.close.alive:
            self._child = self.start()
            self.context.browser.cleanup.callback(self._child.close)
        return self._child


class RemoteScript(ScriptEngine, ABC):
    replayable = False  # Whether the same messages again bring the Script to the same state, with no other effect.
    is_timed_while_waiting = False  # Whether the time in which a call waits for our answer counts against its limit.

    def __init__(self, node: Node, host: LanguageHost) -> None:
        self.node = node
        self.context = context = host.context
        self.bridge = Bridge(node, context.browser, context.codec)
        context.started += 1
        self.number = context.started
        self._host = host
        self._child: ScriptProcess | None = None
        self._replay_log: list[bytes] | None = [] if self.replayable else None
        self._last_seconds: dict[str, float] = {}  # The time that each function took in the process when last called.
        host.scripts.add(self)

    def place_of(self, function: str) -> Place[Source]:
        """Return where to report that a call of this function went wrong."""
        return self.node.place()

    @abstractmethod
    def report_error(self, function: str, message: str, trace: str) -> None: ...

    def call(self, function: str, command: str, timestamp: float, *arguments: Any) -> bool:
        """Carry out a command that runs `function`. Returns whether it ended well."""
        if self not in self._host.scripts:
            return False
        try:
            message = [command, timestamp, *arguments]
            return self.connect() and self._apply_outcome(function, self._run_call(function, message))
        except LimitExceeded as overrun:
            self._report_overrun(function, overrun.limit)
        except ProcessDied as died:
            self._report_fatal(function, f"its process ended ({died})")
        except PROTOCOL_ERRORS:
            self._report_fatal(function, "it has broken the objects through which it sends events")
        except BaseException:  # The run is over, so no Script should be restored only to be shut down.
            self._host.scripts.clear()
            self.stop()
            raise
        self.context.overruns += 1
        self.stop()
        return False

    def sync(self, timestamp: float) -> None:
        if changes := self.bridge.changed_outside():
            self.call("", "assign", timestamp, *changes)

    def stop(self) -> None:
        self._host.scripts.discard(self)
        self._replay_log = None

    def drop(self, timestamp: float) -> None:
        """Stop, and free what the Script holds in its process."""
        if self._child and self._child.close.alive:
            self.call("shutdown", "drop", timestamp)
        self.stop()

    def connect(self) -> bool:
        """Make sure that the Script has a live process, replaying its log if need be. Returns False if it is lost."""
        if self.context.overruns >= MOST_OVERRUNS:
            return self._give_up(f"{MOST_OVERRUNS} Scripts of this world had to be stopped, so no more are run")
        if self._child and self._child.close.alive:
            return True
        if self._child and self._replay_log is None:
            return self._give_up("this Script was lost with the process of another that had to be stopped")
        self._child = self._host.child
        for message in self._replay_log or ():
            self._child.request(self.context.limits.script_milliseconds / 1000, self.number, message)
        return True

    def _give_up(self, why: str) -> bool:
        self.context.sink.report(SCRIPT_NOT_RUN, self.node.place(), why, lost=True)
        self.stop()
        return False

    def _run_call(self, function: str, message: Any) -> Any:
        """Send a call, answer the requests that it makes, and return its outcome."""
        child, context = self._child, self.context
        assert child
        seconds = context.seconds
        # Put-off work can block, as output to a pager does, and that must not use up a Script's time.
        expected_wait = 0.0 if self.is_timed_while_waiting else self._last_seconds.get(function, 0.0)
        started = time.thread_time()
        try:
            while True:
                line = encode(message).encode()
                self._log(line)
                # The work that a Script asks of us counts as its own.
                left = seconds - (time.thread_time() - started)
                if left <= 0:
                    raise LimitExceeded("script_milliseconds")
                child.send(left, self.number, line)
                started += context.work_while_waiting(expected_wait)  # That work is not the Script's.
                expected_wait = 0.0
                reply = child.receive()
                if reply[0] != "ask":
                    self._last_seconds[function] = child.seconds_used
                    context.count_time(self.node, child.seconds_used + time.thread_time() - started)
                    return reply
                message = self.bridge.answer(*reply[1:])
        except BaseException:
            child.close()  # The process is in the middle of a call.
            raise

    def _log(self, line: bytes) -> None:
        if self._replay_log is not None:
            self.context.replay_bytes_left -= len(line)
            self._replay_log.append(line)
            if self.context.replay_bytes_left < 0:
                self.context.replay_bytes_left += sum(map(len, self._replay_log))
                self._replay_log = None

    def _apply_outcome(self, function: str, outcome: Any) -> bool:
        _, changes, printed, *errors = outcome
        for text in printed:
            self.context.browser.print(self.node, text_of(text))
        for change in changes:
            self.bridge.apply(*change)
        for error in errors:
            if error:
                self.report_error(function, printable(text_of(error[0])[:LONGEST_MESSAGE]), text_of(error[1]))
        return not any(errors)

    def _report_overrun(self, function: str, limit: str) -> None:
        world = self.context.world
        what = WHAT_OVERRAN[limit].format(quoted(function) if function else "the Script")
        diagnostic = world.limits.refusal(limit, self.place_of(function), what).diagnostic
        share = " (an eighth of it, since another was stopped)" if self.context.overruns and "milli" in limit else ""
        world.sink.add(replace(diagnostic, message=f"{diagnostic.message}{share}; the Script is stopped"))

    def _report_fatal(self, function: str, why: str) -> None:
        self.context.sink.report(SCRIPT_ERROR, self.place_of(function), f"the Script is stopped: {why}", lost=True)
