"""Sorts the edges of a surface into creases and borders, which are always drawn, and bends, which may be outlines."""

import math
from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import Flags, Floats, Indices, dot, lengths, normalised, triangle_crosses
from vrmltool.model.snapshot import Camera
from vrmltool.tools.render.edges.matching import Sides, matched_sides, welded

# These are cosines of the angle between two faces.
CREASE = math.cos(math.radians(31))  # A prism of 12 sides is still taken for a cylinder.
SMOOTHED_CREASE = math.cos(math.radians(61))  # Faces whose shading runs smoothly over the edge may differ by more.
SAME_SHADING = math.cos(math.radians(5))
FLAT = math.cos(math.radians(0.01))
EDGE_ON = 1e-9


class Surface(NamedTuple):
    """The triangles of several draws, in the world's coordinates."""

    points: Floats
    triangles: Indices
    normals: Floats  # The (n, 3, 3) shading normals at the corners. They are zero where a triangle is shaded flat.
    owners: Indices  # The number of each triangle's draw.
    step: float  # Points are compared on a grid of this spacing.


class Edges(NamedTuple):
    ends: Floats  # The array is (n, 2, 3).
    normals: Floats  # The (n, 2, 3) normals of a face on each side. A border has its one face twice.
    owners: Indices  # The (n, 2) draws of those faces.
    is_sharp: Flags  # Whether the edge is a crease or a border.
    is_fork: Flags  # Whether more than two faces meet there.

    def seen_by(self, camera: Camera, hides_backs: Flags) -> Flags:
        """Return which edges are drawn. `hides_backs` flags the draws that show nothing from behind."""
        towards = camera.matrix[None, :3, 2] if camera.orthographic else normalised(camera.position - self.ends[:, 0])
        first, second = (dot(self.normals[:, side], np.broadcast_to(towards, self.ends[:, 0].shape)) for side in (0, 1))
        # The two faces may be wound in opposite ways. At a gentle bend, their normals then point apart.
        agreeing = second * np.sign(dot(self.normals[:, 0], self.normals[:, 1]))
        is_outline = (np.minimum(first, agreeing) <= EDGE_ON) & (np.maximum(first, agreeing) >= -EDGE_ON)
        faces_away = (np.maximum(first, second) < -EDGE_ON) & hides_backs[self.owners].all(axis=1) & ~self.is_fork
        return np.asarray((self.is_sharp | is_outline) & ~faces_away)


def edges_of(surface: Surface) -> list[Edges]:
    """Return the edges that are not flat, in two sets."""
    points, triangles = welded(surface.points, surface.triangles, surface.step)
    # A sliver has no normal to speak of. Without it, its neighbours meet in a T-junction.
    crosses = triangle_crosses(surface.points, surface.triangles)
    a, b, c = (points.take(corners, axis=0) for corners in triangles.T)
    perimeters = lengths(b - a) + lengths(c - b) + lengths(a - c)
    del a, b, c
    is_distinct = (triangles != triangles[:, (1, 2, 0)]).all(axis=1)
    kept = np.flatnonzero(is_distinct & (lengths(crosses) > perimeters * surface.step / 2))
    surface = Surface(points, triangles[kept], surface.normals[kept], surface.owners[kept], surface.step)
    normals = normalised(crosses[kept])
    return [_classified(surface, normals, sides) for sides in matched_sides(points, surface.triangles, surface.step)]


def _classified(surface: Surface, normals: Floats, sides: Sides) -> Edges:
    # 1. Compare each further face of an edge with its first. One that lies across from it has the bend's cosine.
    sizes = sides.run_sizes
    run_of = np.arange(len(sizes)).repeat(sizes - 1)
    firsts = sides.runs[run_of]
    others = np.delete(np.arange(len(sides.starts)), sides.runs)
    faces = sides.corners // 3
    cosines = dot(normals.take(faces[firsts], axis=0), normals.take(faces[others], axis=0))
    cosines[sides.starts[firsts] == sides.starts[others]] *= -1

    # 2. A surface runs on over an edge if a face continues the first, and any others only repeat those two.
    continues = cosines > CREASE
    doubtful = np.flatnonzero(~continues & (cosines > SMOOTHED_CREASE))
    shadings = [_shading(surface, sides.corners[chosen[doubtful]]) for chosen in (firsts, others)]
    continues[doubtful] = np.abs(dot(*shadings)) > SAME_SHADING
    is_sharp = np.ones(len(sizes), bool)
    is_sharp[run_of[continues]] = False
    is_sharp[run_of[~continues & (cosines > -SMOOTHED_CREASE)]] = True
    is_flat = np.zeros(len(sizes), bool)
    is_flat[run_of[cosines > FLAT]] = True

    # 3. Keep the edges that may be drawn, each with its first face and one that continues it, or else its last.
    seconds = sides.runs + sizes - 1
    seconds[run_of[continues]] = others[continues]
    kept = is_sharp | ~is_flat
    first = sides.runs[kept]
    pairs = np.stack((faces[first], faces[seconds[kept]]), axis=1)
    ends = surface.points.take(np.stack((sides.starts[first], sides.ends[first]), axis=1), axis=0)
    return Edges(ends, normals.take(pairs, axis=0), surface.owners[pairs], is_sharp[kept], sizes[kept] > 2)


def _shading(surface: Surface, corners: Indices) -> Floats:
    """Return the shading normal at the middle of each side that starts at one of these corners."""
    faces, start = np.divmod(corners, 3)
    return normalised((surface.normals[faces, start] + surface.normals[faces, (start + 1) % 3]).astype(float))
