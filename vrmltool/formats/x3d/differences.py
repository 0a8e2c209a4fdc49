"""What the writer must change in VRML97's nodes so that X3D 3.3's schema takes them. The names are in schema/x3d.py."""

from typing import Any

import numpy as np

from vrmltool.language.schema import VRML97, FieldSpec, x3d
from vrmltool.language.schema.fields import UNIT


def _field(kind: str, name: str) -> FieldSpec:
    return VRML97[kind].fields[name]


RENAMED = {_field(kind, old): new for kind, names in x3d.RENAMED.items() for old, new in names.items()}
SPOT_ANGLES = (_field("SpotLight", "beamWidth"), _field("SpotLight", "cutOffAngle"))
RIGHT_ANGLE = 1.570796  # The schema's limit is this rounding of pi/2, and authors write 1.5708.
BOX_SIZE = _field("Group", "bboxSize")
STYLE = _field("FontStyle", "style")

# The field that holds a node of each type if no `containerField` says otherwise. The schema and the browsers disagree
# about AudioClip and MovieTexture, which are therefore left out.
CONTAINERS = {name: x3d.default_container(name) for name in VRML97 if name not in ("AudioClip", "MovieTexture")}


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
