"""The multisampled framebuffer that is drawn into, and its resolution to an image."""

from functools import cache, lru_cache

import numpy as np
from PIL import Image

from vrmltool.common.maths import Floats
from vrmltool.tools.render.opengl import gl
from vrmltool.tools.render.opengl.meshes import Buffer
from vrmltool.tools.render.opengl.programs import BLOCK_BINDINGS, SKY_TEXTURE_UNIT, linked, resolve_sources
from vrmltool.tools.render.plan.changes import Rectangle
from vrmltool.tools.render.plan.sky import Sky

SAMPLES = 4  # Mesa's software renderer offers no more.


class Framebuffer:
    def __init__(self, size: tuple[int, int]) -> None:
        self._size = size
        self._sampled = self._framebuffer()
        self._attach(gl.GL_DEPTH_ATTACHMENT, gl.GL_DEPTH_COMPONENT32F, SAMPLES)
        self._samples = self._attach(gl.GL_COLOR_ATTACHMENT0, gl.GL_RGBA8, SAMPLES)
        self._resolved = self._framebuffer()
        self._attach(gl.GL_COLOR_ATTACHMENT0, gl.GL_RGBA8, 1)
        self._no_vertices = gl.new("VertexArrays", self)
        self._sky_texture = gl.new("Textures", self)
        self._sky_table = Buffer(gl.GL_TEXTURE_BUFFER)
        self._sky_block = Buffer(gl.GL_UNIFORM_BUFFER)

    def _framebuffer(self) -> int:
        framebuffer = gl.new("Framebuffers", self)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, framebuffer)
        return framebuffer

    def _attach(self, attachment: int, form: int, samples: int) -> int:
        texture = gl.new("Textures", self)
        kind = gl.GL_TEXTURE_2D_MULTISAMPLE if samples > 1 else gl.GL_TEXTURE_2D
        gl.glBindTexture(kind, texture)
        if samples > 1:
            gl.glTexImage2DMultisample(kind, samples, form, *self._size, True)
        else:
            gl.glTexImage2D(kind, 0, form, *self._size, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, None)
        gl.glFramebufferTexture2D(gl.GL_FRAMEBUFFER, attachment, kind, texture, 0)
        return texture

    def begin(self, colour: tuple[float, ...], part: Rectangle) -> None:
        """Clear the framebuffer, and confine all drawing to `part`."""
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._sampled)
        gl.glViewport(0, 0, *self._size)
        gl.glDisable(gl.GL_SCISSOR_TEST)  # Mesa clears the whole twenty times as fast as a part.
        gl.glClearColor(*colour)
        gl.glDepthMask(True)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT)
        gl.glEnable(gl.GL_SCISSOR_TEST)
        gl.glScissor(*self._to_gl_rectangle(part))

    def read(self, part: Rectangle, mode: str, sky: Sky | None, window: Floats) -> Image.Image:
        """Resolve the samples of `part` over the sky, and return them as an RGB or an RGBA image."""
        x, y, width, height = self._to_gl_rectangle(part)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._resolved)
        gl.glDisable(gl.GL_BLEND)
        gl.glDisable(gl.GL_CULL_FACE)
        gl.glUseProgram(_resolving(sky is not None))
        if sky:
            self._bind_sky(sky, window)
        gl.glBindTexture(gl.GL_TEXTURE_2D_MULTISAMPLE, self._samples)
        gl.glBindSampler(0, 0)
        gl.glBindVertexArray(self._no_vertices)
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)
        pixels = np.empty((height, width, 4), np.uint8)
        gl.glReadPixels(x, y, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, gl.pointer(pixels))
        return Image.frombytes(mode, (width, height), pixels.data, "raw", "RGBX" if mode == "RGB" else "RGBa", 0, -1)

    def _bind_sky(self, sky: Sky, window: Floats) -> None:
        self._sky_block.fill(sky.block(window, self._size))
        gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, BLOCK_BINDINGS["Sky"], self._sky_block.name)
        self._sky_table.fill(np.frombuffer(sky.table, np.uint32))
        gl.glActiveTexture(gl.GL_TEXTURE0 + SKY_TEXTURE_UNIT)
        gl.glBindTexture(gl.GL_TEXTURE_BUFFER, self._sky_texture)
        gl.glTexBuffer(gl.GL_TEXTURE_BUFFER, gl.GL_RGBA8, self._sky_table.name)
        gl.glActiveTexture(gl.GL_TEXTURE0)

    def _to_gl_rectangle(self, part: Rectangle) -> tuple[int, int, int, int]:
        left, top, right, bottom = part
        return left, self._size[1] - bottom, right - left, bottom - top


@cache
def _resolving(sky: bool) -> int:
    return linked(resolve_sources(SAMPLES, sky))


@lru_cache(maxsize=1)
def framebuffer_of(size: tuple[int, int]) -> Framebuffer:
    return Framebuffer(size)
