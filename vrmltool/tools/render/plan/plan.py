"""Everything about how one view is drawn. It depends on that view alone, never on the frames before it."""

import numpy as np

from vrmltool.common.diagnostics import Sink
from vrmltool.common.maths import Floats, cofactors
from vrmltool.model.geometry import Topology
from vrmltool.model.snapshot import View
from vrmltool.model.snapshot.looks import HIGHEST_EXPONENT
from vrmltool.tools.render.plan.depth_bias import depth_biases
from vrmltool.tools.render.plan.lights import NO_LIGHTS, Lighting, LightSet, fog_block
from vrmltool.tools.render.plan.order import Order, Phase
from vrmltool.tools.render.plan.projection import Projection
from vrmltool.tools.render.plan.states import DrawStates, Peel, RenderState, ShaderVariant
from vrmltool.tools.render.plan.studio import studio_lights

DRAW_BLOCK_BYTES = 256  # The block `Draw` of shape.vert is padded to this, the strictest alignment that OpenGL allows.
THINNEST_LINE = 2  # The least width in pixels at which an antialiased line keeps its full colour.
PIXELS_PER_LINE_WIDTH = 540  # In a large picture, lines get a pixel of width for this many of the shorter side.


class Plan:
    """The arrays for one view. They have a row for each draw that survives frustum culling."""

    def __init__(self, view: View, sink: Sink) -> None:
        self.view = view
        self.projection = projection = Projection(view)
        self.to_eye = projection.to_eye @ view.draws.matrices[projection.visible]
        self.mirrored = np.linalg.det(self.to_eye[:, :3, :3]) < 0
        self.table = DrawStates(view, projection.visible, projection.pixel_radii())
        centres, edges = projection.boxes()
        self.order = Order(self.table, -centres[:, 2])
        self.depth_biases = depth_biases(self.table, centres, edges, view.camera.orthographic)
        self.lighting = Lighting(studio_lights(view.camera) if view.studio else view.lights, projection.to_eye, sink)
        self.has_lines_on_faces = len({state.topology for state in self.table.states}) > 1
        self.line_width = max(min(view.camera.size) / PIXELS_PER_LINE_WIDTH, THINNEST_LINE)  # The unit is a pixel.
        # Faces give way to lines by their slope over this many pixels. An edge has to keep its whole width.
        self.face_offset = self.line_width / 2 if view.edges else 1.0
        self._fog = fog_block(view, projection.to_eye)

    def lights(self, state: RenderState) -> LightSet:
        return self.lighting.of(state.scope) if state.scope else NO_LIGHTS

    def shader_variant(self, state: RenderState, phase: int, peel: Peel) -> ShaderVariant:
        if peel is Peel.DEPTH:
            texture = state.texture if state.has_transparent_texels else None
            state = state._replace(scope=None, shiny=False, texture=texture)
        light_capacity, light_kinds, loop_kind = self.lights(state).shader_settings
        return ShaderVariant(
            lit=bool(state.scope),
            shiny=state.shiny,
            light_capacity=light_capacity,
            light_kinds=light_kinds,
            loop_kind=loop_kind,
            textured=bool(state.texture),
            fogged=self._fog is not None,
            alpha_test=bool(phase == Phase.ALPHA_TEST),
            faces=state.topology is Topology.TRIANGLES,
            lines=state.topology is Topology.LINES,
            peel=peel,
        )

    def draw_blocks(self, origins: Floats) -> np.ndarray:
        """Return the block `Draw` of shape.vert for each draw. `origins` has the origin of each uploaded mesh."""
        rows = np.zeros((len(self.to_eye), DRAW_BLOCK_BYTES // 16, 4), np.float32)
        linear = self.to_eye[:, :3, :3]
        surfaces = self.table.surfaces
        rows[:, :3, :3] = linear
        rows[:, :3, 3] = self.to_eye[:, :3, 3] + np.einsum("nij,nj->ni", linear, origins[self.table.variant_of])
        normals = cofactors(linear)
        largest = np.maximum(np.abs(normals).max(axis=(1, 2)), 1e-300)
        rows[:, 3:6, :3] = normals / np.where(self.mirrored, -largest, largest)[:, None, None]
        rows[:, 3, 3] = self.depth_biases
        rows[:, 6:9] = surfaces[:, :12].reshape(-1, 3, 4)
        rows[:, 7, 3] *= HIGHEST_EXPONENT
        rows[:, 9:11, :3] = surfaces[:, 12:].reshape(-1, 2, 3)
        return rows

    def scene_block(self, window: Floats) -> np.ndarray:
        """Return the block `Scene` of the shaders, for the tile that the matrix `window` zooms to."""
        block = np.zeros(40, np.float32)
        block[:16] = (window @ self.projection.matrix).ravel()
        if self._fog is not None:
            block[16:33] = self._fog
        block[33] = self.view.navigation.headlight and not self.view.studio
        block[34] = self.view.camera.orthographic
        block[35] = self.face_offset if self.has_lines_on_faces else 0
        block[36:38] = self.line_width * window.diagonal()[:2] / self.view.camera.size
        return block
