"""Turns the sky and the ground of a Background (6.5) into a table of colours, which pixels look up by elevation."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import Floats
from vrmltool.model.snapshot import Camera
from vrmltool.model.snapshot.environment import Gradient

STEPS = 6  # The table has this many entries for each pixel of the picture's diagonal.
NARROWEST = 1e-6  # 32-bit floats cannot tell finer angles apart, in radians.
LONGEST_TABLE = 16384  # OpenGL promises buffer textures of four times this length.


class Sky(NamedTuple):
    """The sky as one camera sees it. Elevation is y / (|y| + hypot(x, z)), which is cheaper than an angle."""

    table: bytes  # RGBA colours at even steps of elevation.
    lowest: float
    highest: float
    rays: tuple[float, ...]  # The 3 by 3 matrix from (x, y, 1) in clip coordinates to a direction.

    def block(self, window: Floats, tile: tuple[int, int]) -> np.ndarray:
        """Return the block `Sky` of resolve.frag, for the tile that the matrix `window` zooms to."""
        from_pixel = np.array(((2 / tile[0], 0, -1), (0, 2 / tile[1], -1), (0, 0, 1)))
        from_tile = np.linalg.inv(window[np.ix_((0, 1, 3), (0, 1, 3))])
        block = np.zeros((4, 4), np.float32)
        block[:3, :3] = np.reshape(self.rays, (3, 3)) @ from_tile @ from_pixel
        last = len(self.table) // 4 - 1
        block[3, :3] = self.lowest, last / (self.highest - self.lowest), last
        return block


@lru_cache(maxsize=1)  # The camera and the sky seldom change from one frame to the next.
def sky_of(above: Gradient, under: Gradient, axes: tuple[float, ...], size: tuple[int, int], half: float) -> Sky | None:
    """Return the sky that a camera sees, or None if it is one plain colour.

    `axes` is the camera's flattened matrix in the Background's coordinates, and `half` is its `half_size`.
    """
    camera = Camera(np.reshape(axes, (4, 4)), size, half)
    sky_stops, sky = _stops(above)
    ground_stops, ground = _stops(under)
    if len(ground) < 2 and (sky == sky[0]).all():
        return None

    # 1. Find the range of elevations that the picture takes in.
    rays = camera.matrix[:3, :3] * (*camera.half_sizes, -1)
    middle = math.atan2(rays[1, 2], math.hypot(rays[0, 2], rays[2, 2]))
    reach = max(math.atan(math.hypot(*camera.half_sizes)), NARROWEST)
    ends = np.clip((middle - reach, middle + reach), -math.pi / 2, math.pi / 2)
    lowest, highest = (np.sin(ends) / (np.abs(np.sin(ends)) + np.cos(ends))).tolist()

    # 2. Sample that range at even steps.
    count = min(STEPS * round(math.hypot(*camera.size)), LONGEST_TABLE)
    step = (highest - lowest) / (count - 1)
    # An entry is the mean over the width of a pixel, which smooths the horizon.
    width = round(np.clip(2 * camera.half_size / min(camera.size) / step, 1, 4 * STEPS))
    elevations = lowest + step * (np.arange(count + width - 1) - (width - 1) / 2)
    from_zenith = np.arctan2(np.abs(1 - np.abs(elevations)), elevations)

    # 3. Interpolate the sky's colours, and the ground's wherever the ground reaches.
    table = np.full((count, 4), 255, np.uint8)
    for channel in range(3):
        values = np.interp(from_zenith, sky_stops, sky[:, channel])
        if len(ground) > 1:
            below = np.interp(math.pi - from_zenith, ground_stops, ground[:, channel])
            values = np.where(math.pi - from_zenith <= ground_stops[-1], below, values)
        table[:, channel] = np.convolve(values, np.full(width, 255 / width), "valid").round()
    return Sky(table.tobytes(), lowest, highest, tuple(rays.ravel().tolist()))


def _stops(gradient: Gradient) -> tuple[Floats, Floats]:
    """Return rising angles from a pole, and the colour at each. With no colours the gradient is black."""
    angles = gradient.angles
    colours = np.clip(gradient.colours[: len(angles) + 1], 0, 1) if gradient.colours else np.zeros((1, 3))
    return np.maximum.accumulate(np.concatenate(((0,), angles[: len(colours) - 1]))), colours
