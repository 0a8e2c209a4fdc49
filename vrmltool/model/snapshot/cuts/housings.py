"""Tells a housing from solid material. Both are closed surfaces, but a housing has another shape inside it."""

import numpy as np

from vrmltool.common.maths import Flags, Floats, cross, dot, lengths, transform_points
from vrmltool.model.snapshot.draws import Draws

MOST_TRIED = 12  # This many of the shapes within a solid's box are tried.
SAMPLES = 6  # This many points of a shape stand for it.
# The points of a solid move this fraction of the way to its middle, since it may share faces with the housing.
INSET = 0.01
# Each point is moved both ways by this fraction of the housing's size, so that a label on a face is not inside.
JITTER = np.array((0.53, 0.61, 0.59)) * 1e-5


def holds_any(triangles: Floats, draws: Draws, others: Flags, is_solid: Flags) -> bool:
    """Whether the closed surface of the (n, 3, 3) triangles has inside it one of the draws flagged in `others`."""
    low, high = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
    jitter = JITTER * (high - low).max()
    boxes = draws.tight_boxes
    # One axis rules out most draws, and is far quicker to test than all three.
    near = np.flatnonzero(others & (boxes[:, 0, 0] >= low[0] - jitter[0]) & (boxes[:, 1, 0] <= high[0] + jitter[0]))
    within = near[((boxes[near, 0] >= low - jitter) & (boxes[near, 1] <= high + jitter)).all(axis=1)]
    for number in within[:: len(within) // MOST_TRIED + 1]:
        points = draws[number].mesh.unit.points
        samples = transform_points(draws.matrices[number], points[:: len(points) // SAMPLES + 1])
        if is_solid[number]:
            samples += INSET * (boxes[number].mean(axis=0) - samples)
        if all(_is_inside(point, triangles) for point in np.concatenate((samples + jitter, samples - jitter))):
            return True
    return False


def _is_inside(point: Floats, triangles: Floats) -> bool:
    """Whether the triangles' solid angles, by the formula of Van Oosterom and Strackee, add up to a whole sphere."""
    a, b, c = (triangles - point).transpose(1, 0, 2)
    length_a, length_b, length_c = lengths(a), lengths(b), lengths(c)
    divisors = length_a * length_b * length_c + dot(a, b) * length_c + dot(b, c) * length_a + dot(c, a) * length_b
    return bool(abs(2 * np.arctan2(dot(a, cross(b, c)), divisors).sum()) > 2 * np.pi)
