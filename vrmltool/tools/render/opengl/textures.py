"""Uploads textures to OpenGL, with mipmaps. Each stays for as long as its pixels."""

from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image

from vrmltool.model.snapshot.textures import Texture
from vrmltool.tools.render.opengl import gl


class TextureStore:
    def __init__(self) -> None:
        self._names: WeakKeyDictionary[Texture, int] = WeakKeyDictionary()
        self._samplers: dict[tuple[bool, bool], int] = {}

    def bind(self, texture: Texture, repeat: tuple[bool, bool]) -> None:
        if texture not in self._names:
            self._names[texture] = _upload(texture)
        if repeat not in self._samplers:
            sampler = self._samplers[repeat] = gl.new("Samplers", self)
            gl.glSamplerParameteri(sampler, gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR_MIPMAP_LINEAR)
            for axis, repeats in zip((gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T), repeat, strict=True):
                gl.glSamplerParameteri(sampler, axis, gl.GL_REPEAT if repeats else gl.GL_CLAMP_TO_EDGE)
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._names[texture])
        gl.glBindSampler(0, self._samplers[repeat])


def _upload(texture: Texture) -> int:
    """Upload a texture as RGBA, because a software driver recompiles each shader for each format that it samples."""
    name = gl.new("Textures", texture)
    gl.glBindTexture(gl.GL_TEXTURE_2D, name)
    pixels = texture.pixels
    image = Image.fromarray(np.ascontiguousarray(pixels[:, :, 0] if pixels.shape[2] == 1 else pixels))
    image = image.convert("RGBA").convert("RGBa") if texture.has_alpha else image.convert("RGB").convert("RGBX")
    largest = gl.integer(gl.GL_MAX_TEXTURE_SIZE)
    size = (min(image.width, largest), min(image.height, largest))
    for level in range(max(size).bit_length()):
        if image.size != size:
            halves = image.size == (2 * size[0], 2 * size[1])
            image = image.reduce(2) if halves else image.resize(size, Image.Resampling.BOX)
        data = np.frombuffer(image.tobytes(), np.uint8)
        layout = gl.GL_RGBA, gl.GL_UNSIGNED_BYTE
        gl.glTexImage2D(gl.GL_TEXTURE_2D, level, gl.GL_RGBA8, *size, 0, *layout, gl.pointer(data))
        size = (max(size[0] // 2, 1), max(size[1] // 2, 1))
    return name
