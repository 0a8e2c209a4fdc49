"""The room: what passes between the visitors of one world, each of whom runs a copy of it.

It is a state machine with no input, output or clock. It puts messages in one order, and whoever drives it sends each to
every visitor, the sender included. `simulation/sharing` does so for simulations, and `web/rooms.py` for browsers.
Messages are JSON objects, which docs/multi-user.md lists. Nothing that a visitor sends is trusted or passed on as it
came.
"""

import itertools
import json
import math
import unicodedata
from collections.abc import Container
from typing import Any, TypeAlias

from vrmltool.common.numbering import Numbering

Message: TypeAlias = dict[str, Any]

VERSION = 1  # The version of the messages.
MOST_VISITORS = 200
LONGEST_NAME = 32
LONGEST_CHAT = 500
LONGEST_KEY = 100  # In characters, for the name of a shared event.
LARGEST_VALUE = 8_000  # In characters of JSON.
MOST_KEPT = 1_000  # The number of shared events that are kept for latecomers.
MOST_KEPT_CHARACTERS = 250_000
MOST_GESTURES = 100
LARGEST_NUMBER = 1e30
KEPT_PREFIX = "P_"
JOINERS = "\u200c\u200d"  # These are invisible, but Persian and emoji need them.

# The kinds of value that blaxxun's SharedEvent has. A number is how many floats it takes.
EVENT_KINDS: dict[str, type | int] = {
    "bool": bool,
    "int32": int,
    "string": str,
    "float": 0,
    "time": 0,
    "vec2f": 2,
    "vec3f": 3,
    "color": 3,
    "rotation": 4,
}


class Refused(Exception):
    """A message breaks the rules, or the room is full. The text says which, and holds nothing that a visitor wrote."""


class Room:
    """`fields` are the `NAME.field`s that may be shared, and `avatars` what may be chosen besides the built-in ""."""

    def __init__(self, fields: Container[str], avatars: Container[str]) -> None:
        self._fields, self._avatars = fields, avatars
        self.visitors: dict[int, Message] = {}  # Each visitor's join message, kept up to date.
        self._numbers = itertools.count(1)
        self._kept: dict[tuple[str, ...], Message] = {}  # For latecomers, in the order of their last changes.
        self._event_sizes: dict[tuple[str, ...], int] = {}
        self._kept_characters = 0

    def join(self, request: Message) -> tuple[Message, Message]:
        """Let a visitor in. Returns their welcome, and then the message for everyone. Raises Refused."""
        if len(self.visitors) >= MOST_VISITORS:
            raise Refused("the room is full")
        state = {"name": self._free_name(request.get("name")), "avatar": self._avatar(request), **_pose(request)}
        visitor = next(self._numbers)
        present = [dict(other) for other in self.visitors.values()]
        welcome = {"type": "welcome", "visitor": visitor, "name": state["name"], "present": present}
        self.visitors[visitor] = {"type": "join", "visitor": visitor, **state}
        return {**welcome, "kept": list(self._kept.values())}, dict(self.visitors[visitor])

    def leave(self, visitor: int) -> Message:
        del self.visitors[visitor]
        return {"type": "leave", "visitor": visitor}

    def receive(self, visitor: int, request: Message) -> Message:
        """The message for everyone. Raises Refused, and has then changed nothing."""
        kind, name, value = request.get("type"), request.get("name"), request.get("value")
        message: Message = {"type": kind, "visitor": visitor}
        if kind in ("move", "avatar"):
            state = _pose(request) if kind == "move" else {"avatar": self._avatar(request)}
            self.visitors[visitor] |= state
            return message | state
        if kind == "say":
            text = _one_line(request.get("text"), JOINERS)[:LONGEST_CHAT]
            if text:
                return message | {"text": text}
        if kind == "gesture" and type(value) is int and 0 < value <= MOST_GESTURES:
            return message | {"value": value}
        if not (kind in ("event", "field") and isinstance(name, str) and _is_plain(value)):
            raise Refused("the message is not one that a room knows")
        size = len(json.dumps(value))
        if size > LARGEST_VALUE:
            raise Refused(f"a shared value may take {LARGEST_VALUE:,} characters")
        message |= {"name": name, "value": value}
        if kind == "field" and name in self._fields:
            self._keep((name,), message)
        elif kind == "event" and len(name) <= LONGEST_KEY and _is_of_kind(value, request.get("kind")):
            message["kind"] = request["kind"]
            if name.startswith(KEPT_PREFIX) and self._reserve_space((name, message["kind"]), size):
                self._keep((name, message["kind"]), message)
        else:
            raise Refused("that is not shared in this room")
        return message

    def _keep(self, key: tuple[str, ...], message: Message) -> None:
        self._kept.pop(key, None)
        self._kept[key] = message

    def _reserve_space(self, key: tuple[str, ...], size: int) -> bool:
        """Whether an event can be kept. If not, its last value is forgotten too, as that is no longer the last."""
        self._kept_characters -= self._event_sizes.pop(key, 0)
        self._kept.pop(key, None)
        if len(self._event_sizes) >= MOST_KEPT or self._kept_characters + size > MOST_KEPT_CHARACTERS:
            return False
        self._event_sizes[key] = size
        self._kept_characters += size
        return True

    def _avatar(self, request: Message) -> str:
        avatar = request.get("avatar", "")
        if not isinstance(avatar, str) or (avatar and avatar not in self._avatars):
            raise Refused("the site has no such avatar")
        return avatar

    def _free_name(self, wanted: object) -> str:
        """Nobody gets a name that is in use, in whatever letter case or spacing."""
        name = plain_name(wanted) or "visitor"
        taken = {_skeleton(other["name"]) for other in self.visitors.values()}
        return Numbering(" ").free_name(name, lambda candidate: _skeleton(candidate) in taken)


