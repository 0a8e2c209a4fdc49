"""The multisampled framebuffer that is drawn into, and its resolution to an image."""

from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from vrmltool.common.maths import Floats
from vrmltool.tools.render.opengl import gl
from vrmltool.tools.render.opengl.meshes import Buffer
from vrmltool.tools.render.opengl.programs import BLOCK_BINDINGS, TEXTURE_UNITS, linked, resolve_sources
from vrmltool.tools.render.plan.changes import Rectangle
from vrmltool.tools.render.plan.sky import Sky

SAMPLES = 4  # Mesa's software renderer offers no more.


class Framebuffer:
    def __init__(self, size: tuple[int, int]) -> None:
        self._size = size
        self.has_layers = False  # Whether `layers` has been drawn into since `begin`.
        self._depths = _texture(self, size, gl.GL_DEPTH_COMPONENT32F, SAMPLES)
        self._samples = _texture(self, size, gl.GL_RGBA8, SAMPLES)
        self._sampled = _framebuffer(self, self._samples, self._depths)
        self._resolved = _framebuffer(self, _texture(self, size, gl.GL_RGBA8, 1))
        self._no_vertices = gl.new("VertexArrays", self)
        self._sky_texture = gl.new("Textures", self)
        self._sky_table = Buffer(gl.GL_TEXTURE_BUFFER)
        self._sky_block = Buffer(gl.GL_UNIFORM_BUFFER)

    @cached_property
    def layers(self) -> "Layers":
        """The buffers for depth peeling. An opaque scene never allocates them."""
        return Layers(self._size, self._depths)

    def bind(self) -> None:
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._sampled)

    def begin(self, colour: tuple[float, ...], part: Rectangle) -> None:
        """Clear the framebuffer, and confine all drawing to `part`."""
        self.has_layers = False
        self.bind()
        gl.glViewport(0, 0, *self._size)
        gl.glClearColor(*colour)
        gl.glClearDepth(0)
        gl.glDepthMask(True)
        _clear_whole(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT)
        gl.glScissor(*self._to_gl_rectangle(part))

    def read(self, part: Rectangle, mode: str, sky: Sky | None, window: Floats) -> Image.Image:
        """Resolve the samples of `part` over the sky, and return them as an RGB or an RGBA image."""
        x, y, width, height = self._to_gl_rectangle(part)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._resolved)
        gl.glDisable(gl.GL_BLEND)
        gl.glDisable(gl.GL_CULL_FACE)
        gl.glUseProgram(_resolving(sky is not None, self.has_layers))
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
        gl.glActiveTexture(gl.GL_TEXTURE0 + TEXTURE_UNITS["sky_table"])
        gl.glBindTexture(gl.GL_TEXTURE_BUFFER, self._sky_texture)
        gl.glTexBuffer(gl.GL_TEXTURE_BUFFER, gl.GL_RGBA8, self._sky_table.name)
        gl.glActiveTexture(gl.GL_TEXTURE0)

    def _to_gl_rectangle(self, part: Rectangle) -> tuple[int, int, int, int]:
        left, top, right, bottom = part
        return left, self._size[1] - bottom, right - left, bottom - top


class Layers:
    """The colours of the layers that have been peeled, the depths of the last of them, and the depths of the next."""

    def __init__(self, size: tuple[int, int], opaque_depths: int) -> None:
        self._colours = _texture(self, size, gl.GL_RGBA16, SAMPLES)  # With 8 bits, many layers' rounding would add up.
        self._blending = _framebuffer(self, self._colours, opaque_depths)
        depths = [_texture(self, size, gl.GL_DEPTH_COMPONENT32F, SAMPLES) for _ in range(2)]
        self._peeled, self._next = (DepthBuffer(texture, _framebuffer(self, 0, texture)) for texture in depths)

    def begin(self) -> None:
        """Start with no layer peeled, and with the colours bound."""
        self._peeled.clear(1)
        self._bind_depths()
        self.bind_colours()
        gl.glClearColor(0, 0, 0, 0)
        _clear_whole(gl.GL_COLOR_BUFFER_BIT)
        _bind_samples("layer_colours", self._colours)

    def start_layer(self) -> None:
        """Clear the depths of the next layer, and draw into them."""
        self._next.clear(0)

    def bind_colours(self) -> None:
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._blending)

    def finish_layer(self) -> None:
        self._peeled, self._next = self._next, self._peeled
        self._bind_depths()

    def _bind_depths(self) -> None:
        _bind_samples("peeled_depths", self._peeled.texture)
        _bind_samples("layer_depths", self._next.texture)


class DepthBuffer(NamedTuple):
    texture: int
    framebuffer: int

    def clear(self, depth: float) -> None:
        """Fill the buffer with one depth. It is left bound."""
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self.framebuffer)
        gl.glDepthMask(True)
        gl.glClearDepth(depth)
        _clear_whole(gl.GL_DEPTH_BUFFER_BIT)


def _clear_whole(buffers: int) -> None:
    gl.glDisable(gl.GL_SCISSOR_TEST)  # Mesa clears the whole twenty times as fast as a part.
    gl.glClear(buffers)
    gl.glEnable(gl.GL_SCISSOR_TEST)


def _bind_samples(sampler: str, texture: int) -> None:
    gl.glActiveTexture(gl.GL_TEXTURE0 + TEXTURE_UNITS[sampler])
    gl.glBindTexture(gl.GL_TEXTURE_2D_MULTISAMPLE, texture)
    gl.glActiveTexture(gl.GL_TEXTURE0)


def _texture(owner: object, size: tuple[int, int], form: int, samples: int) -> int:
    texture = gl.new("Textures", owner)
    kind = gl.GL_TEXTURE_2D_MULTISAMPLE if samples > 1 else gl.GL_TEXTURE_2D
    gl.glBindTexture(kind, texture)
    if samples > 1:
        gl.glTexImage2DMultisample(kind, samples, form, *size, True)
    else:
        gl.glTexImage2D(kind, 0, form, *size, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, None)
    gl.glBindTexture(kind, 0)
    return texture


def _framebuffer(owner: object, colours: int, depths: int = 0) -> int:
    """Return a framebuffer that draws into these textures. The name 0 stands for none."""
    framebuffer = gl.new("Framebuffers", owner)
    gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, framebuffer)
    gl.glFramebufferTexture(gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, colours, 0)
    gl.glFramebufferTexture(gl.GL_FRAMEBUFFER, gl.GL_DEPTH_ATTACHMENT, depths, 0)
    if not colours:  # Before OpenGL 4.1, the framebuffer would be incomplete without this.
        gl.glDrawBuffer(gl.GL_NONE)
        gl.glReadBuffer(gl.GL_NONE)
    return framebuffer


@cache
def _resolving(sky: bool, layers: bool) -> int:
    return linked(resolve_sources(SAMPLES, sky, layers))


@lru_cache(maxsize=1)
def framebuffer_of(size: tuple[int, int]) -> Framebuffer:
    return Framebuffer(size)
