"""Formats events and watched values, as lines for people or as JSON."""

import json
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from time import perf_counter
from typing import Any

import numpy as np

from vrmltool.common.diagnostics import printable
from vrmltool.language.scene import Node
from vrmltool.language.schema import Image
from vrmltool.runtime.simulation.events.listening import Event, Listener, RoomEvent
from vrmltool.runtime.simulation.names import Names
from vrmltool.runtime.simulation.options import Input, RunOptions
from vrmltool.runtime.simulation.simulation import Simulation

TAIL_SECONDS = 10.0  # An open-ended trace runs this long after the last input.
MOST_SHOWN = 12  # Lines for people show this many values of a list.
NOISE = 1e-12  # A component that is this much smaller than the largest is rounding noise, and is shown as 0.
LEAST_TIMESTAMP = 1e6  # From here on, numbers are shown to the microsecond.
MOST_UNWRITTEN = 1000  # This many events may wait for a time at which only the Scripts are busy.
LARGEST_UNWRITTEN = 32_000  # An event of more bytes than this does not wait, so those that do take little memory.

Label = Callable[[Node], str]


def for_trace(options: RunOptions, *, every_tick: bool, open_ended: bool) -> RunOptions:
    """Adapt a run's options to a trace. A trace that is `open_ended` goes on for a while after the last input."""
    if open_ended:
        options = replace(options, times=(options.end + TAIL_SECONDS,))
    if not any(map(_names_a_pixel, options.inputs)):
        options = replace(options, camera="world")  # No input names a pixel, so the scene need not be framed.
    return replace(options, every_tick=every_tick)


def _names_a_pixel(entry: Input) -> bool:
    return any(isinstance(getattr(entry, key, None), tuple) for key in ("target", "to"))


class Trace:
    """Writes the `watched` values at each of a run's times or, if there are none, its events as they happen."""

    def __init__(self, watched: Sequence[str], write: Callable[[str], object], *, as_json: bool) -> None:
        self._watched = watched
        self._write = write
        self._as_json = as_json
        self._names: Names | None = None
        self._early: list[Event | RoomEvent] = []  # Events during the load wait here until their nodes can be named.
        # Events are put into words while the Scripts' process works. Each waits with its node's name, or as its line.
        self._unwritten: deque[tuple[Event, str] | str] = deque()
        self._most_unwritten = 0  # In a run that never waits for a Script, each event is written at once.

    def run(self, start: Callable[[Listener | None], Simulation]) -> None:
        try:
            self._run(start)
        finally:
            self._write_all()

    def _run(self, start: Callable[[Listener | None], Simulation]) -> None:
        with start(None if self._watched else self._event) as simulation:
            self._names = names = simulation.names
            simulation.while_scripts_run(self._write_for)
            for event in self._early:
                self._event(event)
            for time in simulation.options.times:
                simulation.advance(time)
                values = {name: simulation.value(name) for name in self._watched}
                if values and self._as_json:
                    shown = {name: plain(value, names.label) for name, value in values.items()}
                    self._write(json.dumps({"time": time, "values": shown}))
                else:
                    for name, value in values.items():
                        self._write(_line(time, name, value, names.label))

    def _event(self, event: Event | RoomEvent) -> None:
        if self._names is None:
            self._early.append(event)
            return
        label = self._names.label
        if isinstance(event, RoomEvent):
            self._unwritten.append(_room_json(event) if self._as_json else _room_line(event))
        elif _is_numbers(event.value):
            self._unwritten.append((event, label(event.node)))
        else:  # A list of nodes may change, and so may their names.
            self._unwritten.append(self._event_line(event, label(event.node), label))
        if _bytes_held(self._unwritten[-1]) > LARGEST_UNWRITTEN:
            self._write_all()
        elif len(self._unwritten) > self._most_unwritten:
            self._write_next()

    def _write_all(self) -> None:
        while self._unwritten:
            self._write_next()

    def _write_for(self, seconds: float) -> None:
        self._most_unwritten = MOST_UNWRITTEN
        deadline = perf_counter() + seconds
        while self._unwritten and perf_counter() < deadline:
            self._write_next()

    def _write_next(self) -> None:
        waiting = self._unwritten[0]  # The event stays until it is spelt, so that Ctrl-C cannot drop it.
        line = waiting if isinstance(waiting, str) else self._event_line(*waiting, str)
        try:
            self._unwritten.popleft()
            self._write(line)
        except BaseException:  # The trace ends at a line that may not have been written, and so never has a gap.
            self._unwritten.clear()
            raise

    def _event_line(self, event: Event, node_name: str, label: Label) -> str:
        if not self._as_json:
            return _line(event.time, f"{node_name}.{event.name}", event.value, label)
        when = {"time": event.time, "timestamp": round(event.timestamp, 6)}
        return json.dumps({**when, "node": node_name, "event": event.name, "value": plain(event.value, label)})


