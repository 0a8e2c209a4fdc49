"""The multisampled pixels that are drawn into."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from vrmltool.render.opengl import gl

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

    def begin(self, colour: tuple[float, ...]) -> None:
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._sampled)
        gl.glViewport(0, 0, *self._size)
        gl.glClearColor(*colour)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)

    def read(self) -> NDArray[np.uint8]:
        """(height, width, 4), multiplied by alpha, the bottom row first."""
        area = (0, 0, *self._size)
        gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, self._resolved)
        gl.glBlitFramebuffer(*area, *area, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self._resolved)
        pixels = np.empty((self._size[1], self._size[0], 4), np.uint8)
        gl.glReadPixels(*area, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, gl.pointer(pixels))
        return pixels


@lru_cache(maxsize=1)
def canvas_of(size: tuple[int, int]) -> Canvas:
    return Canvas(size)
