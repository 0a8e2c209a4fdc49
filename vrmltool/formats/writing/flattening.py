"""Joins the draws of a view into one mesh in world coordinates, for the formats that have no hierarchy."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vrmltool.common.maths import Floats, Indices, box_of, ranges, starts_of
from vrmltool.formats.writing.job import ExportJob
from vrmltool.model.geometry import Topology
from vrmltool.model.geometry.closure import point_keys, welded
from vrmltool.model.geometry.vertices import split_vertices
from vrmltool.model.snapshot import Draw, Draws
from vrmltool.model.snapshot.solids import SolidFinder

Colours = NDArray[np.uint32]  # The four bytes of each number are red, green, blue and alpha, in that order in memory.

COARSEST = 1e-4  # Rounding to float32 is reported if it is coarser than this fraction of the model's size.


class ColouredMesh(NamedTuple):
    """A mesh with one colour for each point, or else with one for each face."""

    points: Floats
    faces: Indices
    colours: Colours
    by_face: bool


@dataclass(frozen=True, eq=False)
class FlatMesh:
    """The triangles, lines or points of some draws. There must be a draw, and all need the same topology."""

    draws: Draws
    points: Floats
    faces: Indices  # The faces of each draw's mesh in turn, counterclockwise from the front.
    in_solid: NDArray[np.bool_]  # For each draw, whether it belongs to a closed solid whose points have been welded.
    is_stray: NDArray[np.bool_]  # For each draw, whether it is a sliver that no solid needs.

    @cached_property
    def counts(self) -> Indices:
        """The number of faces of each draw."""
        return np.array([len(draw.mesh.indices) for draw in self.draws])

    @cached_property
    def starts(self) -> Indices:
        """The number of each draw's first face."""
        return starts_of(self.counts)

    def faces_of(self, numbers: list[int]) -> Indices:
        """Return the numbers of the faces of some draws."""
        return ranges(self.starts[numbers], self.counts[numbers])

    @cached_property
    def proper(self) -> NDArray[np.bool_]:
        """Which faces count. Stray slivers and triangles that repeat a point spoil a solid for many readers."""
        if self.faces.shape[1] != Topology.TRIANGLES:
            return np.ones(len(self.faces), bool)
        has_different_points = (self.faces != np.roll(self.faces, 1, axis=1)).all(axis=1)
        return np.asarray(has_different_points & ~self.is_stray.repeat(self.counts))

    @cached_property
    def corner_colours(self) -> Colours:
        """The colour at each corner of each face, as it looks when fully lit."""
        known: dict[Hashable, Colours] = {}
        colours = np.empty(self.faces.shape, np.uint32)
        for draw, start, mirrored in zip(self.draws, self.starts.tolist(), self.draws.mirrored.tolist(), strict=True):
            colouring = draw.colouring
            if colouring not in known:
                known[colouring] = _corner_colours_of(draw)
            own = known[colouring]
            colours[start : start + len(draw.mesh.indices)] = own[:, ::-1] if mirrored else own
        return colours

    @cached_property
    def coloured_at_points(self) -> ColouredMesh:
        """The mesh with colours at its points, which are split where the faces around them differ."""
        colours = self.corner_colours.ravel()
        corners, sample = split_vertices(self.faces.ravel(), len(self.points), colours)
        points = self.points[self.faces.ravel()[sample]]
        return ColouredMesh(points, corners.reshape(self.faces.shape), colours[sample], by_face=False)

    @property
    def coloured_by_face(self) -> ColouredMesh:
        """The mesh with the colour of each face's first corner."""
        return ColouredMesh(self.points, self.faces, np.ascontiguousarray(self.corner_colours[:, 0]), by_face=True)

    @property
    def is_cut_by_colours(self) -> bool:
        """Whether colours at the points would cut a solid open, or a line apart."""
        is_split = (self.coloured_at_points.faces != self.faces).any(axis=1)
        if self.faces.shape[1] == Topology.LINES:
            return bool(is_split.any())
        return bool((is_split & self.in_solid.repeat(self.counts)).any())

    @property
    def has_gradient(self) -> bool:
        """Whether the corners of some face differ in colour, which only colours at points can hold."""
        return bool((self.corner_colours != self.corner_colours[:, :1]).any())


def _corner_colours_of(draw: Draw) -> Colours:
    """Return the colour at each corner of a draw's faces, or just one colour if its mesh has none."""
    values = draw.colours().view(np.uint32)
    colours = draw.mesh.colours
    if not colours:
        return values
    indices = draw.mesh.indices if colours.indices is None else colours.indices
    return values.ravel()[indices]


