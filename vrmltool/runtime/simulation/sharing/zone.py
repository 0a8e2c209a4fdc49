"""blaxxun's convention: the node named SharedZone lists the world's SharedEvents, and hears of visitors and chat.

Worlds bring their own PROTOs for both, so nodes are known by the names and types of their fields alone.
"""

from collections.abc import Callable
from functools import partial
from importlib.resources import files
from typing import Any

from vrmltool.common.source import Source
from vrmltool.language.scene import Node
from vrmltool.language.schema import FieldSpec
from vrmltool.runtime.room import EVENT_KINDS, KEPT_PREFIX, Message
from vrmltool.runtime.simulation.events.router import Inlet
from vrmltool.runtime.simulation.runtime import Runtime
from vrmltool.runtime.simulation.sharing.values import as_json, from_json

ZONE_NAME = "SharedZone"


class SharedZone:
    def __init__(self, runtime: Runtime, node: Node, send: Callable[[Message], bool]) -> None:
        self._runtime, self._node, self._send = runtime, node, send
        self._listed: list[Node] = list(self._read(node, "events", "MFNode") or ())
        self._events: dict[Node, bool] = {}  # Each SharedEvent that was ever added, and whether it still counts.
        self._kept: dict[tuple[str, str], Message] = {}  # Kept values, for SharedEvents that are added later.
        self._others: dict[int, Node] = {}
        self._delivering: tuple[int, Message] | None = None  # A cascade, and the event that started it.
        runtime.browser_node.node.store("sharedZone", node)
        self._add(self._listed)
        self._listen(node, "events", "MFNode", self._replace)
        self._listen(node, "events_added", "MFNode", self._add)
        self._listen(node, "events_removed", "MFNode", self._remove)
        self._listen(node, "sendToChat", "MFString", self._chat)
        self._listen(node, "myAvatarURL_changed", "SFString", partial(runtime.visitor.change, "avatar_url"))
        self._listen(node, "myAvatarGestureToServer", "SFInt32", partial(runtime.visitor.change, "gesture"))

    def deliver(self, message: Message) -> None:
        """Hand a shared event to each SharedEvent of its name. Call this at the start of a cascade."""
        if message["name"].startswith(KEPT_PREFIX):
            self._kept[message["name"], message["kind"]] = message
        for event in [event for event, counts in self._events.items() if counts]:
            self._hand_over(event, message)

    def tell(self, name: str, value: Any) -> None:
        """Send a value to one of the zone's fields, if it has that field."""
        self._post(self._node, name, value)

    def admit(self, visitor: Message) -> None:
        loader, text = self._runtime.world.loader, files(__package__).joinpath("other.wrl").read_text(encoding="utf-8")
        scene = loader.fragment(Source("another visitor", text), self._node.place())
        self._runtime.browser.adopt(scene)
        other = self._others[visitor["visitor"]] = scene.roots[0]
        other.store("nickname", visitor["name"])
        self.move(visitor)
        self._tell_of_others("addAvatars", other)

    def move(self, message: Message) -> None:
        if other := self._others.get(message["visitor"]):
            for name, value in (
                ("position", tuple(message["position"])),
                ("rotation", (0.0, 1.0, 0.0, message["heading"])),
            ):
                if self._runtime.router.is_routed(other, name):
                    self._runtime.router.emit(other, name, value)
                else:
                    other.store(name, value)

    def dismiss(self, visitor: int) -> None:
        if other := self._others.pop(visitor, None):
            self._tell_of_others("removeAvatars", other)

    def _tell_of_others(self, event: str, other: Node) -> None:
        self.tell(event, [other])
        self.tell("avatars", list(self._others.values()))
        self.tell("number_avatars", float(len(self._others)))

    def _add(self, events: list[Node]) -> None:
        for event in events:
            if event not in self._events:
                for kind in EVENT_KINDS:
                    self._listen(event, f"{kind}ToServer", f"SF{kind.capitalize()}", partial(self._sent, event, kind))
            if not self._events.get(event):
                self._events[event] = True
                for message in self._kept.values():
                    self._hand_over(event, message)

    def _remove(self, events: list[Node]) -> None:
        self._events.update({event: False for event in events if event in self._events})

    def _replace(self, events: list[Node]) -> None:
        self._remove([event for event in self._listed if event not in events])
        self._listed = list(events)
        self._add(self._listed)

    def _sent(self, event: Node, kind: str, value: Any) -> None:
        message = {
            "type": "event",
            "name": self._read(event, "name", "SFString"),
            "kind": kind,
            "value": as_json(value),
        }
        cascade, cause = self._delivering or (0, {})
        # A world may route an event's arrival back to its sending. A time comes back as that of its arrival.
        same = ("name", "kind") if kind == "time" else ("name", "kind", "value")
        is_echo = cascade == self._runtime.router.cascade and all(cause[key] == message[key] for key in same)
        if self._events[event] and message["name"] is not None and not is_echo:
            self._send(message)

    def _hand_over(self, event: Node, message: Message) -> None:
        if self._read(event, "name", "SFString") == message["name"]:
            self._delivering = self._runtime.router.cascade, message
            self._post(event, f"{message['kind']}FromServer", message["value"])

    def _chat(self, lines: tuple[str, ...]) -> None:
        for line in filter(str.strip, lines):
            self._send({"type": "say", "text": line})

    def _listen(self, outer: Node, name: str, type_name: str, hear: Callable[[Any], None]) -> None:
        for node, spec in _ends(outer, name, sending=True):
            if spec.type.name == type_name:
                router = self._runtime.router
                router.connect(router.outlet(node, spec.name), Inlet(node, spec.name, hear))

    def _read(self, node: Node, name: str, type_name: str) -> Any:
        spec = node.kind.fields.get(name)
        if spec and spec.holds_value and spec.type.name == type_name:
            return self._runtime.browser.read(node, name)
        return None

    def _post(self, outer: Node, name: str, value: Any) -> None:
        for node, spec in _ends(outer, name, sending=False):
            fitting = from_json(value, spec)
            if fitting is not None:
                self._runtime.browser.post(node, spec.name, fitting)


def _ends(node: Node, name: str, *, sending: bool) -> list[tuple[Node, FieldSpec]]:
    """Return a node's eventOut or eventIn or, if its EXTERNPROTO omits it, the events that it IS in the PROTO body."""
    spec = node.kind.event_out(name) if sending else node.kind.event_in(name)
    if spec:
        return [(node, spec)]
    links = node.inner.undeclared_routes if node.inner else ()
    ends = []
    for link in links:
        has_direction = link.outward if sending else link.inward
        if link.outer == name and has_direction:
            ends.append((link.node, link.node.kind.fields[link.inner]))
    return ends
