"""Which part of a picture differs from the one before it. Under a camera at rest, that is usually a small part."""

from dataclasses import dataclass

import numpy as np

from vrmltool.geometry.arrays import Floats
from vrmltool.render.plan.plan import Plan

Rectangle = tuple[int, int, int, int]  # left, top, right and bottom, in pixels

CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])


@dataclass(frozen=True, eq=False)
class Record:
    """All that decides a plan's pixels: what holds for every command, and a row for each."""

    common: tuple[object, ...]
    resources: list[tuple[object, ...]]
    numbers: Floats
    boxes: tuple[Floats, Floats]
    to_clip: Floats

    @classmethod
    def of(cls, plan: Plan) -> "Record":
        looks, order = plan.looks, plan.order
        draws = order.draws
        states = [(state._replace(scope=None), state.scope is None, plan.lights(state)) for state in looks.states]
        chosen = zip(looks.piece_of[draws].tolist(), looks.state_of[draws].tolist(), strict=True)
        commands = np.stack((order.phases, order.counts, order.starts < 0), axis=1)
        centres, edges = (each[plan.projection.visible[draws]] for each in plan.view.draws.boxes)
        return cls(
            (plan.scene_block(np.eye(4)).tobytes(), plan.has_lines_on_faces),
            [(looks.pieces[piece], states[state]) for piece, state in chosen],
            np.concatenate((plan.to_eye[draws].reshape(-1, 16), looks.surfaces[draws], commands), axis=1),
            (centres, edges),
            plan.projection.matrix @ plan.projection.to_eye,
        )

    def changed(self, before: "Record") -> np.ndarray | None:
        """The numbers of the commands that differ; None if the two cannot be compared one by one."""
        if self.common != before.common or len(self.resources) != len(before.resources):
            return None
        swapped = np.array([new != old for new, old in zip(self.resources, before.resources, strict=True)], bool)
        return np.flatnonzero(swapped | (self.numbers != before.numbers).any(axis=1))

    def corners(self, commands: np.ndarray) -> Floats:
        """Of those commands' boxes, in clip coordinates."""
        centres, edges = (each[commands] for each in self.boxes)
        points = (centres[:, None] + CORNERS @ edges.transpose(0, 2, 1)).reshape(-1, 3)
        corners: Floats = points @ self.to_clip[:, :3].T + self.to_clip[:, 3]
        return corners


def is_same(new: Record | None, old: Record | None) -> bool:
    if new is None or old is None:
        return new is old
    changed = new.changed(old)
    return changed is not None and not len(changed)


def changed_area(new: Record, old: Record, size: tuple[int, int], margin: float) -> Rectangle:
    """Outside it, the two give the same pixels. `margin` is how far a line or a point spreads."""
    changed = new.changed(old)
    if changed is None:
        return (0, 0, *size)
    if not len(changed):
        return (0, 0, 0, 0)
    corners = np.concatenate((new.corners(changed), old.corners(changed)))
    pixels = (corners[:, :2] / corners[:, 3:] * (1, -1) + 1) / 2 * size
    if not ((corners[:, 3] > 0).all() and np.isfinite(pixels).all()):  # a box reaches behind the camera
        return (0, 0, *size)
    ends = np.clip((np.floor(pixels.min(axis=0) - margin), np.ceil(pixels.max(axis=0) + margin)), 0, size)
    left, top, right, bottom = ends.astype(int).ravel().tolist()
    return left, top, right, bottom
