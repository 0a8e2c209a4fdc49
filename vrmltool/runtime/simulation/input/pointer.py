"""Keeps the state of the pointing device, and sends the events of the sensors under it (4.6.7.5)."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from vrmltool.common.maths import Floats, Z, inverse, transform_normals, transform_points
from vrmltool.language.scene import Node
from vrmltool.language.schema import FieldSpec, Trait
from vrmltool.model.snapshot import Ray
from vrmltool.runtime.simulation.events.router import Delivery, Router
from vrmltool.runtime.simulation.input.drags import TRACKERS, DragTracker
from vrmltool.runtime.simulation.input.targeting import NOTHING, PointerTarget, is_enabled
from vrmltool.runtime.simulation.timing.clock import Clock


class Pointer:
    def __init__(self, router: Router, clock: Clock, follow_link: Callable[[Node], None]) -> None:
        self.aim = NOTHING
        self.pressed: dict[Node, DragTracker | None] = {}  # The sensors that have grabbed the pointer.
        self._router = router
        self._clock = clock
        self._follow_link = follow_link
        self._over: list[Node] = []
        self._to_sensors: Floats = np.eye(4)  # From the world to the sensors' coordinates at the press.

    @property
    def trackers(self) -> list[DragTracker]:
        return [tracker for tracker in self.pressed.values() if tracker]

    def behaviour(self, node: Node, spec: FieldSpec) -> Delivery | None:
        return partial(self._set_enabled, node) if spec.name == "enabled" else None

    def _set_enabled(self, sensor: Node, enabled: bool) -> None:
        self._router.emit(sensor, "enabled", enabled)
        if not enabled:
            self._over = [other for other in self._over if other is not sensor]
            if sensor in self.pressed:
                del self.pressed[sensor]
                self._router.emit(sensor, "isActive", False)

    def point(self, aim: PointerTarget) -> None:
        """Move the pointer onto a target. While the pointer is grabbed, other sensors get no events."""
        self.aim = aim
        before = self._over
        self._over = [sensor for sensor in aim.sensors if sensor in self.pressed or not self.pressed]
        for sensor in _touch_sensors(before):
            if sensor not in self._over:
                self._router.emit(sensor, "isOver", False)
        for sensor in _touch_sensors(self._over):
            if sensor not in before:
                self._router.emit(sensor, "isOver", True)
            if aim.hit:
                local = inverse(aim.matrix)
                self._send_vector(sensor, "hitPoint_changed", transform_points(local, aim.hit.point))
                self._send_vector(sensor, "hitNormal_changed", transform_normals(local, aim.hit.normal[None])[0])
                self._send_vector(sensor, "hitTexCoord_changed", aim.hit.texture_coordinate)

    def press(self) -> None:
        self._to_sensors = local = inverse(self.aim.matrix)
        start = transform_points(local, self.aim.hit.point) if self.aim.hit else Z
        for sensor in filter(is_enabled, self._over):
            tracker = TRACKERS.get(sensor.kind.name)
            self.pressed[sensor] = tracker(sensor, start, local[:3, :3] @ self.aim.bearing) if tracker else None
            if Trait.ANCHOR not in sensor.kind.traits:
                self._router.emit(sensor, "isActive", True)

    def drag_along(self, ray: Ray) -> None:
        origin = transform_points(self._to_sensors, ray.origin)
        direction = self._to_sensors[:3, :3] @ ray.direction
        for tracker in self.trackers:
            point = tracker.track(origin, direction)
            if point is not None:
                self.drag_to(tracker, point, tracker.follow(point))

    def drag_to(self, tracker: DragTracker, point: Floats, output: Any) -> None:
        self._send_vector(tracker.sensor, "trackPoint_changed", point)
        self._send_vector(tracker.sensor, tracker.output, output)

    def release(self) -> None:
        pressed, self.pressed = self.pressed, {}
        for sensor, tracker in pressed.items():
            if Trait.ANCHOR in sensor.kind.traits:
                if sensor in self._over:
                    self._follow_link(sensor)
                continue
            self._router.emit(sensor, "isActive", False)
            if tracker is None:
                if sensor in self._over:
                    self._router.emit(sensor, "touchTime", self._clock.timestamp)
            elif sensor["autoOffset"] and tracker.offset is not None and np.isfinite(tracker.offset).all():
                self._router.emit(sensor, "offset", tracker.offset)

    def _send_vector(self, sensor: Node, name: str, numbers: Any) -> None:
        if np.isfinite(numbers).all():
            self._router.emit(sensor, name, tuple(map(float, numbers)))


def _touch_sensors(sensors: list[Node]) -> list[Node]:
    return [sensor for sensor in sensors if sensor.kind.name == "TouchSensor"]
