"""The flat list of what is drawn, and measurements of it."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vrmltool.common.maths import Floats, distinct
from vrmltool.language.scene import Node
from vrmltool.model.geometry import Mesh, area_under
from vrmltool.model.snapshot.lights import LightScope
from vrmltool.model.snapshot.looks import Appearance, Look, look_of
from vrmltool.model.snapshot.placement import Placement

NEARLY_BLACK = 0.02
BATCH = 1 << 20  # This many numbers are processed at a time.


class Draw(NamedTuple):
    """One use of a Shape."""

    shape: Node
    placement: Placement  # The placement of the group that holds the Shape.
    lights: LightScope
    geometry: Node
    mesh: Mesh
    appearance: Appearance

    def look(self, *, textured: bool = True) -> Look:
        """Return the shape's colours and texture. Unless `textured` is false, this may decode an image."""
        return look_of(self.mesh, self.appearance, textured=textured)

    def colours(self) -> NDArray[np.uint8]:
        """Return RGBA rows as the shape looks when fully lit, without its texture.

        There is a row for each value of the mesh's colours, or a single row if it has none.
        """
        own = self.mesh.colours
        return np.rint(255 * self.look(textured=False).fully_lit(own.values if own else None)).astype(np.uint8)

    @property
    def colouring(self) -> Hashable:
        """A key that is equal for draws with the same `colours`."""
        return self.appearance.material, self.mesh.colours and self.mesh, self.mesh.topology

    @property
    def matrix(self) -> Floats:
        """The matrix from the mesh's coordinates to the world's."""
        return self.placement.matrix

    @property
    def can_show(self) -> bool:
        """Whether the shape could be seen: it has an area, and is not wholly transparent. This may decode an image."""
        look = self.look()
        if look.opacity <= 0:
            return False
        if look.texture and look.texture.has_alpha and not look.texture.pixels[:, :, -1].any():
            return False
        return not self.mesh.triangle_count or self.mesh.unit.area > 0

    @property
    def is_black(self) -> bool:
        """Whether no light can give the shape a colour."""
        material = self.appearance.material
        has_faces = self.mesh.triangle_count > 0
        if material is None or self.mesh.colours or (has_faces and self.appearance.texture):
            return False
        channels = material.emissive
        if has_faces:
            channels += material.diffuse + material.specular
        return max(channels) < NEARLY_BLACK


