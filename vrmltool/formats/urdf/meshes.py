"""The meshes of a link. STL is the format that all readers of URDF share, so each colour needs a file of its own."""

import math
from typing import NamedTuple

import numpy as np

from vrmltool.common.diagnostics import WorldError
from vrmltool.common.diagnostics.catalogue.output import NOT_EXPORTED
from vrmltool.common.maths import (
    FLOAT32_MAX,
    Floats,
    Indices,
    cross,
    lengths,
    sums_by,
    transform_points,
    triangle_crosses,
    unit,
)
from vrmltool.formats.writing.flattening import FlatMesh, channels, flatten
from vrmltool.formats.writing.job import ExportJob
from vrmltool.model.snapshot import Draws

MOST_COLOURS = 64  # A link with more, such as a scan, has similar colours merged.
MOST_TEXTURE_COLOURS = 8  # A texture would otherwise give every link the full number of files.
MOST_TRIANGLES = 100_000  # MuJoCo reads no STL file of more than 200,000, and a flat mesh is doubled.
THICKNESS = 1e-5  # In metres. A flat mesh is made this thick.


class Patch(NamedTuple):
    """The triangles of one colour."""

    colour: Floats  # Red, green, blue and alpha, from 0 to 1.
    corners: Floats  # (n, 3, 3), in the link's frame.


def patches_of(job: ExportJob, draws: Draws, to_link: Floats) -> list[Patch]:
    """Divide a link's triangles by colour. `to_link` leads from the file's world to the link's frame."""
    plain = Draws(draw for draw in draws if not draw.appearance.texture)
    textured = Draws(draw for draw in draws if draw.appearance.texture)
    return _patches(job, plain, to_link, MOST_COLOURS) + _patches(job, textured, to_link, MOST_TEXTURE_COLOURS)


def _patches(job: ExportJob, draws: Draws, to_link: Floats, most: int) -> list[Patch]:
    """Merge similar colours until no more than `most` are left."""
    if not draws:
        return []
    mesh = flatten(draws, 1.0)
    points = transform_points(to_link, mesh.points)
    if not (np.abs(points) <= FLOAT32_MAX).all():
        message = "in metres, this shape's link reaches past the range of a 32-bit float"
        raise WorldError.at(NOT_EXPORTED, draws[0].shape.place(), message)
    has_area = triangle_crosses(points, mesh.faces).any(axis=1)
    if not has_area.any():
        return []
    corners = points[mesh.faces[has_area]]
    colours = _face_colours(mesh)[has_area]
    step = 1
    groups = _groups(colours, step)
    while groups.max() >= most:
        step *= 2
        groups = _groups(colours, step)
    if (step > 1 and most == MOST_COLOURS) or mesh.has_gradient:
        coloured = next((draw for draw in draws if draw.mesh.colours), draws[0])
        job.omit(coloured.shape, f"each link of the URDF file has at most {MOST_COLOURS} plain colours, with no blend")
    counts = np.bincount(groups)
    means = sums_by(groups, colours, len(counts)) / counts[:, None] / 255
    return [Patch(colour, corners[groups == number]) for number, colour in enumerate(means)]


def _face_colours(mesh: FlatMesh) -> Floats:
    """Return red, green, blue and alpha up to 255 for each face. A textured face has the colour at its middle."""
    colours: Floats = channels(mesh.corner_colours).reshape(-1, 3, 4).mean(axis=1)
    for draw, start in zip(mesh.draws, mesh.starts, strict=True):
        look = draw.look()
        if not (look.texture and draw.mesh.tex_coords):
            continue
        tex_coords = draw.mesh.tex_coords
        indices = draw.mesh.indices if tex_coords.indices is None else tex_coords.indices
        middles = np.nan_to_num(look.mapped(tex_coords.values[indices].mean(axis=1)), posinf=0, neginf=0)
        middles = np.where(look.repeats, middles % 1, middles.clip(0, 1))
        size = np.array(look.texture.pixels.shape[1::-1])
        columns, rows = np.minimum(middles * size, size - 1).astype(int).T
        texels = look.texture.pixels[rows, columns, : 3 if look.texture.has_colour else 1]
        own = colours[start : start + len(indices), :3]
        own[:] = texels / 255 * (own if look.mesh_colours else 255 * np.array(look.colour))
    return colours


def _groups(colours: Floats, step: int) -> Indices:
    """Give one number to the faces whose colours fall on the same step in each channel."""
    keys = (colours // step).astype(np.uint8).view(np.uint32).ravel()
    return np.unique(keys, return_inverse=True)[1]


def pieces_of(corners: Floats) -> list[Floats]:
    """Divide triangles evenly among as few files as can hold them."""
    count = math.ceil(len(corners) / MOST_TRIANGLES)
    return [_with_thickness(piece) for piece in np.array_split(corners, count)]


def _with_thickness(corners: Floats) -> Floats:
    """Put a back just behind triangles that all lie in one plane, as a label's do. MuJoCo refuses a flat mesh."""
    crosses = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normal = unit(crosses[lengths(crosses).argmax()])
    if np.ptp(corners @ normal) > THICKNESS / 2:
        return corners
    return np.concatenate((corners, corners[:, ::-1] - THICKNESS * normal))
