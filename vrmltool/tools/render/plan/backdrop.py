"""Plans what lies behind the shapes (6.5): a plain colour, a sky, and the panorama as a small view of its own."""

from functools import cache
from typing import NamedTuple

import numpy as np

from vrmltool.common.diagnostics import Sink
from vrmltool.common.maths import IDENTITY, clamp, rigid
from vrmltool.model.geometry import Mesh
from vrmltool.model.geometry.primitives import joined, square
from vrmltool.model.snapshot import Camera, Draw, Draws, Placement, View
from vrmltool.model.snapshot.camera import DEFAULT_HALF_SIZE
from vrmltool.model.snapshot.environment import Background
from vrmltool.model.snapshot.lights import LightScope
from vrmltool.model.snapshot.looks import BLACK, Appearance, Colour
from vrmltool.model.snapshot.presentation import Studio
from vrmltool.tools.render.plan.plan import Plan
from vrmltool.tools.render.plan.sky import Sky, sky_of

GREY = (0.6, 0.6, 0.6)
STUDIO_GREY = (0.95, 0.95, 0.95)
# For each image of the panorama: its centre, and the directions of its right and top edges, seen from inside.
PANORAMA = {
    "front": ((0, 0, -1), (1, 0, 0), (0, 1, 0)),
    "back": ((0, 0, 1), (-1, 0, 0), (0, 1, 0)),
    "left": ((-1, 0, 0), (0, 0, -1), (0, 1, 0)),
    "right": ((1, 0, 0), (0, 0, 1), (0, 1, 0)),
    "top": ((0, 1, 0), (1, 0, 0), (0, 0, 1)),
    "bottom": ((0, -1, 0), (1, 0, 0), (0, 0, -1)),
}


class Backdrop(NamedTuple):
    """The layers behind the shapes in one picture, from the furthest to the nearest."""

    colour: Colour  # The colour has alpha too.
    sky: Sky | None = None
    panorama: Plan | None = None


def backdrop_of(view: View, sink: Sink) -> Backdrop:
    """Plan the view's background. A wall of the panorama whose image is missing is left out."""
    background, camera = view.background, view.camera
    colour = (*plain_colour(view), 1.0)
    if background is None:
        return Backdrop(colour)
    turn = np.eye(4)
    turn[:3, :3] = rigid(background.matrix)[:3, :3].T @ camera.matrix[:3, :3]
    inside = Camera(turn, camera.size, DEFAULT_HALF_SIZE if camera.orthographic else camera.half_size)
    walls = _panorama_walls(background)
    sky = sky_of(background.sky, background.ground, tuple(turn.flat), inside.size, inside.half_size)
    return Backdrop(colour, sky, Plan(View(inside, walls), sink) if walls else None)


def plain_colour(view: View) -> Colour:
    """Return the colour that lies behind everything, which is that of the zenith if the world has a Background."""
    if view.background:
        return tuple(map(clamp, view.background.zenith_colour))
    if view.studio is Studio.FULL:
        return STUDIO_GREY
    # A model that is black all over would be lost on the standard's black.
    if view.is_bare_model and view.draws and all(draw.is_black for draw in view.draws):
        return GREY
    return BLACK


def _panorama_walls(background: Background) -> Draws:
    """Return an unlit, textured square for each side whose image can be read."""
    place = Placement(None, None, IDENTITY)
    no_lights = LightScope()
    walls = []
    for side in PANORAMA:
        image = background.panorama.get(side)
        if image and image.load():
            appearance = Appearance(texture=image, repeats=(False, False))
            walls.append(Draw(image.node, place, no_lights, image.node, _wall(side), appearance))
    return Draws(walls)


@cache
def _wall(side: str) -> Mesh:
    return joined([square(*PANORAMA[side])])
