"""Events and watched values, as lines for people or as JSON."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from vrmltool.diagnostics import printable
from vrmltool.scene import Node
from vrmltool.schema import Image
from vrmltool.simulation.events import Event
from vrmltool.simulation.names import Names

MOST_SHOWN = 12  # values of a list, for people
NOISE = 1e-12  # a part of a vector that is so much smaller than the rest is what rounding has left of 0
LEAST_TIMESTAMP = 1e6  # from here on, numbers are shown to the microsecond

Label = Callable[[Node], str]


def event_line(event: Event, names: Names, *, as_json: bool) -> str:
    name = names.label(event.node)
    if as_json:
        value = plain(event.value, names.label)
        stamp = round(event.timestamp, 6)
        return json.dumps({"time": event.time, "timestamp": stamp, "node": name, "event": event.name, "value": value})
    return _line(event.time, f"{name}.{event.name}", event.value, names)


def value_lines(time: float, values: dict[str, Any], names: Names, *, as_json: bool) -> list[str]:
    if as_json:
        return [json.dumps({"time": time, "values": {key: plain(each, names.label) for key, each in values.items()}})]
    return [_line(time, key, value, names) for key, value in values.items()]


def plain(value: Any, label: Label) -> Any:
    """In JSON's types. A node is its name, and an image its numbers as a file has them."""
    if isinstance(value, float):
        return round(value, 6) if abs(value) >= LEAST_TIMESTAMP else float(f"{value:.12g}") + 0.0
    if isinstance(value, Node):
        return label(value)
    if isinstance(value, Image):
        return [value.width, value.height, value.components, *value.pixels.tolist()]
    if isinstance(value, np.ndarray):
        return plain(value.tolist(), label)
    if isinstance(value, tuple) and value and isinstance(value[0], float):
        floor = max(map(abs, value)) * NOISE
        return [plain(part, label) if abs(part) > floor else 0.0 for part in value]
    if isinstance(value, tuple | list):
        return [plain(each, label) for each in value]
    return value


def _line(time: float, name: str, value: Any, names: Names) -> str:
    return printable(f"{time:9.3f}  {name}  {spelt(value, names.label)}")


def spelt(value: Any, label: Label) -> str:
    """Much as in a file, but short."""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        return f"{value:.6f}".rstrip("0").rstrip(".") if LEAST_TIMESTAMP <= abs(value) < 1e15 else f"{value + 0.0:.6g}"
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, Image):
        return f"{value.width} {value.height} {value.components} ..."
    if isinstance(value, tuple) and value and isinstance(value[0], float):
        return " ".join(spelt(part, label) for part in plain(value, label))
    if isinstance(value, tuple | list | np.ndarray):
        first = value[:MOST_SHOWN].tolist() if isinstance(value, np.ndarray) else value[:MOST_SHOWN]
        shown = [spelt(tuple(each) if isinstance(each, list) else each, label) for each in first]
        more = [f"and {len(value) - MOST_SHOWN:,} more"] if len(value) > MOST_SHOWN else []
        return f"[{', '.join(shown + more)}]"
    return label(value) if isinstance(value, Node) else "NULL" if value is None else str(value)
