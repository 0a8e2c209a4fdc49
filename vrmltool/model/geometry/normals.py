"""Generates normals from a crease angle (4.6.3.5)."""

import math

import numpy as np

from vrmltool.common.maths import Floats, Indices, dot, normalised, starts_of, sums_by
from vrmltool.model.geometry.mesh import Attribute
from vrmltool.model.geometry.polygons import Polygons

PLANAR = 0.02  # A face that bends by fewer radians is lit well enough triangle by triangle.
SLACK = 1e-6  # Added to cosines, so that rounding treats all the edges at exactly the crease angle alike.
MOST_FACES = 256  # Up to this many faces around one point are compared in pairs. More are grouped by direction.
CELLS = 12  # That grouping has this many cells along each half axis.
BATCH = 1 << 20  # This many pairs of faces are compared at a time.


def grid_normals(polygons: Polygons, crease_angle: float) -> Attribute | None:
    """Generate normals for the quadrilaterals of an ElevationGrid or an Extrusion, which need not be planar.

    The fold along a quadrilateral's diagonal counts as an edge, and may be a crease like any other.
    """
    if crease_angle <= 0:
        return None
    # Each of two triangles leans about half of the angle between them away from their mean.
    return generated_normals(polygons.split(polygons.non_planar(min(crease_angle, math.pi) / 2)), crease_angle)


def generated_normals(polygons: Polygons, crease_angle: float) -> Attribute | None:
    """Give each corner the mean normal of the faces around its point that lie within the angle of its own face.

    Returns None if flat shading gives the same.
    """
    if crease_angle <= 0 and not polygons.non_planar(PLANAR).any():
        return None

    # 1. Find each face's normal. With no crease angle, its corners take that.
    faces = normalised(polygons.face_vectors()).astype(np.float32)
    if crease_angle <= 0:
        return Attribute(_fill_zero_normals(faces), polygons.by_face(np.arange(len(faces), dtype=np.int32)))

    # 2. Give each point the mean normal of all the faces around it.
    corners = polygons.corners
    count = len(polygons.points)
    own = faces.repeat(polygons.sizes, axis=0)
    means = normalised(sums_by(corners, own, count))

    # 3. Faces within half the angle of their mean are within the angle of each other, which settles most points.
    half = math.cos(min(crease_angle, math.pi) / 2) + SLACK
    apart = dot(own, means.take(corners, axis=0)) < half
    if apart.any():
        apart &= faces.any(axis=1).repeat(polygons.sizes)
    if not apart.any():
        return Attribute(_fill_zero_normals(means))

    # 4. At the other points, compare the faces with each other and give each corner a normal of its own.
    creased = np.zeros(count, bool)
    creased[corners[apart]] = True
    (chosen,) = creased[corners].nonzero()
    chosen = chosen[corners[chosen].argsort(kind="stable")]
    valences = np.bincount(corners[chosen])
    values, choices = _creased(own[chosen], valences[valences > 0], math.cos(min(crease_angle, math.pi)) + SLACK)
    indices = corners.copy()
    indices[chosen] = choices + count
    return Attribute(_fill_zero_normals(np.concatenate((means, values))), polygons.by_corner(indices))


def _creased(own: Floats, valences: Indices, cosine: float) -> tuple[Floats, Indices]:
    """Smooth the face normals `own` of corners that are sorted by point, with `valences` corners at each point.

    Returns each corner's normal, and the first corner at its point that has the same normal.
    """
    sums = np.empty_like(own)
    choices = np.arange(len(own))
    starts = starts_of(valences)
    for valence in set(valences.tolist()):
        places = starts[valences == valence, None] + np.arange(valence)
        if valence > MOST_FACES:
            for place in places:
                sums[place] = _binned_sums(own[place], cosine)
            continue
        step = BATCH // valence**2
        for start in range(0, len(places), step):
            batch = places[start : start + step]
            around = own.take(batch, axis=0)
            is_smooth = around @ around.transpose(0, 2, 1) > cosine
            batch_sums = is_smooth.astype(np.float32) @ around
            sums[batch] = batch_sums
            x, y, z = batch_sums.transpose(2, 0, 1)
            same = (x[:, :, None] == x[:, None]) & (y[:, :, None] == y[:, None]) & (z[:, :, None] == z[:, None])
            choices[batch] = batch[:, :1] + same.argmax(axis=2)
    cancelled = dot(sums, sums) < 1e-8  # The angle is too small even for the face itself, or faces lie back to back.
    sums[cancelled] = own[cancelled]
    return normalised(sums), choices


def _binned_sums(own: Floats, cosine: float) -> Floats:
    """Sum the normals of very many faces around one point. Similar normals count as one, so the work is linear."""
    cells = np.rint(own * CELLS).astype(np.int32) @ (1, 2 * CELLS + 1, (2 * CELLS + 1) ** 2)
    distinct, groups = np.unique(cells, return_inverse=True)
    if cosine > math.cos(1 / CELLS):  # The cells are coarser than the angle, and would blur too much.
        return own
    totals = sums_by(groups, own, len(distinct))
    directions = normalised(totals)
    sums: Floats = (directions @ directions.T > cosine).astype(np.float32) @ totals
    return sums[groups]


def _fill_zero_normals(normals: Floats) -> Floats:
    """Give an arbitrary normal to faces without area, which have none."""
    normals[dot(normals, normals) < 0.5] = (0, 0, 1)
    return normals
