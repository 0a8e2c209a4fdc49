"""The pointing device, and the events of the sensors under it (4.6.7.5)."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from vrmltool.geometry.arrays import Floats
from vrmltool.geometry.transforms import transform_normals, transform_points
from vrmltool.scene import Node
from vrmltool.schema import FieldSpec
from vrmltool.simulation.aiming import NOTHING, Aim, is_enabled
from vrmltool.simulation.clock import Clock
from vrmltool.simulation.drags import GRIPS, Grip
from vrmltool.simulation.network import Delivery, Network
from vrmltool.view import Ray
from vrmltool.view.vectors import Z, inverse


class Pointer:
    def __init__(self, network: Network, clock: Clock, follow_link: Callable[[Node], None]) -> None:
        self.aim = NOTHING
        self.pressed: dict[Node, Grip | None] = {}  # the sensors that have grabbed it
        self._network = network
        self._clock = clock
        self._follow_link = follow_link
        self._over: list[Node] = []
        self._to_sensors: Floats = np.eye(4)  # as it was at the press

    @property
    def grips(self) -> list[Grip]:
        return [grip for grip in self.pressed.values() if grip]

    def behaviour(self, node: Node, spec: FieldSpec) -> Delivery | None:
        return partial(self._set_enabled, node) if spec.name == "enabled" else None

    def _set_enabled(self, sensor: Node, enabled: bool) -> None:
        self._network.emit(sensor, "enabled", enabled)
        if not enabled:
            self._over = [each for each in self._over if each is not sensor]
            if sensor in self.pressed:
                del self.pressed[sensor]
                self._network.emit(sensor, "isActive", False)

    def point(self, aim: Aim) -> None:
        """While the pointer is grabbed, other sensors hear nothing."""
        self.aim = aim
        before = self._over
        self._over = [sensor for sensor in aim.sensors if sensor in self.pressed or not self.pressed]
        for sensor in _touch_sensors(before):
            if sensor not in self._over:
                self._network.emit(sensor, "isOver", False)
        for sensor in _touch_sensors(self._over):
            if sensor not in before:
                self._network.emit(sensor, "isOver", True)
            if aim.hit:
                local = inverse(aim.matrix)
                self._send_vector(sensor, "hitPoint_changed", transform_points(local, aim.hit.point))
                self._send_vector(sensor, "hitNormal_changed", transform_normals(local, aim.hit.normal[None])[0])
                self._send_vector(sensor, "hitTexCoord_changed", aim.hit.texture_coordinate)

    def press(self) -> None:
        self._to_sensors = local = inverse(self.aim.matrix)
        start = transform_points(local, self.aim.hit.point) if self.aim.hit else Z
        for sensor in filter(is_enabled, self._over):
            grip = GRIPS.get(sensor.kind.name)
            self.pressed[sensor] = grip(sensor, start, local[:3, :3] @ self.aim.bearing) if grip else None
            if sensor.kind.name != "Anchor":
                self._network.emit(sensor, "isActive", True)

    def drag_along(self, ray: Ray) -> None:
        origin, direction = transform_points(self._to_sensors, ray.origin), self._to_sensors[:3, :3] @ ray.direction
        for grip in self.grips:
            if (point := grip.track(origin, direction)) is not None:
                self.drag_to(grip, point, grip.follow(point))

    def drag_to(self, grip: Grip, point: Floats, output: Any) -> None:
        self._send_vector(grip.sensor, "trackPoint_changed", point)
        self._send_vector(grip.sensor, grip.output, output)

    def release(self) -> None:
        pressed, self.pressed = self.pressed, {}
        for sensor, grip in pressed.items():
            if sensor.kind.name == "Anchor":
                if sensor in self._over:
                    self._follow_link(sensor)
                continue
            self._network.emit(sensor, "isActive", False)
            if grip is None:
                if sensor in self._over:
                    self._network.emit(sensor, "touchTime", self._clock.timestamp)
            elif sensor["autoOffset"] and grip.offset is not None and np.isfinite(grip.offset).all():
                self._network.emit(sensor, "offset", grip.offset)

    def _send_vector(self, sensor: Node, name: str, numbers: Any) -> None:
        if np.isfinite(numbers).all():
            self._network.emit(sensor, name, tuple(map(float, numbers)))


def _touch_sensors(sensors: list[Node]) -> list[Node]:
    return [sensor for sensor in sensors if sensor.kind.name == "TouchSensor"]
