"""What a round trip has to keep of a world."""

from typing import NamedTuple

import numpy as np

from tests.support import load
from vrmltool.common.maths import transform_points
from vrmltool.files.options import ReadOptions
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions

SIZE_TOLERANCE = 1e-4  # This is a fraction of the area, or of the box.
COLOUR_TOLERANCE = 1 / 255


class Measures(NamedTuple):
    area: float
    box: np.ndarray  # Around the faces.
    whole_box: np.ndarray  # Around lines and points too.
    colours: np.ndarray  # The means by area of RGBA, of its square, and of it times the place in the box.
    has_lines: bool


def face_colours(draw, textured):
    """The RGBA of each triangle in full light. A texture is looked up at a point inside it."""
    mesh, look = draw.mesh, draw.look(textured=textured)

    def at_corners(attribute):
        return attribute.values[mesh.indices if attribute.indices is None else attribute.indices]

    own = at_corners(mesh.colours).mean(axis=1) if look.mesh_colours else np.ones((len(mesh.indices), 3))
    alpha = 1
    if look.texture:
        height, width, components = look.texture.pixels.shape
        s, t = (look.mapped(at_corners(mesh.tex_coords).mean(axis=1)) % 1 * (width, height)).astype(int).T
        texels = look.texture.pixels[t % height, s % width] / 255
        own, alpha = own * texels[:, : 3 if components > 2 else 1], texels[:, -1] if look.texture.has_alpha else 1
    colours = look.fully_lit(own)
    colours[:, 3] *= alpha
    return colours


def measures(world, root=None, *, textured=True):
    with simulate(load(world, ReadOptions(root)), RunOptions()) as simulation:
        draws = list(simulation.view().draws)
    placed = [(draw, transform_points(draw.matrix, draw.mesh.points)[draw.mesh.indices]) for draw in draws]
    corners = np.concatenate([np.empty((0, 3, 3)), *(each for draw, each in placed if draw.mesh.triangle_count)])
    loose = np.vstack(
        [np.empty((0, 3)), *(each.reshape(-1, 3) for draw, each in placed if not draw.mesh.triangle_count)]
    )
    colours = np.vstack(
        [np.empty((0, 4)), *(face_colours(draw, textured) for draw in draws if draw.mesh.triangle_count)]
    )
    areas = np.linalg.norm(np.cross(*(corners[:, 1:] - corners[:, :1]).transpose(1, 0, 2)), axis=1) / 2
    solid = corners[areas > 0].reshape(-1, 3)
    everything = np.concatenate((solid, loose))
    box, whole = (
        np.array((each.min(axis=0), each.max(axis=0))) for each in (solid if len(solid) else loose, everything)
    )
    places = (corners.mean(axis=1) - box[0]) / np.ptp(box, axis=0).max()
    moments = np.column_stack((colours, colours**2 / 2, (colours[:, :, None] * places[:, None, :]).reshape(-1, 12)))
    return Measures(areas.sum(), box, whole, areas @ moments / (areas.sum() or 1), bool(len(loose)))


def differences(before, after, *, has_colours=True, has_lines=True):
    boxes = (before.whole_box, after.whole_box) if has_lines else (before.box, after.box)
    if abs(after.area - before.area) > SIZE_TOLERANCE * before.area:
        return f"the area {before.area:g} became {after.area:g}"
    if np.abs(boxes[1] - boxes[0]).max() > SIZE_TOLERANCE * np.ptp(boxes[0], axis=0).max():
        return f"the box {boxes[0].tolist()} became {boxes[1].tolist()}"
    if has_colours and (most := np.abs(after.colours - before.colours).max()) > COLOUR_TOLERANCE:
        return (
            f"colours differ by {most:.3f}: the mean {before.colours[:4].round(3)} became {after.colours[:4].round(3)}"
        )
    return None
