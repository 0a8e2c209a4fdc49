"""VRML 1.0's five transformation nodes as the fields of a VRML97 Transform.

VRML97 has no negative scale. A mirroring is therefore split into a proper transformation and
the mirroring of x, which moves down past later transformations until it is baked into a shape.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from vrmltool.scene import Node
from vrmltool.scene.node import Origin
from vrmltool.upgrading.matrices import (
    HUGE,
    IDENTITY,
    NO_ROTATION,
    POSITION_DIGITS,
    Matrix,
    Vector,
    decompose,
    rotation_matrix,
    thickened,
    tidy_vector,
    unit_axis,
)
from vrmltool.upgrading.output import Output

TRANSFORMATIONS = frozenset({"MatrixTransform", "Rotation", "Scale", "Transform", "Translation"})
ZERO, ONE = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)
MIRROR = np.array([-1.0, 1.0, 1.0])
FLATTENS = "a scale of 0 is not allowed; a very small one stands for it"
_FIELDS = {
    "translation": ("translation", ZERO),
    "rotation": ("rotation", NO_ROTATION),
    "scaleFactor": ("scale", ONE),
    "scaleOrientation": ("scaleOrientation", NO_ROTATION),
    "center": ("center", ZERO),
}


@dataclass(slots=True, eq=False)
class Step:
    """A transformation of all that follows it."""

    fields: dict[str, Any]  # of a Transform, without defaults
    source: Node
    origins: dict[str, Origin]
    name: str | None = None
    remark: str | None = None


class Placement:
    """Several steps, multiplied out."""

    def __init__(self) -> None:
        self.linear: Matrix = IDENTITY
        self.offset: Vector = ZERO
        self._decomposed: dict[str, Vector] | None = {}

    def add(self, fields: dict[str, Any]) -> None:
        shift = fields.get("translation", ZERO)
        if len(fields) == ("translation" in fields):
            self.offset = self.point(shift)
            return
        axes = rotation_matrix(fields["scaleOrientation"]) if "scaleOrientation" in fields else IDENTITY
        linear = rotation_matrix(fields.get("rotation", NO_ROTATION)) @ (axes * fields.get("scale", ONE)) @ axes.T
        center = np.array(fields.get("center", ZERO))
        self.offset = self.point(shift + (center - linear @ center))
        self.linear = np.clip(self.linear @ linear, -HUGE, HUGE)
        self._decomposed = None

    def point(self, local: Any) -> Vector:
        x, y, z = local if self.linear is IDENTITY else (self.linear @ local).tolist()
        return (self.offset[0] + x, self.offset[1] + y, self.offset[2] + z)

    def fields(self) -> dict[str, Any]:
        if self._decomposed is None:
            self._decomposed = decompose(self.linear)
        translation = tidy_vector(self.offset, POSITION_DIGITS)
        return {"translation": translation, **self._decomposed} if any(translation) else dict(self._decomposed)


def mirrored_point(point: Vector) -> Vector:
    return (0.0 - point[0], point[1], point[2])


def mirrored_rotation(rotation: Vector) -> Vector:
    return (rotation[0], 0.0 - rotation[1], 0.0 - rotation[2], rotation[3]) if rotation[3] else rotation


def step_of(node: Node, mirrored: bool, output: Output) -> tuple[Step, bool]:
    """The step, and whether x is mirrored after it."""
    step = Step({}, node, {}, node.name)
    mirrors = _read_matrix(step, output) if node.kind.name == "MatrixTransform" else _read_fields(step, output)
    if mirrored:
        for name, value in step.fields.items():
            if name != "scale":
                step.fields[name] = mirrored_rotation(value) if len(value) == 4 else mirrored_point(value)
    return step, mirrored != mirrors


def _read_fields(step: Step, output: Output) -> bool:
    node, fields = step.source, step.fields
    for given, value in node.values.items():
        if given in _FIELDS:
            name, default = _FIELDS[given]
            if len(value) == 4:
                value = unit_axis(value)
            if value != default:
                fields[name] = value
                if output.to_file and (origin := node.origin(given)):
                    step.origins[name] = origin
    scale = fields.get("scale")
    if scale is None:
        fields.pop("scaleOrientation", None)
        if "rotation" not in fields:
            fields.pop("center", None)
    if scale is None or min(scale) > 0:
        return False

    if not all(scale):
        _approximate(step, FLATTENS, "scaleFactor", output)
    sizes = thickened([abs(each) for each in scale])
    fields["scale"] = tuple(-size if each < 0 else size for size, each in zip(sizes, scale, strict=True))
    placement = Placement()
    placement.add(fields)
    return _set_from_matrix(step, placement.linear, tidy_vector(placement.offset, POSITION_DIGITS))


def _read_matrix(step: Step, output: Output) -> bool:
    matrix = np.array(step.source["matrix"]).reshape(4, 4).T
    weight = matrix[3, 3]
    if abs(weight) < 1 / HUGE or np.abs(matrix[3, :3]).max() > 1e-6 * abs(weight):
        _approximate(step, "the perspective part of a matrix is left out", "matrix", output)
        weight = 1
    linear = np.clip(matrix[:3, :3] / weight, -HUGE, HUGE)
    if not np.linalg.det(linear):
        _approximate(step, FLATTENS, "matrix", output)
    offset = tuple(matrix[:3, 3].tolist()) if weight == 1 else tidy_vector(matrix[:3, 3] / weight, POSITION_DIGITS)
    return _set_from_matrix(step, linear, offset)


def _set_from_matrix(step: Step, linear: Matrix, offset: Vector) -> bool:
    mirrors = bool(np.linalg.det(linear) < 0)
    step.fields = {"translation": offset} if any(offset) else {}
    step.fields.update(decompose(linear * MIRROR if mirrors else linear))
    return mirrors


def _approximate(step: Step, message: str, field: str, output: Output) -> None:
    output.warn(step.source, message, field)
    step.remark = message
