"""X3D's node types as `validate` checks them: the names of x3d.py, with what VRML97 says of the same fields.

No file is drawn with these types, because X3D is translated to VRML97 first.
"""

from dataclasses import replace
from functools import cache
from math import pi

from vrmltool.language.schema import x3d
from vrmltool.language.schema.fields import (
    INDEX,
    NOT_NEGATIVE,
    POSITIVE,
    UNIT,
    X3D_TYPES,
    Access,
    FieldSpec,
    MFNode,
    Range,
    declare,
)
from vrmltool.language.schema.node_type import CHILD, NodeType
from vrmltool.language.schema.vrml97 import GEOMETRY, TEXTURE, VRML97

# The role of the nodes that a field of this name holds. Any other field that only X3D has takes any node.
ROLES = {
    "appearance": "Appearance",
    "backMaterial": "Material",
    "children": CHILD,
    "color": "Color",
    "coord": "Coordinate",
    "fontStyle": "FontStyle",
    "geometry": GEOMETRY,
    "material": "Material",
    "normal": "Normal",
    "texCoord": "TextureCoordinate",
    "texture": TEXTURE,
    "textureTransform": "TextureTransform",
}
# In these components, `geometry` and `children` hold other nodes.
COMPONENTS_WITH_OTHER_ROLES = ("Networking", "RigidBodyPhysics", "Sound")
ALSO_CHILDREN = ("metadata", "viewport")  # The nodes of these containers may stand among children too.
SHADERS = ("ComposedShader", "PackagedShader", "ShaderProgram")  # These declare fields, as a Script does.

# X3D's ranges for fields of VRML97, by node type and field. None allows any number.
WIDER_RANGES: dict[tuple[str, str], Range | None] = {
    ("CylinderSensor", "diskAngle"): Range(0, pi / 2),
    ("LOD", "range"): NOT_NEGATIVE,
    ("Transform", "scale"): None,
}
# The ranges of fields that only X3D has, which are the same in every node that has the field.
RANGES_BY_NAME = {
    "fanCount": Range(3),
    "stripCount": Range(3),
    "vertexCount": Range(2),
    "index": INDEX,
    "innerRadius": NOT_NEGATIVE,
    "outerRadius": POSITIVE,
    **dict.fromkeys(("metallic", "roughness", "shininess", "transparency"), UNIT),
}


class AddedField(FieldSpec):
    """A field that only X3D has. Our table lacks its default, so `default` is merely its type's initial value."""


@cache
def x3d_node_types(*, from_version_4: bool, in_radians: bool) -> dict[str, NodeType]:
    """The types for a file. Unless it is `in_radians`, a UNIT statement gives its angles a scale of their own."""
    types = {}
    version = (4, 0) if from_version_4 else (3, 3)
    for name, listed in x3d.node_types_in(version).items():
        base = VRML97.get(name)
        inherited = {x3d.field_name(name, spec.name): spec for spec in base.fields.values()} if base else {}
        defaults = x3d.other_defaults(name, version)
        fields = []
        for field_name, field in listed.fields.items():
            if field_name in inherited:
                allowed = _range(name, inherited[field_name], from_version_4, in_radians)
                spec = replace(inherited[field_name], name=field_name, access=field.access, range=allowed)
                spec.default = defaults.get(field_name, spec.default)
            else:
                spec = _added_field(field_name, field, listed.component)
            fields.append(spec)
        if name == "LoadSensor" and not from_version_4:  # Version 4 renamed this field to `children`.
            fields.append(declare(Access.EXPOSED, MFNode, "watchList"))
        if base:
            types[name] = NodeType(name, base.role, *fields, also_fits=base.also_fits, traits=base.traits)
        else:
            also_fits = CHILD if listed.container in ALSO_CHILDREN else None
            types[name] = NodeType(name, ROLES.get(listed.container, listed.container), *fields, also_fits=also_fits)
    return types


def _range(type_name: str, spec: FieldSpec, from_version_4: bool, in_radians: bool) -> Range | None:
    if not in_radians and (spec.name.endswith("Angle") or spec.name in ("beamWidth", "fieldOfView")):
        return None
    if from_version_4 and spec.name == "intensity" and type_name.endswith("Light"):
        return NOT_NEGATIVE
    return WIDER_RANGES.get((type_name, spec.name), spec.range)


def _added_field(name: str, field: x3d.X3dField, component: str) -> FieldSpec:
    accepts = None if component in COMPONENTS_WITH_OTHER_ROLES else ROLES.get(name)
    allowed = UNIT if field.type.endswith("ColorRGBA") else RANGES_BY_NAME.get(name)
    spec = declare(field.access, X3D_TYPES[field.type], name, range=allowed)
    return AddedField(spec.access, spec.type, name, spec.default, spec.range, accepts)
