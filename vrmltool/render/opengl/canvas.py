"""The multisampled pixels that are drawn into."""

from functools import lru_cache

import numpy as np
from PIL import Image

from vrmltool.render.opengl import gl
from vrmltool.render.plan.changes import Rectangle

SAMPLES = 4  # all that Mesa's software renderer offers


class Canvas:
    def __init__(self, size: tuple[int, int]) -> None:
        self._size = size
        self._resolved = self._framebuffer(0, {gl.GL_COLOR_ATTACHMENT0: gl.GL_RGBA8})
        formats = {gl.GL_COLOR_ATTACHMENT0: gl.GL_RGBA8, gl.GL_DEPTH_ATTACHMENT: gl.GL_DEPTH_COMPONENT32F}
        self._sampled = self._framebuffer(SAMPLES, formats)

    def _framebuffer(self, samples: int, formats: dict[int, int]) -> int:
        framebuffer = gl.new("Framebuffers", self)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, framebuffer)
        for attachment, form in formats.items():
            storage = gl.new("Renderbuffers", self)
            gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, storage)
            gl.glRenderbufferStorageMultisample(gl.GL_RENDERBUFFER, samples, form, *self._size)
            gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, attachment, gl.GL_RENDERBUFFER, storage)
        return framebuffer

    def begin(self, colour: tuple[float, ...], part: Rectangle) -> None:
        """Clear it, and keep all drawing to a part."""
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._sampled)
        gl.glViewport(0, 0, *self._size)
        gl.glDisable(gl.GL_SCISSOR_TEST)  # Mesa clears the whole twenty times as fast as a part
        gl.glClearColor(*colour)
        gl.glDepthMask(True)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT)
        gl.glEnable(gl.GL_SCISSOR_TEST)
        gl.glScissor(*self._from_below(part))

    def read(self, part: Rectangle, mode: str) -> Image.Image:
        """As an RGB or an RGBA image."""
        x, y, width, height = self._from_below(part)
        corners = (x, y, x + width, y + height)
        gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, self._resolved)
        gl.glBlitFramebuffer(*corners, *corners, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self._resolved)
        pixels = np.empty((height, width, 4), np.uint8)
        gl.glReadPixels(x, y, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, gl.pointer(pixels))
        return Image.frombytes(mode, (width, height), pixels.data, "raw", "RGBX" if mode == "RGB" else "RGBa", 0, -1)

    def _from_below(self, part: Rectangle) -> tuple[int, int, int, int]:
        left, top, right, bottom = part
        return left, self._size[1] - bottom, right - left, bottom - top


@lru_cache(maxsize=1)
def canvas_of(size: tuple[int, int]) -> Canvas:
    return Canvas(size)
