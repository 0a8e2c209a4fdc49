"""Orders the draws: opaque shapes in the order of the scene, and then transparent ones from the back to the front."""

from enum import IntEnum

import numpy as np

from vrmltool.common.maths import Floats, Indices
from vrmltool.tools.render.plan.states import DrawStates


class Phase(IntEnum):
    OPAQUE = 0
    ALPHA_TEST = 1  # This draws the opaque texels of a partly transparent texture.
    BLENDED = 2


class Order:
    """A list of commands: each draws the `counts` indices of one of `draws`, in one of `phases`.

    `opaque` and `blended` are the numbers of the two kinds of command. The blended ones are sorted by the `depths` of
    the shapes' centres, which matters only beyond the layers that opengl/peeling.py peels.
    """

    def __init__(self, table: DrawStates, depths: Floats) -> None:
        alphas = table.surfaces[:, 3]
        by_state = np.array([state.has_transparent_texels for state in table.states], bool)
        has_transparent_texels = by_state[table.state_of]
        opaque = np.flatnonzero(alphas == 1)
        blended = np.flatnonzero((alphas > 0) & (has_transparent_texels | (alphas < 1)))
        blended = blended[(-depths[blended]).argsort(kind="stable")]
        self.draws = np.concatenate((opaque, blended))
        sizes = np.array([variant.mesh.indices.size for variant in table.variants], np.intp)
        self.counts = sizes[table.variant_of[self.draws]]
        opaque_phases = np.where(has_transparent_texels[opaque], Phase.ALPHA_TEST, Phase.OPAQUE)
        self.phases = np.concatenate((opaque_phases, np.full(len(blended), Phase.BLENDED)))
        self.opaque, self.blended = np.split(np.arange(len(self.draws)), [len(opaque)])

    def coplanar_from_the_front(self, depth_biases: Floats) -> Indices:
        """Return the blended commands in the order in which they cover each other where they lie in one plane."""
        draws = self.draws[self.blended]
        return self.blended[np.lexsort((-draws, depth_biases[draws]))]
