"""Translating DirectionalLight, PointLight and SpotLight."""

import math

import numpy as np

from vrmltool.common.diagnostics import plural
from vrmltool.language.dialects.vrml1.factory import NodeFactory
from vrmltool.language.dialects.vrml1.matrices import tidy
from vrmltool.language.dialects.vrml1.transformations import mirrored_point
from vrmltool.language.scene import Node
from vrmltool.language.schema import Trait, types_with

LIGHTS = frozenset(types_with(Trait.LIGHT))  # The two standards have the same names for their lights.
ENDLESS = 1e9  # A VRML 1.0 light has no radius, and VRML97's default is only 100.
MOST_COPIES = 4  # A browser need draw only eight lights at once.
RIGHT_ANGLE = 1.570796
NARROWEST = 1e-6
EXPONENT_PER_RATE = 128  # Inventor dims a spot by cos(angle) ** (128 * dropOffRate)
EDGE_PER_HALF_ANGLE = 1.8  # A straight ramp along that curve reaches 0 at this multiple of its half-bright angle.


def lights_of(source: Node, mirrored: bool, factory: NodeFactory) -> list[Node]:
    """The VRML97 light. In a file, one brighter than VRML97 allows becomes several that add up to it."""
    kind = source.kind.name
    intensity = source["intensity"]
    made = factory.make(kind, source, {}, source.name)
    values = made.values
    for name in ("on", "intensity", "color", "location", "direction"):
        if name in made.kind.fields:
            is_vector = name in ("location", "direction")
            values[name] = mirrored_point(source[name]) if mirrored and is_vector else source[name]
    values["color"] = tuple(min(max(channel, 0.0), 1.0) for channel in values["color"])
    if Trait.GLOBAL_LIGHT in made.kind.traits:
        values["radius"] = ENDLESS
    if kind == "SpotLight":
        _shape_beam(source, made, factory)
    if not factory.to_file or 0 <= intensity <= 1:
        return [made]
    count = min(max(math.ceil(intensity), 1), MOST_COPIES)
    values["intensity"] = tidy(min(max(intensity / count, 0), 1))
    message = f"an intensity of {intensity:g} becomes {plural(count, 'light')} of {values['intensity']:g}"
    factory.approximate(source, made, message, "intensity")
    return [made, *(factory.make_auxiliary(kind, dict(values)) for _ in range(count - 1))]


def _shape_beam(source: Node, made: Node, factory: NodeFactory) -> None:
    """Set `beamWidth` and `cutOffAngle` so that VRML97's straight ramp follows VRML 1.0's curve."""
    edge = min(max(source["cutOffAngle"], NARROWEST), RIGHT_ANGLE)
    if source["cutOffAngle"] > RIGHT_ANGLE + 1e-3:
        factory.approximate(source, made, "a spot's cutOffAngle is at most a right angle", "cutOffAngle")
    exponent = EXPONENT_PER_RATE * min(source["dropOffRate"], 1)
    if exponent > 0:
        edge = min(edge, tidy(EDGE_PER_HALF_ANGLE * math.acos(0.5 ** (1 / exponent)), 4))
        # The ramp starts where it gives the same mean brightness as the curve.
        mean = float(np.mean(np.cos(np.linspace(0, edge, 64)) ** exponent))
        made.values["beamWidth"] = min(edge, tidy(edge * max(2 * mean - 1, 0.01), 4))
        factory.approximate(source, made, "the curve of dropOffRate becomes a straight ramp", "dropOffRate")
    made.values["cutOffAngle"] = edge
