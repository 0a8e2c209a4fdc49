"""Hands what is drawn to trimesh, as a Scene with a geometry for each part."""

import numpy as np
import trimesh

from vrmltool.common.diagnostics.catalogue.output import NOT_EXPORTED
from vrmltool.common.maths import transform_points
from vrmltool.formats.ply.writer import coloured_geometry
from vrmltool.formats.writing.flattening import flatten
from vrmltool.formats.writing.images import image_of
from vrmltool.formats.writing.spelling import UniqueNames
from vrmltool.model.geometry import Topology, vertices_of
from vrmltool.model.snapshot import Draw, Draws
from vrmltool.model.snapshot.parts import instance_names, parts_of
from vrmltool.model.snapshot.solids import SolidFinder
from vrmltool.runtime.simulation import Simulation


def scene_of(draws: Draws, simulation: Simulation) -> trimesh.Scene:
    """Return a Scene in world coordinates, whose geometries have the parts' names.

    A geometry has colours or one texture, so each textured Shape is one of its own, and so are a part's points.
    """
    scale = simulation.options.parts.scale
    names = UniqueNames()
    geometries = {}
    for part in parts_of(draws, instance_names(simulation.world.scene)):
        name = part.name or simulation.names.label(part.node)
        own_draws = [draws[number] for number in part.draws]
        untextured = [draw for draw in own_draws if not draw.look().texture]
        for topology in (Topology.TRIANGLES, Topology.POINTS):
            if plain := Draws(draw for draw in untextured if draw.mesh.topology is topology):
                geometries[names.of(name)] = coloured_geometry(flatten(plain, scale, SolidFinder(plain)))
        for draw in own_draws:
            if draw.look().texture:
                geometries[names.of(name)] = _textured(draw, scale)
    if lines := next((draw for draw in draws if draw.mesh.topology is Topology.LINES), None):
        message = "lines are left out of the trimesh.Scene"
        hint = "vrmltool.parts has them"
        simulation.world.sink.report(NOT_EXPORTED, lines.shape.place(), message, hint=hint, lost=True)
    scene = trimesh.Scene(geometries)
    if simulation.options.parts.unit and geometries:
        scene.units = "mm"
    return scene


def _textured(draw: Draw, scale: float) -> trimesh.Trimesh:
    mesh = draw.mesh
    look = draw.look()
    split = vertices_of(mesh, tex_coords=mesh.tex_coords)
    assert look.texture and split.tex_coords is not None
    points = transform_points(draw.matrix, mesh.points if split.sources is None else mesh.points[split.sources])
    faces = split.indices[:, ::-1] if np.linalg.det(draw.matrix) < 0 else split.indices
    colour = np.array((*look.colour, look.opacity))
    material = trimesh.visual.material.SimpleMaterial(image_of(look.texture), colour)  # type: ignore[no-untyped-call]
    visual = trimesh.visual.TextureVisuals(look.mapped(split.tex_coords), material)  # type: ignore[no-untyped-call]
    return trimesh.Trimesh(points * scale, faces, visual=visual, process=False)
