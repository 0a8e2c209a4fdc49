"""Makes the flat faces that close a solid where it is cut."""

from collections import defaultdict

import mapbox_earcut
import numpy as np

from vrmltool.common.maths import Floats
from vrmltool.model.geometry.closure import point_keys
from vrmltool.model.snapshot.cuts.regions import HalfSpace
from vrmltool.model.snapshot.cuts.splitting import Planes, crossing_points, lone_corner_first


def caps_of(triangles: Floats, planes: Planes, step: float) -> Floats:
    """Return the (n, 3, 3) triangles of the caps, which face outwards, for the triangles of a closed solid.

    All are in the world's coordinates. Points are compared on a grid whose spacing is `step`.
    """
    caps: list[Floats] = [np.empty((0, 3, 3))]
    for half in planes.half_spaces:
        section = planes.split(_section(triangles, half, planes, step))
        # A cap stands where the material is gone on one side of the plane, and stays on the other.
        middles = section.mean(axis=1)
        outwards = np.eye(3)[half.axis] * half.sign * 2 * planes.tolerance
        caps.append(section[planes.removes(middles + outwards) & ~planes.removes(middles - outwards)])
    return np.concatenate(caps)


def _section(triangles: Floats, half: HalfSpace, planes: Planes, step: float) -> Floats:
    """Return the triangles of a solid's whole section in one plane, facing into the half-space."""
    # 1. Find the line along which each triangle crosses the plane. The lines run head to tail round the section.
    depths = planes.depths(half, triangles)
    is_beyond = depths >= 0
    crosses = is_beyond.any(axis=1) & ~is_beyond.all(axis=1)
    (a, b, c), (depth_a, depth_b, depth_c) = lone_corner_first(triangles[crosses], depths[crosses], is_beyond[crosses])
    lines = np.stack((crossing_points(a, b, depth_a, depth_b), crossing_points(a, c, depth_a, depth_c)), axis=1)
    lines[depth_a < 0] = lines[depth_a < 0, ::-1]

    # 2. Join them into outlines, and fill those.
    across = [(half.axis + 1) % 3, (half.axis + 2) % 3]
    flat = _filled([outline[:, across] for outline in _outlines(lines, step)])
    is_backwards = _areas(flat) * half.sign < 0
    flat[is_backwards] = flat[is_backwards, ::-1]
    section = np.full((len(flat), 3, 3), half.position)
    section[..., across] = flat
    return section


def _outlines(lines: Floats, step: float) -> list[Floats]:
    """Return the points of each closed loop that the (n, 2, 3) lines form."""
    keys = point_keys(lines, step).tolist()
    leaving = defaultdict(list)
    for number, (start, end) in enumerate(keys):
        if start != end:
            leaving[start].append(number)
    outlines = []
    for first in list(leaving):
        while leaving[first]:
            loop = [leaving[first].pop()]
            while (end := keys[loop[-1]][1]) != first and leaving[end]:
                loop.append(leaving[end].pop())
            if end == first and len(loop) > 2:
                outlines.append(lines[loop, 0])
    return outlines


def _filled(outlines: list[Floats]) -> Floats:
    """Return the (n, 3, 2) triangles that fill flat outlines. One that runs against the largest is a hole."""
    if not outlines:
        return np.empty((0, 3, 2))
    areas = np.array([_areas(outline[None])[0] for outline in outlines])
    areas *= np.sign(areas[np.abs(areas).argmax()])
    lows = np.array([outline.min(axis=0) for outline in outlines])
    highs = np.array([outline.max(axis=0) for outline in outlines])
    polygons = {number: [outline] for number, outline in enumerate(outlines) if areas[number] > 0}
    for hole in np.flatnonzero(areas < 0).tolist():
        around = np.flatnonzero((areas > 0) & (lows <= lows[hole]).all(axis=1) & (highs >= highs[hole]).all(axis=1))
        smallest_first = around[areas[around].argsort()].tolist()
        point = outlines[hole][:2].mean(axis=0)
        owner = next((number for number in smallest_first if _encloses(outlines[number], point)), hole)
        polygons.setdefault(owner, []).append(outlines[hole])  # A hole in nothing is a body that is inside out.
    triangles: list[Floats] = [np.empty((0, 3, 2))]
    for rings in polygons.values():
        points = np.concatenate(rings)
        ring_ends = np.cumsum([len(ring) for ring in rings], dtype=np.uint32)
        corners = mapbox_earcut.triangulate_float64(np.ascontiguousarray(points - points[0]), ring_ends)
        triangles.append(points[corners].reshape(-1, 3, 2))
    return np.concatenate(triangles)


def _areas(outlines: Floats) -> Floats:
    """Return the signed areas of (n, k, 2) outlines, which are positive for those that run counterclockwise."""
    x, y = (outlines - outlines[:, :1]).transpose(2, 0, 1)
    return np.asarray((x[:, :-1] * y[:, 1:] - x[:, 1:] * y[:, :-1]).sum(axis=1) / 2)


def _encloses(outline: Floats, point: Floats) -> bool:
    """Whether a ray from the point crosses the outline an odd number of times."""
    starts = outline - point
    ends = np.roll(starts, -1, axis=0)
    crosses = (starts[:, 1] > 0) != (ends[:, 1] > 0)
    starts, ends = starts[crosses], ends[crosses]
    return bool(np.count_nonzero(crossing_points(starts, ends, starts[:, 1], ends[:, 1])[:, 0] > 0) % 2)
