"""A running world, which a program steps, changes and looks at."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from vrmltool.api.edits import OPEN, Edits
from vrmltool.api.geometry import Part, parts_in, trimesh_scene_of, world_matrix
from vrmltool.api.node import Node, unwrap, wrap
from vrmltool.api.world import World, check_writable_arrays, warning_of_losses, writable_arrays
from vrmltool.common.diagnostics import CallError
from vrmltool.common.maths import Floats
from vrmltool.language import scene
from vrmltool.language.scene.coercion import coerce
from vrmltool.language.schema import VRML97
from vrmltool.runtime import scripting, simulation
from vrmltool.runtime.simulation.options import Click, Drag, Hover, Input, Pixel, Send

if TYPE_CHECKING:
    import trimesh
    from PIL.Image import Image

Background = str | Sequence[float] | None


def unwrap_input(entry: Input) -> Input:
    """The input with the scene's own nodes in it."""
    if isinstance(entry, Send):
        return replace(entry, value=unwrap(entry.value))
    if isinstance(entry, Click | Hover | Drag):
        return replace(entry, target=unwrap(entry.target))
    return entry


class Simulation:
    """A running world, made by `vrmltool.simulate`. It runs the world's own nodes, so changes to them take effect."""

    def __init__(self, world: World, options: simulation.RunOptions) -> None:
        self.world = world
        self._closed = False
        self._edits = Edits()
        self._present: set[scene.Node] = set()  # The world's nodes, as of the last walk.
        self._walked_at = 0  # The simulation's count of changes to the structure, as of the last walk.
        OPEN.add(self._edits)
        loaded = world._synchronised()
        for scope in loaded.scene.scopes():
            for node in scope.nodes:  # An earlier run may have left its last events in the nodes.
                node.values = {name: value for name, value in node.values.items() if node.kind.fields[name].holds_value}
        with warning_of_losses(loaded.sink):
            self._running = scripting.simulate(loaded, options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: Any) -> None:
        self._closed = True
        OPEN.discard(self._edits)
        with warning_of_losses(self._running.world.sink):
            self._running.__exit__(*details)

    def close(self) -> None:
        """Shut the world's Scripts down."""
        self.__exit__(None, None, None)

    @property
    def time(self) -> float:
        """Seconds since load."""
        return self._running.time

    @property
    def timestamp(self) -> float:
        """The current time as an SFTime, which is what to send to a startTime."""
        return self._running.timestamp

    def advance(self, time: float) -> None:
        """Run to a time."""
        with self._up_to_date() as running:
            running.advance(time)

    def step(self, seconds: float | None = None) -> None:
        """Run for some seconds, or to the next tick."""
        with self._up_to_date() as running:
            running.step(seconds)

    def click(self, target: Node | str | Pixel) -> None:
        """Click a node, a DEF name or a pixel now."""
        with self._up_to_date() as running:
            running.click(unwrap(target))

    def send(self, node: Node | str, event_in: str, value: Any) -> None:
        """Send an event now. Unlike an assignment to a field, it travels along routes."""
        with self._up_to_date() as running:
            running.send(unwrap(node), event_in, unwrap(value))

    def perform(self, entry: Input) -> None:
        """Plan a Click, Hover, Drag, Send, Waypoint or Say for now or later, by default for this visitor."""
        with self._up_to_date() as running:
            running.perform(unwrap_input(entry))

    def value(self, name: str, visitor: str | None = None) -> Any:
        """The current value of `NAME.field`, in another `visitor`'s copy of the world if one is named.

        The node may be inside a PROTO instance or an Inline.
        """
        with self._up_to_date() as running:
            visitors_copy = running if visitor is None else running.room.simulation_of(visitor)
            return wrap(visitors_copy.value(name))

    def matrix(self, node: Node | str) -> Floats:
        """The 4 by 4 matrix from a node's coordinates to the world's, as `World.matrix` gives it, at this moment."""
        with self._up_to_date() as running:
            return world_matrix(node, running.names, running.views.hierarchy, running.camera())

    def parts(self) -> list[Part]:
        """What is drawn at this moment, as arrays in world coordinates."""
        with self._up_to_date() as running:
            return parts_in(running)

    def to_trimesh(self) -> "trimesh.Scene":
        """What is drawn at this moment, with a geometry for each part."""
        with self._up_to_date() as running:
            return trimesh_scene_of(running)

    def render(self, background: Background = None) -> "Image":
        """A picture of this moment.

        `background` replaces the world's: a colour's name, three numbers or "transparent".
        """
        from vrmltool.tools.render.pictures import picture_of

        if not (background is None or isinstance(background, str)):
            colour = coerce(background, replace(VRML97["Fog"].fields["color"], name="background"))
            background = "#" + bytes(round(part * 255) for part in colour).hex()
        with self._up_to_date() as running:
            return picture_of(running, background)

    @contextmanager
    def _up_to_date(self) -> Iterator[simulation.Simulation]:
        """The underlying simulation, after it has taken in the program's changes to the nodes."""
        if self._closed:
            raise CallError("the simulation is closed, and its Scripts have shut down")
        edits, running = self._edits, self._running
        if edits.structure or running.structure_revision != self._walked_at:
            self._present = set(self.world._synchronised().scene.nodes)
            edits.structure = True
            edits.exposed_arrays = set(filter(writable_arrays, self._present))
        else:
            edits.exposed_arrays &= self._present
            for node in edits.exposed_arrays:
                check_writable_arrays(node)
        with warning_of_losses(running.world.sink):
            if edits.structure:
                running.sync()
            elif edits.values or edits.exposed_arrays:
                running.sync_values()
            edits.structure = edits.values = False
            self._walked_at = running.structure_revision
            yield running
