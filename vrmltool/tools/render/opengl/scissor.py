"""Narrows the scissor box to the samples that a depth buffer holds something at, so that later passes cost less."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np

from vrmltool.tools.render.opengl import gl
from vrmltool.tools.render.opengl.programs import linked, probe_sources

STRIPS = 16  # A side of the box moves in steps of this fraction of the box.
THINNEST_STRIP = 8  # The unit is a pixel.


class Scissor:
    def __init__(self) -> None:
        self._query = gl.new("Queries", self)
        self._no_vertices = gl.new("VertexArrays", self)

    @contextmanager
    def restored(self) -> Iterator[None]:
        box = _scissor_box()
        try:
            yield
        finally:
            gl.glScissor(*box)

    def narrow(self) -> None:
        """Take off each side of the box the strips in which the bound depth buffer is still clear."""
        gl.glUseProgram(_probing())
        gl.glBindVertexArray(self._no_vertices)
        gl.glDisable(gl.GL_CULL_FACE)
        gl.glDisable(gl.GL_POLYGON_OFFSET_FILL)
        gl.glDepthMask(False)
        gl.glDepthFunc(gl.GL_LESS)
        gl.glDepthRange(0, 0)  # The probe lies on the far plane.
        box = _scissor_box()
        for start, length in ((0, 2), (1, 3)):
            step = max(box[length] // STRIPS, THINNEST_STRIP)
            for is_low_side in (True, False):
                while box[length] > step:
                    strip = box.copy()
                    strip[start] += 0 if is_low_side else box[length] - step
                    strip[length] = step
                    if self._holds_depth(strip):
                        break
                    box[start] += step if is_low_side else 0
                    box[length] -= step
        gl.glDepthRange(0, 1)
        gl.glScissor(*box)

    def _holds_depth(self, strip: list[int]) -> bool:
        gl.glScissor(*strip)
        with gl.query(gl.GL_ANY_SAMPLES_PASSED, self._query):
            gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)
        return bool(gl.query_result(self._query))


def _scissor_box() -> list[int]:
    """Return the box's left, bottom, width and height."""
    box = np.zeros(4, np.int32)
    gl.glGetIntegerv(gl.GL_SCISSOR_BOX, box)
    return [int(number) for number in box]


@cache
def _probing() -> int:
    return linked(probe_sources())
