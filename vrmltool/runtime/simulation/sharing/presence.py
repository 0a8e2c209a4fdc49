"""One simulation's end of a room: what its world sends, and what it does with each message."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from vrmltool.common.diagnostics import CallError
from vrmltool.files.folders import is_world_name
from vrmltool.runtime.room import MOST_GESTURES, Message
from vrmltool.runtime.simulation.runtime import Runtime
from vrmltool.runtime.simulation.sharing.fields import SharedFields
from vrmltool.runtime.simulation.sharing.zone import ZONE_NAME, SharedZone


class Presence:
    """`send` takes a message for the room, and says whether it will come back. Make it before the world is loaded.

    `usual_fields` are those of the settings, which hold for many worlds, so this world need not have them.
    """

    def __init__(self, runtime: Runtime, send: Callable[[Message], bool], usual_fields: Sequence[str]) -> None:
        self._runtime, self.send = runtime, send
        self._number = 0
        self._names: dict[int, str] = {}
        self._pose: Message | None = None  # The pose that the room knows.
        node = runtime.world.scene.names.get(ZONE_NAME)
        self._zone = SharedZone(runtime, node, send) if node else None
        self._fields = SharedFields(runtime, send)
        for name in runtime.options.share:
            self._fields.share(name)
        if runtime.options.visitors:
            for name in usual_fields:
                with suppress(CallError):
                    self._fields.share(name)
        runtime.visitor.on_change = self._avatar_changed
        if len(runtime.options.visitors) > 1:
            runtime.browser_node.follower = self._follow_viewer

    @property
    def has_use(self) -> bool:
        """Whether a room could make any difference to the run. Most worlds share nothing."""
        return bool(self._zone or self._runtime.options.visitors or self._runtime.options.share)

    def pose(self) -> Message:
        """Where the viewer is, and the angle about the Y axis by which they have turned from looking along -Z."""
        matrix = self._runtime.viewer.eye().matrix
        position = matrix[:3, 3].tolist()
        heading = math.atan2(-matrix[2, 0], matrix[0, 0])
        is_finite = all(abs(number) < 1e20 for number in (*position, heading))
        self._pose = {"position": position, "heading": heading} if is_finite else {"position": [0, 0, 0], "heading": 0}
        return self._pose

    def _follow_viewer(self) -> None:
        known = self._pose
        if not known:
            return
        pose = self.pose()
        if pose != known:
            self.send({"type": "move", **pose})

    def _avatar_changed(self, attribute: str, value: Any) -> None:
        world = self._runtime.world
        if attribute == "gesture" and 0 < value <= MOST_GESTURES:
            self.send({"type": "gesture", "value": value})
        elif attribute == "avatar_url":
            path = world.files.resolver.resolve(value, world.source.path).path
            if path and is_world_name(path.name):
                self.send({"type": "avatar", "avatar": str(path)})

    def saying(self, text: str) -> Iterator[int]:
        self.send({"type": "say", "text": text})
        yield from ()

    def wants(self, message: Message) -> bool:
        return message["type"] != "move" or self._zone is not None

    def playback(self, message: Message) -> Iterator[int]:
        """Take a message in, as a scheduled input does. Each shared value gets a cascade of its own."""
        cascade, zone = self._runtime.cascade, self._zone
        if message["type"] == "welcome":
            self._number = message["visitor"]
            self._runtime.visitor.name = message["name"]
            if zone:
                cascade(partial(zone.tell, "myAvatarName", message["name"]))
            for earlier in (*message["present"], *message["kept"]):
                cascade(partial(self._receive, earlier))
        else:
            cascade(partial(self._receive, message))
        yield from ()

    def _receive(self, message: Message) -> None:
        kind, visitor, zone = message["type"], message["visitor"], self._zone
        is_own = visitor == self._number
        if kind == "join":
            self._names[visitor] = message["name"]
        self._report(message)
        if kind == "field":
            self._fields.receive(message, is_own=is_own)
        elif zone is None:
            return
        elif kind == "event":
            zone.deliver(message)
        elif kind == "say":
            zone.tell("groupChat", [f"{self._names[visitor]}: {message['text']}"])
        elif kind == "gesture" and is_own:
            zone.tell("myAvatarGestureFromServer", message["value"])
        elif kind == "join" and not is_own:
            zone.admit(message)
        elif kind == "move":
            zone.move(message)
        elif kind == "leave":
            zone.dismiss(visitor)

    def _report(self, message: Message) -> None:
        kind, visitor = message["type"], self._names.get(message["visitor"])  # A kept value's sender may have left.
        report = partial(self._runtime.reporter.report_of_room, visitor)
        if kind in ("event", "field"):
            report("shared", message["value"], message["name"])
        elif kind in ("say", "gesture"):
            report(kind, message.get("text") or message.get("value"))
        elif kind in ("join", "leave") and self._runtime.options.visitors:
            report(kind, None)
