"""Maps the pointer's motion to the output of a PlaneSensor, CylinderSensor or SphereSensor, in its own coordinates."""

import math
from typing import Any, ClassVar

import numpy as np

from vrmltool.common.maths import (
    Floats,
    Y,
    Z,
    clamp,
    quaternion_of,
    quaternion_product,
    rotation_between,
    rotation_of,
    unit,
)
from vrmltool.language.scene import Node

GRAZING = 1e-9


class DragTracker:
    """Follows one sensor from the press to the release. Its geometry was hit at `start`, along `bearing`."""

    output: ClassVar[str] = "rotation_changed"

    def __init__(self, sensor: Node, start: Floats, bearing: Floats) -> None:
        self.sensor = sensor
        self.start = start
        self.bearing = bearing
        self.offset: Any = None  # What autoOffset will set, once there has been motion.

    def track(self, origin: Floats, direction: Floats) -> Floats | None:
        """Return where a ray meets the sensor's plane, cylinder or sphere, or comes nearest to it."""
        raise NotImplementedError

    def follow(self, point: Floats) -> Any:
        """Return the sensor's output for a point on that surface."""
        raise NotImplementedError


class PlaneTracker(DragTracker):
    output = "translation_changed"

    def track(self, origin: Floats, direction: Floats) -> Floats | None:
        return _on_plane(origin, direction, self.start, Z)

    def follow(self, point: Floats) -> Any:
        x, y, z = (point - self.start + self.sensor["offset"]).tolist()
        low, high = self.sensor["minPosition"], self.sensor["maxPosition"]
        self.offset = _clamped(x, low[0], high[0]), _clamped(y, low[1], high[1]), z
        return self.offset


class CylinderTracker(DragTracker):
    _angle = 0.0  # The angle since the press, which goes on growing past a half turn.

    def track(self, origin: Floats, direction: Floats) -> Floats | None:
        if math.acos(min(abs(unit(self.bearing)[1]), 1.0)) < self.sensor["diskAngle"]:
            return _on_plane(origin, direction, self.start, Y)
        return _on_round(origin, direction, self.start, self.bearing, np.array([1.0, 0.0, 1.0]))

    def follow(self, point: Floats) -> Any:
        angle = math.atan2(point[0], point[2]) - math.atan2(self.start[0], self.start[2])
        return self.turn(self._angle + math.remainder(angle - self._angle, math.tau))

    def turn(self, angle: float) -> Any:
        self._angle = angle
        self.offset = _clamped(angle + self.sensor["offset"], self.sensor["minAngle"], self.sensor["maxAngle"])
        return 0.0, 1.0, 0.0, self.offset


class SphereTracker(DragTracker):
    def track(self, origin: Floats, direction: Floats) -> Floats | None:
        return _on_round(origin, direction, self.start, self.bearing, np.ones(3))

    def follow(self, point: Floats) -> Any:
        return self.turn(rotation_between(self.start, point))

    def turn(self, rotation: Any) -> Any:
        self.offset = rotation_of(quaternion_product(quaternion_of(rotation), quaternion_of(self.sensor["offset"])))
        return self.offset


TRACKERS = {"PlaneSensor": PlaneTracker, "CylinderSensor": CylinderTracker, "SphereSensor": SphereTracker}


def _clamped(value: float, low: float, high: float) -> float:
    return value if low > high else clamp(value, low, high)


def _on_plane(origin: Floats, direction: Floats, through: Floats, normal: Floats) -> Floats | None:
    slope = unit(direction) @ normal
    if not abs(slope) > GRAZING:
        return None
    distance = (through - origin) @ normal / slope
    return origin + unit(direction) * distance if distance >= 0 else None


def _on_round(origin: Floats, direction: Floats, start: Floats, bearing: Floats, axes: Floats) -> Floats | None:
    """Intersect a ray with the sphere or cylinder through `start`, on the side where `start` lies.

    The radius is measured along `axes`.
    """
    radius = np.linalg.norm(start * axes)
    offset = origin * axes
    heading = unit(direction) * axes
    heading_squared = heading @ heading
    if heading_squared < GRAZING:
        return None
    nearest = -(offset @ heading) / heading_squared
    closest_point = offset + heading * nearest
    depth_squared = radius**2 - closest_point @ closest_point
    if depth_squared < 0:  # The ray misses, so the point stays on the silhouette.
        outline: Floats = (origin + unit(direction) * nearest) * (1 - axes) + unit(closest_point) * radius
        return outline
    side = 1 if (start * axes) @ bearing > 0 else -1
    point: Floats = origin + unit(direction) * (nearest + side * math.sqrt(depth_squared / heading_squared))
    return point
