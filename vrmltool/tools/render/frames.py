"""Draws the pictures of one run of a world."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from PIL import Image

from vrmltool.common.diagnostics.catalogue.output import EMPTY_PICTURE
from vrmltool.model.snapshot import Draws, View
from vrmltool.model.snapshot.framing import orbit
from vrmltool.model.snapshot.looks import Colour
from vrmltool.runtime.simulation import RunOptions, Simulation
from vrmltool.tools.render.options import RenderOptions
from vrmltool.tools.render.pictures import Renderer
from vrmltool.tools.render.plan.backdrop import plain_colour

TURN_SECONDS = 4  # A turntable of a single time takes this long.
TURN_CELLS = 12  # On a contact sheet it has this many pictures.


class Shot(NamedTuple):
    """What one picture shows."""

    time: float
    turn: float | None = None  # On a turntable, the fraction of a whole turn.

    @property
    def label(self) -> str:
        if self.turn is None:
            return f"{self.time:.9g} s"
        return f"{self.time:.9g} s, {360 * self.turn:.4g}\N{DEGREE SIGN}"


class Picture(NamedTuple):
    image: Image.Image
    shot: Shot
    draws: Draws
    unit: float | None  # The length of one unit of the world in millimetres, if it is stated.
    viewpoint: str = ""  # Under `--viewpoint all`, the viewpoint's number with its description or name.

    @property
    def true_size(self) -> str:
        """The extent of what is drawn along the file's X, Y and Z, or nothing if no unit is stated."""
        if self.unit is None or self.draws.bounds is None:
            return ""
        sides = (self.draws.bounds[1] - self.draws.bounds[0]) * self.unit
        rounded_sides = [float(f"{side:.4g}") for side in sides]
        return " \N{MULTIPLICATION SIGN} ".join(f"{side:g}" for side in rounded_sides) + " mm"


def shot_count(run: RunOptions, options: RenderOptions) -> int:
    if options.turntable and len(run.times) == 1:
        return TURN_CELLS if options.sheet else max(round(min(TURN_SECONDS * run.fps, 1e18)), 1)
    return len(run.times)


def shots_of(run: RunOptions, options: RenderOptions) -> list[Shot]:
    count = shot_count(run, options)
    times = run.times * (count // len(run.times))
    return [Shot(time, number / count if options.turntable else None) for number, time in enumerate(times)]


def frames(simulation: Simulation, shots: list[Shot], background: Colour | None) -> Iterator[Picture]:
    """Yield a picture for each shot. If none of them shows anything, the reason is reported to the world's sink."""
    renderer = Renderer(simulation.world.sink, simulation.world.limits)
    centre = None  # A turntable turns about the middle of what is framed, or else of what was first drawn.
    has_geometry = can_show = in_view = stands_out = False
    up = simulation.views.request.up
    for shot in shots:
        simulation.advance(shot.time)
        with simulation.views.unchanging():
            view = simulation.view()
            if shot.turn is not None:
                if view.camera.focus is not None:
                    centre = view.camera.focus
                elif centre is None and view.draws.bounds is not None:
                    centre = view.draws.bounds.mean(axis=0)
                if centre is not None:
                    camera = replace(view.camera, matrix=orbit(view.camera, centre, math.tau * shot.turn, up))
                    view = simulation.view(camera)
        image = renderer.draw(view, background)
        in_view = renderer.has_shown_shapes
        has_geometry |= bool(view.draws)
        stands_out = stands_out or (in_view and not _is_like_background(image, view, background))
        can_show = can_show or stands_out or any(draw.can_show for draw in view.draws)
        yield Picture(image, shot, view.draws, simulation.options.parts.unit)
    if not stands_out:
        _report_empty(simulation, has_geometry, can_show, in_view)


def _is_like_background(image: Image.Image, view: View, background: Colour | None) -> bool:
    colour = background or plain_colour(view)
    only = image.getcolors(1)
    pixel = only[0][1] if only else None
    if not isinstance(pixel, tuple):
        return False
    return all(abs(drawn - 255 * plain) <= 1 for drawn, plain in zip(pixel, colour, strict=False))


def _report_empty(simulation: Simulation, has_geometry: bool, can_show: bool, in_view: bool) -> None:
    world = simulation.world
    viewpoint = simulation.bound.viewpoint
    place = world.source.place()
    hint = None
    cutter = simulation.views.cutter
    if not has_geometry and cutter and (bounds := cutter.uncut.bounds) is not None:
        message = "--cut takes away all of the geometry"
        spans = [f"{axis} from {low:.6g} to {high:.6g}" for axis, low, high in zip("xyz", *bounds, strict=True)]
        hint = f"it has {', '.join(spans)}"
    elif not has_geometry:
        message = "the world has no geometry to draw"
    elif not can_show:
        message = "all of the geometry is transparent or has no area"
    elif in_view:
        message = "all that is in view has the colour of the background"
        hint = "--background white changes that"
        if not simulation.views.is_static:
            hint += ", and so may another --time"
    elif simulation.camera().framed:
        message = "the geometry is too thin to be seen from this side, or has left the view that was framed at load"
    else:
        message = "the viewpoint shows none of the geometry"
        hint = "--camera fit frames it"
        if viewpoint:
            place = viewpoint.place()
    world.sink.report(EMPTY_PICTURE, place, message, hint=hint)
