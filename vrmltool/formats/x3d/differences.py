"""Where X3D 3.3 (ISO/IEC 19775-1) and its schema differ from VRML97, for VRML97's own nodes."""

from typing import Any

import numpy as np

from vrmltool.language.schema import VRML97, Access, FieldSpec, Trait
from vrmltool.language.schema.fields import UNIT

ACCESS_TYPES = {
    Access.FIELD: "initializeOnly",
    Access.EXPOSED: "inputOutput",
    Access.EVENT_IN: "inputOnly",
    Access.EVENT_OUT: "outputOnly",
}


def _field(kind: str, name: str) -> FieldSpec:
    return VRML97[kind].fields[name]


def _default_containers() -> dict[str, str]:
    field_for_role = {}
    for holder in ("Group", "Shape", "Appearance", "IndexedFaceSet", "Text"):
        for spec in VRML97[holder].fields.values():
            if spec.holds_nodes:
                field_for_role[spec.accepts] = spec.name
    containers = {}
    for kind in VRML97.values():
        is_disputed = Trait.TIME_DEPENDENT in kind.traits and kind.name != "TimeSensor"
        if kind.role in field_for_role and not is_disputed:
            containers[kind.name] = field_for_role[kind.role]
    return containers


RENAMED = {
    _field("Collision", "collide"): "enabled",
    _field("LOD", "level"): "children",
    _field("Switch", "choice"): "children",
}
# X3D has other defaults for these fields, so VRML97's are written out.
OTHER_DEFAULTS = {
    "CylinderSensor": ("diskAngle",),
    "NavigationInfo": ("type",),
    "SpotLight": ("beamWidth", "cutOffAngle"),
}
SPOT_ANGLES = (_field("SpotLight", "beamWidth"), _field("SpotLight", "cutOffAngle"))
RIGHT_ANGLE = 1.570796  # The schema's limit is this rounding of pi/2, and authors write 1.5708.
BOX_SIZE = _field("Group", "bboxSize")
STYLE = _field("FontStyle", "style")

# The field that holds a node of each type if no `containerField` says otherwise. The schema and the browsers disagree
# about AudioClip and MovieTexture, which are therefore left out.
CONTAINERS = _default_containers()


def field_name(spec: FieldSpec) -> str:
    return RENAMED.get(spec, spec.name)


def says_nothing(spec: FieldSpec, value: Any) -> bool:
    """Whether a value that the schema refuses can be left out with no change to what the world does."""
    if spec is BOX_SIZE:  # It is only a hint, and X3D allows no flat box.
        return bool(min(value) <= 0)
    return spec is STYLE and value not in spec.choices  # VRML97 takes an empty style as PLAIN.


def within_schema(spec: FieldSpec, value: Any) -> Any:
    """The value itself if the schema allows it. Otherwise, the same rotation or the nearest value that is allowed."""
    if spec in SPOT_ANGLES:
        return min(value, RIGHT_ANGLE)
    if spec.type.width == 4:
        rotations = np.array(value, float).reshape(-1, 4)
        axes = rotations[:, :3]
        long = np.abs(axes).max(axis=1) > 1
        if long.any():
            axes[long] = (axes[long] / np.linalg.norm(axes[long], axis=1, keepdims=True)).round(9)
            return rotations
    elif spec.range is UNIT and not np.all(UNIT.holds(np.asarray(value))):
        return np.clip(value, 0, 1)
    return value
