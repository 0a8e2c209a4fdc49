"""Draws plans, with one call for each run of shapes that share their state."""

import ctypes
import math
from collections.abc import Iterator

import numpy as np
from PIL import Image

from vrmltool.geometry import Topology
from vrmltool.render.opengl import gl
from vrmltool.render.opengl.canvas import canvas_of
from vrmltool.render.opengl.meshes import Buffer, MeshStore, Stored
from vrmltool.render.opengl.programs import program_for
from vrmltool.render.opengl.textures import TextureStore
from vrmltool.render.plan import Plan
from vrmltool.render.plan.order import Phase

TILE = 2048  # pixels a side: the samples of a larger picture would take too much memory at once
THINNEST_LINE = 2  # pixels: the least at which a smoothed line keeps its full colour
PIXELS_PER_LINE_WIDTH = 540  # of the picture's shorter side, in a large one
MODES = {Topology.POINTS: gl.GL_POINTS, Topology.LINES: gl.GL_LINES, Topology.TRIANGLES: gl.GL_TRIANGLES}
COMMAND_BYTES = 20


class Painter:
    """Holds one world's meshes and textures. It is made and used while the context is current."""

    def __init__(self) -> None:
        self._meshes = MeshStore()
        self._textures = TextureStore()
        self._commands = Buffer(gl.GL_DRAW_INDIRECT_BUFFER)
        self._sorted_indices = Buffer(gl.GL_ELEMENT_ARRAY_BUFFER)
        self._scene = Buffer(gl.GL_UNIFORM_BUFFER)
        self._lights = Buffer(gl.GL_UNIFORM_BUFFER)
        self._query = gl.new("Queries", self)

    def paint(
        self, size: tuple[int, int], colour: tuple[float, ...], backdrop: Plan | None, shapes: Plan
    ) -> tuple[Image.Image, bool]:
        """The picture over `colour`, which is multiplied by its alpha; and whether any of the shapes is in it."""
        gl.delete_dropped()
        _set_constant_state(size)
        tile = (math.ceil(size[0] / math.ceil(size[0] / TILE)), math.ceil(size[1] / math.ceil(size[1] / TILE)))
        canvas = canvas_of(tile)
        opaque = colour[3] == 1
        picture = Image.new("RGB" if opaque else "RGBA", size)
        seen = False
        for corner, window in _tiles(size, tile):
            canvas.begin(colour)
            if backdrop:
                self._draw(backdrop, window)
            seen |= self._draw_counted(shapes, window)
            part = Image.frombytes(picture.mode, tile, canvas.read().data, "raw", "RGBX" if opaque else "RGBa", 0, -1)
            picture.paste(part, corner)
        return picture, seen

    def _draw_counted(self, plan: Plan, window: np.ndarray) -> bool:
        passed = np.zeros(1, np.uint32)
        gl.glBeginQuery(gl.GL_ANY_SAMPLES_PASSED, self._query)
        try:
            self._draw(plan, window)
        finally:
            gl.glEndQuery(gl.GL_ANY_SAMPLES_PASSED)
        gl.glGetQueryObjectuiv(self._query, gl.GL_QUERY_RESULT, passed)
        return bool(passed[0])

    def _draw(self, plan: Plan, window: np.ndarray) -> None:
        if not len(plan.order.draws):
            return
        stored = self._meshes.of(plan.looks.pieces)
        self._upload(plan, stored, window)
        gl.glDepthMask(True)
        gl.glClear(gl.GL_DEPTH_BUFFER_BIT)
        # Faces give way to the lines and points that lie on them.
        _switch(gl.GL_POLYGON_OFFSET_FILL, len({piece.mesh.topology for piece in plan.looks.pieces}) > 1)
        lit_by = None
        for start, count in _runs(plan, stored):
            draw, phase = plan.order.draws[start], plan.order.phases[start]
            state, pack = plan.looks.states[plan.looks.state_of[draw]], stored[plan.looks.piece_of[draw]].pack
            lights = plan.lighting.of(state.scope) if state.scope else None
            if lights and lights is not lit_by:
                lit_by = lights
                gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, 1, self._lights.fill(lights.block).name)
            if state.texture:
                self._textures.bind(state.texture, state.repeat)
            gl.glUseProgram(program_for(plan.variant(state, lights, phase)))
            _switch(gl.GL_CULL_FACE, state.solid)
            _switch(gl.GL_BLEND, phase == Phase.BLENDED)
            gl.glDepthMask(bool(phase != Phase.BLENDED))
            # The opaque texels of a texture with holes are there already, at just this depth.
            gl.glDepthFunc(gl.GL_GREATER if state.has_holes and phase == Phase.BLENDED else gl.GL_GEQUAL)
            gl.glFrontFace(gl.GL_CW if plan.mirrored[draw] else gl.GL_CCW)
            gl.glBindVertexArray(pack.vertex_array)
            (self._sorted_indices if plan.order.starts[start] >= 0 else pack.indices).bind()
            offset = ctypes.c_void_p(start * COMMAND_BYTES)
            gl.glMultiDrawElementsIndirect(MODES[state.topology], gl.GL_UNSIGNED_INT, offset, count, 0)

    def _upload(self, plan: Plan, stored: list[Stored], window: np.ndarray) -> None:
        order = plan.order
        self._meshes.instances.fill(plan.instances(np.array([each.origin for each in stored])))
        gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, 0, self._scene.fill(plan.scene_block(window)).name)
        places = np.array([(each.first_index, each.first_vertex) for each in stored])[plan.looks.piece_of[order.draws]]
        firsts = np.where(order.starts < 0, places[:, 0], order.starts)
        commands = (order.counts, np.ones_like(firsts), firsts, places[:, 1], order.draws)
        self._commands.fill(np.stack(commands, axis=1).astype(np.uint32))
        if order.sorted_triangles:
            gl.glBindVertexArray(stored[0].pack.vertex_array)
            self._sorted_indices.fill(*(stored[piece].indices[chosen] for piece, chosen in order.sorted_triangles))


