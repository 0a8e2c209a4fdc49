"""Draws a plan, setting the state once for each run of shapes that share it."""

from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import Floats, Indices
from vrmltool.model.geometry import Topology
from vrmltool.tools.render.opengl import gl
from vrmltool.tools.render.opengl.meshes import Buffer, MeshStore, UploadedMesh, VertexBuffers
from vrmltool.tools.render.opengl.programs import BLOCK_BINDINGS, program_for
from vrmltool.tools.render.opengl.textures import TextureStore
from vrmltool.tools.render.plan import Plan
from vrmltool.tools.render.plan.lights import NO_LIGHTS, LightSet
from vrmltool.tools.render.plan.order import Phase
from vrmltool.tools.render.plan.plan import DRAW_BLOCK_BYTES
from vrmltool.tools.render.plan.states import Peel, RenderState

MODES = {Topology.POINTS: gl.GL_POINTS, Topology.LINES: gl.GL_LINES, Topology.TRIANGLES: gl.GL_TRIANGLES}
INDEX_BYTES = 4
# Without glClipControl, depth has only 24 bits. They keep coplanar shapes apart up to this ratio of far to near. In a
# deeper scene the shader writes the depth itself, which is slower.
SHALLOW = 16
# Mesa's software renderer queues gigabytes of triangles if they come faster than it paints, so we wait after this many.
CORNERS_IN_A_BATCH = 6_000_000


class Run(NamedTuple):
    """Commands that follow each other and share their state."""

    state: RenderState
    phase: int
    mirrored: bool
    buffers: VertexBuffers
    corners: int
    commands: list[list[int]]  # Each has its block's offset, the number and offset of its indices, its first vertex.

    def shares_state(self, other: "Run") -> bool:
        is_same_state = self.state is other.state and self.buffers is other.buffers
        return is_same_state and (self.phase, self.mirrored) == (other.phase, other.mirrored)


