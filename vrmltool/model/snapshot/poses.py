"""The motion of a node relative to its parent, in the terms of a Transform, for formats that keep the hierarchy."""

from vrmltool.common.maths import NO_ROTATION, Vector, inverse, rotation_of_matrix
from vrmltool.language.scene.hierarchy import TRANSFORM_FIELDS
from vrmltool.language.schema import Trait
from vrmltool.model.snapshot.placement import Placement

Pose = tuple[float, ...]  # The numbers of a Transform's five fields. These slices pick them out.
TRANSLATION = slice(0, 3)
ROTATION = slice(3, 7)
SCALE = slice(7, 10)
ORIENTATION = slice(10, 14)
CENTER = slice(14, 17)


def pose_of(group: Placement) -> Pose | None:
    """Return how a group moves its children relative to its parent, or None if its type never does."""
    node, parent = group.node, group.parent
    if node and Trait.TRANSFORM in node.kind.traits:
        numbers: list[float] = []
        for name in TRANSFORM_FIELDS:
            numbers.extend(node[name])
        return tuple(numbers)
    if node and parent and Trait.BILLBOARD in node.kind.traits:
        return rigid_pose((0, 0, 0), rotation_of_matrix((inverse(parent.matrix) @ group.matrix).round(12)))
    return None


def rigid_pose(translation: Vector, rotation: Vector) -> Pose:
    return (*translation, *rotation, 1.0, 1.0, 1.0, *NO_ROTATION, 0.0, 0.0, 0.0)