def _set_constant_state(size: tuple[int, int]) -> None:
    gl.glClipControl(gl.GL_LOWER_LEFT, gl.GL_ZERO_TO_ONE)
    gl.glClearDepth(0)
    gl.glEnable(gl.GL_DEPTH_TEST)
    gl.glDisable(gl.GL_DITHER)
    gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)
    gl.glPolygonOffset(-1, -8)
    width = max(min(size) / PIXELS_PER_LINE_WIDTH, THINNEST_LINE)
    gl.glLineWidth(width)
    gl.glPointSize(1.5 * width)


def _switch(capability: int, on: bool) -> None:
    (gl.glEnable if on else gl.glDisable)(capability)


def _tiles(size: tuple[int, int], tile: tuple[int, int]) -> Iterator[tuple[tuple[int, int], np.ndarray]]:
    """Each tile's top left corner, and the matrix that makes its part of the projection fill the canvas."""
    for top in range(0, size[1], tile[1]):
        for left in range(0, size[0], tile[0]):
            window = np.diag((size[0] / tile[0], size[1] / tile[1], 1, 1))
            window[:2, 3] = (size[0] - 2 * left) / tile[0] - 1, 1 - (size[1] - 2 * top) / tile[1]
            yield (left, top), window


def _runs(plan: Plan, stored: list[Stored]) -> list[tuple[int, int]]:
    """The start and length of each run of commands that one call can draw. Their order is never changed."""
    draws = plan.order.draws
    packs = np.array([each.pack.vertex_array for each in stored])[plan.looks.piece_of[draws]]
    keys = np.stack((packs, plan.looks.state_of[draws], plan.mirrored[draws], plan.order.phases, plan.order.starts < 0))
    starts = np.concatenate(((0,), np.flatnonzero(np.diff(keys).any(axis=0)) + 1))
    return list(zip(starts.tolist(), np.diff(starts, append=len(draws)).tolist(), strict=True))
