"""Cuts the draws of a view. Solid material gets caps. A housing or an open surface shows its inner side."""

import copy
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import Flags, Floats, inverse, lengths, transform_points
from vrmltool.model.geometry import Attribute, Mesh
from vrmltool.model.geometry.closure import weld_step
from vrmltool.model.geometry.mesh import ScaledMesh
from vrmltool.model.snapshot.cuts.caps import caps_of
from vrmltool.model.snapshot.cuts.housings import holds_any
from vrmltool.model.snapshot.cuts.regions import Region
from vrmltool.model.snapshot.cuts.splitting import Planes, cut_mesh
from vrmltool.model.snapshot.draws import Draw, Draws
from vrmltool.model.snapshot.solids import SolidFinder

ROUND_SEGMENTS = 96  # A Sphere, Cone or Cylinder that is cut open has this many segments.
ROUNDING = 2.0**-22  # A file's 32-bit numbers may miss a plane by this fraction of their size.


class Remainder(NamedTuple):
    """What is left of a draw, or a cap that takes its material."""

    number: int
    mesh: Mesh  # The mesh is in the draw's own coordinates.
    is_cap: bool = False

    def drawn_as(self, draw: Draw) -> Draw:
        appearance = draw.appearance._replace(texture=None) if self.is_cap else draw.appearance
        return draw._replace(mesh=self.mesh, appearance=appearance)


class Cutter:
    """Applies the same cuts to each view of a world. A scene that has not changed is not cut again."""

    def __init__(self, regions: Sequence[Region]) -> None:
        self.uncut = Draws()  # The draws that were last cut, as they were before.
        self._regions = regions
        self._remains: list[Remainder] = []

    def cut(self, draws: Draws) -> Draws:
        if not draws:
            return draws
        if not draws.has_geometry_of(self.uncut):
            with np.errstate(all="ignore"):
                self._remains = _Cutting(draws, self._regions).remains()
            self.uncut = draws
        return Draws(remainder.drawn_as(draws[remainder.number]) for remainder in self._remains)


