"""A Box, Cone, Cylinder or Sphere with `solid FALSE` becomes an IndexedFaceSet, which can be seen from within."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vrmltool.language.dialects.x3d.scope import Scope, fields_of, new_node, read, remove_fields, write
from vrmltool.language.schema import VRML97
from vrmltool.language.schema.fields import SFBool
from vrmltool.language.syntax import tree

MOST_MESHES = 500  # A sphere's mesh is 500 times as long as its text, so further primitives stay as they are.
SMALLEST_SIZE = 1e-30  # Rounding to more digits than this size needs would overflow.
SEGMENTS = 32
CREASE_ANGLE = 0.5  # This is more than the angle between segments, and less than that at a rim.


class Patch(NamedTuple):
    """A grid of points and of their texture coordinates. Seen from outside, rows run right and follow upwards."""

    points: np.ndarray
    texture_points: np.ndarray


def translate_hollow_primitives(scope: Scope) -> None:
    meshes: dict[tuple[object, ...], tree.Node] = {}
    for node in scope.of_type(*PATCHES):
        if read(node, "solid", SFBool, True):
            continue
        is_joined = any(isinstance(item.value, tree.Is) for item in fields_of(node))
        if is_joined or any(scope.may_change(node, name) for name in ("bottom", "side", "top")):
            continue  # Its form is not known, so `solid` is reported as a field that VRML97 lacks.
        specs = VRML97[node.type].fields
        values = {name: read(node, name, spec.type, spec.default) for name, spec in specs.items()}
        key = (node.type, *values.values())
        if key in meshes:
            remove_fields(node, "solid")
            scope.replacements[node] = meshes[key]
        elif scope.file.mesh_count < MOST_MESHES:
            scope.file.mesh_count += 1
            meshes[key] = node
            patches = PATCHES[node.type](**values)
            remove_fields(node, *specs)
            node.type = "IndexedFaceSet"
            if patches:
                _write_faces(node, patches)


def _write_faces(node: tree.Node, patches: list[Patch]) -> None:
    points = np.concatenate([patch.points.reshape(-1, 3) for patch in patches])
    texture_points = np.concatenate([patch.texture_points.reshape(-1, 2) for patch in patches])
    # Points that coincide are merged, so that the surface is closed and its seam is smooth.
    digits = 7 - int(np.floor(np.log10(max(np.abs(points).max(), SMALLEST_SIZE))))
    merged, merged_index = np.unique(points.round(digits) + 0, axis=0, return_inverse=True)
    merged_index = merged_index.ravel()
    coord_index: list[int] = []
    texture_index: list[int] = []
    first = 0
    for patch in patches:
        rows, columns = patch.points.shape[:2]
        grid = first + np.arange(rows * columns).reshape(rows, columns)
        first += grid.size
        for quad in np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], -1).reshape(-1, 4):
            corners = quad[merged_index[quad] != merged_index[np.roll(quad, 1)]]
            coord_index += [*merged_index[corners], -1]
            texture_index += [*corners, -1]
    write(node, "creaseAngle", CREASE_ANGLE)
    write(node, "coord", new_node("Coordinate", point=merged))
    write(node, "coordIndex", np.array(coord_index))
    write(node, "texCoord", new_node("TextureCoordinate", point=texture_points.round(6)))
    write(node, "texCoordIndex", np.array(texture_index))


def _revolved(radii: list[float] | np.ndarray, heights: list[float] | np.ndarray) -> Patch:
    """The texture starts at the back, and wraps anticlockwise as seen from above (6.11, 6.14, 6.43)."""
    s, t = np.meshgrid(np.linspace(0, 1, SEGMENTS + 1), np.linspace(0, 1, len(radii)))
    radius = np.array(radii)[:, None]
    y = np.broadcast_to(np.array(heights)[:, None], s.shape)
    points = np.stack([-radius * np.sin(2 * np.pi * s), y, -radius * np.cos(2 * np.pi * s)], -1)
    return Patch(points, np.stack([s, t], -1))


def _cap(radius: float, y: float, *, faces_up: bool) -> Patch:
    unit = _revolved([1, 0] if faces_up else [0, 1], [0, 0]).points
    texture_points = 0.5 + unit[..., [0, 2]] * (0.5, -0.5 if faces_up else 0.5)
    return Patch(unit * radius + (0, y, 0), texture_points)


def _box(size: tuple[float, float, float]) -> list[Patch]:
    x, y, z = np.eye(3)
    square = np.stack(np.meshgrid([0.0, 1.0], [0.0, 1.0]), -1)
    patches = []
    for right, up in ((x, y), (-x, y), (-z, y), (z, y), (x, -z), (x, z)):
        unit = (square - 0.5) @ np.array([right, up]) + np.cross(right, up) / 2
        patches.append(Patch(unit * size, square))
    return patches


def _cone(bottomRadius: float, height: float, side: bool, bottom: bool) -> list[Patch]:
    patches = [_revolved([bottomRadius, 0], [-height / 2, height / 2])] if side else []
    if bottom:
        patches.append(_cap(bottomRadius, -height / 2, faces_up=False))
    return patches


def _cylinder(radius: float, height: float, side: bool, top: bool, bottom: bool) -> list[Patch]:
    patches = [_revolved([radius, radius], [-height / 2, height / 2])] if side else []
    if top:
        patches.append(_cap(radius, height / 2, faces_up=True))
    if bottom:
        patches.append(_cap(radius, -height / 2, faces_up=False))
    return patches


def _sphere(radius: float) -> list[Patch]:
    latitudes = np.linspace(-np.pi / 2, np.pi / 2, SEGMENTS // 2 + 1)
    return [_revolved(radius * np.cos(latitudes), radius * np.sin(latitudes))]


# Each function takes the fields of its node by name.
PATCHES: dict[str, Callable[..., list[Patch]]] = {"Box": _box, "Cone": _cone, "Cylinder": _cylinder, "Sphere": _sphere}