class Drawing:
    """Issues the draw calls of plans, and keeps their meshes and textures uploaded."""

    def __init__(self) -> None:
        self._meshes = MeshStore()
        self._textures = TextureStore()
        self._draws = Buffer(gl.GL_UNIFORM_BUFFER)
        self._scene = Buffer(gl.GL_UNIFORM_BUFFER)
        self._lights = Buffer(gl.GL_UNIFORM_BUFFER)
        self._uploaded_lights = NO_LIGHTS
        self._queued_corners = 0
        self._queries: list[int] = []

    def load(self, plan: Plan, window: Floats) -> None:
        """Upload a plan that has draws, for the tile that `window` zooms to. `runs` and `issue` then refer to it."""
        self._plan = plan
        self._stored = self._meshes.of(plan.table.variants)
        self._draws.fill(plan.draw_blocks(np.array([mesh.origin for mesh in self._stored])))
        self._scene.fill(plan.scene_block(window))
        gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, BLOCK_BINDINGS["Scene"], self._scene.name)
        self._commands = _commands(plan, self._stored)
        self._keys = _state_keys(plan, self._stored)
        self._uploaded_lights = NO_LIGHTS
        self._queued_corners = 0

    def runs(self, commands: Indices) -> list[Run]:
        """Divide these commands of the plan's order into runs. Their order is never changed."""
        if not len(commands):
            return []
        plan, order = self._plan, self._plan.order
        batches = order.counts[commands].cumsum(dtype=np.int64) // CORNERS_IN_A_BATCH
        changes = np.diff(self._keys[:, commands]).any(axis=0) | (np.diff(batches) > 0)
        runs = []
        for run in np.split(commands, np.flatnonzero(changes) + 1):
            draw = order.draws[run[0]]
            state = plan.table.states[plan.table.state_of[draw]]
            buffers = self._stored[plan.table.variant_of[draw]].buffers
            corners = int(order.counts[run].sum())
            rows = self._commands[run].tolist()
            runs.append(Run(state, int(order.phases[run[0]]), bool(plan.mirrored[draw]), buffers, corners, rows))
        return runs

    def issue(self, runs: list[Run], peel: Peel = Peel.NONE, *, keeps_depth: bool = False) -> None:
        """Draw the runs. Transparent shapes leave their depth only if `keeps_depth`."""
        for run in runs:
            self._set_state(run, peel, keeps_depth)
            self._issue(run)

    def count(self, groups: list[list[Run]], peel: Peel) -> list[int]:
        """Draw groups of runs, and return how many samples each group has covered."""
        self._queries += [gl.new("Queries", self) for _ in range(len(groups) - len(self._queries))]
        queries = self._queries[: len(groups)]
        previous = None
        for runs, query in zip(groups, queries, strict=True):
            with gl.query(gl.GL_SAMPLES_PASSED, query):
                for run in runs:
                    if not (previous and run.shares_state(previous)):
                        self._set_state(run, peel, keeps_depth=False)
                    self._issue(run)
                    previous = run
        return [gl.query_result(query) for query in queries]

    def _set_state(self, run: Run, peel: Peel, keeps_depth: bool) -> None:
        plan, state, is_blended = self._plan, run.state, run.phase == Phase.BLENDED
        writes_depth = not gl.clip_control() and plan.projection.depth_ratio > SHALLOW
        variant = plan.shader_variant(state, run.phase, peel)
        if variant.lit:
            self._upload_lights(plan.lights(state))
        if state.texture:
            self._textures.bind(state.texture, state.repeat)
        gl.glUseProgram(program_for(variant, writes_depth))
        has_faces = state.topology is Topology.TRIANGLES  # Lines become triangles too, but are no faces.
        _set_enabled(gl.GL_POLYGON_OFFSET_FILL, has_faces and plan.has_lines_on_faces)
        _set_enabled(gl.GL_CULL_FACE, has_faces and state.solid)
        _set_enabled(gl.GL_BLEND, is_blended)
        gl.glDepthMask(keeps_depth or not is_blended)
        # The alpha-test phase has drawn the texture's opaque texels already, at exactly this depth.
        gl.glDepthFunc(gl.GL_GREATER if state.has_transparent_texels and is_blended else gl.GL_GEQUAL)
        gl.glFrontFace(gl.GL_CW if run.mirrored else gl.GL_CCW)
        gl.glBindVertexArray(run.buffers.vertex_array)

    def _upload_lights(self, lights: LightSet) -> None:
        if lights.rows and lights != self._uploaded_lights:
            self._lights.fill(lights.block())
            gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, BLOCK_BINDINGS["Lights"], self._lights.name)
            self._uploaded_lights = lights

    def _issue(self, run: Run) -> None:
        self._queued_corners += run.corners
        if self._queued_corners > CORNERS_IN_A_BATCH:
            gl.glFinish()
            self._queued_corners = run.corners
        # The loop runs once for every shape, so these names are looked up beforehand.
        mode = MODES[run.state.topology]
        bind = gl.unchecked("glBindBufferRange")
        draw = gl.unchecked("glDrawElementsBaseVertex")
        target = gl.GL_UNIFORM_BUFFER
        binding = BLOCK_BINDINGS["Draw"]
        index_type = gl.GL_UNSIGNED_INT
        for block_offset, count, index_offset, first_vertex in run.commands:
            bind(target, binding, self._draws.name, block_offset, DRAW_BLOCK_BYTES)
            draw(mode, count, index_type, index_offset, first_vertex)


def _commands(plan: Plan, stored: list[UploadedMesh]) -> Indices:
    """Return a row for each command of the plan, as `Run` has them."""
    order = plan.order
    places = np.array([(mesh.first_index, mesh.first_vertex) for mesh in stored])[plan.table.variant_of[order.draws]]
    return np.stack((order.draws * DRAW_BLOCK_BYTES, order.counts, places[:, 0] * INDEX_BYTES, places[:, 1]), axis=1)


def _set_enabled(capability: int, on: bool) -> None:
    if on:
        gl.glEnable(capability)
    else:
        gl.glDisable(capability)


def _state_keys(plan: Plan, stored: list[UploadedMesh]) -> Indices:
    """Return a column for each command of the plan. Commands with equal columns can share a run."""
    draws = plan.order.draws
    vertex_arrays = np.array([mesh.buffers.vertex_array for mesh in stored])[plan.table.variant_of[draws]]
    return np.stack((vertex_arrays, plan.table.state_of[draws], plan.mirrored[draws], plan.order.phases))
