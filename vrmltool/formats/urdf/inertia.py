"""Sums the masses of a link's Segments."""

from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import Floats, transform_points
from vrmltool.formats.urdf.links import Segment, value_of
from vrmltool.formats.writing.job import ExportJob


class Inertial(NamedTuple):
    mass: float
    centre: Floats
    tensor: Floats  # About the centre, along the link's axes.


def inertial_of(job: ExportJob, segments: list[Segment], to_link: Floats) -> Inertial | None:
    """Return the Segments as one body, or None if they have no mass. `to_link` leads from the file's world."""
    bodies = [body for segment in segments if (body := _body_of(job, segment, to_link))]
    if not bodies:
        return None
    mass = sum(body.mass for body in bodies)
    centre = np.average([body.centre for body in bodies], axis=0, weights=[body.mass for body in bodies])
    tensor = np.zeros((3, 3))
    for body in bodies:
        offset = body.centre - centre
        tensor += body.tensor + body.mass * _tensor_of(np.outer(offset, offset))

    least, middle, greatest = np.linalg.eigvalsh(tensor)
    if least <= 0 or least + middle < greatest * (1 - 1e-6):
        message = "a link has moments of inertia that no solid body has, so simulators will change or refuse them"
        job.omit(segments[0].node, message, "momentsOfInertia")
    return Inertial(mass, centre, tensor)


def _body_of(job: ExportJob, segment: Segment, to_link: Floats) -> Inertial | None:
    node = segment.node
    mass = value_of(node, "mass", "SFFloat") or 0
    if mass < 0:
        job.omit(node, "a negative mass is left out of the URDF file", "mass", lost=True)
    if mass <= 0:
        return None
    centre = value_of(node, "centerOfMass", "SFVec3f") or (0, 0, 0)
    moments = value_of(node, "momentsOfInertia", "MFFloat")
    tensor = np.zeros((3, 3))
    if moments is not None and len(moments) == tensor.size:
        tensor = np.array(moments, float).reshape(3, 3)
    elif moments is not None and len(moments):
        message = "momentsOfInertia needs nine numbers, and is left out of the URDF file"
        job.omit(node, message, "momentsOfInertia", lost=True)

    # The second moments follow any scale as points do, which the tensor itself does not.
    matrix = to_link @ segment.matrix
    second_moments = np.trace(tensor) / 2 * np.eye(3) - (tensor + tensor.T) / 2
    second_moments = matrix[:3, :3] @ second_moments @ matrix[:3, :3].T
    return Inertial(mass, transform_points(matrix, np.array(centre, float)), _tensor_of(second_moments))


def _tensor_of(second_moments: Floats) -> Floats:
    return np.asarray(np.trace(second_moments) * np.eye(3) - second_moments)
