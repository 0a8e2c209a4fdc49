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

VERSIONS = (1, 2)  # The versions of the messages that a room takes.
MOST_VISITORS = 200
LONGEST_NAME = 32
LONGEST_CHAT = 500
LONGEST_KEY = 100  # In characters, for the name of a shared event.
LARGEST_VALUE = 8_000  # In bytes of JSON.
MOST_KEPT = 1_000  # The number of shared events that are kept for latecomers.
MOST_KEPT_BYTES = 250_000
MOST_GESTURES = 100
LARGEST_NUMBER = 1e30
# A value that is given back may be this many microseconds ahead of the room's clock, which may have been set back.
MOST_STAMP_AHEAD = 3_600_000_000
KEPT_PREFIX = "P_"
NOBODY = 0  # The sender of a value that a visitor has given back to the room.
# These are Unicode's categories of controls, formats, surrogates and private characters. Unassigned characters are not
# among them, because a browser knows newer emoji than Python does.
UNPRINTABLE = ("Cc", "Cf", "Cs", "Co")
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
        self._fields = fields
        self._avatars = avatars
        self.visitors: dict[int, Message] = {}  # Each visitor's join message, kept up to date.
        self._numbers = itertools.count(1)
        self._kept: dict[tuple[str, ...], Message] = {}  # For latecomers, in the order of their last changes.
        self._event_sizes: dict[tuple[str, ...], int] = {}
        self._kept_bytes = 0

    def change_rules(self, fields: Container[str], avatars: Container[str]) -> None:
        """Follow a site that has been published again. The values of fields that are still shared stay."""
        self._fields = fields
        self._avatars = avatars
        for key, message in list(self._kept.items()):
            if message["type"] == "field" and message["name"] not in fields:
                del self._kept[key]

    def join(self, request: Message) -> tuple[Message, Message]:
        """Let a visitor in. Returns their welcome, and then the message for everyone. Raises Refused."""
        if len(self.visitors) >= MOST_VISITORS:
            raise Refused("the room is full")
        wanted_name = plain_name(request.get("name")) or "visitor"
        avatar = request["avatar"] if self._has_avatar(request.get("avatar")) else ""
        state = {"name": self._free_name(wanted_name), "avatar": avatar, **_pose(request)}
        visitor = next(self._numbers)
        present = [dict(other) for other in self.visitors.values()]
        welcome = {"type": "welcome", "visitor": visitor, "name": state["name"], "present": present}
        if state["name"] != wanted_name:
            welcome["taken"] = wanted_name
        self.visitors[visitor] = {"type": "join", "visitor": visitor, **state}
        return {**welcome, "kept": list(self._kept.values())}, dict(self.visitors[visitor])

    def leave(self, visitor: int) -> Message:
        del self.visitors[visitor]
        return {"type": "leave", "visitor": visitor}

    def receive(self, visitor: int, request: Message) -> Message:
        """The message for everyone. Raises Refused, and has then changed nothing."""
        return self.pass_on(visitor, self.checked(request))

    def checked(self, request: Message) -> Message:
        """The part of a request that the room takes. Raises Refused. `web/page/messages.js` has the same check."""
        kind = request.get("type")
        value = request.get("value")
        if kind == "move":
            return {"type": kind, **_pose(request)}
        if kind == "avatar":
            if not self._has_avatar(request.get("avatar")):
                raise Refused("the site has no such avatar")
            return {"type": kind, "avatar": request["avatar"]}
        if kind == "say":
            text = _one_line(request.get("text"), JOINERS)[:LONGEST_CHAT]
            if text.strip(JOINERS + " "):
                return {"type": kind, "text": text}
        if kind == "gesture" and type(value) is int and 0 < value <= MOST_GESTURES:
            return {"type": kind, "value": value}
        if kind in ("event", "field") and isinstance(request.get("name"), str) and _is_plain(value):
            return self._checked_value(request)
        raise Refused("the message is not one that a room knows")

    def pass_on(self, visitor: int, checked: Message, now: int | None = None) -> Message:
        """The message for everyone. Raises Refused for a value that is given back with a stamp too old or too new.

        Where there is a clock, `now` is in microseconds, and each value that is kept gets a stamp from it.
        """
        message = {**checked, "visitor": visitor}
        if message["type"] in ("move", "avatar"):
            self.visitors[visitor] |= {**checked, "type": "join"}
        elif key := _key_for_keeping(message):
            self._stamp(key, message, now)
            self._keep(key, message)
        return message

    def _checked_value(self, request: Message) -> Message:
        name = request["name"]
        value = request["value"]
        if len(encoded(value)) > LARGEST_VALUE:
            raise Refused(f"a shared value may take {LARGEST_VALUE:,} bytes")
        if request["type"] == "field" and name in self._fields:
            message = {"type": "field", "name": name, "value": value}
        elif request["type"] == "event" and len(name) <= LONGEST_KEY and _is_of_kind(value, request.get("kind")):
            message = {"type": "event", "name": name, "value": value, "kind": request["kind"]}
        else:
            raise Refused("that is not shared in this room")
        if "stamp" in request and _key_for_keeping(message):
            stamp = request["stamp"]
            if type(stamp) is not int or stamp <= 0:
                raise Refused("a stamp is a time in microseconds")
            message["stamp"] = stamp
        return message

    def _stamp(self, key: tuple[str, ...], message: Message, now: int | None) -> None:
        """A value that comes with a stamp is from before its sender's connection, so it may be out of date."""
        last_stamp = self._kept.get(key, {}).get("stamp", 0)
        if "stamp" in message:
            if message["stamp"] <= last_stamp:
                raise Refused("the room has a newer value")
            # Later stamps count on from this one, so one from the far future would spoil their order for good.
            if now is None or message["stamp"] > now + MOST_STAMP_AHEAD:
                raise Refused("the stamp lies in the future")
            message["visitor"] = NOBODY
        elif now is not None:
            message["stamp"] = max(now, last_stamp + 1)

    def _keep(self, key: tuple[str, ...], message: Message) -> None:
        self._kept.pop(key, None)
        if message["type"] == "field" or self._reserve_space(key, len(encoded(message["value"]))):
            self._kept[key] = message

    def _reserve_space(self, key: tuple[str, ...], size: int) -> bool:
        """Whether an event can be kept in place of its last value."""
        self._kept_bytes -= self._event_sizes.pop(key, 0)
        if len(self._event_sizes) >= MOST_KEPT or self._kept_bytes + size > MOST_KEPT_BYTES:
            return False
        self._event_sizes[key] = size
        self._kept_bytes += size
        return True

    def _has_avatar(self, avatar: object) -> bool:
        return isinstance(avatar, str) and (not avatar or avatar in self._avatars)

    def _free_name(self, name: str) -> str:
        """Nobody gets a name that is in use, in whatever letter case or spacing."""
        taken = {_skeleton(other["name"]) for other in self.visitors.values()}
        if _skeleton(name) not in taken:
            return name
        # The numbered name has to fit the limit, so that its owner can ask for it again.
        stem = name[: LONGEST_NAME - len(f" {MOST_VISITORS}")].strip()
        return Numbering(" ").free_name(stem, lambda candidate: _skeleton(candidate) in taken)


