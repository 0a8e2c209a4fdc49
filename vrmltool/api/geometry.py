"""What is drawn, as arrays in world coordinates and as a trimesh.Scene."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from vrmltool.api.node import Node, unwrap
from vrmltool.common.diagnostics import CallError
from vrmltool.common.maths import Floats, Indices, box_of, transform_normals, transform_points
from vrmltool.model.geometry import Topology, vertices_of
from vrmltool.model.snapshot import Camera, Draw, Draws
from vrmltool.model.snapshot.parts import instance_names, parts_of
from vrmltool.model.snapshot.placement import Hierarchy
from vrmltool.runtime import simulation
from vrmltool.runtime.simulation.names import Names

if TYPE_CHECKING:
    import trimesh

NO_INDICES = {topology: np.empty((0, topology), np.int64) for topology in Topology}


@dataclass(frozen=True, eq=False)
class Part:
    """A named Shape, the Shapes under a named group, or a Shape with no name. Its arrays are the caller's own."""

    name: str  # The name that `vrml info` lists.
    matrix: Floats = field(repr=False)  # 4 by 4, from the named node's coordinates to those of `vertices`.
    vertices: Floats = field(repr=False)  # (n, 3). A point is repeated where its normals or its colours differ.
    normals: Floats = field(repr=False)  # (n, 3), of length 1. They are zero on lines and points.
    colours: Floats = field(repr=False)  # (n, 4): red, green, blue and alpha from 0 to 1, without any texture.
    faces: Indices = field(repr=False)  # (m, 3) indices of vertices, counterclockwise from the front.
    lines: Indices = field(repr=False)  # (k, 2) indices of vertices.
    points: Indices = field(repr=False)  # (j,) indices of the vertices that are drawn as points.

    @property
    def box(self) -> Floats:
        """The least and the greatest corner of the box around it."""
        return box_of(self.vertices)


def parts_in(running: simulation.Simulation) -> list[Part]:
    """Return the parts that are drawn at the simulation's current moment."""
    draws = _bounded_draws(running)
    scale = running.options.parts.scale
    to_unit = np.diag([scale, scale, scale, 1])
    parts = []
    for part in parts_of(draws, instance_names(running.world.scene)):
        # 1. Gather the arrays of the part's draws. The indices of a draw are moved past the vertices before it.
        vertex_arrays = []
        elements = {topology: [empty] for topology, empty in NO_INDICES.items()}
        vertex_count = 0
        for draw_index in part.draws:
            draw = draws[draw_index]
            vertices, normals, colours, indices = _arrays(draw, to_unit @ draw.matrix)
            vertex_arrays.append((vertices, normals, colours))
            elements[draw.mesh.topology].append(indices + vertex_count)
            vertex_count += len(vertices)

        # 2. Join them into one array of each kind.
        vertices, normals, colours = map(np.concatenate, zip(*vertex_arrays, strict=True))
        points, lines, faces = map(np.concatenate, elements.values())
        name = part.name or running.names.label(part.node)
        matrix = to_unit @ part.placement.matrix
        parts.append(Part(name, matrix, vertices, normals, colours, faces, lines, points.ravel()))
    return parts


def _arrays(draw: Draw, matrix: Floats) -> tuple[Floats, Floats, Floats, NDArray[Any]]:
    """Return a draw's vertices, normals, colours and elements, with the matrix applied."""
    mesh = draw.mesh
    mesh_normals = None
    if mesh.triangle_count:
        mesh_normals = mesh.normals or mesh.flat_normals()
    split = vertices_of(mesh, mesh_normals, mesh.colours)
    vertices = transform_points(matrix, mesh.points if split.sources is None else mesh.points[split.sources])
    normals = np.zeros_like(vertices) if split.normals is None else transform_normals(matrix, split.normals)
    colours = np.broadcast_to(draw.look(textured=False).fully_lit(split.colours), (len(vertices), 4))
    is_mirrored = mesh.triangle_count and np.linalg.det(matrix) < 0
    # A mirror turns a triangle's corners clockwise, so they are reversed.
    indices = split.indices[:, ::-1] if is_mirrored else split.indices
    return vertices, normals, colours, indices.astype(np.int64)


def trimesh_scene_of(running: simulation.Simulation) -> "trimesh.Scene":
    """Return the triangles and the points of the simulation's current moment. Lines are reported as lost."""
    from vrmltool.tools.export.trimesh_scene import scene_of

    return scene_of(_bounded_draws(running), running)


def _bounded_draws(running: simulation.Simulation) -> Draws:
    """Return what is drawn. Raises WorldError if USE would make its arrays too large."""
    camera = running.views.for_measuring(running.camera())
    draws = running.view(camera).draws
    world = running.world
    count = sum(len(draw.mesh.indices) for draw in draws)
    world.limits.check("triangles", count, world.source.place(), "the number of triangles, with each USE counted,")
    return draws


def world_matrix(node: Node | str, names: Names, hierarchy: Hierarchy, camera: Camera | None = None) -> Floats:
    """Return the matrix from a node's coordinates to the world's, at its first place. Raises CallError."""
    scene_node = names.node(node) if isinstance(node, str) else unwrap(node)
    place = hierarchy.first_placement(scene_node.standard, camera) if scene_node.standard else None
    if not place:
        raise CallError(f"{scene_node!r} has no matrix: it is neither a root of this world nor below one as a child")
    return np.array(place.matrix)
