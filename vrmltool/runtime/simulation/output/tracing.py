"""Formats events and watched values, as lines for people or as JSON."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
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

    def run(self, start: Callable[[Listener | None], Simulation]) -> None:
        with start(None if self._watched else self._event) as simulation:
            self._names = names = simulation.names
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
                        self._write(_line(time, name, value, names))

    def _event(self, event: Event | RoomEvent) -> None:
        if self._names is None:
            self._early.append(event)
        elif isinstance(event, RoomEvent):
            self._write(_room_json(event) if self._as_json else _room_line(event))
        elif self._as_json:
            name, value = self._names.label(event.node), plain(event.value, self._names.label)
            when = {"time": event.time, "timestamp": round(event.timestamp, 6)}
            self._write(json.dumps({**when, "node": name, "event": event.name, "value": value}))
        else:
            self._write(_line(event.time, f"{self._names.label(event.node)}.{event.name}", event.value, self._names))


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


def _spelt_tuple(parts: Sequence[float]) -> str:
    return " ".join(map(_spelt_number, _without_noise(parts)))


def _line(time: float, name: str, value: Any, names: Names) -> str:
    return printable(f"{time:9.3f}  {name}  {spelt(value, names.label)}")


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
        shown = [_spelt_tuple(item) if isinstance(item, list) else spelt(item, label) for item in first]
        if len(value) > MOST_SHOWN:
            shown.append(f"and {len(value) - MOST_SHOWN:,} more")
        return f"[{', '.join(shown)}]"
    if isinstance(value, Node):
        return label(value)
    return "NULL" if value is None else str(value)
