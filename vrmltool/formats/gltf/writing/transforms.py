"""Converts a VRML pose to a chain of glTF transforms, each a translation, a rotation and a scale.

A Transform is T C R SR S -SR -C (6.52), and one glTF transform can usually hold that. A glTF node may not shear, so a
scaleOrientation takes two more. An animated rotation about a center takes one more, so that it follows its arc between
keys.
"""

from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import Floats, dot, quaternion_of, rotation_matrices
from vrmltool.model.geometry.vertices import origin_for
from vrmltool.model.snapshot.poses import CENTER, ORIENTATION, ROTATION, SCALE, TRANSLATION


class NodeTransform(NamedTuple):
    """The properties of a glTF node. Each has a row for each key, or is None if it does nothing."""

    translation: Floats | None = None
    rotation: Floats | None = None
    scale: Floats | None = None


def transform_chain(poses: Floats) -> tuple[NodeTransform | None, list[NodeTransform]]:
    """Return a constant offset, and the chain from the outside in.

    The offset is None unless the motion is so far from the origin that float32 keys could not hold it.
    """
    translation, rotation, scale = poses[:, TRANSLATION], poses[:, ROTATION], poses[:, SCALE]
    orientation, center = poses[:, ORIENTATION], poses[:, CENTER]
    translation, inner = translation + center, []
    if orientation[:, 3].any() and (scale != scale[:, :1]).any():
        undone = orientation * (1, 1, 1, -1)
        scaling = NodeTransform(None, _quaternions(orientation), scale)
        inner = [scaling, NodeTransform(-_turned(undone, center), _quaternions(undone))]
    elif center.any():
        if (poses[:, TRANSLATION.stop :] == poses[0, TRANSLATION.stop :]).all():
            translation = translation - _turned(rotation, center * scale)
        else:
            inner = [NodeTransform(-center)]
    base = None
    if len(poses) > 1 and (translation != translation[0]).any():
        origin = origin_for(np.array((translation.min(axis=0), translation.max(axis=0))))
        if np.abs(origin).max() > 1e3 * np.ptp(translation, axis=0).max():
            base, translation = NodeTransform(origin[None]), translation - origin
    return base, [NodeTransform(translation, _quaternions(rotation), None if len(inner) == 2 else scale), *inner]


def _turned(rotations: Floats, vectors: Floats) -> Floats:
    turned: Floats = np.einsum("nij,nj->ni", rotation_matrices(rotations), vectors)
    return turned


def _quaternions(rotations: Floats) -> Floats:
    """Convert rotations to quaternions whose signs make every player take the short way between keys."""
    quaternions = np.array([quaternion_of(rotation) for rotation in rotations.tolist()])
    if len(quaternions) > 1:
        quaternions[1:] *= np.where(dot(quaternions[1:], quaternions[:-1]) < 0, -1, 1).cumprod()[:, None]
    return quaternions
