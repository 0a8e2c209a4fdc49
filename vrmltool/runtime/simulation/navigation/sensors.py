"""Runs the sensors that watch the viewer: ProximitySensor, VisibilitySensor and Collision."""

from typing import Any

import numpy as np

from vrmltool.common.maths import Floats, rigid, rotation_of_matrix
from vrmltool.language.scene import Node
from vrmltool.language.scene.graph import below
from vrmltool.language.scene.node import reachable
from vrmltool.language.schema import Trait
from vrmltool.model.snapshot import Camera, Draws, ViewBuilder
from vrmltool.model.snapshot.collision import colliding
from vrmltool.runtime.simulation.events.router import Router
from vrmltool.runtime.simulation.lifecycle.registry import NodeSet
from vrmltool.runtime.simulation.navigation.viewer import Viewer
from vrmltool.runtime.simulation.timing.clock import MICROSECOND, Clock

ROUNDING = 1e-9  # A viewer this near to a box is inside it, and one who has moved by less has not moved.


class EnvironmentalSensors:
    def __init__(self, views: ViewBuilder, router: Router, clock: Clock, viewer: Viewer) -> None:
        self.regions = NodeSet()
        self.collisions = NodeSet()
        self.watched: set[Node] = set()  # The nodes whose changes a sensor could notice.
        self.crossing: int | None = None  # When the viewer's path next enters or leaves a ProximitySensor.
        self.detects_collisions = True
        self._views = views
        self._router = router
        self._clock = clock
        self._viewer = viewer
        self._matrices = viewer.matrices
        self._stacks = viewer.stacks
        self._placed: dict[Node, None] = {}  # The region sensors that stand in the hierarchy.
        self._inside: dict[Node, Floats | None] = {}  # Each active sensor, with the viewer's last place in it.
        self._collidable: set[Node] = set()  # The relevant Collision nodes, with all nodes within and above them.
        self._obstacles: tuple[Any, Draws] | None = None
        self._touching: set[Node] = set()
        self._last_place: tuple[int, Floats] = (-1, np.zeros(3))  # The viewer's count of jumps, and its position.

    @property
    def has_sensors(self) -> bool:
        return bool(self._placed or self._collidable or self._inside)

    def refresh(self) -> None:
        """Work out what must be watched, after the hierarchy, the routes or the bound Viewpoint have changed."""
        self._placed = dict.fromkeys(filter(self._matrices.parents, self.regions))
        # Finding collisions takes a walk of the scene, so it is done only if the viewer moves or the event is routed.
        outlet = self._router.outlet
        relevant = [node for node in self.collisions if self._viewer.has_moved or outlet(node, "collideTime").inlets]
        self._collidable = {*reachable(relevant, below), *self._matrices.above(relevant)}
        self._obstacles = None
        self.watched = {*self.regions, *self._collidable}
        if self.watched:
            self.watched.update(self._viewer.moved_by(), self._matrices.above(self._placed))

    def sense(self, *, sampling: bool = False) -> None:
        """Send the events for what has changed. In a sample a ProximitySensor follows the viewer, and no more."""
        if not self.has_sensors:
            self.crossing = None
            return
        eye = self._viewer.eye()
        crossings = []
        for sensor in {**self._inside, **self._placed}:
            if sensor.kind.name == "ProximitySensor":
                inverses = self._matrices.inverses(sensor, eye)
                if not (sensor["enabled"] and min(sensor["size"]) > 0):
                    inverses = inverses[:0]
                self._sense_proximity(sensor, inverses, eye, sampling)
                crossings.append(self._next_crossing(sensor, inverses, eye))
            elif not sampling:
                self._set_active(sensor, sensor["enabled"] and self._sees(sensor, eye))
        if not sampling:
            self.crossing = min((moment for moment in crossings if moment), default=None)
            if self._collidable:
                self._sense_collisions(eye)

    def _set_active(self, sensor: Node, active: bool) -> None:
        if active == (sensor in self._inside):
            return
        if active:
            self._inside[sensor] = None
        else:
            del self._inside[sensor]
        if not sensor["enabled"]:  # A disabled sensor sends nothing.
            sensor.store("isActive", False)
            return
        self._router.emit(sensor, "isActive", active)
        self._router.emit(sensor, "enterTime" if active else "exitTime", self._clock.timestamp)

    def _sense_proximity(self, sensor: Node, inverses: Floats, eye: Camera, sampling: bool) -> None:
        """Update a ProximitySensor. `inverses` lead from the world to each of its coordinate systems."""
        # 1. Find the viewer's place in the first of the sensor's boxes that holds the viewer.
        offsets = inverses[:, :3] @ eye.matrix[:, 3] - sensor["center"]
        (holding,) = (np.abs(offsets) <= np.multiply(sensor["size"], 0.5 + ROUNDING)).all(axis=1).nonzero()
        here = inverses[holding[0]] @ eye.matrix if len(holding) else None
        # 2. Send the events of an entry or an exit.
        was_inside = sensor in self._inside
        last = self._inside.get(sensor)
        if not sampling:
            self._set_active(sensor, here is not None)
        # 3. Send the viewer's place, if the viewer has moved within the box, entered it or left it.
        if here is None and was_inside and len(inverses):
            here = inverses[0] @ eye.matrix  # The position is sent at the exit too (6.38).
        if here is None or not (was_inside or sensor in self._inside) or not np.isfinite(here).all():
            return
        if last is not None and sensor in self._inside and np.abs(here - last).max() <= ROUNDING:
            return
        self._router.emit(sensor, "position_changed", tuple(here[:3, 3].tolist()))
        self._router.emit(sensor, "orientation_changed", rotation_of_matrix(rigid(here)))
        if not sampling and sensor in self._inside:
            self._inside[sensor] = here

    def _next_crossing(self, sensor: Node, inverses: Floats, eye: Camera) -> int | None:
        """Return when the viewer's path next crosses the box, so that events are exact and no thin box is missed."""
        heading = self._viewer.heading
        if heading is None:
            return None
        waypoint, arrival = heading
        # 1. Put the two ends of the path in the coordinates of each box.
        start = inverses[:, :3] @ [*eye.position, 1] - sensor["center"]
        end = inverses[:, :3] @ [*waypoint, 1] - sensor["center"]
        # 2. Find the share of the path at which it meets each face's plane, and so enters and leaves each box.
        face_offsets = np.outer((-0.5, 0.5), sensor["size"])[:, None] * (1 + 2 * ROUNDING)
        faces = (face_offsets - start) / (end - start)
        entry = np.nanmax(faces.min(axis=0), 1, initial=-1)
        leaving = np.nanmin(faces.max(axis=0), 1, initial=2)
        # 3. Take the first crossing that lies on the path, and round its moment up to a microsecond.
        shares = np.where(entry > 0, entry, leaving)
        shares = shares[(entry <= leaving) & (shares >= 0) & (shares <= 1)]
        if not len(shares):
            return None
        now = self._clock.now
        crossing = now + int(shares.min() * (arrival - now))
        return (crossing // MICROSECOND + 1) * MICROSECOND

    def _sees(self, sensor: Node, eye: Camera) -> bool:
        """Whether the box may be in view at any of its places. The test errs towards yes, as 6.54 allows."""
        planes = eye.planes()
        farthest = self._stacks.navigation.visibility_limit * eye.scale
        if farthest > 0:
            planes = np.vstack([planes, -eye.from_world[2] - (0, 0, 0, farthest)])
        planes = planes @ self._matrices.matrices(sensor, eye)
        nearest = planes @ [*sensor["center"], 1] - np.abs(planes[..., :3]) @ np.abs(sensor["size"]) / 2
        return bool((nearest <= 0).all(axis=1).any())

    def _sense_collisions(self, eye: Camera) -> None:
        follows_viewer = any(Trait.VIEW_DEPENDENT in node.kind.traits for node in self._collidable)
        revisions = sum(node.revision for node in self._collidable)
        state = revisions, (eye.matrix.tobytes() if follows_viewer else None)
        if self._obstacles is None or self._obstacles[0] != state:
            self._obstacles = state, self._views.obstacles(eye)
        last_jumps, last_position = self._last_place
        start = last_position if last_jumps == self._viewer.jumps else eye.position
        self._last_place = self._viewer.jumps, eye.position
        radius = self._stacks.navigation.avatar_radius * eye.scale
        draws = colliding(self._obstacles[1], start, eye.position, radius) if self.detects_collisions else ()
        groups: dict[Node, None] = {}
        for draw in draws:
            for place in draw.placement.path():
                if place.node:
                    groups[place.node] = None
        for node in groups:
            if node in self.collisions and node not in self._touching:
                self._router.emit(node, "collideTime", self._clock.timestamp)
        self._touching = set(groups)