def encoded(value: Any) -> bytes:
    """JSON as the room sends and measures it. Only half a surrogate pair is escaped, so text does not grow."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")


def _key_for_keeping(message: Message) -> tuple[str, ...] | None:
    """What a message is kept under for latecomers, or None if it is not kept."""
    if message["type"] == "field":
        return (message["name"],)
    if message["type"] == "event" and message["name"].startswith(KEPT_PREFIX):
        return message["name"], message["kind"]
    return None


def plain_name(wanted: object) -> str:
    return _one_line(wanted)[:LONGEST_NAME].strip()


def _skeleton(name: str) -> str:
    """Reduce a name to what a reader sees of it, so that names which look alike are equal."""
    return "".join(char for char in unicodedata.normalize("NFKC", name).casefold() if _is_seen(char))


def _is_seen(char: str) -> bool:
    """Blanks are not seen. Nor are Hangul's fillers and the variation selectors, though they are printable."""
    if not char.isprintable():  # Some unassigned characters are drawn as nothing.
        return False
    return not (char.isspace() or char in "\u115f\u1160\u2800" or "VARIATION SELECTOR" in unicodedata.name(char, ""))


def _one_line(text: object, also: str = "") -> str:
    """Return the printable characters of a text, and those in `also`, with one space between words."""
    if not isinstance(text, str):
        return ""
    words = []
    for word in text.split():
        printable = "".join(char for char in word if unicodedata.category(char) not in UNPRINTABLE or char in also)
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
