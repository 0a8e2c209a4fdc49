"""Reports a run's events to a listener, such as a trace."""

from collections.abc import Callable
from typing import Any, NamedTuple

from vrmltool.language.scene import Node
from vrmltool.language.schema import Access
from vrmltool.runtime.simulation.events.router import DirectEvent, Outlet
from vrmltool.runtime.simulation.lifecycle.registry import NodeRegistry, NodeSet
from vrmltool.runtime.simulation.timing.clock import SECOND, Clock


class Event(NamedTuple):
    """An event of an eventOut, or one sent straight to an eventIn, under its full name: `translation_changed`.

    Some things that are not events in VRML are reported in the same way: `playing` by a Sound, `loadURL` by an Anchor
    or a Script, and `print`, `setDescription` and `replaceWorld` by a Script.
    """

    time: float  # Seconds since load.
    timestamp: float
    node: Node
    name: str
    value: Any


class RoomEvent(NamedTuple):
    """A message from the room: `join`, `leave`, `say`, `gesture`, or `shared` with the name of what is shared."""

    time: float
    timestamp: float
    visitor: str | None  # A value that was kept from someone who has left has no visitor.
    kind: str
    value: Any
    name: str | None


Listener = Callable[[Event | RoomEvent], None]


class EventReporter:
    def __init__(self, clock: Clock, registry: NodeRegistry, listener: Listener | None) -> None:
        self.sounds = NodeSet()
        self._clock = clock
        self._registry = registry
        self._listener = listener
        self._indexed = (0, 0)
        self._players: dict[Node | None, list[Node]] = {}

    def report(self, node: Node, name: str, value: Any) -> None:
        if self._listener:
            self._listener(Event(self._clock.now / SECOND, self._clock.timestamp, node, name, value))

    def report_of_room(self, visitor: str | None, kind: str, value: Any, name: str | None = None) -> None:
        if self._listener:
            self._listener(RoomEvent(self._clock.now / SECOND, self._clock.timestamp, visitor, kind, value, name))

    def report_posted(self, node: Node, name: str, value: Any) -> None:
        self.report(node, f"set_{name}" if node.kind.fields[name].access is Access.EXPOSED else name, value)

    def sent(self, outlet: Outlet) -> None:
        if isinstance(outlet, DirectEvent):
            return
        node, name = outlet.node, outlet.name
        self.report(node, f"{name}_changed" if node.kind.fields[name].access is Access.EXPOSED else name, outlet.value)
        if name == "isActive" and node.kind.fits("AudioClip"):
            for sound in self._players_of(node):
                self.report(sound, "playing", outlet.value)

    def _players_of(self, clip: Node) -> list[Node]:
        state = self.sounds.revision, self._registry.revision
        if self._indexed != state:
            self._indexed = state
            self._players = {}
            for sound in self.sounds:
                self._players.setdefault(sound.node_at("source"), []).append(sound)
        return self._players.get(clip, [])
