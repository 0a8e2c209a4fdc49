"""Draws the old and the new world side by side from one camera, first as they are and then with the changes marked."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace

from PIL.Image import Image

from vrmltool.model.geometry import Mesh
from vrmltool.model.snapshot import Draws, View
from vrmltool.model.snapshot.builder import reframed
from vrmltool.model.snapshot.camera import default_camera
from vrmltool.model.snapshot.looks import BLACK, Appearance, Colour, Material
from vrmltool.model.snapshot.presentation import Studio
from vrmltool.tools.diff.changes import Verb
from vrmltool.tools.diff.differences import Comparison
from vrmltool.tools.diff.model import Model
from vrmltool.tools.render.files.sheets import Cell, Sheets
from vrmltool.tools.render.pictures import Renderer, check_size

# These are from the palette of Okabe and Ito, which most people with colour blindness can tell apart.
MARKS: dict[Verb, Colour] = {"removed": (0.84, 0.37, 0.0), "added": (0.0, 0.62, 0.45)}
CHANGED: Colour = (0.0, 0.45, 0.7)
UNCHANGED: Colour = (0.6, 0.6, 0.6)
UNCHANGED_TRANSPARENCY = 0.75  # A change may lie inside what has stayed the same.


def picture_of(comparison: Comparison) -> Image:
    """Return a sheet of four pictures, each of the size that the run's options give."""
    old, new = comparison.old, comparison.new
    request = new.request
    sheets = Sheets(4, request.size)
    check_size(sheets.size, new.world.limits)

    # 1. Find one camera that frames both worlds.
    old_draws, new_draws = old.draws.where(old.shown), new.draws.where(new.shown)
    both = reframed(View(default_camera(request.size), Draws((*old_draws, *new_draws))), request)

    # 2. Give each changed shape the colour of its first change.
    marks: dict[tuple[Model, int], Colour] = {}
    for change in comparison.shapes:
        for shape in (change.old, change.new):
            if shape:
                marks.setdefault((shape.model, shape.number), MARKS.get(change.verb, CHANGED))

    # 3. Draw the four pictures, row by row.
    labelled_views = [
        (f"old: {old.world.source.name}", replace(both, draws=old_draws, lights=old.lights)),
        (f"new: {new.world.source.name}", replace(both, draws=new_draws, lights=new.lights)),
        ("orange: removed    blue: changed", replace(both, draws=_marked(old, marks), studio=Studio.FULL)),
        ("green: added    blue: changed", replace(both, draws=_marked(new, marks), studio=Studio.FULL)),
    ]
    renderer = Renderer(new.world.sink, new.world.limits)
    cells = (Cell((label,), renderer.draw(view).copy()) for label, view in labelled_views)
    return next(sheets.of(cells))


def _marked(model: Model, marks: Mapping[tuple[Model, int], Colour]) -> Draws:
    """Return the shown draws in plain colours that say what has become of each."""
    uncoloured: dict[Mesh, Mesh] = {}
    draws = []
    for number in model.shown.nonzero()[0].tolist():
        draw = model.draws[number]
        mesh = draw.mesh
        if mesh.colours:  # A mesh's own colours would take the place of the mark.
            mesh = uncoloured.setdefault(mesh, copy(mesh))
            mesh.colours = None
        mark = marks.get((model, number))
        colour = mark or UNCHANGED
        emissive = BLACK if mesh.triangle_count else colour  # Lines and points are not lit.
        material = Material(colour, BLACK, emissive, transparency=0 if mark else UNCHANGED_TRANSPARENCY)
        draws.append(draw._replace(mesh=mesh, appearance=Appearance(material)))
    return Draws(draws)