class _Cutting:
    """The work on one scene."""

    def __init__(self, draws: Draws, regions: Sequence[Region]) -> None:
        self._draws = draws
        self._regions = regions
        self._solids = SolidFinder(draws).whole.solids
        self._is_solid: Flags = np.zeros(len(draws), bool)
        self._is_solid[[number for solid in self._solids for number in solid.draws]] = True
        self._two_sided = cache(_two_sided)
        self._boxes = boxes = draws.tight_boxes
        self._tolerances = np.maximum(np.abs(boxes).max(axis=(1, 2)) * ROUNDING, 1e-300)
        self._is_gone: Flags = np.zeros(len(draws), bool)
        self._is_touched: Flags = np.zeros(len(draws), bool)
        for region in regions:
            depths = np.array([half.sign * (boxes[:, :, half.axis] - half.position) for half in region])
            self._is_gone |= (depths.min(axis=2) > self._tolerances).all(axis=0)
            self._is_touched |= (depths.max(axis=2) >= -self._tolerances).all(axis=0)

    def remains(self) -> list[Remainder]:
        """Return what is left, in the order of the scene."""
        remains = []
        for solid in self._solids:
            if not self._is_touched[solid.draws].any():
                remains += [Remainder(number, self._draws[number].mesh) for number in solid.draws]
            elif not self._is_gone[solid.draws].all():
                remains += self._cut_solid(solid.draws)
        for number in np.flatnonzero(~self._is_solid).tolist():
            if mesh := self._cut(number, Planes(self._regions, self._tolerances[number]), opened=True):
                remains.append(Remainder(number, mesh))
        return sorted(remains, key=lambda remainder: remainder.number)

    def _cut_solid(self, numbers: list[int]) -> list[Remainder]:
        corners = self._boxes[numbers].reshape(-1, 3)
        planes = Planes(self._regions, self._tolerances[numbers].max())
        reached = frozenset(half for half in planes.half_spaces if planes.depths(half, corners).max() > 0)
        planes = planes._replace(inclusive=reached)
        triangles = np.concatenate([self._world_triangles(number) for number in numbers])
        step = weld_step(float(np.ptp(corners, axis=0).max()), float(np.abs(corners).max()))
        regions = [region for region in self._regions if reached.issuperset(region)]
        caps = caps_of(triangles, planes._replace(regions=regions), step)
        others = ~self._is_gone
        others[numbers] = False
        is_capped = len(caps) > 0 and not holds_any(triangles, self._draws, others, self._is_solid)
        meshes = [(number, self._cut(number, planes, opened=bool(regions) and not is_capped)) for number in numbers]
        remains = [Remainder(number, mesh) for number, mesh in meshes if mesh]
        if is_capped:
            # A solid may have several materials, such as a chip's body and pins. The cap takes one that is cut.
            cut_through = [number for number, mesh in meshes if mesh and self._is_touched[number]] or numbers
            largest = max(cut_through, key=lambda number: self._draws[number].mesh.area)
            draw = self._draws[largest]
            caps = transform_points(inverse(draw.matrix), caps[:, ::-1] if self._draws.mirrored[largest] else caps)
            remains.append(Remainder(largest, _cap_mesh(caps, draw), is_cap=True))
        return remains

    def _cut(self, number: int, planes: Planes, opened: bool) -> Mesh | None:
        """Return what is left of a draw's mesh. If it is `opened`, its back faces show."""
        draw = self._draws[number]
        mesh = draw.mesh
        if self._is_gone[number]:
            return None
        if self._is_touched[number]:
            return cut_mesh(_fixed(mesh), draw.matrix, planes, mesh.solid and not opened)
        return self._two_sided(mesh) if opened and mesh.solid else mesh

    def _world_triangles(self, number: int) -> Floats:
        draw = self._draws[number]
        mesh = _fixed(draw.mesh)
        indices = mesh.indices[:, ::-1] if self._draws.mirrored[number] else mesh.indices
        return transform_points(draw.matrix, mesh.points)[indices]


def _fixed(mesh: Mesh) -> Mesh:
    """Return the mesh, with a number of segments that suits any picture if it is a round primitive."""
    with_segments = mesh.unit.with_segments
    return ScaledMesh(with_segments(ROUND_SEGMENTS), mesh.scale) if with_segments else mesh


def _two_sided(mesh: Mesh) -> Mesh:
    fixed = _fixed(mesh)
    unit = copy.copy(fixed.unit)
    unit.solid = False
    unit.with_segments = None
    return unit if fixed is fixed.unit else ScaledMesh(unit, mesh.scale)


def _cap_mesh(triangles: Floats, surface: Draw) -> Mesh:
    indices = np.arange(3 * len(triangles), dtype=np.int32).reshape(-1, 3)
    colour = _cap_colour(surface)
    colours = None if colour is None else Attribute(colour[None], np.zeros_like(indices))
    return Mesh(triangles.reshape(-1, 3), indices, surface.mesh.solid, colours)


def _cap_colour(surface: Draw) -> Floats | None:
    """Return one colour that stands for a surface's own colours and its texture, or None if it has neither."""
    look = surface.look()
    colour = _commonest_colour(surface.mesh) if look.mesh_colours else None
    if look.texture is None:
        return colour
    channels = 3 if look.texture.has_colour else 1
    mean_texel = look.texture.pixels[:, :, :channels].mean(axis=(0, 1)) / 255
    return np.asarray(mean_texel * (look.colour if colour is None else colour))


def _commonest_colour(mesh: Mesh) -> Floats:
    """Return the colour that covers the most area."""
    assert mesh.colours
    distinct, numbers = np.unique(mesh.at_corners(mesh.colours)[:, 0], axis=0, return_inverse=True)
    return np.asarray(distinct[np.bincount(numbers.ravel(), lengths(mesh.area_vectors())).argmax()])
