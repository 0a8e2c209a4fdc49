"""Draws a plan, setting the state once for each run of shapes that share it."""

import ctypes

import numpy as np

from vrmltool.common.maths import Floats, Indices
from vrmltool.model.geometry import Topology
from vrmltool.tools.render.opengl import gl
from vrmltool.tools.render.opengl.meshes import Buffer, MeshStore, UploadedMesh
from vrmltool.tools.render.opengl.programs import BLOCK_BINDINGS, program_for
from vrmltool.tools.render.opengl.textures import TextureStore
from vrmltool.tools.render.plan import Plan
from vrmltool.tools.render.plan.lights import NO_LIGHTS
from vrmltool.tools.render.plan.order import Phase
from vrmltool.tools.render.plan.plan import DRAW_BLOCK_BYTES

MODES = {Topology.POINTS: gl.GL_POINTS, Topology.LINES: gl.GL_LINES, Topology.TRIANGLES: gl.GL_TRIANGLES}
INDEX_BYTES = 4
# Without glClipControl, depth has only 24 bits. They keep coplanar shapes apart up to this ratio of far to near. In a
# deeper scene the shader writes the depth itself, which is slower.
SHALLOW = 16
# Mesa's software renderer queues gigabytes of triangles if they come faster than it paints, so we wait after this many.
CORNERS_IN_A_BATCH = 6_000_000


class Drawing:
    """Issues the draw calls of plans, and keeps their meshes and textures uploaded."""

    def __init__(self) -> None:
        self._meshes = MeshStore()
        self._textures = TextureStore()
        self._draws = Buffer(gl.GL_UNIFORM_BUFFER)
        self._sorted_indices = Buffer(gl.GL_ELEMENT_ARRAY_BUFFER)
        self._scene = Buffer(gl.GL_UNIFORM_BUFFER)
        self._lights = Buffer(gl.GL_UNIFORM_BUFFER)

    def draw(self, plan: Plan, window: Floats) -> None:
        if not len(plan.order.draws):
            return
        stored = self._meshes.of(plan.table.variants)
        self._upload(plan, stored, window)
        commands = _commands(plan, stored)
        writes_depth = not gl.clip_control() and plan.projection.depth_ratio > SHALLOW
        uploaded = NO_LIGHTS
        batches = plan.order.counts.cumsum(dtype=np.int64) // CORNERS_IN_A_BATCH
        for start, count in _runs(plan, stored, batches):
            if start and batches[start] != batches[start - 1]:
                gl.glFinish()
            draw = plan.order.draws[start]
            phase = plan.order.phases[start]
            state = plan.table.states[plan.table.state_of[draw]]
            buffers = stored[plan.table.variant_of[draw]].buffers
            lights = plan.lights(state)
            if lights.rows and lights != uploaded:
                self._lights.fill(lights.block())
                gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, BLOCK_BINDINGS["Lights"], self._lights.name)
                uploaded = lights
            if state.texture:
                self._textures.bind(state.texture, state.repeat)
            gl.glUseProgram(program_for(plan.shader_variant(state, phase), writes_depth))
            has_faces = state.topology is Topology.TRIANGLES  # Lines become triangles too, but are no faces.
            _set_enabled(gl.GL_POLYGON_OFFSET_FILL, has_faces and plan.has_lines_on_faces)
            _set_enabled(gl.GL_CULL_FACE, has_faces and state.solid)
            _set_enabled(gl.GL_BLEND, phase == Phase.BLENDED)
            gl.glDepthMask(bool(phase != Phase.BLENDED))
            # The alpha-test phase has drawn the texture's opaque texels already, at exactly this depth.
            gl.glDepthFunc(gl.GL_GREATER if state.has_transparent_texels and phase == Phase.BLENDED else gl.GL_GEQUAL)
            gl.glFrontFace(gl.GL_CW if plan.mirrored[draw] else gl.GL_CCW)
            gl.glBindVertexArray(buffers.vertex_array)
            indices = self._sorted_indices if plan.order.starts[start] >= 0 else buffers.indices
            indices.bind()
            self._issue(MODES[state.topology], commands[start : start + count].tolist())

    def _issue(self, mode: int, commands: list[list[int]]) -> None:
        # The loop runs once for every shape, so these names are looked up beforehand.
        bind = gl.glBindBufferRange
        draw = gl.glDrawElementsBaseVertex
        target = gl.GL_UNIFORM_BUFFER
        binding = BLOCK_BINDINGS["Draw"]
        index_type = gl.GL_UNSIGNED_INT
        for block_offset, count, index_offset, first_vertex in commands:
            bind(target, binding, self._draws.name, block_offset, DRAW_BLOCK_BYTES)
            draw(mode, count, index_type, ctypes.c_void_p(index_offset), first_vertex)

    def _upload(self, plan: Plan, stored: list[UploadedMesh], window: Floats) -> None:
        order = plan.order
        self._draws.fill(plan.draw_blocks(np.array([mesh.origin for mesh in stored])))
        self._scene.fill(plan.scene_block(window))
        gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, BLOCK_BINDINGS["Scene"], self._scene.name)
        if order.sorted_triangles:
            gl.glBindVertexArray(stored[0].buffers.vertex_array)
            self._sorted_indices.fill(*(stored[variant].indices[chosen] for variant, chosen in order.sorted_triangles))


def _commands(plan: Plan, stored: list[UploadedMesh]) -> Indices:
    """Return a row for each command: its block's offset, the number and offset of its indices, its first vertex."""
    order = plan.order
    places = np.array([(mesh.first_index, mesh.first_vertex) for mesh in stored])[plan.table.variant_of[order.draws]]
    firsts = np.where(order.starts < 0, places[:, 0], order.starts)
    return np.stack((order.draws * DRAW_BLOCK_BYTES, order.counts, firsts * INDEX_BYTES, places[:, 1]), axis=1)


def _set_enabled(capability: int, on: bool) -> None:
    if on:
        gl.glEnable(capability)
    else:
        gl.glDisable(capability)


def _runs(plan: Plan, stored: list[UploadedMesh], batches: Indices) -> list[tuple[int, int]]:
    """Return the start and length of each run of commands that share their state. Their order is never changed."""
    draws = plan.order.draws
    vertex_arrays = np.array([mesh.buffers.vertex_array for mesh in stored])[plan.table.variant_of[draws]]
    states = plan.table.state_of[draws]
    unsorted = plan.order.starts < 0
    keys = np.stack((vertex_arrays, states, plan.mirrored[draws], plan.order.phases, unsorted, batches))
    starts = np.concatenate(((0,), np.flatnonzero(np.diff(keys).any(axis=0)) + 1))
    return list(zip(starts.tolist(), np.diff(starts, append=len(draws)).tolist(), strict=True))
