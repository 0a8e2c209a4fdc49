"""Computes the spine-aligned cross-section planes of an Extrusion (6.18.2, 6.18.3)."""

import numpy as np

from vrmltool.common.maths import Floats, Indices, cross, dot, lengths, normalised, rotation_between, rotation_matrix

STRAIGHT = 1e-5  # A bend with a smaller sine is only the rounding of the author's numbers.
SAME = 1e-7  # Points coincide if they are nearer than this fraction of the curve's size.


def is_closed(curve: Floats) -> bool:
    return bool(np.abs(curve[0] - curve[-1]).max() <= SAME * np.abs(curve - curve[0]).max())


def cross_section_planes(spine: Floats) -> Floats:
    """Return (n, 3, 3) matrices that hold the X, Y and Z axes of each point's plane as columns."""
    moves = np.abs(np.diff(spine, axis=0)).max(axis=1) > 1e-12 * np.abs(spine - spine[0]).max()
    distinct = np.concatenate(((True,), moves))
    owners: Indices = distinct.cumsum() - 1  # Points that coincide share a plane.
    return _planes(spine[distinct])[owners]


def _planes(spine: Floats) -> Floats:
    if len(spine) == 1:
        return np.eye(3)[None]

    # 1. Find the vectors from each point to its two neighbours.
    closed = len(spine) > 2 and is_closed(spine)
    before = np.concatenate((spine[-2:-1] if closed else spine[:1], spine[:-1])) - spine
    after = np.concatenate((spine[1:], spine[1:2] if closed else spine[-1:])) - spine

    # 2. Z is normal to the bend at each point. If the spine has no bend, one rotation gives all the planes.
    z = cross(normalised(after), normalised(before))
    bends = lengths(z) > STRAIGHT
    if not bends.any():
        direction = (spine[1] if closed else spine[-1]) - spine[0]
        if not direction @ after[0] > 0:
            direction = after[0]
        turn = rotation_matrix(rotation_between((0, 1, 0), direction))
        return np.broadcast_to(turn, (len(spine), 3, 3))

    # 3. Flip each Z that points away from the Z before it.
    z = normalised(z[bends])
    z[1:] *= np.where(dot(z[1:], z[:-1]) < -1e-12, -1, 1).cumprod()[:, None]
    z = z[np.maximum(bends.cumsum() - 1, 0)]  # A point without a bend takes the previous Z, or else the first.

    # 4. Y runs along the spine, and X is normal to Y and Z.
    y = after - before
    y = normalised(np.where(y.any(axis=1, keepdims=True), y, -before))  # The spine may turn straight back.
    if closed:
        z[-1] = z[0]
    x = normalised(cross(y, z))
    return np.stack((x, y, cross(x, y)), axis=2)