class Draws(tuple[Draw, ...]):
    """Draws in the order of the scene, with cached arrays that hold a row for each."""

    def where(self, chosen: NDArray[np.bool_]) -> "Draws":
        """Return the draws whose flag is set."""
        return self if chosen.all() else Draws(compress(self, chosen))

    def has_geometry_of(self, other: "Draws") -> bool:
        """Whether both have the same meshes in the same places."""
        same_meshes = [draw.mesh for draw in self] == [draw.mesh for draw in other]
        return same_meshes and np.array_equal(self.matrices, other.matrices)

    @cached_property
    def units(self) -> tuple[list[Mesh], NDArray[np.intp]]:
        """The distinct unit meshes, and the number of each draw's among them."""
        numbers: dict[Mesh, int] = {}
        chosen = [numbers.setdefault(draw.mesh.unit, len(numbers)) for draw in self]
        return list(numbers), np.array(chosen, np.intp)

    @cached_property
    def matrices(self) -> Floats:
        """The (n, 4, 4) matrices from each draw's unit mesh to the world."""
        matrices = np.array([draw.placement.matrix for draw in self]).reshape(-1, 4, 4)
        matrices[:, :3, :3] *= np.array([draw.mesh.scale for draw in self]).reshape(-1, 1, 3)
        return matrices

    @cached_property
    def boxes(self) -> tuple[Floats, Floats]:
        """Each draw's oriented box in the world: centres (n, 3), and half edges as the columns of (n, 3, 3)."""
        meshes, numbers = self.units
        low, high = np.array([mesh.box for mesh in meshes]).reshape(-1, 2, 3)[numbers].transpose(1, 0, 2)
        linear = self.matrices[:, :3, :3]
        centres = np.einsum("nij,nj->ni", linear, (low + high) / 2) + self.matrices[:, :3, 3]
        return centres, linear * ((high - low) / 2)[:, None, :]

    def spans(self, directions: Floats) -> tuple[Floats, Floats]:
        """Project each box onto k directions, and return the least and the greatest values as two (n, k) arrays."""
        centres, edges = self.boxes
        middles = centres @ directions.T
        radii = np.abs(directions @ edges).sum(axis=2)
        return middles - radii, middles + radii

    def within(self, planes: Floats) -> NDArray[np.bool_]:
        """Return which boxes are not wholly outside any of the planes."""
        inside: NDArray[np.bool_] = np.asarray((self.spans(planes[:, :3])[0] + planes[:, 3] <= 0).all(axis=1))
        return inside

    def by_unit(self, chosen: NDArray[np.intp] | None = None) -> Iterator[tuple[Mesh, NDArray[np.intp]]]:
        """Yield each unit mesh with the numbers of the draws that use it, among all or among those chosen."""
        meshes, numbers = self.units
        if chosen is None:
            chosen = np.arange(len(self))
        if not len(chosen):
            return
        chosen = chosen[numbers[chosen].argsort(kind="stable")]
        run_starts = np.diff(numbers[chosen]).nonzero()[0] + 1
        for run in np.split(chosen, run_starts):
            yield meshes[numbers[run[0]]], run

    def reach(self, directions: Floats) -> Floats:
        """Return the support function: each direction's greatest dot product with any point. There must be a draw."""
        at_most = self.spans(directions)[1]
        # The box that reaches furthest gives a first answer, which few other boxes can beat.
        furthest = distinct(at_most.argmax(axis=0))
        reached = self._reach_of(furthest, directions)
        at_most[furthest] = -np.inf
        candidates = np.flatnonzero((at_most > reached + 1e-13 * np.abs(reached)).any(axis=1))
        return np.maximum(reached, self._reach_of(candidates, directions))

    def _reach_of(self, chosen: NDArray[np.intp], directions: Floats) -> Floats:
        reached = np.full(len(directions), -np.inf)
        for mesh, run in self.by_unit(chosen):
            rows = (directions @ self.matrices[run, :3]).reshape(-1, 4)
            step = max(BATCH // len(mesh.points), 1)
            ends = [(rows[at : at + step, :3] @ mesh.points.T).max(axis=1) for at in range(0, len(rows), step)]
            reached = np.maximum(reached, (np.concatenate(ends) + rows[:, 3]).reshape(len(run), -1).max(axis=0))
        return reached

    @cached_property
    def bounds(self) -> Floats | None:
        """The least and the greatest corner of the tight box around all points, or None if there are no draws."""
        if not self:
            return None
        reached = self.reach(np.concatenate((-np.eye(3), np.eye(3))))
        return np.array((-reached[:3], reached[3:])) + 0.0

    @cached_property
    def tight_boxes(self) -> Floats:
        """The (n, 2, 3) least and greatest corners of the box around each draw's own points."""
        boxes = np.stack(self.spans(np.eye(3)), axis=1) + 0.0
        # Unless a draw is turned off the axes, the box around its box is tight already.
        is_turned = (np.count_nonzero(self.matrices[:, :3, :3], axis=2) > 1).any(axis=1)
        for mesh, run in self.by_unit(np.flatnonzero(is_turned)):
            step = max(BATCH // mesh.points.size, 1)
            for start in range(0, len(run), step):
                batch = run[start : start + step]
                along = (self.matrices[batch, :3, :3].reshape(-1, 3) @ mesh.points.T).reshape(len(batch), 3, -1)
                boxes[batch] = np.stack((along.min(axis=2), along.max(axis=2)), 1) + self.matrices[batch, None, :3, 3]
        return boxes

    @cached_property
    def mirrored(self) -> NDArray[np.bool_]:
        """Which draws are mirror images. The corners of their triangles go clockwise in the world."""
        return np.asarray(np.linalg.det(self.matrices[:, :3, :3]) < 0)

    def world_points(self, points: Floats, numbers: NDArray[np.intp]) -> Floats:
        """Return (k, n, 3) copies of a unit mesh's (n, 3) points, one in the place of each of these draws."""
        matrices = self.matrices[numbers]
        return points @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]

    @cached_property
    def triangle_counts(self) -> NDArray[np.int64]:
        meshes, numbers = self.units
        return np.array([mesh.triangle_count for mesh in meshes], np.int64)[numbers]

    @property
    def triangles(self) -> int:
        return int(self.triangle_counts.sum())

    @cached_property
    def area(self) -> float:
        return float(sum(area_under(mesh, self.matrices[run]) for mesh, run in self.by_unit()))
