"""The Browser as a node, as blaxxun Contact has it: Scripts read and set its fields, and add routes from them.

Most fields stand for state that lives elsewhere in the simulation, and are computed when they are read.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from vrmltool.common.maths import compose, rotation_of_matrix
from vrmltool.language.scene import Node
from vrmltool.language.scene.node import new_node
from vrmltool.language.schema import VRML97, FieldSpec, NodeType, Trait, types_with
from vrmltool.language.schema.fields import (
    MFFloat,
    MFNode,
    SFBool,
    SFFloat,
    SFInt32,
    SFNode,
    SFRotation,
    SFString,
    SFTime,
    SFVec2f,
    SFVec3f,
)
from vrmltool.language.schema.vrml97 import event_in, event_out, exposed
from vrmltool.runtime.simulation.events.router import Delivery
from vrmltool.runtime.simulation.state import RunState

# These fields of the Browser stand for attributes of MyAvatar, and for parts of the bound NavigationInfo.
VISITOR_FIELDS = {"myAvatarName": "name", "myAvatarURL": "avatar_url", "myAvatarGesture": "gesture"}
NAVIGATION_FIELDS = {"headlight": "headlight", "visibilityLimit": "visibilityLimit", "walkSpeed": "speed"}
AVATAR_SIZE_FIELDS = ("collisionDistance", "avatarHeight", "stepOverSize")
VIEWER_FIELDS = frozenset({"viewpointPosition", "viewpointOrientation"})

BROWSER = NodeType(
    "Browser",
    "browser",
    *(event_out(SFString, name) for name in ("name", "version", "worldUrl")),
    event_out(SFTime, "time_changed"),
    event_out(SFTime, "worldStartTime"),
    event_out(SFVec2f, "windowSize"),
    event_out(SFFloat, "windowAspect"),
    exposed(SFVec3f, "viewpointPosition"),
    exposed(SFRotation, "viewpointOrientation"),
    event_out(MFNode, "viewpoints"),
    *(exposed(SFNode, f"bound{kind}") for kind in types_with(Trait.BINDABLE)),
    *(event_out(MFNode, f"bound{kind}Stack") for kind in types_with(Trait.BINDABLE)),
    event_out(MFNode, "overTouchSensors"),
    event_out(MFNode, "activeVisibilitySensors"),
    exposed(SFString, "myAvatarName"),
    exposed(SFString, "myAvatarURL"),
    exposed(SFInt32, "myAvatarGesture"),
    # Contact has a pair of methods for each of these, which js/contact.js turns into a use of the field.
    exposed(SFString, "navigationMode"),
    exposed(SFBool, "headlight"),
    *(exposed(SFFloat, name) for name in ("visibilityLimit", "walkSpeed", *AVATAR_SIZE_FIELDS)),
    exposed(SFBool, "collisionDetection", True),
    # The other fields only store a value, because a simulation has no keyboard, sound or third-person view.
    *(exposed(SFBool, name, True) for name in ("gravity", "viewpointAnimation", "soundEnabled")),
    exposed(SFString, "renderMode", "Gouraud"),
    exposed(SFBool, "showMyAvatar"),
    *(exposed(SFNode, name) for name in ("myAvatar", "boundAvatar", "sharedZone", "event")),
    event_in(MFNode, "set_myAvatarNodes"),
    *(exposed(SFVec3f, name) for name in ("followDolly", "followOrbit", "followPan")),
    exposed(SFInt32, "eventMask"),
    event_out(MFNode, "protoScenes"),
)


class BrowserNode:
    """Computes the Browser's fields, handles the events that it is sent, and sends those of its routed fields."""

    def __init__(self, state: RunState) -> None:
        self.node = new_node(BROWSER, {})
        self.follower: Callable[[], None] | None = None  # A callback for whenever the viewer may have moved.
        self._state = state
        self._routed: list[str] = []  # The computed fields from which a route leads.
        self._timed_at: int | None = None  # The moment for which time_changed was last sent.
        self._shown_viewpoints: set[Node] = set()  # The Viewpoints that a Script has got from boundViewpoint.
        clock = state.clock
        width, height = state.options.size
        self._getters: dict[str, Callable[[], Any]] = {
            "name": lambda: "vrmltool",
            "version": _version,
            "worldUrl": lambda: state.world_url,
            "time_changed": lambda: clock.timestamp,
            "worldStartTime": lambda: float(clock.absolute(clock.start)),
            "windowSize": lambda: (float(width), float(height)),
            "windowAspect": lambda: width / height,
            "viewpointPosition": lambda: tuple(state.viewer.eye().position.tolist()),
            "viewpointOrientation": lambda: rotation_of_matrix(state.viewer.eye().matrix),
            "viewpoints": state.viewpoints,
            "overTouchSensors": lambda: self._of_type("TouchSensor", "isOver", state.pointing),
            "activeVisibilitySensors": lambda: self._of_type("VisibilitySensor", "isActive", state.environment.regions),
            "navigationMode": lambda: next(iter(self._navigation("type")), "WALK").upper(),
        }
        self._setters: dict[str, Delivery] = {
            "viewpointPosition": lambda position: self._move(position, self.read("viewpointOrientation")),
            "viewpointOrientation": lambda orientation: self._move(self.read("viewpointPosition"), orientation),
            "navigationMode": lambda mode: state.stacks.override_navigation("type", (mode,)),
            "collisionDetection": partial(setattr, state.environment, "detects_collisions"),
        }
        for kind in types_with(Trait.BINDABLE):
            self._getters[f"bound{kind}"] = partial(state.stacks.top, kind)
            self._getters[f"bound{kind}Stack"] = partial(state.stacks.below_top, kind)
            self._setters[f"bound{kind}"] = partial(self._bind, kind)
        for name, attribute in VISITOR_FIELDS.items():
            self._getters[name] = partial(getattr, state.visitor, attribute)
            self._setters[name] = partial(state.visitor.change, attribute)
        for name, field in NAVIGATION_FIELDS.items():
            self._getters[name] = partial(self._navigation, field)
            self._setters[name] = partial(state.stacks.override_navigation, field)
        for index, name in enumerate(AVATAR_SIZE_FIELDS):
            self._getters[name] = partial(self._avatar_size, index)
            self._setters[name] = partial(self._set_avatar_size, index)

    def read(self, name: str) -> Any:
        value = self._getters[name]() if name in self._getters else self.node[name]
        if name == "boundViewpoint" and value:
            self._shown_viewpoints.add(value)
        return value

    def behaviour(self, node: Node, spec: FieldSpec) -> Delivery | None:
        if spec.name == "set_myAvatarNodes":
            return lambda nodes: self._state.router.emit(node, "myAvatar", next(iter(nodes), None))
        return partial(self._set, spec.name) if spec.name in self._setters else None

    def note_direct_event(self, node: Node, name: str) -> None:
        """In Contact, `Browser.boundViewpoint.position = p` puts the viewer at p, wherever they had walked to."""
        is_bound = node in self._shown_viewpoints and node is self._state.stacks.top("Viewpoint")
        if is_bound and name in ("position", "orientation"):
            self._state.viewer.return_to_viewpoint()

    def refresh(self) -> None:
        """Find the fields that must be followed, after the routes have changed."""
        self._routed = [name for name in self._getters if self._state.router.is_routed(self.node, name)]

    @property
    def follows_viewer(self) -> bool:
        return self.follower is not None or not VIEWER_FIELDS.isdisjoint(self._routed)

    @property
    def needs_ticks(self) -> bool:
        """Whether a routed field changes at every tick by itself."""
        return "time_changed" in self._routed or (self.follows_viewer and self._state.viewer.heading is not None)

    def sense(self, *, sampling: bool = False) -> None:
        """Send each routed field that has not sent its present value. In a sample, only the viewer's place is sent."""
        state = self._state
        if self.follower and not sampling:
            self.follower()
        for name in self._routed:
            if sampling and name not in VIEWER_FIELDS:
                continue
            if name == "time_changed":  # Each cascade has a timestamp of its own, but a moment is one frame.
                if self._timed_at == state.clock.now:
                    continue
                self._timed_at = state.clock.now
            value = self._getters[name]()
            if value != self.node.values.get(name) and (name not in VIEWER_FIELDS or np.isfinite(value).all()):
                state.router.emit(self.node, name, value)

    def _set(self, name: str, value: Any) -> None:
        self._setters[name](value)
        self._state.router.emit(self.node, name, self._getters[name]() if name in self._getters else value)

    def _move(self, position: Any, orientation: Any) -> None:
        self._state.viewer.jump_to(compose(position, orientation))

    def _bind(self, kind: str, sent: Node | None) -> None:
        node = sent.standard if sent else None
        if node and node.kind.name == kind:
            self._state.stacks.set_bind(node, True)

    def _navigation(self, field: str) -> Any:
        return (self._state.stacks.navigation_info or VRML97["NavigationInfo"].defaults)[field]

    def _avatar_sizes(self) -> list[float]:
        """Return the bound avatarSize, with defaults for the values that it leaves out."""
        sizes = self._navigation("avatarSize").tolist()
        defaults = VRML97["NavigationInfo"].defaults["avatarSize"].tolist()
        return [*sizes, *defaults[len(sizes) :]]

    def _avatar_size(self, index: int) -> float:
        return self._avatar_sizes()[index]

    def _set_avatar_size(self, index: int, size: float) -> None:
        sizes = self._avatar_sizes()
        sizes[index] = size
        self._state.stacks.override_navigation("avatarSize", MFFloat.array(sizes))

    @staticmethod
    def _of_type(kind: str, flag: str, sensors: dict[Node, None]) -> list[Node]:
        return [sensor for sensor in sensors if sensor.kind.name == kind and sensor[flag]]


def _version() -> str:
    from importlib.metadata import version  # It is slow to import.

    return version("vrmltool")
