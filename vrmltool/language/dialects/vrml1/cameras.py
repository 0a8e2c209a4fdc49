"""Cameras become Viewpoints at the top of the world.

VRML97 binds the first Viewpoint of a file, and allows none under a Switch or an LOD (4.6.10).
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from vrmltool.common.maths import NO_ROTATION, rotation_matrix
from vrmltool.language.dialects.vrml1.factory import NodeFactory, copy_origin
from vrmltool.language.dialects.vrml1.matrices import (
    HUGE,
    IDENTITY,
    POSITION_DIGITS,
    Vector,
    axis_and_angle,
    tidy,
    tidy_vector,
    unit_axis,
)
from vrmltool.language.dialects.vrml1.transformations import ZERO, CombinedTransform, mirrored_point, mirrored_rotation
from vrmltool.language.scene import Node

CAMERAS = frozenset({"OrthographicCamera", "PerspectiveCamera"})
NARROWEST = 1e-6
WIDEST = 3.14159
USUAL_ANGLE = 0.785398


@dataclass(frozen=True, slots=True)
class PlacedCamera:
    """A VRML 1.0 camera with its position and orientation in the coordinates of some enclosing group."""

    source: Node
    position: Vector
    orientation: Vector
    scale: float = 1.0
    traversed: bool = True  # False under a Switch that chooses something else

    @classmethod
    def of(cls, node: Node, mirrored: bool) -> "PlacedCamera":
        position = node["position"]
        orientation = unit_axis(node["orientation"])
        if mirrored:
            return cls(node, mirrored_point(position), mirrored_rotation(orientation))
        return cls(node, position, orientation)

    def placed(self, combined: CombinedTransform) -> "PlacedCamera":
        """The camera in the coordinates that hold before the transformations."""
        if combined.linear is IDENTITY and combined.offset == ZERO:
            return self
        moved = replace(self, position=tidy_vector(combined.point(self.position), POSITION_DIGITS))
        if combined.linear is IDENTITY:
            return moved
        _, up, back = (combined.linear @ rotation_matrix(self.orientation)).T
        right = np.cross(up, back)
        axes = np.stack([right, np.cross(back, right), back], axis=1)
        lengths = np.linalg.norm(axes, axis=0)
        orientation = axis_and_angle(axes / lengths) if lengths.all() else NO_ROTATION
        return replace(moved, orientation=orientation, scale=min(HUGE, self.scale * float(np.linalg.norm(up))))


def viewpoints(cameras: list[PlacedCamera], factory: NodeFactory) -> list[Node]:
    """A Viewpoint for each distinct camera. The one that a VRML 1.0 browser starts with comes first."""
    ordered = sorted(cameras, key=lambda camera: not camera.traversed)
    distinct = dict.fromkeys(replace(camera, traversed=True) for camera in ordered)
    return [_viewpoint(camera, factory) for camera in distinct]


def _viewpoint(camera: PlacedCamera, factory: NodeFactory) -> Node:
    source = camera.source
    values = {"position": camera.position, "orientation": camera.orientation}
    made = factory.make("Viewpoint", source, values, source.name)
    if source.name:  # A browser lists only the Viewpoints that have a description.
        made.values["description"] = source.name
    if source.kind.name == "PerspectiveCamera":
        angle = source["heightAngle"]
        made.values["fieldOfView"] = angle if 0 < angle < math.pi else USUAL_ANGLE
        copy_origin(made, "fieldOfView", source, "heightAngle")
        return made

    height = abs(source["height"])
    distance = abs(source["focalDistance"])
    made.values["fieldOfView"] = tidy(min(max(2 * math.atan2(height / 2, distance), NARROWEST), WIDEST), 6)
    made.annotate().orthographic_height = height * camera.scale or None
    message = f"an orthographic camera of height {height:g} becomes a perspective that shows as much at focalDistance"
    factory.approximate_in_file(source, made, message)
    return made