def suits_face_colours(*meshes: FlatMesh) -> bool:
    """Whether the meshes of one file are better coloured by face than at their points."""
    return any(mesh.is_cut_by_colours for mesh in meshes) and not any(mesh.has_gradient for mesh in meshes)


def channels(colours: Colours) -> NDArray[np.uint8]:
    """Return a row of red, green, blue and alpha for each colour."""
    return np.ascontiguousarray(colours).view(np.uint8).reshape(-1, 4)


def exportable_draws(job: ExportJob, *topologies: Topology, omits_textures: bool = False) -> Draws:
    """Return the view's draws of these topologies, and report the others. Raises WorldError if they are too large."""
    label = job.kind.upper()
    for draw in job.view.draws:
        if draw.mesh.topology not in topologies:
            message = f"{draw.mesh.topology.name.lower()} are left out of the {label} file"
            job.omit(draw.shape, message, hint=".glb and .obj hold them", lost=True)
        elif omits_textures and draw.appearance.texture:
            message = f"textures are left out of the {label} file"
            job.omit(draw.appearance.texture.node, message, hint="a .glb or .obj file holds them")
    draws = Draws(draw for draw in job.view.draws if draw.mesh.topology in topologies)
    if draws:
        count = sum(len(draw.mesh.indices) for draw in draws)
        what = f"the number of triangles in the {label} file"
        job.simulation.world.limits.check("triangles", count, draws[0].shape.place(), what)
    return draws


def report_rounding(job: ExportJob, mesh: FlatMesh) -> None:
    """Warn if the mesh is so far from the origin that a format with 32-bit floats coarsens it."""
    box = box_of(mesh.points)
    step = float(np.spacing(np.abs(box).max().astype(np.float32)))
    size = np.ptp(box, axis=0).max()
    if step > COARSEST * size > 0:
        message = f"the model lies so far from the origin that {job.kind.upper()} rounds its points to steps of"
        job.omit(mesh.draws[0].shape, f"{message} {step:.2g}", "geometry", ".glb and .obj keep them exact")


def flatten(draws: Draws, scale: float, solids: SolidFinder | None = None) -> FlatMesh:
    """Put each draw's mesh in its place in the world, multiply by `scale`, and join them.

    Given the `solids` of these draws, the points of each solid are welded, so that it comes out watertight.
    """
    # 1. Place each mesh for all the draws that share it at once.
    all_points, all_faces, all_owners = [], [], []
    count = 0
    for mesh, run in draws.by_unit():
        is_solid = solids is not None and solids.is_closed_alone[run[0]]
        points, faces = welded(mesh) if is_solid or mesh.has_seams else (mesh.points, mesh.indices)
        all_points.append(draws.world_points(points, run).reshape(-1, 3))
        placed = faces + (count + len(points) * np.arange(len(run)))[:, None, None]
        mirrored = draws.mirrored[run]
        placed[mirrored] = placed[mirrored, :, ::-1]
        all_faces.append(placed.reshape(-1, faces.shape[1]))
        all_owners.append(run.astype(np.int32).repeat(len(faces)))
        count += len(points) * len(run)

    # 2. Put the faces back into the order of the draws.
    order = np.concatenate(all_owners).argsort(kind="stable")
    faces = np.concatenate(all_faces)[order]
    flat = FlatMesh(draws, np.concatenate(all_points), faces, np.zeros(len(draws), bool), np.zeros(len(draws), bool))

    # 3. Weld the solids that several Shapes make, and scale the result.
    if solids:
        flat = _with_solids_joined(flat, solids)
    return flat if scale == 1 else replace(flat, points=flat.points * scale)


def _with_solids_joined(mesh: FlatMesh, solids: SolidFinder) -> FlatMesh:
    """Weld the Shapes that make a solid together. Different solids stay apart, even where they touch."""
    targets, in_solid = np.arange(len(mesh.points)), mesh.in_solid.copy()
    for solid in solids.whole.solids:
        in_solid[solid.draws] = True
        if joined := [number for number in solid.draws if not solids.is_closed_alone[number]]:
            used = np.unique(mesh.faces[mesh.faces_of(joined)])
            keys = point_keys(mesh.points[used], solids.step)
            _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
            targets[used] = used[firsts[numbers]]
    kept = targets == np.arange(len(targets))
    faces = (kept.cumsum() - 1)[targets][mesh.faces]
    return FlatMesh(mesh.draws, mesh.points[kept], faces, in_solid, is_stray=solids.is_sliver & ~in_solid)
