"""Light sources (4.6.6) as plain values."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum

from vrmltool.common.maths import Floats, Vector, clamp
from vrmltool.language.scene import Node

WIDEST_SPOT = math.pi / 2  # Browsers took this for any wider angle (6.45).


class LightKind(IntEnum):
    """Each kind adds terms of the lighting equation to those of the kind before it."""

    DIRECTIONAL = 1
    POINT = 2
    SPOT = 3


@dataclass(frozen=True)
class Light:
    """A light that is on, in its own coordinates. Lights that differ only in where they are compare equal."""

    node: Node
    matrix: Floats = field(compare=False)  # From the light's coordinates to the world's.
    location: Vector = field(compare=False)
    direction: Vector = field(compare=False)
    kind: LightKind
    colour: tuple[float, ...]
    intensity: float
    ambient_intensity: float
    radius: float = 0.0
    attenuation: tuple[float, ...] = (1.0, 0.0, 0.0)
    beam_width: float = 0.0
    cut_off_angle: float = 0.0


def light_of(node: Node, matrix: Floats) -> Light | None:
    """Read a light node that stands in the coordinate system `matrix`. Returns None if the light is off."""
    if not node["on"]:
        return None
    # An intensity above 1 is out of range, but exporters wrote it and browsers obeyed.
    emission = tuple(map(clamp, node["color"])), max(node["intensity"], 0), max(node["ambientIntensity"], 0)
    if "location" not in node.kind.fields:
        return Light(node, matrix, (0, 0, 0), node["direction"], LightKind.DIRECTIONAL, *emission)
    falloff = node["radius"], node["attenuation"]
    if "direction" not in node.kind.fields:
        return Light(node, matrix, node["location"], (0, 0, -1), LightKind.POINT, *emission, *falloff)
    cone = min(node["beamWidth"], WIDEST_SPOT), min(node["cutOffAngle"], WIDEST_SPOT)
    return Light(node, matrix, node["location"], node["direction"], LightKind.SPOT, *emission, *falloff, *cone)


@dataclass(frozen=True, eq=False)
class LightScope:
    """The DirectionalLights of one group. Iterating gives those of the groups around it too."""

    own: tuple[Light, ...] = ()
    outer: "LightScope | None" = None

    def __iter__(self) -> Iterator[Light]:
        scope: LightScope | None = self
        while scope:
            yield from scope.own
            scope = scope.outer
