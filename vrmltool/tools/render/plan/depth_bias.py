"""Prevents z-fighting where two shapes lie in the very same plane, as a sign does on a wall.

Rounding would decide anew at each sample which one shows. So depths are biased, by less than anyone models: a line wins
over a face, a transparent face over an opaque one, a smaller shape over a larger, and else the later over the earlier.
"""

import numpy as np

from vrmltool.common.maths import Floats
from vrmltool.model.geometry import Topology
from vrmltool.tools.render.plan.states import DrawStates

LAYERS = 24
STEP = 2e-6  # The bias between two layers, as a fraction of the depth.
ROUNDING = 2.5e-7  # 32-bit floats may put a shape this fraction of its size away from its plane.
MOST_ROUNDING = 1e-3  # The allowance for that is at most this fraction of the depth.
SIZES_PER_OCTAVE = 8
LINE, TRANSPARENT, OPAQUE = 0, 1, 2  # The kinds of shape, from the one that wins to the one that loses.


def depth_biases(table: DrawStates, centres: Floats, edges: Floats, orthographic: bool) -> Floats:
    """Return the fraction of its depth by which each draw is moved back. The boxes are in the camera's coordinates."""
    halves = np.linalg.norm(edges, axis=1)
    sizes = np.linalg.norm(halves, axis=1)

    # 1. Grade the draws by their kind, then by their size, and in a small scene then by their order.
    is_line = np.array([state.topology != Topology.TRIANGLES for state in table.states], bool)[table.state_of]
    has_transparent_texels = np.array([state.has_transparent_texels for state in table.states], bool)[table.state_of]
    kinds = np.full(len(sizes), OPAQUE)
    kinds[has_transparent_texels | (table.surfaces[:, 3] < 1)] = TRANSPARENT
    kinds[is_line] = LINE
    # The odd fraction keeps round sizes off the steps, where turning a shape would change its grade.
    grades = np.floor(np.log2(np.maximum(sizes, 1e-300)) * SIZES_PER_OCTAVE + 0.37) + kinds * 1e6
    if len(grades) <= LAYERS:
        grades -= np.arange(len(grades)) / LAYERS

    # 2. Spread the grades over the layers.
    distinct, ranks = np.unique(grades, return_inverse=True)
    biases: Floats = STEP * (ranks * min(LAYERS, len(distinct)) // max(len(distinct), 1))
    if orthographic:
        return biases

    # 3. In perspective, move opaque faces back by what rounding may have brought them forward.
    return biases + np.where(kinds == OPAQUE, _rounding(centres, edges, halves, sizes), 0)


def _rounding(centres: Floats, edges: Floats, halves: Floats, sizes: Floats) -> Floats:
    """Return an extra bias for large shapes near the viewer, such as a floor, whose rounding exceeds the steps."""
    rows = np.arange(len(sizes))
    thinnest = halves.argmin(axis=1)
    normals = np.cross(edges[rows, :, thinnest - 1], edges[rows, :, thinnest - 2])
    heights = np.abs((centres * normals).sum(axis=1)) / np.linalg.norm(normals, axis=1) - halves[rows, thinnest]
    heights = np.maximum(np.abs(heights), halves[rows, thinnest] / 4)  # A thick shape need not lie along its box.
    shares: Floats = np.nan_to_num(ROUNDING * sizes / heights).clip(0, MOST_ROUNDING)
    return shares
