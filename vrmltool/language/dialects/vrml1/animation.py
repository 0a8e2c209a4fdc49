"""The timers, interpolators and ROUTEs for the nodes that move by themselves.

The restatement of an Inventor scene marks them by the three types here, which keep VRML 1.0's names. Each divides a
cycle of `cycleInterval` seconds evenly among the entries of `keyValue`.
"""

from functools import cached_property
from typing import Any

import numpy as np

from vrmltool.language.dialects.vrml1.factory import NodeFactory
from vrmltool.language.dialects.vrml1.transformations import mirrored_point, mirrored_rotation
from vrmltool.language.scene import Node
from vrmltool.language.scene.node import Route
from vrmltool.language.schema import VRML1, VRML97, Access
from vrmltool.language.schema.fields import MFFloat, MFInt32, MFVec3f, MFVec4f, SFFloat, SFInt32, declare
from vrmltool.language.schema.vrml1 import field

_CYCLE = field(SFFloat, "cycleInterval")
MOVING_ROTATION = VRML1["Rotation"].extended((_CYCLE, field(MFVec4f, "keyValue")))
MOVING_TRANSLATION = VRML1["Translation"].extended((_CYCLE, field(MFVec3f, "keyValue")))
BLINKING_SWITCH = VRML1["Switch"].extended((_CYCLE, field(MFInt32, "keyValue")))
INTERPOLATORS = {"rotation": "OrientationInterpolator", "translation": "PositionInterpolator"}
EVERYWHERE = (1e18, 1e18, 1e18)

# VRML97 has no interpolator for whole numbers, so a Script does that work.
SEQUENCER = VRML97["Script"].extended(
    (
        declare(Access.EVENT_IN, SFFloat, "set_fraction"),
        declare(Access.FIELD, MFInt32, "keyValue"),
        declare(Access.FIELD, SFInt32, "step"),
        declare(Access.EVENT_OUT, SFInt32, "value_changed"),
    )
)
SEQUENCER_CODE = """javascript:
function set_fraction(fraction) {
  var next = Math.floor(fraction * keyValue.length) % keyValue.length;
  if (next != step) value_changed = keyValue[next];
  step = next;
}"""


class Animation:
    """Collects the `nodes` that drive a world, which go among its roots, and their `routes`."""

    def __init__(self, factory: NodeFactory) -> None:
        self.nodes: list[Node] = []
        self.routes: list[Route] = []
        self._factory = factory
        self._timers: dict[float, Node] = {}
        self._interpolators: dict[tuple[Node, bool], Node] = {}

    def move(self, transform: Node, source: Node, mirrored: bool) -> None:
        """Drive a Transform with the motion of `source`. All the Transforms for one source share an interpolator."""
        name = source.kind.name.lower()
        if (source, mirrored) not in self._interpolators:
            values = source["keyValue"].tolist()
            if mirrored:
                values = list(map(mirrored_rotation if name == "rotation" else mirrored_point, values))
            keys = MFFloat.array(np.linspace(0, 1, len(values)))
            interpolator = self._add(INTERPOLATORS[name], key=keys, keyValue=np.array(values))
            self.routes.append(Route(self._timer(source), "fraction_changed", interpolator, "set_fraction"))
            self._interpolators[source, mirrored] = interpolator
        self.routes.append(Route(self._interpolators[source, mirrored], "value_changed", transform, name))

    def blink(self, switch: Node, source: Node, choices: list[Node | None]) -> None:
        """Drive a Switch. None in `choices` is a child of `source` that draws nothing, and that the Switch lacks."""
        drawing = [child for child, choice in enumerate(choices) if choice]
        numbers = {child: number for number, child in enumerate(drawing)}
        sequence = np.array([numbers.get(child, -1) for child in source["keyValue"].tolist()], np.int32)
        sequencer = self._add("Script", keyValue=sequence, step=-1, url=(SEQUENCER_CODE,))
        sequencer.kind = SEQUENCER
        self.routes.append(Route(self._timer(source), "fraction_changed", sequencer, "set_fraction"))
        self.routes.append(Route(sequencer, "value_changed", switch, "whichChoice"))

    @cached_property
    def _entry(self) -> Node:
        return self._add("ProximitySensor", size=EVERYWHERE)

    def _timer(self, source: Node) -> Node:
        """A timer that starts when the world is entered. One that ran from 1970 would be anywhere in its cycle."""
        interval = source["cycleInterval"]
        if interval not in self._timers:
            self._timers[interval] = self._add("TimeSensor", cycleInterval=interval, loop=True, stopTime=1.0)
            self.routes.append(Route(self._entry, "enterTime", self._timers[interval], "startTime"))
        return self._timers[interval]

    def _add(self, kind: str, **values: Any) -> Node:
        self.nodes.append(self._factory.make_auxiliary(kind, values))
        return self.nodes[-1]
