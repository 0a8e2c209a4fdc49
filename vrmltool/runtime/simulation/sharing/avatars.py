"""What the others see of a visitor: a world file or the built-in figure, with a name above it.

An avatar is a world of its own with its own simulation, so nothing in it can light, block or signal the world that it
is seen in.
"""

import colorsys
import math
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

from vrmltool.common.diagnostics import Sink
from vrmltool.common.source import Source
from vrmltool.language.scene import Node
from vrmltool.language.scene.node import new_node
from vrmltool.language.schema import VRML97
from vrmltool.model.loading import World, load_world
from vrmltool.model.snapshot import Camera, ViewBuilder
from vrmltool.model.snapshot.walk import Figure
from vrmltool.runtime.room import Message
from vrmltool.runtime.simulation.sharing.values import from_json
from vrmltool.runtime.simulation.simulation import Simulation
from vrmltool.runtime.simulation.timing.clock import SECOND

SAME_PLACE = 0.6  # An avatar that is this near to the camera is not drawn, as the viewer would be inside it.
LABEL_ABOVE = 0.2
LETTER_WIDTH = 0.1


class Avatar:
    """An avatar lags behind the run, and catches up when a picture needs it. `simulate` starts an avatar's file."""

    def __init__(self, name: str, simulate: Callable[[Path], Simulation]) -> None:
        self._name, self._simulate = name, simulate
        self._waiting: deque[tuple[int, Message]] = deque()
        self._state: Message = {}  # The state is empty while the visitor is not in the room.
        self._body: Simulation | None = None
        self._holder = new_node(VRML97["Transform"], {})
        self._cleanup = ExitStack()

    def note(self, moment: int, message: Message) -> None:
        if message["type"] in ("join", "leave", "move", "gesture", "avatar"):
            self._waiting.append((moment, message))

    def close(self) -> None:
        self._cleanup.close()

    def figures(self, now: int, camera: Camera) -> list[Figure]:
        """What to draw at a moment, which may not lie before one that was asked for earlier."""
        while self._waiting and self._waiting[0][0] <= now:
            self._apply(*self._waiting.popleft())
        if not self._state or math.dist(self._state["position"], camera.position) < SAME_PLACE:
            return []
        figures = [Figure(self._named["Visitor"], self._views.assets, {})]
        if self._body:
            self._body.advance(now / SECOND)
            figures.append(Figure(self._holder, self._body.views.assets, self._body.views.movie_times()))
        return figures

    @cached_property
    def _views(self) -> ViewBuilder:
        text = files(__package__).joinpath("figure.wrl").read_text(encoding="utf-8")
        world: World = load_world(Source("the built-in avatar", text), Sink())
        named = world.scene.names
        hue = sum(map(ord, self._name)) * 0.618 % 1  # Steps of the golden ratio set similar names far apart.
        colour = colorsys.hsv_to_rgb(hue, 0.7, 0.8)
        named["Name"].store("string", (self._name,))
        named["Plate"].store("scale", (LETTER_WIDTH * (len(self._name) + 1.5), 1.0, 1.0))
        named["Colour"].store("diffuseColor", colour)
        named["Colour"].store("emissiveColor", tuple(part / 4 for part in colour))
        return ViewBuilder(world)

    @property
    def _named(self) -> dict[str, Node]:
        return self._views.assets.world.scene.names

    @property
    def _proto(self) -> Node | None:
        """The instance of blaxxun's Avatar PROTO that the file holds, which moves itself."""
        roots = self._body.world.scene.roots if self._body else ()
        for root in roots:
            if root.kind.name == "Avatar" and root.kind.event_in("set_position"):
                return root
        return None

    def _apply(self, moment: int, message: Message) -> None:
        self._state = {} if message["type"] == "leave" else self._state | message
        if "avatar" in message:
            self._load_body(message["avatar"])
        if self._body:
            self._body.advance(moment / SECOND)
        if "avatar" in message:
            self._send_to_proto("isPilot", True)  # Otherwise the PROTO glides after the visitor, a second late.
            self._send_to_proto("nickname", self._name)
        if message["type"] == "gesture" and self._body:
            self._send_to_proto(f"set_gesture{message['value']}", self._body.timestamp)
        elif self._state:
            position = tuple(map(float, self._state["position"]))
            rotation = (0.0, 1.0, 0.0, self._state["heading"] + math.pi)  # An avatar faces +Z, and a camera -Z.
            transforms = [self._named["Visitor"]]
            if not self._proto:
                transforms.append(self._holder)
            for node in transforms:
                node.store("translation", position)
                node.store("rotation", rotation)
            self._send_to_proto("set_position", position)
            self._send_to_proto("rotation", rotation)

    def _load_body(self, file: str) -> None:
        self._cleanup.close()
        self._body = self._cleanup.enter_context(self._simulate(Path(file))) if file else None
        self._named["Figure"].store("whichChoice", -1 if file else 0)
        if self._body:
            self._holder = new_node(VRML97["Transform"], {"children": self._body.world.scene.roots})
            box = self._body.view().draws.bounds
            self._named["Label"].store("translation", (0.0, LABEL_ABOVE + (0.0 if box is None else box[1, 1]), 0.0))

    def _send_to_proto(self, event: str, value: Any) -> None:
        proto = self._proto
        spec = proto.kind.event_in(event) if proto else None
        if self._body and proto and spec and from_json(value, spec) is not None:
            self._body.send(proto, event, value)
