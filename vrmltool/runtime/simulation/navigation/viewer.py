"""Tracks where the viewer is: at the bound Viewpoint, apart from it by an offset (6.53), or on a given path."""

from bisect import bisect_right, insort
from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import IDENTITY, Floats, Rotation, Y, compose, facing, rotation_of_matrix, slerp
from vrmltool.language.scene import Node
from vrmltool.model.snapshot import Camera
from vrmltool.model.snapshot.camera import default_camera, viewpoint_of
from vrmltool.runtime.simulation.navigation.matrices import WorldMatrices
from vrmltool.runtime.simulation.navigation.stacks import BindingStacks
from vrmltool.runtime.simulation.options import Waypoint
from vrmltool.runtime.simulation.timing.clock import Clock, nanoseconds


class Leg(NamedTuple):
    """The stretch of the viewer's path between two waypoints, with the orientation at each end."""

    start: Waypoint
    start_turn: Rotation
    end: Waypoint
    end_turn: Rotation


class Viewer:
    """The viewer that sensors see. It is where the standard puts it, even if the picture frames the whole scene."""

    def __init__(self, size: tuple[int, int], stacks: BindingStacks, matrices: WorldMatrices, clock: Clock) -> None:
        self.jumps = 0  # How often the viewer has changed place without passing through what lies between.
        self._size = size
        self.stacks = stacks
        self.matrices = matrices
        self._clock = clock
        self._offset: Floats | None = None
        self._saved_offsets: dict[Node | None, Floats | None] = {}  # The offset at which each Viewpoint was left.
        self._path: list[Waypoint] = []
        self._leg: Leg | None = None
        stacks.on_viewpoint_change = self._change_viewpoint

    @property
    def has_moved(self) -> bool:
        """Whether the viewer is anywhere but at the viewpoint."""
        return self._leg is not None or self._offset is not None

    @property
    def heading(self) -> tuple[Floats, int] | None:
        """The next waypoint's position and moment, or None if the viewer is not on a path."""
        return (np.array(self._leg.end.position), nanoseconds(self._leg.end.time)) if self._leg else None

    def moved_by(self) -> list[Node]:
        """Return the nodes whose changes move the viewer."""
        viewpoint = self.stacks.top("Viewpoint")
        if viewpoint is None:
            return []
        return [viewpoint, *self.matrices.above([viewpoint])]

    def eye(self) -> Camera:
        camera = self.at(self.stacks.top("Viewpoint"))
        if self._leg:
            start, start_turn, end, end_turn = self._leg
            first, last = nanoseconds(start.time), nanoseconds(end.time)
            share = (self._clock.now - first) / (last - first)
            position = np.add(start.position, np.subtract(end.position, start.position) * share)
            return camera.moved(compose(position, slerp(start_turn, end_turn, share)))
        return camera if self._offset is None else camera.moved(camera.matrix @ self._offset)

    def plan(self, waypoint: Waypoint) -> None:
        insort(self._path, waypoint, key=_moment)

    def arrive(self, waypoint: Waypoint) -> None:
        """Put the viewer at a waypoint, and set out for the next."""
        if self._leg is None or self._leg.end is not waypoint:
            self.jumps += 1
        turn = _direction(waypoint, rotation_of_matrix(self.eye().matrix))
        self._offset = self.at(self.stacks.top("Viewpoint")).from_world @ compose(waypoint.position, turn)
        ahead = bisect_right(self._path, self._clock.now, key=_moment)
        following = self._path[ahead] if ahead < len(self._path) else None
        self._leg = Leg(waypoint, turn, following, _direction(following, turn)) if following else None

    def jump_to(self, matrix: Floats) -> None:
        """Put the viewer at a place in the world. A path that the viewer is following is not changed."""
        self._offset = self.at(self.stacks.top("Viewpoint")).from_world @ matrix
        self.jumps += 1

    def return_to_viewpoint(self) -> None:
        self._offset = None
        self.jumps += 1

    def at(self, viewpoint: Node | None) -> Camera:
        """Return the camera of a viewer who stands at the viewpoint, bound or not."""
        if viewpoint is None:
            return default_camera(self._size)
        return viewpoint_of(viewpoint, next(iter(self.matrices.matrices(viewpoint)), IDENTITY)).camera(self._size)

    def _change_viewpoint(self, before: Node | None, after: Node | None, popped: bool, jumping: bool) -> None:
        self._saved_offsets[before] = self._offset
        if jumping:
            self._offset = self._saved_offsets.get(after) if popped else None
            self.jumps += 1
        else:
            staying = self.at(before).matrix
            if self._offset is not None:
                staying = staying @ self._offset
            self._offset = self.at(after).from_world @ staying


def _moment(waypoint: Waypoint) -> int:
    return nanoseconds(waypoint.time)


def _direction(waypoint: Waypoint, otherwise: Rotation) -> Rotation:
    if waypoint.look_at is not None:
        return rotation_of_matrix(facing(np.subtract(waypoint.position, waypoint.look_at), Y))
    return waypoint.orientation or otherwise
