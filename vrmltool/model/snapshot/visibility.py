"""Judges what a camera sees, without drawing: whether it sees anything, and whether the default view will do."""

import numpy as np
from numpy.typing import NDArray

from vrmltool.common.maths import Floats, dot, inverse, lengths, triangle_crosses
from vrmltool.model.geometry import Mesh
from vrmltool.model.snapshot.camera import Camera, CameraRequest
from vrmltool.model.snapshot.draws import Draws
from vrmltool.model.snapshot.framing import WORLD_DIRECTIONS, axes_from, is_faint, projected_areas

EDGE_ON = 0.1  # The default view needs only this fraction of the best view's area, as an author may have meant it.
VAST = 10  # A shape this many times the size of the rest is a backdrop.
ELEMENTS_AT_A_TIME = 1 << 15
MOST_ELEMENTS = 2_000_000  # After so many are found to be out of sight, the rest get the benefit of the doubt.


def wholly_seen(camera: Camera, draws: Draws) -> NDArray[np.bool_]:
    """Return which draws have all of their box in the picture."""
    planes = camera.planes()
    return np.asarray((draws.spans(planes[:, :3])[1] + planes[:, 3] < 0).all(axis=1))


def sees_anything(camera: Camera, draws: Draws) -> bool:
    """Whether any of the geometry may be in the picture. Where that is not certain, the answer is yes."""
    if wholly_seen(camera, draws).any():
        return True
    budget = MOST_ELEMENTS
    for index in np.flatnonzero(draws.within(camera.planes())).tolist():
        mesh = draws[index].mesh.unit
        budget -= max(len(mesh.indices), ELEMENTS_AT_A_TIME // 16)
        if budget < 0 or _sees_mesh(camera, mesh, draws.matrices[index]):
            return True
    return False


def _sees_mesh(camera: Camera, mesh: Mesh, matrix: Floats) -> bool:
    """Whether the mesh has an element that is not wholly beyond one side of the frustum, and is not culled."""
    planes = camera.planes() @ matrix
    # Each point gets a bit for each side of the frustum that it lies beyond.
    beyond = np.packbits(mesh.points @ planes[:, :3].T + planes[:, 3] > 0, axis=1)[:, 0]
    eye = inverse(matrix) @ camera.matrix[:, 2 if camera.orthographic else 3]
    for start in range(0, len(mesh.indices), ELEMENTS_AT_A_TIME):
        elements = mesh.indices[start : start + ELEMENTS_AT_A_TIME]
        elements = elements[np.bitwise_and.reduce(beyond[elements], axis=1) == 0]
        if mesh.triangle_count and mesh.solid:
            to_eye = eye[:3] - eye[3] * mesh.points[elements[:, 0]]
            elements = elements[dot(triangle_crosses(mesh.points, elements), to_eye) >= 0]
        if len(elements):
            return True
    return False


def shows_well(camera: Camera, draws: Draws, smallest: float) -> bool:
    """Whether the default view has the scene in the picture, and not edge-on. A floor or a sky may reach out of it.

    The scene must span the fraction `smallest` of the picture's shorter side.
    """
    planes = camera.planes()
    centres, edges = draws.boxes
    sizes = np.linalg.norm(edges, axis=(1, 2))
    # Only scenery at the viewer's back may be missed altogether.
    scenery = (centres @ planes[4, :3] + planes[4, 3] > 0) & (2 * sizes > lengths(centres - camera.position))
    if not (draws.within(planes) | scenery).all():
        return False
    if _is_prominent(camera, draws, wholly_seen(camera, draws), 1, smallest):
        return True
    # Before a vast backdrop, a few cut edges are better than standing back to take it all in.
    near = np.all(centres @ planes[:, :3].T + planes[:, 3] < 0, axis=1) & (sizes < np.linalg.norm(camera.position))
    return not near.all() and _is_prominent(camera, draws, near, VAST, smallest)


def _is_prominent(camera: Camera, draws: Draws, chosen: NDArray[np.bool_], ratio: float, smallest: float) -> bool:
    """Whether the chosen draws are most of the scene and show well, and each other is `ratio` times their size."""
    if chosen.mean() < 2 / 3:
        return False
    subject = draws.where(chosen)
    low, high = subject.spans(camera.matrix[:3, :3].T)
    extent = high.max(axis=0) - low.min(axis=0)
    if (np.linalg.norm(draws.boxes[1][~chosen], axis=(1, 2)) < ratio * np.linalg.norm(extent)).any():
        return False
    distance = camera.position @ camera.matrix[:3, 2] - (high[:, 2].max() + low[:, 2].min()) / 2
    height = 2 * camera.half_size * distance
    if extent[:2].max() < smallest * height:
        return False
    shown = projected_areas(subject, [axes_from(angles, CameraRequest())[:3, 2] for angles in WORLD_DIRECTIONS])
    return bool(shown[0] >= EDGE_ON * shown.max()) and not is_faint(subject, shown[0], height)