def plain_name(wanted: object) -> str:
    return _one_line(wanted)[:LONGEST_NAME].strip()


def _skeleton(name: str) -> str:
    """Reduce a name to what a reader sees of it, so that names which look alike are equal."""
    return "".join(char for char in unicodedata.normalize("NFKC", name).casefold() if _is_seen(char))


def _is_seen(char: str) -> bool:
    """Blanks are not seen. Nor are Hangul's fillers and the variation selectors, though they are printable."""
    return not (char.isspace() or char in "\u115f\u1160\u2800" or "VARIATION SELECTOR" in unicodedata.name(char, ""))


def _one_line(text: object, also: str = "") -> str:
    """Return the printable characters of a text, and those in `also`, with one space between words."""
    if not isinstance(text, str):
        return ""
    words = []
    for word in text.split():
        printable = "".join(char for char in word if char.isprintable() or char in also)
        if printable:
            words.append(printable)
    return " ".join(words)


def _pose(request: Message) -> Message:
    position, heading = request.get("position"), request.get("heading")
    if not (_is_of_kind(position, "vec3f") and _is_number(heading)):
        raise Refused("a place needs a position and a heading")
    return {"position": position, "heading": heading}


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < LARGEST_NUMBER and math.isfinite(value)


def _is_of_kind(value: Any, kind: Any) -> bool:
    form = EVENT_KINDS.get(kind) if isinstance(kind, str) else None
    if form is int:
        return type(value) is int and value in range(-(2**31), 2**31)
    if not isinstance(form, int):
        return type(value) is form
    if form == 0:
        return _is_number(value)
    return isinstance(value, list) and len(value) == form and all(map(_is_number, value))


def _is_plain(value: Any, depth: int = 2) -> bool:
    """Whether JSON could be a field's value: a number, a string or a truth value, or lists of them."""
    if isinstance(value, list):
        return depth > 0 and all(_is_plain(item, depth - 1) for item in value)
    return isinstance(value, bool | str) or _is_number(value)
