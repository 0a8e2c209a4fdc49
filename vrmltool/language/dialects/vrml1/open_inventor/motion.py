"""The motions of Rotor, Pendulum, Shuttle and Blinker, as Coin3D runs them."""

import math

import numpy as np

from vrmltool.common.maths import slerp
from vrmltool.language.dialects.vrml1.animation import BLINKING_SWITCH, MOVING_ROTATION, MOVING_TRANSLATION
from vrmltool.language.dialects.vrml1.cameras import CAMERAS
from vrmltool.language.dialects.vrml1.factory import NodeFactory
from vrmltool.language.dialects.vrml1.matrices import POSITION_DIGITS, Vector, tidy, tidy_vector, unit_axis
from vrmltool.language.dialects.vrml1.open_inventor.nodes import ignored_fields, stand_in
from vrmltool.language.dialects.vrml1.open_inventor.properties import PROPERTIES
from vrmltool.language.dialects.vrml1.transformations import TRANSFORMATIONS
from vrmltool.language.scene import Node, new_node

MOVING = frozenset({"Pendulum", "Rotor", "Shuttle"})
ACT_ON_SIBLINGS = frozenset({*PROPERTIES, *TRANSFORMATIONS, *MOVING, *CAMERAS, "DirectionalLight", "RotationXYZ"})
# The share of its way that a Pendulum or a Shuttle has gone at each key. Straight lines between so many keys stay
# within 0.1% of the cosine.
EASING = ((1 - np.cos(np.linspace(0, 2 * np.pi, 65))) / 2).tolist()
# An interpolator takes the shorter way, so a Rotor's keys are less than half a turn apart.
QUARTERS = (0, 0.25, 0.5, 0.75, 1)


def restate_motion(node: Node, factory: NodeFactory) -> list[Node]:
    """The Rotation or the Translation, if any, for a node of a type in MOVING. It has the pose at the start."""
    if "rotation" in ignored_fields(node):
        return []
    runs = node["on"] and node["speed"] != 0
    if node.kind.name == "Shuttle":
        kind = MOVING_TRANSLATION
        start = np.array(node["translation0"])
        way = np.array(node["translation1"]) - start
        poses = [tidy_vector(start + share * way, POSITION_DIGITS) for share in EASING]
    elif node.kind.name == "Pendulum":
        kind = MOVING_ROTATION
        ends = unit_axis(node["rotation0"]), unit_axis(node["rotation1"])
        poses = [tuple(map(tidy, slerp(*ends, share))) for share in EASING]
    else:
        kind = MOVING_ROTATION
        poses = _turn(node, factory) if runs else [node["rotation"]]
    values = {kind.name.lower(): poses[0]}
    if not runs or len(set(poses)) == 1:
        return [stand_in(kind.name, node, **values)]
    cycle = {"cycleInterval": _cycle_interval(node), "keyValue": np.array(poses)}
    return [new_node(kind, {**values, **cycle}, node.file, node.syntax, node.name)]


def _cycle_interval(node: Node) -> float:
    return tidy(1 / abs(node["speed"]), POSITION_DIGITS)


def _turn(rotor: Node, factory: NodeFactory) -> list[Vector]:
    """The poses of one turn. Inventor stores a quaternion, so a negative angle reverses the axis, and 0 loses it."""
    *axis, angle = unit_axis(rotor["rotation"])
    if abs(np.float32(math.cos(angle / 2))) == 1:
        if any(rotor["rotation"][:2]) or rotor["rotation"][2] < 0:
            factory.approximate(rotor, None, "as in Coin3D, a Rotor whose angle is 0 turns about z", "rotation")
        axis = [0.0, 0.0, 1.0]
        angle = 0.0
    direction = math.copysign(1, math.sin(angle / 2)) * math.copysign(1, rotor["speed"])
    return [(*axis, tidy(angle + direction * share * math.tau)) for share in QUARTERS]


def is_blinking(blinker: Node) -> bool:
    """Whether a Blinker runs. Otherwise it is a plain Switch."""
    return bool(blinker["on"] and blinker["speed"] > 0 and blinker["children"])


def first_choice(blinker: Node) -> int:
    """The child that a running Blinker starts with, or -1."""
    choices = _choices(blinker)
    return blinker["whichChild"] if blinker["whichChild"] in choices else choices[0]


def _choices(blinker: Node) -> list[int]:
    """The values of whichChild in one cycle. An only child goes on and off."""
    count = len(blinker["children"])
    return list(range(count)) if count > 1 else [-1, 0]


def blinking_switch(blinker: Node, children: list[Node], factory: NodeFactory) -> Node:
    """The Switch for a running Blinker, whose restated children are `children`."""
    if any(child.kind.name in ACT_ON_SIBLINGS for child in blinker["children"]):
        factory.report_loss(blinker, "what the children of a Blinker set for the nodes after it no longer changes")
    elif any(child.kind.name in ("Blinker", "Group", "Switch") for child in blinker["children"]):
        factory.approximate(blinker, None, "the groups in a Blinker no longer change the nodes after it in turn")
    first = first_choice(blinker)
    choices = _choices(blinker)
    values = {
        "whichChild": first,
        "children": children,
        "cycleInterval": _cycle_interval(blinker),
        "keyValue": np.roll(choices, -choices.index(first)),
    }
    return new_node(BLINKING_SWITCH, values, blinker.file, blinker.syntax, blinker.name)
