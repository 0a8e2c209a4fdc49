"""Finds which part of a picture differs from the one before it. Under a fixed camera, that is usually a small part."""

import itertools
from collections.abc import Hashable, Sequence

import numpy as np

from vrmltool.common.maths import Floats, Indices
from vrmltool.tools.render.plan.plan import Plan

Rectangle = tuple[int, int, int, int]  # Left, top, right and bottom, in pixels.
Choice = tuple[Sequence[Hashable], Indices]  # Distinct values, and the number of each draw's value among them.

CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)))


class FrameState:
    """All that decides a plan's pixels, in a form that can be compared with the next frame's."""

    def __init__(self, plan: Plan) -> None:
        table, order = plan.table, plan.order
        self._common = (plan.scene_block(np.eye(4)).tobytes(), plan.has_lines_on_faces)
        self._draws = order.draws
        self._of_commands = (order.phases, order.counts)
        self._of_draws = (plan.to_eye.reshape(-1, 16), plan.depth_biases[:, None], table.surfaces)
        states = [(state._replace(scope=None), state.scope is None, plan.lights(state)) for state in table.states]
        self._choices: tuple[Choice, ...] = ((table.variants, table.variant_of), (states, table.state_of))
        self._boxes = plan.view.draws.boxes
        self._visible = plan.projection.visible
        self._to_clip = plan.projection.matrix @ plan.projection.to_eye

    def changed(self, before: "FrameState") -> Indices | None:
        """Return the numbers of the commands that differ, or None if the frames cannot be compared one by one."""
        if self._common != before._common or len(self._draws) != len(before._draws):
            return None
        differs = np.not_equal(self._of_commands, before._of_commands).any(axis=0)
        for new, old in zip(self._of_draws, before._of_draws, strict=True):
            differs |= (new[self._draws] != old[before._draws]).any(axis=1)
        for (values, chosen), (old_values, old_chosen) in zip(self._choices, before._choices, strict=True):
            old_numbers = {value: number for number, value in enumerate(old_values)}
            renumbered = np.array([old_numbers.get(value, -1) for value in values], np.intp)
            differs |= renumbered[chosen[self._draws]] != old_chosen[before._draws]
        return np.flatnonzero(differs)

    def corners(self, commands: Indices) -> Floats:
        """Return the corners of the boxes that the commands draw, in clip coordinates."""
        draws = self._visible[self._draws[commands]]
        centres, edges = self._boxes[0][draws], self._boxes[1][draws]
        points = (centres[:, None] + CORNERS @ edges.transpose(0, 2, 1)).reshape(-1, 3)
        corners: Floats = points @ self._to_clip[:, :3].T + self._to_clip[:, 3]
        return corners


def is_same(new: FrameState | None, old: FrameState | None) -> bool:
    if new is None or old is None:
        return new is old
    changed = new.changed(old)
    return changed is not None and not len(changed)


def changed_area(new: FrameState, old: FrameState, size: tuple[int, int], margin: float) -> Rectangle:
    """Return a rectangle outside which two frames have the same pixels. Lines and points reach `margin` further."""
    changed = new.changed(old)
    if changed is None:
        return (0, 0, *size)
    if not len(changed):
        return (0, 0, 0, 0)
    corners = np.concatenate((new.corners(changed), old.corners(changed)))
    pixels = (corners[:, :2] / corners[:, 3:] * (1, -1) + 1) / 2 * size
    if not ((corners[:, 3] > 0).all() and np.isfinite(pixels).all()):  # A box reaches behind the camera.
        return (0, 0, *size)
    ends = np.clip((np.floor(pixels.min(axis=0) - margin), np.ceil(pixels.max(axis=0) + margin)), 0, size)
    left, top, right, bottom = ends.astype(int).ravel().tolist()
    return left, top, right, bottom