def _bytes_held(waiting: tuple[Event, str] | str) -> int:
    if isinstance(waiting, str):
        return len(waiting)
    event, _ = waiting
    return event.value.nbytes if isinstance(event.value, np.ndarray) else 0


def _is_numbers(value: Any) -> bool:
    first = value[0] if isinstance(value, tuple) and value else value
    return isinstance(first, (float, np.ndarray))


def _room_json(event: RoomEvent) -> str:
    when = {"time": event.time, "timestamp": round(event.timestamp, 6)}
    what = {"node": "room", "event": event.kind, "value": plain(event.value, str), "visitor": event.visitor}
    if event.name is not None:
        what["name"] = event.name
    return json.dumps(when | what)


def _room_line(event: RoomEvent) -> str:
    columns = [f"{event.time:9.3f}", f"room.{event.kind}", event.visitor, event.name]
    if event.value is not None:
        is_vector = isinstance(event.value, list) and all(isinstance(item, float) for item in event.value)
        columns.append(spelt(tuple(event.value) if is_vector else event.value, str))
    return printable("  ".join(column for column in columns if column))


def plain(value: Any, label: Label) -> Any:
    """Convert a value to JSON's types. A node becomes its name, and an image its numbers as a file has them."""
    if isinstance(value, float):
        return _rounded(value)
    if isinstance(value, Node):
        return label(value)
    if isinstance(value, Image):
        return [value.width, value.height, value.components, *value.pixels.tolist()]
    if isinstance(value, np.ndarray):
        return plain(value.tolist(), label)
    if isinstance(value, tuple) and value and isinstance(value[0], float):
        return _without_noise(value)
    if isinstance(value, tuple | list):
        return [plain(item, label) for item in value]
    return value


def _rounded(number: float) -> float:
    return round(number, 6) if abs(number) >= LEAST_TIMESTAMP else float(f"{number:.12g}") + 0.0


def _without_noise(parts: Sequence[float]) -> list[float]:
    floor = max(map(abs, parts)) * NOISE
    return [_rounded(part) if abs(part) > floor else 0.0 for part in parts]


def _spelt_number(number: float) -> str:
    if LEAST_TIMESTAMP <= abs(number) < 1e15:
        return f"{number:.6f}".rstrip("0").rstrip(".")
    return f"{number + 0.0:.6g}"  # Adding 0 turns -0 into 0.


@lru_cache(maxsize=4096)  # A value is spelt again at each step of its route, and instances of a PROTO move alike.
def _spelt_tuple(parts: tuple[float, ...]) -> str:
    largest = max(map(abs, parts))
    if not largest < LEAST_TIMESTAMP - 1:  # The margin is for a number that rounds up to a timestamp.
        return " ".join(map(_spelt_number, _without_noise(parts)))
    floor = largest * NOISE
    return " ".join([f"{float(f'{part:.12g}'):.6g}" if abs(part) > floor else "0" for part in parts])


def _line(time: float, name: str, value: Any, label: Label) -> str:
    return printable(f"{time:9.3f}  {name}  {spelt(value, label)}")


def spelt(value: Any, label: Label) -> str:
    """Write a value much as a VRML file would, but with long lists cut short."""
    if isinstance(value, float):
        return _spelt_number(value)
    if isinstance(value, tuple) and value and isinstance(value[0], float):
        return _spelt_tuple(value)
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, Image):
        return f"{value.width} {value.height} {value.components} ..."
    if isinstance(value, tuple | list | np.ndarray):
        first = value[:MOST_SHOWN].tolist() if isinstance(value, np.ndarray) else value[:MOST_SHOWN]
        shown = [_spelt_tuple(tuple(item)) if isinstance(item, list) else spelt(item, label) for item in first]
        if len(value) > MOST_SHOWN:
            shown.append(f"and {len(value) - MOST_SHOWN:,} more")
        return f"[{', '.join(shown)}]"
    if isinstance(value, Node):
        return label(value)
    return "NULL" if value is None else str(value)
