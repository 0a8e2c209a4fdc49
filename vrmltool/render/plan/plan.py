"""Everything about how one view is drawn. It depends on that view alone, never on the frames before it."""

import numpy as np

from vrmltool.geometry.arrays import Floats
from vrmltool.render.plan.instances import instance_rows
from vrmltool.render.plan.lights import Lighting, LightSet, fog_of
from vrmltool.render.plan.looks import Looks, State, Variant
from vrmltool.render.plan.order import Order, Phase
from vrmltool.render.plan.projection import Projection
from vrmltool.view import Stage, View


class Plan:
    """Its arrays have a row for each draw that may be in the picture."""

    def __init__(self, view: View, stage: Stage) -> None:
        self._view = view
        self._projection = projection = Projection(view)
        chosen = projection.visible
        self._to_eye = projection.to_eye @ view.draws.matrices[chosen]
        self.mirrored = np.linalg.det(self._to_eye[:, :3, :3]) < 0
        self.looks = Looks(view, chosen, projection.pixel_radii(), stage.textures)
        self.order = Order(self.looks, self._to_eye)
        self.lighting = Lighting(view.lights, projection.to_eye, stage.world.loader.sink)
        self._fog = fog_of(view, stage, projection.to_eye)

    def variant(self, state: State, lights: LightSet | None, phase: int) -> Variant:
        lamps = lights.level if lights else 0
        return Variant(bool(state.scope), lamps, bool(state.texture), self._fog is not None, phase == Phase.CUT)

    def instances(self, origins: Floats) -> np.ndarray:
        """`origins` holds, for each piece, the point from which its uploaded positions are measured."""
        return instance_rows(self._to_eye, origins[self.looks.piece_of], self.mirrored, self.looks.surfaces)

    def scene_block(self, window: Floats) -> np.ndarray:
        """The block `Scene` of the shaders, for the part of the picture that `window` picks out."""
        block = np.zeros(36, np.float32)
        block[:16] = (window @ self._projection.matrix).ravel()
        if self._fog is not None:
            block[16:33] = self._fog
        block[33:35] = self._view.headlight, self._view.camera.orthographic
        return block
