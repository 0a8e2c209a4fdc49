"""Aims a camera at the parts that --focus names, from outside the whole scene, so that none of the rest is clipped."""

from dataclasses import replace

import numpy as np

from vrmltool.common.maths import Floats, lengths
from vrmltool.model.snapshot.camera import Camera, CameraRequest
from vrmltool.model.snapshot.draws import Draws
from vrmltool.model.snapshot.framing import NO_POINTS, fitted
from vrmltool.model.snapshot.motion import DIRECTIONS
from vrmltool.model.snapshot.strays import without_strays

CLEARANCE = 1.05  # The camera stands this many times as far from the parts as the furthest corner of the scene.
LONGEST_LENS = 2000  # A lens is narrowed by no more than this factor, or 32-bit floats could not shade the parts.
MOST_NARROWINGS = 4


def aimed(framing: Camera, parts: Draws, scene: Draws, request: CameraRequest, *, moving: bool) -> Camera:
    """Return a camera that looks the same way as `framing`, and that the parts fill as they are now.

    `moving` parts get the room to turn in, so that their size in the picture stays the same while they do.
    """
    parts = without_strays(parts)
    room = _sphere_around(parts) if moving else NO_POINTS
    axes = framing.matrix[:3, :3]
    camera, _ = fitted(parts, room, axes, framing.half_size, request)
    assert camera.focus is not None and scene.bounds is not None
    wanted = CLEARANCE * float(np.linalg.norm(np.abs(scene.bounds - camera.focus).max(axis=0)))
    if camera.orthographic:
        matrix = camera.matrix.copy()
        matrix[:3, 3] += axes[:, 2] * max(wanted - _distance(camera), 0)
        return replace(camera, matrix=matrix)
    # A narrower lens puts the camera further back, though not quite in proportion, as the parts have depth.
    for _ in range(MOST_NARROWINGS):
        if CLEARANCE * _distance(camera) >= wanted:
            break
        half_size = max(camera.half_size * _distance(camera) / wanted, framing.half_size / LONGEST_LENS)
        camera, _ = fitted(parts, room, axes, half_size, request)
    return camera


def _distance(camera: Camera) -> float:
    assert camera.focus is not None
    return float((camera.position - camera.focus) @ camera.matrix[:3, 2])


def _sphere_around(draws: Draws) -> Floats:
    """Return points on a sphere that holds the draws, and that keeps its size when they move together."""
    centres, edges = draws.boxes
    radii = np.linalg.norm(edges, axis=(1, 2))
    for mesh, run in draws.by_unit():  # A round shape does not reach the corners of its box.
        own_radius = lengths(mesh.points - mesh.box.mean(axis=0)).max()
        scales = np.linalg.norm(draws.matrices[run, :3, :3], ord=2, axis=(1, 2))
        radii[run] = np.minimum(radii[run], scales * own_radius)
    centre = np.average(centres, axis=0, weights=radii**2 if radii.any() else None)
    points: Floats = centre + (lengths(centres - centre) + radii).max() * DIRECTIONS
    return points
