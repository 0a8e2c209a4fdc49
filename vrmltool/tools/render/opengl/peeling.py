"""Blends transparent shapes in the right order at every sample, by depth peeling.

A layer takes two passes. The first finds the nearest depth behind the layers that are finished. The second blends every
face at that depth under those layers, so coplanar faces are each blended once. Opaque shapes hide them by the usual
depth test. Shapes take no further part once all their visible samples are blended, and that also ends the peeling.
"""

from collections.abc import Iterator

import numpy as np

from vrmltool.common.maths import Indices
from vrmltool.tools.render.opengl import gl
from vrmltool.tools.render.opengl.drawing import Drawing, Run
from vrmltool.tools.render.opengl.framebuffer import SAMPLES, Framebuffer, Layers
from vrmltool.tools.render.opengl.meshes import Buffer
from vrmltool.tools.render.opengl.programs import BLOCK_BINDINGS
from vrmltool.tools.render.opengl.scissor import Scissor
from vrmltool.tools.render.plan import Plan
from vrmltool.tools.render.plan.states import Peel

MOST_LAYERS = 32  # Whatever lies behind this many layers is blended shape by shape, from the back to the front.
MOST_GROUPS = 4096  # Among more shapes than this, several share a count of their samples.
ALL_SAMPLES = 2**SAMPLES - 1


class Peeling:
    def __init__(self, drawing: Drawing) -> None:
        self._drawing = drawing
        self._block = Buffer(gl.GL_UNIFORM_BUFFER)
        self._scissor = Scissor()
        self._sample_offsets = np.zeros((2, SAMPLES), np.float32)

    def draw(self, plan: Plan, framebuffer: Framebuffer) -> bool:
        """Blend a loaded plan's transparent shapes, after its opaque ones. Return whether any of them shows."""
        commands = plan.order.coplanar_from_the_front(plan.depth_biases)
        if not len(commands):
            return False
        groups = np.array_split(commands, min(len(commands), MOST_GROUPS))
        runs = [self._drawing.runs(group) for group in groups]
        layers = framebuffer.layers
        self._sample_offsets = _sample_offsets()

        # 1. Count the samples of each group that no opaque shape hides.
        layers.begin()
        gl.glColorMask(False, False, False, False)
        remaining = self._counted(runs, np.arange(len(groups)), Peel.DEPTH)
        gl.glColorMask(True, True, True, True)
        if not remaining.any():
            return False
        framebuffer.has_layers = True

        # 2. Peel the layers, from the front to the back.
        with self._scissor.restored():
            remaining = self._peel(groups, runs, remaining, layers)

        # 3. Blend the rest over the opaque shapes. The layers are laid over both when the samples are resolved.
        if (remaining > 0).any():
            rest = np.concatenate([groups[group] for group in np.flatnonzero(remaining > 0)])
            layers.start_layer()  # With no depth drawn, this layer reaches to the far plane.
            framebuffer.bind()
            self._draw(self._drawing.runs(np.sort(rest)), Peel.COLOUR)
        return True

    def _peel(self, groups: list[Indices], runs: list[list[Run]], visible: Indices, layers: Layers) -> Indices:
        """Blend up to MOST_LAYERS layers. Return how many of each group's visible samples lie behind them."""
        remaining = visible.copy()
        gl.glBlendFunc(gl.GL_ONE_MINUS_DST_ALPHA, gl.GL_ONE)
        for layer in range(MOST_LAYERS):
            unfinished = np.flatnonzero(remaining > 0)
            layers.start_layer()
            commands = np.concatenate([groups[group] for group in unfinished])
            self._draw(self._drawing.runs(commands), Peel.DEPTH, keeps_depth=True)
            if layer:  # The first layer covers all the glass, so a box around it would save nothing.
                self._scissor.narrow()
            layers.bind_colours()
            blended = self._counted(runs, unfinished, Peel.COLOUR)
            remaining[unfinished] -= blended
            layers.finish_layer()
            if not (blended.any() and (remaining > 0).any()):
                break
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)
        return remaining

    def _counted(self, runs: list[list[Run]], groups: Indices, peel: Peel) -> Indices:
        """Draw the runs of these groups, and return how many samples each group has covered."""
        counts = np.zeros(len(groups), np.intp)
        for _ in self._sample_passes():
            counts += self._drawing.count([runs[group] for group in groups], peel)
        return counts

    def _draw(self, runs: list[Run], peel: Peel, *, keeps_depth: bool = False) -> None:
        for _ in self._sample_passes():
            self._drawing.issue(runs, peel, keeps_depth=keeps_depth)

    def _sample_passes(self) -> Iterator[None]:
        """Set up one pass for all the samples, or one for each sample if a shader cannot choose among them."""
        masks = [ALL_SAMPLES] if gl.has_sample_mask() else [1 << sample for sample in range(SAMPLES)]
        gl.glEnable(gl.GL_SAMPLE_MASK)
        try:
            for mask in masks:
                gl.glSampleMaski(0, mask)
                self._block.fill(self._sample_offsets.view(np.int32), np.full(4, mask, np.int32))
                gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, BLOCK_BINDINGS["Peel"], self._block.name)
                yield
        finally:
            gl.glDisable(gl.GL_SAMPLE_MASK)


def _sample_offsets() -> np.ndarray:
    """Return a row of X and a row of Y for the samples of the bound framebuffer, from the middle of the pixel."""
    positions = np.zeros((SAMPLES, 2), np.float32)
    for sample, position in enumerate(positions):
        gl.glGetMultisamplefv(gl.GL_SAMPLE_POSITION, sample, position)
    return np.ascontiguousarray(positions.T - np.float32(0.5))
