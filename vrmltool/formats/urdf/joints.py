"""The type, frame, axis and limits of a Joint, in URDF's terms."""

from typing import NamedTuple

import numpy as np

from vrmltool.common.diagnostics import WorldError, quoted
from vrmltool.common.diagnostics.catalogue.output import NOT_EXPORTED
from vrmltool.common.maths import FLOAT32_MAX, IDENTITY, Floats, compose, unit
from vrmltool.formats.urdf.links import value_of
from vrmltool.formats.writing.job import ExportJob
from vrmltool.language.scene import Node
from vrmltool.language.schema import Trait
from vrmltool.model.snapshot.placement import Placement

TYPES = {"rotate": "revolute", "slide": "prismatic", "free": "floating", "fixed": "fixed"}
TRACKS = ("crawler", "pseudoContinuousTrack")  # Their link stays still, and only its surface moves.
TYPES_HINT = "the types are rotate, slide, fixed, free and crawler"
NAMED_AXES = {"X": (1, 0, 0), "Y": (0, 1, 0), "Z": (0, 0, 1), "-X": (-1, 0, 0), "-Y": (0, -1, 0), "-Z": (0, 0, -1)}
NO_LIMIT = 1e6  # URDF requires numbers where OpenHRP leaves a limit open. Simulators take an effort of 0 literally.


class Joint(NamedTuple):
    type: str
    frame: Floats  # The rigid matrix from the link's frame to URDF's world, in metres.
    axis: Floats | None = None  # In the link's frame.
    limits: dict[str, float] | None = None  # The attributes of the element `limit`.


def joint_of(job: ExportJob, node: Node, placement: Placement, to_metres: Floats) -> Joint:
    """Describe a Joint in one of its places. `to_metres` leads from the file's world to URDF's."""
    if not (np.abs(placement.matrix) <= FLOAT32_MAX).all():
        raise WorldError.at(NOT_EXPORTED, node.place(), "Transforms carry this Joint past the range of a 32-bit float")
    pivot = to_metres @ _pivot(placement)
    frame = _rigid_frame(pivot)
    if np.linalg.matrix_rank(pivot[:3, :3]) < 3:
        job.omit(node, "a Joint below a scale of 0 has no axes, and is fixed in the URDF file", lost=True)
        return Joint("fixed", frame)
    kind = _type_of(job, node)
    if kind in ("fixed", "floating"):
        return Joint(kind, frame)
    own_axis = _axis_of(node)
    if own_axis is None:
        job.omit(node, "a Joint whose jointAxis gives no direction is fixed in the URDF file", "jointAxis", lost=True)
        return Joint("fixed", frame)
    if _number(node, "rotorInertia"):
        job.omit(node, "the inertia of a motor's rotor is left out of the URDF file", "rotorInertia")

    linear = pivot[:3, :3]
    axis = frame[:3, :3].T @ linear @ own_axis
    if kind == "prismatic":
        return Joint(kind, frame, unit(axis), _limits(job, node, float(np.linalg.norm(axis))))
    stretches = np.linalg.svd(linear, compute_uv=False)
    if np.ptp(stretches) > 1e-6 * stretches[0]:
        message = "a Joint below an uneven scale changes its shape as it turns, but a link of URDF is rigid"
        job.omit(node, message, lost=True)
    if np.linalg.det(linear) < 0:  # A mirror image turns the other way.
        axis = -axis
    limits = _limits(job, node, 1.0)
    if _number(node, "llimit") is None and _number(node, "ulimit") is None:
        rates = {name: limits[name] for name in ("effort", "velocity")}
        return Joint("continuous", frame, unit(axis), rates if min(rates.values()) < NO_LIMIT else None)
    return Joint(kind, frame, unit(axis), limits)


def _pivot(placement: Placement) -> Floats:
    """Return the matrix to the world from the Joint's rotated axes at its `center`, without the Joint's own scale."""
    group, parent = placement.node, placement.parent
    if not (group and parent and Trait.TRANSFORM in group.kind.traits):
        return placement.matrix
    return parent.matrix @ compose(np.add(group["translation"], group["center"]), group["rotation"])


def _rigid_frame(matrix: Floats) -> Floats:
    """Return the right-handed frame of unit axes that is nearest to a matrix. A mirror image has its X reversed."""
    left, _, right = np.linalg.svd(matrix[:3, :3])
    frame = IDENTITY.copy()
    frame[:3, :3] = left @ right
    if np.linalg.det(frame) < 0:
        frame[:3, 0] *= -1
    frame[:3, 3] = matrix[:3, 3]
    return frame


def _type_of(job: ExportJob, node: Node) -> str:
    written = value_of(node, "jointType", "SFString")
    if written is None:  # A PROTO with an axis and no types can only mean a hinge.
        return "revolute"
    if not written:
        job.omit(node, "a Joint with no jointType is fixed in the URDF file", hint=TYPES_HINT)
    elif written in TRACKS:
        job.omit(node, "URDF has no crawler, so the track is a fixed link that cannot drive", "jointType", lost=True)
    elif written not in TYPES:
        message = f"the jointType {quoted(written)} is not known, so the joint is fixed in the URDF file"
        job.omit(node, message, "jointType", TYPES_HINT, lost=True)
    return TYPES.get(written, "fixed")


def _axis_of(node: Node) -> Floats | None:
    """Return the unit vector of `jointAxis`, which older models give as a letter."""
    written = value_of(node, "jointAxis", "SFVec3f", "SFString")
    vector = NAMED_AXES.get(written.upper()) if isinstance(written, str) else written
    return unit(np.array(vector, float)) if vector is not None and any(vector) else None


def _number(node: Node, name: str) -> float | None:
    """Return a field's number, or the first of its list, or None if it has none."""
    value = value_of(node, name, "SFFloat", "MFFloat")
    return None if value is None or not np.size(value) else float(np.ravel(value)[0])


def _limits(job: ExportJob, node: Node, scale: float) -> dict[str, float]:
    """Return the limits of position, effort and velocity. `scale` takes the joint's values to radians or metres."""
    lower, upper = _number(node, "llimit"), _number(node, "ulimit")
    if lower is not None and upper is not None and lower > upper:
        job.omit(node, "a Joint's llimit is above its ulimit, so no position of it is allowed", "llimit")
    speeds = {abs(speed) for speed in (_number(node, "lvlimit"), _number(node, "uvlimit")) if speed is not None}
    if len(speeds) > 1:
        job.omit(node, "URDF has one speed limit for both directions, so only one of the two is kept", "uvlimit")
    return {
        "lower": -NO_LIMIT if lower is None else lower * scale,
        "upper": NO_LIMIT if upper is None else upper * scale,
        "effort": _effort(node),
        "velocity": (min(speeds - {0}) * scale) if any(speeds) else NO_LIMIT,
    }


def _effort(node: Node) -> float:
    """Return the torque or force at the motor's highest current, as hrpsys works it out."""
    effort = _number(node, "climit")
    if effort is None:
        return NO_LIMIT
    for name in ("torqueConst", "gearRatio"):
        factor = _number(node, name)
        effort *= 1 if factor is None else factor
    return abs(effort)
