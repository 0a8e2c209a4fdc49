"""The meshes of a link. STL is the format that all readers of URDF share, so each colour needs a file of its own."""

from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import Floats, Indices, sums_by, transform_points
from vrmltool.formats.writing.flattening import channels, flatten
from vrmltool.formats.writing.job import ExportJob
from vrmltool.model.snapshot import Draws

MOST_COLOURS = 64  # A link with more, such as a scan, has similar colours merged.
MOST_TRIANGLES = 200_000  # MuJoCo reads no larger STL file.


class Patch(NamedTuple):
    """The triangles of one colour."""

    colour: Floats  # Red, green, blue and alpha, from 0 to 1.
    corners: Floats  # (n, 3, 3), in the link's frame.


def patches_of(job: ExportJob, draws: Draws, to_link: Floats) -> list[Patch]:
    """Divide a link's triangles by colour. `to_link` leads from the file's world to the link's frame."""
    if not draws:
        return []
    mesh = flatten(draws, 1.0)
    corners = transform_points(to_link, mesh.points)[mesh.faces]
    colours = channels(mesh.corner_colours).reshape(-1, 3, 4).mean(axis=1)
    step = 1
    groups = _groups(colours, step)
    while groups.max() >= MOST_COLOURS:
        step *= 2
        groups = _groups(colours, step)
    if step > 1 or mesh.has_gradient:
        coloured = next((draw for draw in draws if draw.mesh.colours), draws[0])
        job.omit(coloured.shape, f"each link of the URDF file has at most {MOST_COLOURS} plain colours, with no blend")
    counts = np.bincount(groups)
    means = sums_by(groups, colours, len(counts)) / counts[:, None] / 255
    return [Patch(colour, corners[groups == number]) for number, colour in enumerate(means)]


def _groups(colours: Floats, step: int) -> Indices:
    """Give one number to the faces whose colours fall on the same step in each channel."""
    keys = (colours // step).astype(np.uint8).view(np.uint32).ravel()
    return np.unique(keys, return_inverse=True)[1]


def pieces_of(corners: Floats) -> list[Floats]:
    """Divide triangles evenly among as few files as can hold them."""
    return np.array_split(corners, -(-len(corners) // MOST_TRIANGLES))
