"""Orders the draws: opaque shapes in the order of the scene, and then transparent ones from the back to the front."""

from enum import IntEnum

import numpy as np

from vrmltool.common.maths import Floats, Indices
from vrmltool.model.geometry import Mesh
from vrmltool.tools.render.plan.states import DrawStates

MOST_SORTED_TRIANGLES = 8_000_000  # Past this many in one picture, whole shapes are sorted but not their triangles.
PLATE = 8  # A plate is at least this many times as wide as it is thick.


class Phase(IntEnum):
    OPAQUE = 0
    ALPHA_TEST = 1  # This draws the opaque texels of a partly transparent texture.
    BLENDED = 2


class Order:
    """A list of commands: each draws `counts` indices of one of `draws`, in one of `phases`.

    `starts` is -1 for a whole mesh, or else a place among the indices of `sorted_triangles` laid end to end.
    """

    def __init__(self, table: DrawStates, to_eye: Floats) -> None:
        self.sorted_triangles: list[tuple[int, Indices]] = []  # A mesh variant's number, and its triangles in order.
        self._table = table
        self._to_eye = to_eye
        self._sorted = 0
        self._sizes = np.array([variant.mesh.indices.size for variant in table.variants], np.intp)[table.variant_of]
        alphas = table.surfaces[:, 3]
        by_state = np.array([state.has_transparent_texels for state in table.states], bool)
        has_transparent_texels = by_state[table.state_of]
        opaque = np.flatnonzero(alphas == 1)
        draws, starts, counts = self._blended(np.flatnonzero(has_transparent_texels | ((alphas > 0) & (alphas < 1))))
        self.draws = np.concatenate((opaque, draws))
        self.starts = np.concatenate((np.full(len(opaque), -1), starts))
        self.counts = np.concatenate((self._sizes[opaque], counts))
        opaque_phases = np.where(has_transparent_texels[opaque], Phase.ALPHA_TEST, Phase.OPAQUE)
        self.phases = np.concatenate((opaque_phases, np.full(len(draws), Phase.BLENDED)))

    def _blended(self, draws: Indices) -> tuple[Indices, Indices, Indices]:
        """Return the draws, starts and counts of the commands for transparent draws, from the back to the front."""
        variants = self._table.variant_of[draws]
        by_variant = variants.argsort(kind="stable")
        run_starts = np.flatnonzero(np.diff(variants[by_variant])) + 1
        parts: list[Floats] = [np.empty((4, 0))]
        if len(draws):
            for run in np.split(draws[by_variant], run_starts):
                parts += self._parts(run)
        rows = np.concatenate(parts, axis=1)
        back_to_front = np.lexsort((rows[1], -rows[0]))  # At equal depths, the order of the scene decides.
        draws, starts, counts = rows[1:, back_to_front].astype(np.intp)
        return draws[counts > 0], starts[counts > 0], counts[counts > 0]

    def _parts(self, draws: Indices) -> list[Floats]:
        """Return rows of depths, draws, starts and counts for the transparent draws of one mesh.

        A shape's near half counts as nearer than its middle by half its thickness, and its far half as further by as
        much. So what is inside a glass case comes between its walls.
        """
        variant = int(self._table.variant_of[draws[0]])
        mesh = self._table.variants[variant].mesh
        to_eye = self._to_eye[draws]
        linear = to_eye[:, :3, :3]
        centres = linear @ mesh.box.mean(axis=0) + to_eye[:, :3, 3]
        depths = -centres[:, 2]
        thickness = _thickness_in_depth(linear * (mesh.box[1] - mesh.box[0])) / 2
        count = mesh.triangle_count
        if self._needs_no_sorting(mesh) or self._sorted + count * len(draws) > MOST_SORTED_TRIANGLES:
            return [np.stack((depths - thickness, draws, np.full(len(draws), -1), self._sizes[draws]))]
        middles = sum(mesh.points[corners] for corners in mesh.indices.T) / 3
        triangle_depths = -(linear[:, 2] @ np.transpose(middles) + to_eye[:, 2, 3:])
        self.sorted_triangles.append((variant, (-triangle_depths).argsort(axis=1, kind="stable").ravel()))
        starts = self._sorted + count * np.arange(len(draws))
        self._sorted += count * len(draws)
        far = (triangle_depths > depths[:, None]).sum(axis=1)
        return [
            np.stack((depths + thickness, draws, 3 * starts, 3 * far)),
            np.stack((depths - thickness, draws, 3 * (starts + far), 3 * (count - far))),
        ]

    @staticmethod
    def _needs_no_sorting(mesh: Mesh) -> bool:
        """Whether no visible face can cover another, as with lines, a flat mesh or a round primitive."""
        return not mesh.triangle_count or mesh.with_segments is not None or bool((mesh.box[0] == mesh.box[1]).any())


def _thickness_in_depth(edges: Floats) -> Floats:
    """Return the thickness of boxes whose edges, in the camera's coordinates, are the columns of these matrices.

    A plate that is seen at a slant counts as thinner, so that a film on it, such as a solder mask, stays outside it.
    """
    lengths = np.linalg.norm(edges, axis=1)
    thinnest, middle, _ = np.sort(lengths, axis=1).T
    along_view = np.abs(edges[np.arange(len(edges)), 2, lengths.argmin(axis=1)])
    thickness: Floats = np.where(PLATE * thinnest <= middle, along_view, thinnest)
    return thickness
