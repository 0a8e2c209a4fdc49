"""Draws a view, or the current moment of a simulation, as a Pillow image."""

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image

from vrmltool.common.diagnostics import CallError, Sink
from vrmltool.common.diagnostics.catalogue.output import BLIND_VIEWPOINT
from vrmltool.common.limits import Limits, how_to_raise
from vrmltool.model.snapshot import View
from vrmltool.model.snapshot.colours import parse_colour
from vrmltool.model.snapshot.looks import WHITE, Colour
from vrmltool.runtime.simulation import Simulation
from vrmltool.tools.render.opengl import context
from vrmltool.tools.render.plan import Plan
from vrmltool.tools.render.plan.backdrop import Backdrop, backdrop_of, plain_colour

if TYPE_CHECKING:
    from vrmltool.tools.render.edges import EdgeLines
    from vrmltool.tools.render.opengl.painter import Painter


class Renderer:
    """Draws views. Their meshes and textures stay uploaded, and a picture is redrawn only where it has changed."""

    def __init__(self, sink: Sink, limits: Limits) -> None:
        self._sink = sink
        self._limits = limits
        self._painter: Painter | None = None
        self._edge_lines: EdgeLines | None = None

    @property
    def has_shown_shapes(self) -> bool:
        """Whether any shape has covered a sample of any picture so far, even if it cannot be made out."""
        return self._painter is not None and self._painter.has_shown_shapes

    def draw(self, view: View, background: Colour | None = None) -> Image.Image:
        """Return an RGB image, or an RGBA one over a `background` that is not opaque. The caller must not change it."""
        check_size(view.camera.size, self._limits)
        if view.blind_viewpoint:
            message = "the Viewpoint sees nothing, so the scene is framed instead"
            hint = "--camera world keeps it"
            self._sink.report(BLIND_VIEWPOINT, view.blind_viewpoint.place(), message, hint=hint)
        with np.errstate(all="ignore"):  # A world's absurd numbers may overflow, and then draw nothing.
            backdrop = Backdrop(background) if background else backdrop_of(view, self._sink)
            if view.edges:
                from vrmltool.tools.render.edges import EdgeLines  # Most pictures need not wait for this import.

                self._edge_lines = self._edge_lines or EdgeLines()
                view = self._edge_lines.added_to(view, _colour_behind(view, background))
            plan = Plan(view, self._sink)
            with context.current():
                # The painter imports PyOpenGL, which can be loaded only once a platform has been chosen.
                from vrmltool.tools.render.opengl.painter import Painter

                self._painter = self._painter or Painter()
                return self._painter.paint(backdrop, plan)


def _colour_behind(view: View, background: Colour | None) -> Colour:
    """Return the colour that edges have to stand out from. A transparent picture is taken to go on white paper."""
    if background is None:
        return plain_colour(view)
    return background if background[3] > 0.5 else WHITE


_renderers: WeakKeyDictionary[Simulation, Renderer] = WeakKeyDictionary()


def picture_of(simulation: Simulation, background: str | None = None) -> Image.Image:
    """Draw the simulation's current moment, at the size that its options give.

    `background` is a CSS colour or "transparent", in place of the world's. Raises CallError where OpenGL is missing,
    and WorldError for a world that is past a limit.
    """
    colour = None if background is None else parse_colour(background)
    renderer = _renderers.setdefault(simulation, Renderer(simulation.world.sink, simulation.world.limits))
    return renderer.draw(simulation.view(), colour).copy()


def check_size(size: tuple[int, int], limits: Limits, what: str = "picture") -> None:
    if size[0] * size[1] > limits.pixels:
        message = f"a {what} of {size[0]} by {size[1]} is past the limit of {limits.pixels:,} pixels"
        raise CallError(f"{message}\n{how_to_raise('pixels')}")
