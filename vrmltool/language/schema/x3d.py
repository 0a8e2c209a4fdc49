"""X3D's names (ISO/IEC 19775-1, versions 3.0 to 4.1), and where they differ from VRML97's.

This one table serves the reader and the writer. The nodes and their fields are listed in x3d_nodes.txt.
"""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, TypeAlias

from vrmltool.language.schema.fields import VRML97_TYPES, Access

Version: TypeAlias = tuple[int, int]

TINTS_TEXTURES_FROM = (4, 0)  # From this version on, a colour texture multiplies the material's colour.

ACCESS_TYPES = {
    Access.FIELD: "initializeOnly",
    Access.EXPOSED: "inputOutput",
    Access.EVENT_IN: "inputOnly",
    Access.EVENT_OUT: "outputOnly",
}
ACCESS_BY_NAME = {name: access for access, name in ACCESS_TYPES.items()}

# For each node type: X3D's name for a field, by VRML97's.
RENAMED = {
    "Collision": {"collide": "enabled"},
    "LOD": {"level": "children"},
    "Switch": {"choice": "children"},
}

# The VRML97 type that holds the values of each of X3D's field types. Where VRML97 has no type as wide, a value becomes
# a list of numbers.
NEAREST_TYPES = {
    **{name: name for name in VRML97_TYPES},
    "SFDouble": "SFFloat",
    "MFDouble": "MFFloat",
    "SFVec2d": "SFVec2f",
    "MFVec2d": "MFVec2f",
    "SFVec3d": "SFVec3f",
    "MFVec3d": "MFVec3f",
    "MFBool": "MFInt32",
    "MFImage": "MFInt32",
    **{
        f"{count}F{name}": "MFFloat"
        for count in "SM"
        for name in ("ColorRGBA", "Vec4f", "Vec4d", "Matrix3f", "Matrix3d", "Matrix4f", "Matrix4d")
    },
}

# The types that fields had before version 4, by node type and field, where x3d_nodes.txt has another.
_TYPES_BEFORE_4_0 = {("CADLayer", "visible"): "MFBool", ("OrthoViewpoint", "fieldOfView"): "MFFloat"}

_DEFAULTS_FROM_3_0: dict[str, dict[str, Any]] = {
    "CylinderSensor": {"diskAngle": 0.26179167},
    "NavigationInfo": {"type": ("EXAMINE", "ANY")},
}
_DEFAULTS_FROM_3_3 = {**_DEFAULTS_FROM_3_0, "SpotLight": {"beamWidth": 0.7854, "cutOffAngle": 1.570796}}
_DEFAULTS_FROM_4_0 = {**_DEFAULTS_FROM_3_0, "SpotLight": {"beamWidth": 0.589049, "cutOffAngle": 1.570796}}


class X3dField(NamedTuple):
    access: Access
    type: str  # This is X3D's name for the type, which is a key of NEAREST_TYPES.


class X3dNode(NamedTuple):
    """A node type, with every field that it has in any version."""

    component: str
    container: str  # This field of the parent holds the node, unless `containerField` names another.
    fields: dict[str, X3dField]


@cache
def node_types() -> dict[str, X3dNode]:
    nodes: dict[str, X3dNode] = {}
    fields: dict[str, X3dField] = {}
    for line in files(__package__).joinpath("x3d_nodes.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith(" "):
            access, *members = line.split()
            for member in members:
                name, type_name = member.split(":")
                fields[name] = X3dField(ACCESS_BY_NAME[access], type_name)
        elif not line.startswith("#"):
            name, component, container = line.split()
            fields = {"metadata": X3dField(Access.EXPOSED, "SFNode")}
            nodes[name] = X3dNode(component, container, fields)
    return nodes


@cache
def node_types_in(version: Version) -> dict[str, X3dNode]:
    """The node types, with the type that each field has in one version."""
    nodes = dict(node_types())
    if version < (4, 0):
        for (name, field), type_name in _TYPES_BEFORE_4_0.items():
            fields = dict(nodes[name].fields)
            fields[field] = fields[field]._replace(type=type_name)
            nodes[name] = nodes[name]._replace(fields=fields)
    return nodes


def default_container(type_name: str, version: Version = (3, 3)) -> str:
    """The field that holds a node of this type if no `containerField` says otherwise."""
    if type_name.startswith("Metadata") and version >= (4, 0):
        return "value"
    kind = node_types().get(type_name)
    return kind.container if kind else "children"


def is_input_output(type_name: str, name: str) -> bool:
    """Whether X3D lets a field send and receive events, as it does some that are plain fields in VRML97."""
    kind = node_types().get(type_name)
    return kind is not None and name in kind.fields and kind.fields[name].access is Access.EXPOSED


def field_name(type_name: str, vrml97_name: str) -> str:
    """X3D's name for a field of one of VRML97's node types."""
    return RENAMED.get(type_name, {}).get(vrml97_name, vrml97_name)


def other_defaults(type_name: str, version: Version = (3, 3)) -> Mapping[str, Any]:
    """The defaults that a version of X3D gives to the fields of a VRML97 node type, where they are not VRML97's."""
    if version >= (4, 0):
        return _DEFAULTS_FROM_4_0.get(type_name, {})
    return (_DEFAULTS_FROM_3_3 if version >= (3, 3) else _DEFAULTS_FROM_3_0).get(type_name, {})
