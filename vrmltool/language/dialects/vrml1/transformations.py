"""Translating VRML 1.0's five transformation nodes into the fields of a VRML97 Transform.

VRML97 has no negative scale. A mirroring is therefore split into a proper transformation and
the mirroring of x, which moves down past later transformations until it is baked into a shape.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from vrmltool.common.maths import NO_ROTATION, rotation_matrix
from vrmltool.language.dialects.vrml1.factory import NodeFactory
from vrmltool.language.dialects.vrml1.matrices import (
    HUGE,
    IDENTITY,
    POSITION_DIGITS,
    Matrix,
    Vector,
    decompose,
    thickened,
    tidy_vector,
    unit_axis,
)
from vrmltool.language.scene import Node
from vrmltool.language.scene.node import Origin

TRANSFORMATIONS = frozenset({"MatrixTransform", "Rotation", "Scale", "Transform", "Translation"})
ZERO = (0.0, 0.0, 0.0)
ONE = (1.0, 1.0, 1.0)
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
class Transformation:
    """One transformation node, which acts on all the siblings that follow it."""

    fields: dict[str, Any]  # The fields of a VRML97 Transform, without those that have their defaults.
    source: Node
    origins: dict[str, Origin]
    name: str | None = None
    remark: str | None = None
    mirrored: bool = False  # Whether x is mirrored before it.

    @property
    def moves(self) -> bool:
        """Whether it stands for a Rotor, a Pendulum or a Shuttle. Its fields are then those at the start."""
        return "keyValue" in self.source.values


class CombinedTransform:
    """The product of several transformations, as a linear part and an offset."""

    def __init__(self) -> None:
        self.linear: Matrix = IDENTITY
        self.offset: Vector = ZERO
        self._decomposed: dict[str, Vector] | None = {}

    def add(self, fields: dict[str, Any]) -> None:
        shift = fields.get("translation", ZERO)
        if not fields or (len(fields) == 1 and "translation" in fields):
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


def transformation_of(node: Node, mirrored: bool, factory: NodeFactory) -> tuple[Transformation, bool]:
    """The Transformation for a node, and whether x is mirrored after it. `mirrored` says whether it was before."""
    transformation = Transformation({}, node, {}, node.name, mirrored=mirrored)
    if node.kind.name == "MatrixTransform":
        mirrors = _read_matrix(transformation, factory)
    else:
        mirrors = _read_fields(transformation, factory)
    if mirrored:
        for name, value in transformation.fields.items():
            if name != "scale":
                transformation.fields[name] = mirrored_rotation(value) if len(value) == 4 else mirrored_point(value)
    return transformation, mirrored != mirrors


def _read_fields(transformation: Transformation, factory: NodeFactory) -> bool:
    """Fill in a transformation from the fields of its node. Returns whether it mirrors."""
    node = transformation.source
    fields = transformation.fields
    for vrml1_name, value in node.values.items():
        if vrml1_name in _FIELDS:
            name, default = _FIELDS[vrml1_name]
            if len(value) == 4:
                value = unit_axis(value)
            if value != default:
                fields[name] = value
                if factory.to_file and (origin := node.peek_origin(vrml1_name)):
                    transformation.origins[name] = origin
    scale = fields.get("scale")
    if scale is None:
        fields.pop("scaleOrientation", None)
        if "rotation" not in fields:
            fields.pop("center", None)
    if scale is None or min(scale) > 0:
        return False

    if not all(scale):
        _approximate(transformation, FLATTENS, "scaleFactor", factory)
    sizes = thickened([abs(factor) for factor in scale])
    fields["scale"] = tuple(-size if factor < 0 else size for size, factor in zip(sizes, scale, strict=True))
    combined = CombinedTransform()
    combined.add(fields)
    return _set_from_matrix(transformation, combined.linear, tidy_vector(combined.offset, POSITION_DIGITS))


def _read_matrix(transformation: Transformation, factory: NodeFactory) -> bool:
    """Fill in a transformation from a MatrixTransform. Returns whether it mirrors."""
    matrix = np.array(transformation.source["matrix"]).reshape(4, 4).T
    weight = matrix[3, 3]
    if abs(weight) < 1 / HUGE or np.abs(matrix[3, :3]).max() > 1e-6 * abs(weight):
        _approximate(transformation, "the perspective part of a matrix is left out", "matrix", factory)
        weight = 1
    linear = np.clip(matrix[:3, :3] / weight, -HUGE, HUGE)
    if not np.linalg.det(linear):
        _approximate(transformation, FLATTENS, "matrix", factory)
    offset = tuple(matrix[:3, 3].tolist()) if weight == 1 else tidy_vector(matrix[:3, 3] / weight, POSITION_DIGITS)
    return _set_from_matrix(transformation, linear, offset)


def _set_from_matrix(transformation: Transformation, linear: Matrix, offset: Vector) -> bool:
    mirrors = bool(np.linalg.det(linear) < 0)
    transformation.fields = {"translation": offset} if any(offset) else {}
    transformation.fields.update(decompose(linear * MIRROR if mirrors else linear))
    return mirrors


def _approximate(transformation: Transformation, message: str, field: str, factory: NodeFactory) -> None:
    factory.warn(transformation.source, message, field)
    transformation.remark = message
