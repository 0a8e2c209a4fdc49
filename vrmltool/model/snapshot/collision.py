"""Finds the shapes that the viewer comes too near to on a straight move."""

import numpy as np

from vrmltool.common.maths import Floats, cross, dot, transform_points
from vrmltool.model.snapshot.draws import Draw, Draws

TINY = 1e-300


def colliding(obstacles: Draws, start: Floats, end: Floats, radius: float) -> list[Draw]:
    """Return the draws with a triangle within `radius` of the line from `start` to `end`, which may be one point."""
    least = np.minimum(start, end) - radius
    greatest = np.maximum(start, end) + radius
    low, high = obstacles.spans(np.eye(3))
    found = []
    for index in np.flatnonzero(((low <= greatest) & (high >= least)).all(axis=1)):
        mesh = obstacles[index].mesh.unit
        corners = transform_points(obstacles.matrices[index], mesh.points)[mesh.indices]
        corners = corners[((corners.min(axis=1) <= greatest) & (corners.max(axis=1) >= least)).all(axis=1)]
        with np.errstate(all="ignore"):
            if len(corners) and _comes_near(corners - start, np.subtract(end, start), radius):
                found.append(obstacles[index])
    return found


def _comes_near(corners: Floats, move: Floats, radius: float) -> bool:
    """Whether a move from the origin comes within `radius` of any of (n, 3, 3) triangles.

    The move's nearest approach is either to an edge, or to a face that the move passes over or through.
    """
    edges = np.roll(corners, -1, axis=1) - corners
    if (_gaps(corners.reshape(-1, 3), edges.reshape(-1, 3), move) <= radius**2).any():
        return True
    normals = cross(edges[:, 0], edges[:, 1])
    normals /= np.sqrt(dot(normals, normals))[:, None]
    height = -dot(normals, corners[:, 0])  # The height of the move's start above each triangle's plane.
    climb = normals @ move
    crossing = np.clip(np.where(climb == 0, 0, -height / climb), 0, 1)  # Here the move is nearest to the plane.
    offsets = (crossing[:, None] * move)[:, None] - corners
    over = (np.einsum("nij,nj->ni", np.cross(edges, offsets), normals) >= 0).all(axis=1)
    return bool((over & (np.abs(height + crossing * climb) <= radius * (1 + 1e-9) + 1e-12)).any())


def _gaps(starts: Floats, edges: Floats, move: Floats) -> Floats:
    """Return the squared distance between each edge and the move."""
    edge_squares = np.maximum(dot(edges, edges), TINY)
    move_square = max(float(move @ move), TINY)
    edge_dot_move = edges @ move
    along_edge = dot(edges, starts)
    along_move = starts @ move
    skew = np.maximum(edge_squares * move_square - edge_dot_move**2, TINY)
    # The nearest points of the two lines are clamped to the segments, and each is then fitted to the other again.
    on_edge = np.clip((edge_dot_move * along_move - along_edge * move_square) / skew, 0, 1)
    on_move = np.clip((edge_dot_move * on_edge + along_move) / move_square, 0, 1)
    on_edge = np.clip((edge_dot_move * on_move - along_edge) / edge_squares, 0, 1)
    gaps = starts + on_edge[:, None] * edges - on_move[:, None] * move
    return dot(gaps, gaps)
