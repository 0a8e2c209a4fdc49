"""Plays scripted input: each click, hover, drag, event or waypoint becomes a series of cascades."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

from vrmltool.common.diagnostics import CallError, quoted
from vrmltool.common.diagnostics.catalogue.running import IDLE_INPUT
from vrmltool.common.maths import Floats, rotation_matrix, transform_points
from vrmltool.language.scene import Node
from vrmltool.language.scene.coercion import coerce
from vrmltool.language.scene.graph import below
from vrmltool.language.scene.node import reachable
from vrmltool.language.schema import Trait
from vrmltool.model.snapshot import Camera
from vrmltool.runtime.simulation.input.drags import CylinderTracker, DragTracker, PlaneTracker, SphereTracker
from vrmltool.runtime.simulation.input.targeting import CLICKABLE, NOTHING, PointerTarget, Targeting
from vrmltool.runtime.simulation.input.values import read_value
from vrmltool.runtime.simulation.names import wrong_name
from vrmltool.runtime.simulation.options import Click, Drag, Hover, Pixel, Send, Target, Waypoint
from vrmltool.runtime.simulation.runtime import Runtime
from vrmltool.runtime.simulation.timing.clock import SECOND, nanoseconds

# A generator that runs an input's cascades, and yields each later moment at which it has more to do.
Playback = Iterator[int]
Action = Click | Hover | Drag | Send | Waypoint  # These inputs act on the world.


class InputPlayer:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._pointer = runtime.pointer
        self._pointer_owner: Action | None = None  # The latest input to use the pointer.

    def check(self, entry: Action) -> None:
        """Raise CallError if the input has a wrong name, value or pixel."""
        if isinstance(entry, Send):
            self._event(entry)
        elif not isinstance(entry, Waypoint) and entry.target is not None:
            self._resolve(entry.target)

    def perform(self, entry: Action) -> Playback:
        cascade, pointer = self._runtime.cascade, self._pointer
        if isinstance(entry, Send):
            cascade(partial(self._send, entry))
            if entry.time == 0:  # Such an event poses the model, and the pose has to be in the picture.
                self._runtime.thaw_framing()
        elif isinstance(entry, Waypoint):
            cascade(partial(self._runtime.viewer.arrive, entry))
        else:
            if pointer.pressed:  # There is one pointer, so a drag that is under way ends here.
                cascade(pointer.release)
            self._pointer_owner = entry
            cascade(lambda: pointer.point(self._aim(entry)))
            if not isinstance(entry, Hover):
                cascade(pointer.press)
                if isinstance(entry, Drag):
                    yield from self._drag(entry)
                if self._pointer_owner is entry:
                    cascade(pointer.release)

    def clickable(self) -> list[Node]:
        """Return the pointing-device sensors and the Anchors that stand in the hierarchy."""
        return list(filter(self._runtime.matrices.parents, self._runtime.pointing))

    def unshare(self, name: str) -> None:
        """Make sure that an event to `A/B/C` cannot reach other Inlines of the same files as A and B."""
        for prefix in accumulate(name.split("/")[:-1], "{}/{}".format):
            if inline := self._runtime.names.find(prefix):
                self._runtime.registry.unshare(inline)

    def _event(self, entry: Send) -> tuple[Node, str, Any]:
        runtime = self._runtime
        node, spec = runtime.names.field(entry.target, receiving=True)
        if not isinstance(entry.value, str):
            return node, spec.name, coerce(entry.value, spec)
        now = runtime.clock.timestamp
        return node, spec.name, read_value(entry.value, spec, runtime.world, runtime.names, now)

    def _send(self, entry: Send) -> None:
        self.unshare(entry.target)
        self._runtime.browser.post(*self._event(entry))

    def _resolve(self, target: Target) -> Node | Pixel:
        runtime = self._runtime
        if not isinstance(target, str | Node):
            x, y = target
            width, height = runtime.options.size
            if not (0 <= x < width and 0 <= y < height):
                raise CallError(f"the pixel {x:g},{y:g} is outside the picture of {width}x{height}")
            return x, y
        named = runtime.names.find(target) if isinstance(target, str) else target
        node = named and named.standard
        if node and (node.kind.traits.intersection(CLICKABLE) or node in self._watched()):
            return node
        word = target if isinstance(target, str) else runtime.names.label(target)
        problem = f"no sensor watches {quoted(word)}" if named else f"no node is named {quoted(word)}"
        raise wrong_name(problem, word, list(map(runtime.names.label, self.clickable())), "what can be clicked")

    def _watched(self) -> set[Node]:
        """Return the nodes that a click may name: the groups that hold a sensor, and all that a sensor watches."""
        runtime = self._runtime
        groups: set[Node | None] = set()
        for sensor in runtime.pointing:
            if Trait.ANCHOR in sensor.kind.traits:
                groups.add(sensor)
            else:
                groups.update(runtime.matrices.parents(sensor))
        tops = runtime.world.scene.roots if None in groups else [group for group in groups if group]
        return {*runtime.matrices.above(runtime.pointing), *reachable(tops, below)}

    def _aim(self, entry: Click | Hover | Drag) -> PointerTarget:
        if entry.target is None:
            return NOTHING
        runtime = self._runtime
        target = self._resolve(entry.target)
        if isinstance(target, Node):
            aim = self._targeting(runtime.viewer.eye()).at_node(target)
            place = target.place()
            what = f"{quoted(runtime.names.label(target))} is disabled or is not shown"
        else:
            aim = self._targeting(runtime.camera()).at_pixel(*target)
            place = runtime.world.source.place()
            what = f"no sensor watches the pixel {target[0]:g},{target[1]:g}"
        if not aim.sensors and not isinstance(entry, Hover):
            message = f"{what} at time {runtime.clock.now / SECOND:g}, so nothing happened"
            runtime.world.sink.report(IDLE_INPUT, place, message)
        return aim

    def _targeting(self, camera: Camera) -> Targeting:
        return Targeting(self._runtime.views.hierarchy, self._runtime.view(camera).draws, camera)

    def _drag(self, entry: Drag) -> Playback:
        clock, pointer = self._runtime.clock, self._pointer
        first = clock.now
        last = first + nanoseconds(entry.duration)
        move: Callable[[float], None]
        if entry.to:
            start = self._start_pixel(entry)
            move = partial(self._move_in_picture, start, entry.to)
        else:
            move = self._mover(entry)
        while pointer.pressed:
            if clock.now < last:
                yield min(clock.tick_after(clock.now), last)
            if self._pointer_owner is not entry:
                return
            share = (clock.now - first) / (last - first) if last > first else 1.0
            self._runtime.cascade(partial(move, share))
            if clock.now >= last:
                return

    def _start_pixel(self, entry: Drag) -> Any:
        if not isinstance(entry.target, str | Node):
            return entry.target
        aim = self._pointer.aim
        return _pixel_of(aim.hit.point if aim.hit else aim.matrix[:3, 3], self._runtime.camera())

    def _move_in_picture(self, start: Pixel, end: Pixel, share: float) -> None:
        x, y = np.add(start, np.subtract(end, start) * share)
        camera, pointer = self._runtime.camera(), self._pointer
        if len(pointer.trackers) < len(pointer.pressed):  # A TouchSensor or an Anchor has to know what it is over.
            pointer.point(self._targeting(camera).at_pixel(x, y))
        pointer.drag_along(camera.ray(x, y))

    def _mover(self, entry: Drag) -> Callable[[float], None]:
        """Return a function that does a fraction of a drag's `move` or `turn`, in the sensor's own coordinates."""
        pointer = self._pointer
        turn = (0.0, 1.0, 0.0, entry.turn) if isinstance(entry.turn, int | float) else entry.turn
        fitting: tuple[type[DragTracker], ...] = (PlaneTracker,)
        if turn:
            fitting = (SphereTracker,) if turn is entry.turn else (SphereTracker, CylinderTracker)
        if pointer.pressed and not any(isinstance(tracker, fitting) for tracker in pointer.trackers):
            found = ", ".join(sensor.kind.name for sensor in pointer.pressed)
            raise CallError(
                f"the drag at time {entry.time:g} does not suit its sensor: {found}\n"
                "`move` is for a PlaneSensor, `turn` for a CylinderSensor or a SphereSensor, and `to` for any"
            )

        def move(share: float) -> None:
            for tracker in pointer.trackers:
                if isinstance(tracker, PlaneTracker) and entry.move:
                    point = tracker.start + np.array([*entry.move, 0.0]) * share
                    pointer.drag_to(tracker, point, tracker.follow(point))
                elif isinstance(tracker, SphereTracker | CylinderTracker) and isinstance(tracker, fitting) and turn:
                    part = (*turn[:3], turn[3] * share)
                    output = tracker.turn(part) if isinstance(tracker, SphereTracker) else tracker.turn(part[3])
                    pointer.drag_to(tracker, rotation_matrix(part) @ tracker.start, output)

        return move


def _pixel_of(point: Floats, camera: Camera) -> Floats:
    x, y, z = transform_points(camera.from_world, point)
    depth = 1 if camera.orthographic or z >= 0 else -z
    across = np.array([x, -y]) / camera.half_sizes / depth
    pixel: Floats = (across + 1) * camera.size / 2 - 0.5
    return pixel
