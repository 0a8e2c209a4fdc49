"""Builds Box, Cone, Cylinder and Sphere. Each is a shared mesh from -1 to 1, under a scale."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import Floats, Indices, Vector, normalised, triangle_crosses
from vrmltool.language.scene import Node
from vrmltool.model.geometry.mesh import Attribute, Mesh, ScaledMesh

SEGMENTS = 32  # With this many segments around the axis, a sphere's area comes out 0.8% short.
THINNEST = 1e-9  # A scale with a smaller ratio between its axes cannot transform normals.

# Seen from outside: each face's normal, and the directions in which s and t grow (6.7).
BOX_FACES = (
    ((0, 0, 1), (1, 0, 0), (0, 1, 0)),
    ((0, 0, -1), (-1, 0, 0), (0, 1, 0)),
    ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    ((-1, 0, 0), (0, 0, 1), (0, 1, 0)),
    ((0, 1, 0), (1, 0, 0), (0, 0, -1)),
    ((0, -1, 0), (1, 0, 0), (0, 0, 1)),
)


class Patch(NamedTuple):
    points: Floats
    normals: Floats
    tex_coords: Floats
    triangles: Indices


def box(node: Node) -> Mesh | None:
    x, y, z = node["size"]
    return _scaled(_unit_box(), x / 2, y / 2, z / 2)


def sphere(node: Node) -> Mesh | None:
    radius = node["radius"]
    return _scaled(_unit_sphere(SEGMENTS), radius, radius, radius)


def cone(node: Node) -> Mesh | None:
    patches = (node["side"], node["bottom"])
    if not any(patches):
        return None
    radius = node["bottomRadius"]
    return _scaled(_unit_cone(SEGMENTS, *patches), radius, node["height"] / 2, radius)


def cylinder(node: Node) -> Mesh | None:
    patches = (node["side"], node["top"], node["bottom"])
    if not any(patches):
        return None
    radius = node["radius"]
    return _scaled(_unit_cylinder(SEGMENTS, *patches), radius, node["height"] / 2, radius)


def _scaled(unit: Mesh, x: float, y: float, z: float) -> Mesh | None:
    scale = (abs(x), abs(y), abs(z))
    if min(scale) > THINNEST * max(scale):
        return ScaledMesh(unit, scale)
    # A size of 0 is forbidden, but authors write `size 2 2 0` for a panel, and programs `radius 0` to hide a bond.
    points = unit.points * scale
    triangles = unit.indices[triangle_crosses(points, unit.indices).any(axis=1)]
    return Mesh(points, triangles, solid=True, tex_coords=lambda: unit.tex_coords) if len(triangles) else None


def square(centre: Vector, right: Vector, up: Vector) -> Patch:
    """Return one face of the cube from -1 to 1. `right` and `up` are the directions in which s and t grow."""
    corners = np.array(((0, 0), (1, 0), (1, 1), (0, 1)), float)
    triangles = np.array(((0, 1, 2), (0, 2, 3)), np.int32)
    return Patch(centre + (2 * corners - 1) @ (right, up), np.tile(centre, (4, 1)) * 1.0, corners, triangles)


@cache
def _unit_box() -> Mesh:
    return joined([square(*face) for face in BOX_FACES])


@cache
def _unit_sphere(segments: int) -> Mesh:
    t = np.linspace(0, 1, segments // 2 + 1)
    profile = np.stack((np.sin(t * np.pi), -np.cos(t * np.pi)), axis=1).round(15)
    return joined([_lathe(segments, profile, profile, t)], _unit_sphere)


@cache
def _unit_cone(segments: int, side: bool, bottom: bool) -> Mesh:
    patches = []
    if side:
        # With one ring of long triangles, light and texture would zigzag towards the apex.
        t = np.array((0, 0.5, 0.8, 1) if segments >= SEGMENTS else (0.0, 1.0))
        profile = np.stack((1 - t, 2 * t - 1), axis=1)
        slopes = np.tile((2.0, 1.0), (len(t), 1))
        patches.append(_lathe(segments, profile, slopes, t))
    if bottom:
        patches.append(_disc(segments, -1))
    return joined(patches, lambda count: _unit_cone(count, side, bottom))


@cache
def _unit_cylinder(segments: int, side: bool, top: bool, bottom: bool) -> Mesh:
    patches = []
    if side:
        profile = np.array(((1.0, -1), (1, 1)))
        slopes = np.array(((1.0, 0), (1, 0)))
        patches.append(_lathe(segments, profile, slopes, np.array((0.0, 1))))
    if top:
        patches.append(_disc(segments, 1))
    if bottom:
        patches.append(_disc(segments, -1))
    return joined(patches, lambda count: _unit_cylinder(count, side, top, bottom))


def _circle(s: Floats) -> tuple[Floats, Floats]:
    """Return x and z on the unit circle, from the back and counterclockwise from above. The seam closes exactly."""
    return -np.sin(2 * np.pi * s).round(15), -np.cos(2 * np.pi * s).round(15)


def _lathe(segments: int, profile: Floats, slopes: Floats, t: Floats) -> Patch:
    """Turn a profile of (radius, y), from the bottom up, about the Y axis. `slopes` are its normals."""
    pointed = profile[:, 0] == 0
    s = (np.arange(segments + 1) + pointed[:, None] / 2) / segments  # A tip has a vertex in the middle of each segment.
    x, z = _circle(s)

    def turned(rows: Floats) -> Floats:
        radius, y = rows.T[:, :, None]
        return np.stack((radius * x, np.broadcast_to(y, x.shape), radius * z), axis=2).reshape(-1, 3)

    grid = np.arange(s.size).reshape(s.shape)
    low, low_next, high, high_next = grid[:-1, :-1], grid[:-1, 1:], grid[1:, :-1], grid[1:, 1:]
    lower = np.stack((low, low_next, high), axis=2)[~pointed[:-1]]
    upper = np.stack((np.where(pointed[:-1, None], low, low_next), high_next, high), axis=2)[~pointed[1:]]
    tex_coords = np.stack((np.minimum(s.ravel(), 1), t.repeat(segments + 1)), axis=1)
    return Patch(turned(profile), normalised(turned(slopes)), tex_coords, np.concatenate((lower, upper)).reshape(-1, 3))


def _disc(segments: int, y: int) -> Patch:
    x, z = _circle(np.arange(segments) / segments)
    # Every other corner is cut off, again and again. A fan's long slivers take twice as long to draw.
    rim = list(range(segments))
    ears: list[tuple[int, int, int]] = []
    while len(rim) > 2:
        ears += zip(rim[::2], rim[1::2], [*rim, 0][2::2], strict=False)
        rim = rim[::2]
    points = np.stack((x, np.full(segments, y), z), axis=1)
    tex_coords = np.stack((1 + x, 1 - y * z), axis=1) / 2
    return Patch(points, np.tile((0.0, y, 0.0), (segments, 1)), tex_coords, np.array(ears)[:, ::y])


def joined(patches: list[Patch], with_segments: Callable[[int], Mesh] | None = None) -> Mesh:
    """Join patches into one solid mesh, without the points that no triangle uses."""
    starts = np.cumsum([0] + [len(patch.points) for patch in patches])
    triangles = np.concatenate([patch.triangles + start for patch, start in zip(patches, starts, strict=False)])
    used, indices = np.unique(triangles, return_inverse=True)
    points = np.concatenate([patch.points for patch in patches])[used]
    normals = np.concatenate([patch.normals for patch in patches])[used]
    tex_coords = np.concatenate([patch.tex_coords for patch in patches])[used]
    triangles = indices.reshape(-1, 3).astype(np.int32)
    mesh = Mesh(points, triangles, True, normals=lambda: Attribute(normals), tex_coords=lambda: Attribute(tex_coords))
    mesh.has_seams = True
    mesh.with_segments = with_segments
    return mesh
