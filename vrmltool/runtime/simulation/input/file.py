"""Reads the TOML file of `--input`, which docs/simulation.md describes."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from vrmltool.common.diagnostics import CallError, did_you_mean, quoted
from vrmltool.language.syntax.tree import String
from vrmltool.runtime.simulation.options import Click, Drag, Hover, Input, Say, Send, Visitor, Waypoint, check_time

LARGEST = 1e30


def read_inputs(path: Path) -> tuple[list[Input], list[Visitor]]:
    """Return the file's inputs and its visitors. Raises CallError, which names the file and the entry."""
    import tomllib

    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise CallError(f"{path} is not TOML: {error}") from None
    entries: list[Input | Visitor] = []
    for kind, tables in document.items():
        if kind not in ENTRIES:
            raise CallError(f"{path}: there is no input {quoted(kind)}; the inputs are {', '.join(ENTRIES)}")
        if not (isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
            raise CallError(f"{path}: write each {kind} under [[{kind}]]")
        for number, table in enumerate(tables, 1):
            try:
                entries.append(_entry(kind, table, path.parent))
            except CallError as error:
                raise CallError(f"{path}: [[{kind}]] number {number}: {error}") from None
    inputs = [entry for entry in entries if not isinstance(entry, Visitor)]
    visitors = [entry for entry in entries if isinstance(entry, Visitor)]
    return inputs, visitors


def _entry(kind: str, table: dict[str, Any], folder: Path) -> Input | Visitor:
    make, required, optional = ENTRIES[kind]
    known = [*required, *optional]
    if kind != "visitor":
        known.append("visitor")
    for key in table:
        if key not in known:
            hint = did_you_mean(key, known) or f"the keys are {', '.join(known)}"
            raise CallError(f"there is no key {quoted(key)}; {hint}")
    for key in required:
        if key not in table:
            raise CallError(f"{key} is missing")
    values = {key: _value(key, value) for key, value in table.items()}
    if "avatar" in values:
        values["avatar"] = folder / values["avatar"]
    return make(**values)


def _value(key: str, value: Any) -> Any:
    if key == "value":
        return _spelt(value)
    if key in TEXTS:
        if not isinstance(value, str) or "\0" in value:
            raise CallError(f"{key} must be a string")
        return value
    description, lengths = VALUES[key]
    if isinstance(value, str) and key == "target":
        return value
    numbers = value if isinstance(value, list) else [value]
    length = len(value) if isinstance(value, list) else None
    if length not in lengths or not all(map(_is_number, numbers)):
        raise CallError(f"{key} must be {description}")
    if key in ("time", "duration"):
        check_time(value)
    return tuple(map(float, value)) if isinstance(value, list) else float(value)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < LARGEST and math.isfinite(value)


def _spelt(value: Any) -> str:
    """Write a TOML value in VRML's syntax. A string is taken to be VRML already."""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, list):
        return " ".join(String.of(item).spelling if isinstance(item, str) else _spelt(item) for item in value)
    return str(value)


def _send(time: float, target: Any, value: str, visitor: str | None = None) -> Send:
    if not isinstance(target, str):
        raise CallError("target must be NAME.field")
    return Send(time, target, value, visitor=visitor)


# For each kind of entry: what makes it, the keys that it must have, and those that it may.
ENTRIES: dict[str, tuple[Callable[..., Input | Visitor], list[str], list[str]]] = {
    "click": (Click, ["time", "target"], []),
    "hover": (lambda target=None, **rest: Hover(target=target, **rest), ["time"], ["target"]),
    "drag": (Drag, ["time", "target"], ["duration", "to", "move", "turn"]),
    "send": (_send, ["time", "target", "value"], []),
    "viewer": (Waypoint, ["time", "position"], ["orientation", "look_at"]),
    "say": (Say, ["time", "text"], []),
    "visitor": (Visitor, ["name"], ["avatar", "join", "leave"]),
}
TEXTS = ("name", "avatar", "text", "visitor")

# For each key: its form, and the lengths that a list may have. None stands for a single number.
VALUES: dict[str, tuple[str, list[int | None]]] = {
    "time": ("a number of seconds", [None]),
    "duration": ("a number of seconds", [None]),
    "join": ("a number of seconds", [None]),
    "leave": ("a number of seconds", [None]),
    "target": ("a name or a pixel [x, y]", [2]),
    "to": ("a pixel [x, y]", [2]),
    "move": ("[x, y]", [2]),
    "turn": ("an angle, or [x, y, z, angle]", [None, 4]),
    "position": ("[x, y, z]", [3]),
    "look_at": ("[x, y, z]", [3]),
    "orientation": ("[x, y, z, angle]", [4]),
}
