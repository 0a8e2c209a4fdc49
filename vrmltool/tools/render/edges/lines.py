"""Makes the lines of a view's edges, in colours that stand out from their faces and from the background."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from vrmltool.common.maths import IDENTITY, Flags, Floats, Indices, cofactors
from vrmltool.model.geometry import Attribute, Mesh
from vrmltool.model.geometry.closure import weld_step
from vrmltool.model.snapshot import Draws, View
from vrmltool.model.snapshot.looks import NO_APPEARANCE, Colour, Look
from vrmltool.model.snapshot.placement import Placement
from vrmltool.tools.render.edges.features import Edges, Surface, edges_of
from vrmltool.tools.render.plan.projection import Projection
from vrmltool.tools.render.plan.states import segments_for

TRIANGLES_IN_A_BATCH = 2_000_000  # Shapes are matched with each other in batches of about this size, to bound memory.
LUMA = (0.299, 0.587, 0.114)
DARK_BACKGROUND, PALE_FACE = 0.35, 0.6  # These are lumas.
DARK_FACE = 0.3  # A dark face has no channel above this.
# The greys of the lines. On a face that would swallow the usual one, a line has the second.
ON_LIGHT, ON_DARK_FACE = 0.08, 0.55
ON_DARK, ON_PALE_FACE = 0.92, 0.16


class EdgeLines:
    """Adds edges to the views of one world. While only the camera moves, the faces are not matched again."""

    def __init__(self) -> None:
        self._last: tuple[Draws, list[Mesh], list[Edges]] | None = None

    def added_to(self, view: View, background: Colour) -> View:
        if not view.draws:
            return view

        # 1. Choose the shapes, with the meshes that the picture will have.
        projection = Projection(view)
        segments = np.zeros(len(view.draws), int)
        segments[projection.visible] = segments_for(projection.pixel_radii())
        looks = [draw.look() for draw in view.draws]
        has_edges = [
            _has_edges(look) and draw.geometry.kind.name != "Text" for draw, look in zip(view.draws, looks, strict=True)
        ]
        chosen = np.flatnonzero((segments > 0) & has_edges & (view.draws.triangle_counts > 0)).tolist()
        if not chosen:
            return view
        draws = Draws(view.draws[number] for number in chosen)
        looks = [looks[number] for number in chosen]
        meshes = [draw.mesh.unit for draw in draws]
        counts = segments[chosen].tolist()
        meshes = [
            mesh.with_segments(count) if mesh.with_segments else mesh
            for mesh, count in zip(meshes, counts, strict=True)
        ]

        # 2. Make a line of each edge that this camera shows. Glass shows its far edges, though not its far faces.
        hides_backs = np.array([not look.two_sided and look.opacity == 1 for look in looks])
        ends, owners = [], []
        for edges in self._edges(draws, meshes):
            seen = edges.seen_by(view.camera, hides_backs)
            ends.append(edges.ends[seen])
            owners.append(edges.owners[seen, 0])
        points = np.concatenate(ends).reshape(-1, 3)
        if not len(points):
            return view
        greys = np.array([_grey(look, draw.mesh, background) for draw, look in zip(draws, looks, strict=True)])
        colours = Attribute(greys[np.concatenate(owners)].repeat(6).reshape(-1, 3))
        mesh = Mesh(points, np.arange(len(points), dtype=np.int32).reshape(-1, 2), colours=colours)
        lines = draws[0]._replace(mesh=mesh, placement=Placement(None, None, IDENTITY), appearance=NO_APPEARANCE)
        return replace(view, draws=Draws((*view.draws, lines)))

    def _edges(self, draws: Draws, meshes: list[Mesh]) -> Iterable[Edges]:
        if self._last and self._last[1] == meshes and draws.has_geometry_of(self._last[0]):
            return self._last[2]
        self._last = None
        batch_of = np.cumsum([len(mesh.indices) for mesh in meshes]) // TRIANGLES_IN_A_BATCH
        batches = np.split(np.arange(len(draws)), np.flatnonzero(np.diff(batch_of)) + 1)
        found = (edges for batch in batches for edges in edges_of(_surface(draws, meshes, batch)))
        if len(batches) > 1:
            return found
        self._last = draws, meshes, list(found)
        return self._last[2]


def _has_edges(look: Look) -> bool:
    """Whether a shape shows its own outline. One whose texture has holes, such as a tree on a card, does not."""
    return look.opacity > 0 and (look.texture is None or look.texture.is_opaque)


def _grey(look: Look, mesh: Mesh, background: Colour) -> float:
    own = mesh.colours.values[:: len(mesh.colours.values) // 100 + 1] if look.mesh_colours and mesh.colours else None
    face = look.fully_lit(own)[:, :3].mean(axis=0) * look.opacity + np.multiply(background[:3], 1 - look.opacity)
    if np.dot(background[:3], LUMA) < DARK_BACKGROUND:
        return ON_PALE_FACE if face @ LUMA > PALE_FACE else ON_DARK
    return ON_DARK_FACE if face.max() < DARK_FACE else ON_LIGHT


def _surface(draws: Draws, meshes: list[Mesh], numbers: Indices) -> Surface:
    """Return the triangles of the draws with these numbers. `meshes` has the unit mesh of every draw."""
    points, triangles, normals, owners = [], [], [], []
    count = 0
    for mesh, run in _by_mesh(meshes, numbers, draws.mirrored):
        order = slice(None, None, -1 if draws.mirrored[run[0]] else 1)
        points.append(draws.world_points(mesh.points, run).reshape(-1, 3))
        firsts = count + len(mesh.points) * np.arange(len(run))
        triangles.append((mesh.indices[:, order] + firsts[:, None, None]).reshape(-1, 3))
        normals.append(_corner_normals(mesh, draws.matrices[run, :3, :3])[:, order])
        owners.append(run.repeat(len(mesh.indices)))
        count += len(points[-1])
    all_points = np.concatenate(points)
    sizes = 2 * np.linalg.norm(draws.boxes[1][numbers], axis=1).max(axis=1)
    step = weld_step(float(np.median(sizes)), float(np.abs(all_points).max()))
    return Surface(all_points, np.concatenate(triangles), np.concatenate(normals), np.concatenate(owners), step)


def _by_mesh(meshes: list[Mesh], numbers: Indices, mirrored: Flags) -> Iterator[tuple[Mesh, NDArray[np.intp]]]:
    """Yield each mesh with the numbers of its draws, the mirrored ones apart from the rest."""
    runs: dict[tuple[Mesh, bool], list[int]] = {}
    for number in numbers.tolist():
        runs.setdefault((meshes[number], bool(mirrored[number])), []).append(number)
    for (mesh, _), run in runs.items():
        yield mesh, np.array(run)


def _corner_normals(mesh: Mesh, linear: Floats) -> Floats:
    """Return the (n, 3, 3) shading normals of a mesh's triangles under each matrix in turn, at any length."""
    if mesh.normals is None:
        return np.zeros((len(linear) * len(mesh.indices), 3, 3), np.float32)
    turns = cofactors(linear / np.abs(linear).max(axis=(1, 2), keepdims=True))
    values = (mesh.normals.values @ turns.transpose(0, 2, 1)).astype(np.float32)
    indices = mesh.indices if mesh.normals.indices is None else mesh.normals.indices
    return values.take(indices, axis=1).reshape(-1, 3, 3)
