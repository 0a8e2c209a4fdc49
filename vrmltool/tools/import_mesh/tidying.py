"""Makes a surface fit to be written: short numbers, shared points, no face without area, and nothing unused."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vrmltool.common.maths import BATCH, Floats, Indices, box_of, cofactors, cross, dot, normalised, triangle_crosses
from vrmltool.formats.reading.arrays import distinct_rows, grouped, used_values
from vrmltool.formats.reading.model import Surface
from vrmltool.model.geometry import Topology
from vrmltool.model.geometry.mesh import Attribute
from vrmltool.tools.lint.rules.polygons import NO_AREA

MOST_MATERIALS = 256  # Faces of up to this many colours get Materials, which every reader shows. More get a Color node.
FAR = 100  # A model this many times its size from the origin needs more digits than single precision has.
SINGLE_DIGITS = 7
DOUBLE_DIGITS = 12
COLOUR_DECIMALS = 4
NORMAL_DECIMALS = 5
TEXTURE_DECIMALS = 6
FLAT = 0.99999  # This is the cosine of a quarter of a degree, by which a normal may differ from its face's.

Omit = Callable[[str], None]  # It reports something that is left out.


def is_far(box: Floats) -> bool:
    """Whether a box is so far from the origin that single precision would blur what is in it."""
    return bool(np.abs(box).max() > FAR * np.ptp(box, axis=0).max())


def shortened(points: Floats) -> Floats:
    """The points, rounded to no more significant digits than they need.

    How a number is rounded depends on no other point, so surfaces that met still meet.
    """
    magnitudes = np.floor(np.log10(np.abs(points).clip(1e-60)))
    if is_far(box_of(points)):
        return _rounded(points, 10.0 ** (DOUBLE_DIGITS - 1 - magnitudes))
    factors = 10.0 ** (SINGLE_DIGITS - 1 - magnitudes)
    short = _rounded(points, factors)
    is_enough = short.astype(np.float32) == points.astype(np.float32)
    return np.where(is_enough, short, _rounded(points, 10 * factors))


def _rounded(values: Floats, factors: Floats) -> Floats:
    return np.asarray(np.rint(values * factors) / factors)


def transformed(surface: Surface, matrix: Floats) -> Surface:
    """The surface with a matrix applied. After a mirror, its faces still have their fronts outward."""
    linear = matrix[:3, :3]
    direction = -1 if np.linalg.det(linear) < 0 else 1
    surface = _chosen(surface, np.s_[:, ::direction])
    if surface.normals:
        turned = surface.normals.values @ cofactors(linear[None])[0].T * direction
        surface = replace(surface, normals=Attribute(turned, surface.normals.indices))
    return replace(surface, points=surface.points @ linear.T + matrix[:3, 3])


def tidied(surface: Surface, omit: Omit) -> Iterator[Surface]:
    """The surface, or one for each colour of its faces. Every attribute of a result has indices of its own.

    A textured one has a point for each texture coordinate, because KiCad refuses a file with `texCoordIndex`.
    """
    has_faces = surface.indices.shape[1] == Topology.TRIANGLES
    kept: Indices | slice = slice(None)
    if has_faces:
        has_area = _have_area(surface)
        if not has_area.all():
            omit("triangles without area are left out")
            kept = has_area.nonzero()[0]
    surface = _without_unusable(_chosen(surface, kept), omit)
    if not len(surface.indices):
        return
    if not surface.colours:
        yield _compacted(surface, omit)
        return

    values, indices = _used(surface.colours)
    if np.isnan(values).any():
        omit("the channels of colours that are not numbers are taken as 0")
    colours, indices = _distinct(np.nan_to_num(values).clip(0, 1).round(COLOUR_DECIMALS), indices)
    most_materials = MOST_MATERIALS if has_faces else 1
    varies_in_an_element = (indices != indices[:, :1]).any()
    if len(colours) > most_materials or varies_in_an_element:
        yield _compacted(replace(surface, colours=Attribute(colours, indices)), omit)
        return
    for number, elements in grouped(indices[:, 0]):
        red, green, blue, alpha = colours[number].tolist()
        look = surface.look._replace(colour=(red, green, blue), opacity=alpha)
        yield _compacted(_chosen(replace(surface, look=look, colours=None), elements), omit)


def _without_unusable(surface: Surface, omit: Omit) -> Surface:
    """The surface without the texture and the attributes that VRML cannot use on it."""
    has_faces = surface.indices.shape[1] == Topology.TRIANGLES
    texture = surface.look.texture
    if surface.normals and not has_faces:
        omit("VRML does not light lines and points, so their normals are left out")
        surface = replace(surface, normals=None)
    if not (texture and surface.tex_coords and has_faces):
        if texture:
            omit("lines, points, and faces without texture coordinates have their material's colour, not its texture")
        elif surface.tex_coords:
            omit("texture coordinates are left out where there is no texture")
        return replace(surface, look=surface.look._replace(texture=None), tex_coords=None)
    if surface.colours and texture.has_colour:
        omit("in VRML a colour texture replaces the colours of vertices and faces, so those are left out")
        return replace(surface, colours=None)
    return surface


def _have_area(surface: Surface) -> NDArray[np.bool_]:
    """For each triangle, whether the sine of the angle at its first corner is more than a rounding error."""
    has_area = np.empty(len(surface.indices), bool)
    for start in range(0, len(has_area), BATCH):
        batch = slice(start, start + BATCH)
        first, second, third = (surface.points.take(corner, axis=0) for corner in surface.indices[batch].T)
        side, other_side = second - first, third - first
        normals = cross(side, other_side)
        has_area[batch] = dot(normals, normals) > (2 * NO_AREA) ** 2 * dot(side, side) * dot(other_side, other_side)
    return has_area


def _chosen(surface: Surface, chosen: Any) -> Surface:
    """The surface with only some elements, or with their corners in another order. `chosen` is a numpy index."""

    def part(attribute: Attribute | None) -> Attribute | None:
        if attribute is None:
            return None
        indices = surface.indices if attribute.indices is None else attribute.indices
        return Attribute(attribute.values, indices[chosen])

    return replace(
        surface,
        indices=surface.indices[chosen],
        colours=part(surface.colours),
        normals=part(surface.normals),
        tex_coords=part(surface.tex_coords),
    )


def _compacted(surface: Surface, omit: Omit) -> Surface:
    """The surface with each point that it uses once, or once for each texture coordinate at it."""
    points, indices = _distinct(*_used(Attribute(surface.points, surface.indices)))
    tex_coords = None
    if surface.tex_coords:
        values, own_indices = _used(surface.tex_coords)
        mapped = np.nan_to_num(surface.look.mapped(values)).clip(-1e9, 1e9)
        values, own_indices = _distinct(mapped.round(TEXTURE_DECIMALS), own_indices)
        pairs, pair_numbers = np.unique(indices * len(values) + own_indices, return_inverse=True)
        points = points[pairs // len(values)]
        indices = pair_numbers.reshape(indices.shape)
        tex_coords = Attribute(values[pairs % len(values)], indices)
    return _with_tidy_normals(replace(surface, points=points, indices=indices, tex_coords=tex_coords), omit)


def _with_tidy_normals(surface: Surface, omit: Omit) -> Surface:
    """Leave out normals that only repeat those of the faces, and ones that are missing or point inward."""
    if not surface.normals:
        return surface
    values, indices = _used(surface.normals)
    values = normalised(np.nan_to_num(values))
    face_normals = normalised(triangle_crosses(surface.points, surface.indices))
    cosines = np.column_stack([dot(values[corner], face_normals) for corner in indices.T])
    if (cosines > FLAT).all():
        return replace(surface, normals=None, crease_angle=0)
    has_zero = not values.any(axis=1).all()
    point_inward = (cosines.sum(axis=1) > 0).mean() < 0.5
    if has_zero or point_inward:
        omit("the normals of a shape are left out where some have no length, or most point away from the faces' fronts")
        return replace(surface, normals=None)
    return replace(surface, normals=Attribute(*_distinct(values.round(NORMAL_DECIMALS), indices)), crease_angle=0)


def _used(attribute: Attribute) -> tuple[Floats, Indices]:
    assert attribute.indices is not None
    values, indices = used_values(attribute.values, attribute.indices)
    return values.astype(float, copy=False), indices


def _distinct(rows: Floats, indices: Indices) -> tuple[Floats, Indices]:
    """Each row once, with the indices to match."""
    distinct, new_numbers = distinct_rows(rows)
    return distinct, new_numbers[indices]
