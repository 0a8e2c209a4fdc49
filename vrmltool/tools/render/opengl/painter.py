"""Paints one world's pictures, tile by tile. Only what has changed since the last one is painted again."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image

from vrmltool.common.maths import Floats
from vrmltool.tools.render.opengl import gl
from vrmltool.tools.render.opengl.drawing import Drawing, Run
from vrmltool.tools.render.opengl.framebuffer import Framebuffer, framebuffer_of
from vrmltool.tools.render.opengl.peeling import Peeling
from vrmltool.tools.render.plan import Plan
from vrmltool.tools.render.plan.backdrop import Backdrop
from vrmltool.tools.render.plan.changes import FrameState, Rectangle, changed_area, is_same

TILE = 2048  # Pictures are drawn in tiles of this side at most, as their samples would take too much memory at once.
POINT_SIZE = 1.5  # A point's size is measured in line widths.

Pair = tuple[int, int]


class PreviousFrame(NamedTuple):
    image: Image.Image
    common: object  # The settings that affect every pixel.
    panorama: FrameState | None
    shapes: FrameState


class Painter:
    """Turns plans into images. It must be made and used while the context is current."""

    def __init__(self) -> None:
        self.has_shown_shapes = False  # Whether a shape has covered a sample in any picture so far.
        self._drawing = Drawing()
        self._peeling = Peeling(self._drawing)
        self._query = gl.new("Queries", self)
        self._last: PreviousFrame | None = None

    def paint(self, backdrop: Backdrop, shapes: Plan) -> Image.Image:
        """Return the picture. The caller must not change it, because the next one starts from a copy of it."""
        colour, sky, panorama = backdrop
        size = shapes.view.camera.size
        common = (size, colour, sky)
        panorama_state = FrameState(panorama) if panorama else None
        shapes_state = FrameState(shapes)

        # 1. Start from the last picture if only its shapes have changed.
        last = self._last
        if last and last.common == common and is_same(panorama_state, last.panorama):
            image = last.image.copy()
            area = changed_area(shapes_state, last.shapes, size, 2 * shapes.line_width)
        else:
            image = Image.new("RGB" if colour[3] == 1 else "RGBA", size)
            area = (0, 0, *size)

        # 2. Paint the area that has changed, tile by tile.
        gl.delete_dropped()
        _set_constant_state(shapes)
        tile = (_tile_side(size[0]), _tile_side(size[1]))
        framebuffer = framebuffer_of(tile)
        alpha = 0 if sky else colour[3]
        for corner, part, window in _tiles(size, tile, area):
            framebuffer.begin((*(channel * alpha for channel in colour[:3]), alpha), part)
            if panorama and len(panorama.order.draws):
                gl.glDisable(gl.GL_DEPTH_TEST)
                self._drawing.load(panorama, window)
                self._drawing.issue(self._drawing.runs(np.arange(len(panorama.order.draws))))
            gl.glEnable(gl.GL_DEPTH_TEST)
            self._draw_shapes(shapes, window, framebuffer)
            image.paste(framebuffer.read(part, image.mode, sky, window), (corner[0] + part[0], corner[1] + part[1]))
        self._last = PreviousFrame(image, common, panorama_state, shapes_state)
        return image

    def _draw_shapes(self, plan: Plan, window: Floats, framebuffer: Framebuffer) -> None:
        if not len(plan.order.draws):
            return
        self._drawing.load(plan, window)
        self._draw_opaque(self._drawing.runs(plan.order.opaque))
        self.has_shown_shapes |= self._peeling.draw(plan, framebuffer)

    def _draw_opaque(self, runs: list[Run]) -> None:
        if self.has_shown_shapes:
            self._drawing.issue(runs)
            return
        with gl.query(gl.GL_ANY_SAMPLES_PASSED, self._query):
            self._drawing.issue(runs)
        self.has_shown_shapes = bool(gl.query_result(self._query))


def _set_constant_state(plan: Plan) -> None:
    if clip_control := gl.clip_control():
        clip_control(gl.GL_LOWER_LEFT, gl.GL_ZERO_TO_ONE)
    gl.glDisable(gl.GL_DITHER)
    gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)
    gl.glPolygonOffset(-plan.face_offset, -8)  # Faces give way to the lines and points that lie on them.
    gl.glPointSize(POINT_SIZE * plan.line_width)


def _tile_side(picture_side: int) -> int:
    """Return the side of the fewest equal tiles that cover one side of the picture."""
    count = math.ceil(picture_side / TILE)
    return math.ceil(picture_side / count)


def _tiles(size: Pair, tile: Pair, area: Rectangle) -> Iterator[tuple[Pair, Rectangle, Floats]]:
    """Yield each tile that meets the area: its corner, its part of the area, and the matrix that zooms to it."""
    for top in range(0, size[1], tile[1]):
        for left in range(0, size[0], tile[0]):
            start = max(area[0] - left, 0), max(area[1] - top, 0)
            part = (*start, min(area[2] - left, tile[0]), min(area[3] - top, tile[1]))
            if part[0] < part[2] and part[1] < part[3]:
                window = np.diag((size[0] / tile[0], size[1] / tile[1], 1, 1))
                window[:2, 3] = (size[0] - 2 * left) / tile[0] - 1, 1 - (size[1] - 2 * top) / tile[1]
                yield (left, top), part, window
