"""Finds what a ray meets first."""

from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import Floats, X, Y, cross, dot, facing, transform_normals, triangle_crosses
from vrmltool.model.snapshot.camera import Ray
from vrmltool.model.snapshot.draws import Draw, Draws

EDGE = 1e-9  # This tolerance makes a ray along the edge between two triangles meet one of them.


class Hit(NamedTuple):
    """Where a ray meets a triangle. The point and the normal are in world coordinates."""

    draw: Draw  # `draw.placement.path()` gives the groups above it.
    distance: float
    point: Floats
    normal: Floats  # The normal belongs to the side that was met.
    texture_coordinate: tuple[float, float]  # No TextureTransform has been applied.


def pick(draws: Draws, ray: Ray) -> Hit | None:
    """Return the nearest triangle that shows its face to the ray. Transparency makes no difference (4.6.7.3)."""
    to_ray = np.linalg.inv(facing(ray.direction, X if abs(ray.direction[1]) > 0.9 else Y, ray.origin))
    low, high = draws.spans(to_ray[:3, :3])
    low, high = low + to_ray[:3, 3], high + to_ray[:3, 3]
    slack = EDGE * (high - low)[:, :2]
    near_ray = ((low[:, :2] <= slack) & (high[:, :2] >= -slack)).all(axis=1)
    candidates = np.flatnonzero(near_ray & (high[:, 2] > 0))
    nearest: Hit | None = None
    for index in candidates[low[candidates, 2].argsort(kind="stable")]:
        if nearest and low[index, 2] > nearest.distance:
            break
        hit = _hit(draws[index], draws.matrices[index], to_ray, ray)
        if hit and (nearest is None or hit.distance <= nearest.distance):
            nearest = hit
    return nearest


def _hit(draw: Draw, matrix: Floats, to_ray: Floats, ray: Ray) -> Hit | None:
    mesh = draw.mesh.unit
    if not mesh.triangle_count:
        return None

    # 1. Change to coordinates in which the ray is the Z axis, so the question is which triangles hold the origin.
    local = to_ray @ matrix
    points = mesh.points @ local[:3, :3].T + local[:3, 3]

    # 2. Drop the triangles that lie wholly to one side of the ray. Each point has a bit for each of the four sides.
    slack = EDGE * np.ptp(points[:, :2], axis=0)
    sides = ((points[:, :2] > slack) @ (1, 2) + (points[:, :2] < -slack) @ (4, 8)).astype(np.uint8)[mesh.indices]
    (near,) = ((sides[:, 0] & sides[:, 1] & sides[:, 2]) == 0).nonzero()

    # 3. Find the origin's barycentric weights in the other triangles. The ray meets those with no negative weight.
    corners = points[mesh.indices[near]]
    areas = cross(corners[:, (1, 2, 0)].reshape(-1, 3), corners[:, (2, 0, 1)].reshape(-1, 3))[:, 2].reshape(-1, 3)
    totals = areas.sum(axis=1)
    front = (totals < 0) != (np.linalg.det(matrix) < 0)
    with np.errstate(all="ignore"):
        weights = areas / totals[:, None]
        distances = dot(weights, corners[:, :, 2])
    holds_origin = (totals != 0) & (weights >= -EDGE).all(axis=1)
    shows_face = front | (not mesh.solid)
    (met,) = (holds_origin & (distances > 0) & shows_face).nonzero()
    if not len(met):
        return None

    # 4. Interpolate the normal and the texture coordinate in the nearest triangle.
    best = met[distances[met].argmin()]
    triangle = int(near[best])
    distance = float(distances[best])
    plane = triangle_crosses(mesh.points, mesh.indices[triangle : triangle + 1])[0]
    local_normal = weights[best] @ mesh.at_corners(mesh.normals, triangle) if mesh.normals else plane
    normal = transform_normals(matrix, local_normal[None])[0]
    assert mesh.tex_coords
    s, t = (weights[best] @ mesh.at_corners(mesh.tex_coords, triangle)).tolist()
    return Hit(draw, distance, ray.origin + distance * ray.direction, normal if front[best] else -normal, (s, t))
