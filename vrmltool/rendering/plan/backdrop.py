"""A Background (6.5) as a small view of its own: sky, ground and panorama round a camera at the origin."""

import math

import numpy as np

from vrmltool.geometry import Attribute, Mesh
from vrmltool.geometry.arrays import Floats
from vrmltool.geometry.transforms import IDENTITY
from vrmltool.scene import Node, new_node
from vrmltool.schema import VRML97
from vrmltool.view import Bound, Camera, Draw, Draws, Placement, Stage, Surface, View
from vrmltool.view.camera import DEFAULT_SPREAD
from vrmltool.view.draws import Scope
from vrmltool.view.vectors import rigid

# For each image: where it is, and where its right and its top point.
PANORAMA = {
    "frontUrl": ((0, 0, -1), (1, 0, 0), (0, 1, 0)),
    "backUrl": ((0, 0, 1), (-1, 0, 0), (0, 1, 0)),
    "leftUrl": ((-1, 0, 0), (0, 0, -1), (0, 1, 0)),
    "rightUrl": ((1, 0, 0), (0, 0, 1), (0, 1, 0)),
    "topUrl": ((0, 1, 0), (1, 0, 0), (0, 0, 1)),
    "bottomUrl": ((0, -1, 0), (1, 0, 0), (0, 0, -1)),
}
SKY_RADIUS, GROUND_RADIUS = 3.0, 2.0  # the panorama's corners are at 1.73
SLICES = 96
RINGS = 36  # from pole to pole, besides those at the world's own angles
MOST_BANDS = 2000


class Backdrop:
    """Of one Background as it is now."""

    def __init__(self, background: Node) -> None:
        self.made_for = (background, background.revision)
        sky = np.clip(background["skyColor"], 0, 1)
        self.colour = (*(sky[0].tolist() if len(sky) else (0.0, 0.0, 0.0)), 1.0)  # behind the draws
        parts: list[tuple[Mesh | None, Surface]] = []
        if (sky != sky[:1]).any():
            parts.append((_dome(background["skyAngle"], sky, SKY_RADIUS, whole=True), Surface()))
        ground = np.clip(background["groundColor"], 0, 1)
        parts.append((_dome(background["groundAngle"], ground, -GROUND_RADIUS, whole=False), Surface()))
        parts += [_wall(background, field) for field in PANORAMA if background[field]]
        place, dark = Placement(None, None, IDENTITY), Scope([])
        self._draws = [Draw(background, place, mesh, surface, dark) for mesh, surface in parts if mesh]

    def view(self, stage: Stage, camera: Camera) -> View | None:
        """None if the colour is all there is. A wall whose image is missing is left out."""
        draws = Draws(each for each in self._draws if not (image := each.surface.texture) or stage.textures.of(image))
        if not draws:
            return None
        turn = np.eye(4)
        turn[:3, :3] = rigid(stage.matrix_of(self.made_for[0], camera))[:3, :3].T @ camera.matrix[:3, :3]
        spread = DEFAULT_SPREAD if camera.orthographic else camera.spread
        return View(Camera(turn, camera.size, spread), draws, [], Bound(), {})


def _dome(given: Floats, colours: Floats, radius: float, whole: bool) -> Mesh | None:
    """Rings of colour from a pole: the top one, or with a negative radius the bottom one."""
    count = min(len(given) + 1, len(colours))
    if count < (1 if whole else 2):
        return None
    stops = np.maximum.accumulate(np.concatenate(((0,), given[: count - 1]))).clip(0, math.pi)
    stops, colours = (each[: count : count // MOST_BANDS + 1] for each in (stops, colours))
    between = np.linspace(0, math.pi, RINGS + 1)
    between = between[~np.isin(between, stops) & (whole | (between < stops[-1]))]
    blends = np.stack([np.interp(between, stops, channel) for channel in colours.T], axis=1)
    angles = np.concatenate((stops, between))
    order = angles.argsort(kind="stable")
    down, around = angles[order, None], np.arange(SLICES) * math.tau / SLICES
    points = np.stack(
        np.broadcast_arrays(np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)), 2
    )
    grid = np.arange(len(angles) * SLICES, dtype=np.int32).reshape(-1, SLICES)
    beside = np.roll(grid, -1, axis=1)
    triangles = np.stack((grid[:-1], grid[1:], beside[1:], grid[:-1], beside[1:], beside[:-1]), axis=2).reshape(-1, 3)
    painted = Attribute(np.concatenate((colours, blends))[order].repeat(SLICES, axis=0))
    return Mesh(radius * points.reshape(-1, 3), triangles, colours=painted)


def _wall(background: Node, field: str) -> tuple[Mesh, Surface]:
    centre, right, up = PANORAMA[field]
    square = np.array(((0, 0), (1, 0), (1, 1), (0, 1)), float)
    halves = np.array(((0, 1, 2), (0, 2, 3)), np.int32)
    mesh = Mesh(centre + (2 * square - 1) @ (right, up), halves, tex_coords=lambda: Attribute(square))
    texture = new_node(VRML97["ImageTexture"], {"repeatS": False, "repeatT": False}, background.file)
    texture.borrow("url", background, field)
    texture.annotate().host = background.notes.host if background.notes else None
    return mesh, Surface(texture=texture)
