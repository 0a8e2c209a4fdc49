"""Leaves stray points out of what is framed, such as a marker at the origin or the outliers of a scan."""

import numpy as np

from vrmltool.common.maths import IDENTITY, Floats, box_of, transform_points
from vrmltool.model.geometry import Mesh, Topology
from vrmltool.model.snapshot.draws import Draws
from vrmltool.model.snapshot.placement import Placement

FEW = 5  # This many points may be strays,
FEW_IN_MANY = 0.01  # or this fraction of all the points.
MOST_POINTS = 5_000_000  # Larger clouds are framed as they are.


def without_strays(draws: Draws) -> Draws:
    """Return the draws without the few points that lie further from the rest than the rest is wide.

    Points are those of PointSets, and shapes that have no size. If any is a stray, the others are joined in one draw.
    """
    # 1. Tell the points from the body of the scene, and put them in world coordinates.
    meshes, numbers = draws.units
    is_point_set = np.array([mesh.topology is Topology.POINTS for mesh in meshes], bool)[numbers]
    is_points = is_point_set | ~draws.boxes[1].any(axis=(1, 2))
    clouds = draws.where(is_points)
    if not clouds or sum(len(draw.mesh.points) for draw in clouds) > MOST_POINTS:
        return draws
    body = draws.where(~is_points)
    point_sets = [transform_points(draw.matrix, draw.mesh.points) for draw in draws.where(is_point_set)]
    sizeless_shapes = draws.boxes[0][is_points & ~is_point_set]
    points = np.concatenate([*point_sets, sizeless_shapes])

    # 2. Find the points that lie far outside the box of the rest.
    few = max(FEW, int(FEW_IN_MANY * len(points)))
    core = _core(body, points, few)
    if core is None:
        return draws
    outside = np.maximum(core[0] - points, points - core[1]).max(axis=1)
    is_stray = outside > np.linalg.norm(core[1] - core[0])
    if not 0 < is_stray.sum() <= few:
        return draws

    # 3. Join the other points in one draw.
    if is_stray.all():
        return body
    kept = points[~is_stray]
    mesh = Mesh(kept, np.arange(len(kept), dtype=np.int32)[:, None])
    return Draws((*body, clouds[0]._replace(mesh=mesh, placement=Placement(None, None, IDENTITY))))


def _core(body: Draws, points: Floats, few: int) -> Floats | None:
    """Return the box of the faces, the lines and all but the outermost points, or None if it has no size."""
    corners = [] if body.bounds is None else [*body.bounds]
    if len(points) > (2 if body else 4) * few:
        corners += [*np.partition(points, (few, -1 - few), axis=0)[[few, -1 - few]]]
    if not corners:
        return None
    core = box_of(np.array(corners))
    return core if (core[0] < core[1]).any() else None
