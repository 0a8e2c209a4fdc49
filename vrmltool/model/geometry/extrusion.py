"""Builds the mesh of an Extrusion (6.18)."""

from functools import partial

import numpy as np

from vrmltool.common.budget import Budget, Quantity
from vrmltool.common.diagnostics import Sink
from vrmltool.common.maths import NO_ROTATION, Floats, Indices, box_of, lengths, rotation_matrices
from vrmltool.language.scene import Node
from vrmltool.model.geometry.mesh import Attribute, Mesh
from vrmltool.model.geometry.normals import grid_normals
from vrmltool.model.geometry.polygons import Polygons
from vrmltool.model.geometry.spine import cross_section_planes, is_closed


def extrusion(node: Node, sink: Sink, budget: Budget) -> Mesh | None:
    spine, section = node["spine"], node["crossSection"]
    budget.check(Quantity.TRIANGLES, 2 * len(spine) * len(section), node.place())
    if len(spine) < 2 or len(section) < 2:
        return None

    # 1. Place the cross-section at each point of the spine.
    rings = _rings(node)
    if (rings == rings[:, :1]).all():  # A tube of radius 0 has no surface.
        return None

    # 2. Number the points in a grid. Where the surface meets itself it shares points, so creaseAngle smooths the seam.
    width = len(section)
    if len(section) > 2 and is_closed(section):
        width -= 1
    height = len(spine)
    if len(spine) > 2 and _coincide(rings[0], rings[-1]):
        height -= 1
    across = np.arange(len(section), dtype=np.int32)
    along = np.arange(len(spine), dtype=np.int32)
    grid = (along % height * width)[:, None] + across % width

    # 3. List the caps. A cap is a ring's number and an outline of crossSection indices.
    caps = []
    if node["beginCap"]:
        caps.append((0, across[:width][::-1]))  # The outline is reversed, to face back along the spine.
    if node["endCap"]:
        caps.append((-1, across[:width]))
    if caps and (width <= 2 or _retraces(section)):
        caps = []

    # 4. Make the faces: a quadrilateral for each cell of the grid, and then the caps.
    corners = np.concatenate([_quads(grid), *(grid[ring, outline] for ring, outline in caps)])
    sizes = np.full((len(spine) - 1) * (len(section) - 1) + len(caps), 4, np.int32)
    sizes[len(sizes) - len(caps) :] = width
    points = rings[:height, :width].reshape(-1, 3)
    polygons = Polygons(points, corners, sizes, node, budget.limits)
    normals = partial(grid_normals, polygons, node["creaseAngle"])

    def tex_coords() -> Attribute:
        u, v = np.meshgrid(_length_fractions(section), _length_fractions(spine))
        low, high = box_of(section)
        side_values = np.stack((u.ravel(), v.ravel()), axis=1)
        cap_values = (section - low) / ((high - low).max() or 1)
        side_indices = _quads(np.arange(u.size, dtype=np.int32).reshape(u.shape))
        cap_indices = [u.size + outline for _, outline in caps]
        indices = polygons.by_corner(np.concatenate([side_indices, *cap_indices]))
        return Attribute(np.concatenate((side_values, cap_values)), indices)

    return Mesh(points, polygons.by_corner(corners), node["solid"], normals=normals, tex_coords=tex_coords)


def _rings(node: Node) -> Floats:
    """Return the cross-section scaled, turned and placed at each point of the spine, as (spine, crossSection, 3)."""
    spine = node["spine"]
    orientations = _per_spine_point(node["orientation"], NO_ROTATION, len(spine))
    turns = cross_section_planes(spine) @ rotation_matrices(orientations)
    axes = turns[:, :, ::2] * _per_spine_point(node["scale"], (1.0, 1.0), len(spine))[:, None, :]
    rings: Floats = node["crossSection"] @ axes.transpose(0, 2, 1)
    rings += spine[:, None, :]
    return rings


def _per_spine_point(values: Floats, default: tuple[float, ...], count: int) -> Floats:
    """Return one value for each point of the spine. If there are too few, the last is repeated."""
    if not len(values):
        values = np.array((default,))
    return values.take(np.arange(count), axis=0, mode="clip")


def _retraces(section: Floats) -> bool:
    """Whether the outline returns the way it went, and so encloses nothing. Authors did that for two-sided sheets."""
    points = list(map(tuple, section.tolist()))
    edges = set(zip(points, points[1:] + points[:1], strict=True))
    return all((end, start) in edges for start, end in edges)


def _coincide(first: Floats, last: Floats) -> bool:
    return bool(np.abs(first - last).max() <= 1e-6 * np.abs(first - first[0]).max())


def _quads(grid: Indices) -> Indices:
    return np.stack((grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]), axis=2).ravel()


def _length_fractions(curve: Floats) -> Floats:
    """Return each point's fraction of the curve's length. A curve of length 0 is divided evenly."""
    distances = np.concatenate(((0,), lengths(np.diff(curve, axis=0)).cumsum()))
    return distances / distances[-1] if distances[-1] else np.linspace(0, 1, len(curve))
