"""Culls the draws, and chooses near and far planes that fit those in view.

Depth is reversed: it is a float that is 1 at the near plane and falls towards 0, so it is as exact at 100 km as at 1
mm. Matrices are multiplied in 64 bits, and only their product goes to OpenGL.
"""

import math

import numpy as np

from vrmltool.common.maths import Floats
from vrmltool.model.snapshot import View
from vrmltool.model.snapshot.environment import DEFAULT_AVATAR_RADIUS

NEAREST_PART = 1e-3  # Within the avatar, what is nearer than this fraction of a shape's far end may be clipped.
GREATEST_RATIO = 1e15  # The greatest ratio of far to near that the shaders' floats can still square.
SLACK = 1.01


class Projection:
    def __init__(self, view: View) -> None:
        self._view = view
        camera, draws = view.camera, view.draws

        # 1. Find the depth at which each draw starts and ends, and keep the draws that may be in view.
        forward = -camera.matrix[:3, 2]
        low, high = draws.spans(forward[None])
        starts = low[:, 0] - camera.position @ forward
        ends = high[:, 0] - camera.position @ forward
        limit = 0 if camera.framed else view.navigation.visibility_limit * camera.scale
        limit = max(limit, 1e-30) if limit > 0 else math.inf
        self.visible = np.flatnonzero(draws.within(camera.planes()) & (ends > 1e-100) & (starts < limit))
        starts, ends = starts[self.visible], ends[self.visible]

        # 2. Choose the far and near planes. They are powers of two, which stay the same while things move.
        radius = view.navigation.avatar_radius
        recommended = (radius if radius > 0 else DEFAULT_AVATAR_RADIUS) / 2 * camera.scale  # The near plane of 6.29.
        far = min(2.0 ** math.ceil(math.log2(ends.max() * SLACK)), limit) if len(ends) else 1.0
        near = float(np.maximum(starts, np.minimum(ends * NEAREST_PART, recommended)).min(initial=far)) / SLACK
        near = 2.0 ** math.floor(math.log2(max(near, far / GREATEST_RATIO)))

        # 3. Make the matrices. The shaders work in a unit that keeps their numbers near 1, whatever the world's size.
        unit = math.sqrt(near * far)
        self.to_eye = np.diag((1 / unit, 1 / unit, 1 / unit, 1)) @ camera.from_world
        self.depth_ratio = 1.0 if camera.orthographic else far / near  # How unevenly depth is spread over the scene.
        self.matrix = self._matrix(near / unit, far / unit, unit)

    def _matrix(self, near: float, far: float, unit: float) -> Floats:
        camera = self._view.camera
        matrix = np.zeros((4, 4))
        if camera.orthographic:
            matrix[:2, :2] = np.diag(unit / camera.half_sizes)
            matrix[2:, 2:] = (1 / (far - near), far / (far - near)), (0, 1)
        else:
            matrix[:2, :2] = np.diag(1 / camera.half_sizes)
            matrix[2:, 2:] = (near / (far - near), near * far / (far - near)), (-1, 0)
        return matrix

    def _world_boxes(self) -> tuple[Floats, Floats]:
        centres, edges = self._view.draws.boxes
        return centres[self.visible], edges[self.visible]

    def boxes(self) -> tuple[Floats, Floats]:
        """Return the visible draws' boxes as `Draws.boxes` has them, but in the camera's coordinates."""
        centres, edges = self._world_boxes()
        return centres @ self.to_eye[:3, :3].T + self.to_eye[:3, 3], self.to_eye[:3, :3] @ edges

    def pixel_radii(self) -> Floats:
        """Estimate the most pixels that the X or Z half of each visible draw's box can span."""
        camera = self._view.camera
        centres, edges = self._world_boxes()
        halves = np.linalg.norm(edges, axis=1)
        radii: Floats = halves[:, ::2].max(axis=1) * min(camera.size) / 2 / camera.half_size
        if camera.orthographic:
            return radii
        nearest = np.linalg.norm(centres - camera.position, axis=1) - halves[:, 1]
        return radii / np.maximum(nearest, halves[:, ::2].max(axis=1) + 1e-300)  # type: ignore[no-any-return]
