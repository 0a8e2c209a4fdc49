"""Open Inventor's node kits and manipulators."""

from vrmltool.language.schema.fields import MFString, SFNode, SFString
from vrmltool.language.schema.inventor import INVENTOR_FIELDS
from vrmltool.language.schema.node_type import NodeType
from vrmltool.language.schema.vrml1 import VRML1, field, node

_SEPARATOR_PARTS = "callbackList pickStyle appearance units transform texture2Transform"
_SHAPE_PROPERTIES = """
    materialBinding normalBinding textureCoordinateBinding shapeHints coordinate3 coordinate4 normal textureCoordinate2
    profileCoordinate2 profileCoordinate3 profileList
"""

# For each kit: the type of group that it acts as, and its public parts in the order of traversal.
KITS = {
    "AppearanceKit": ("Group", "callbackList lightModel environment drawStyle material complexity texture2 font"),
    "CameraKit": ("TransformSeparator", "callbackList transform camera"),
    "LightKit": ("TransformSeparator", "callbackList transform light icon"),
    "SceneKit": ("Separator", "callbackList cameraList lightList childList"),
    "SeparatorKit": ("Separator", f"{_SEPARATOR_PARTS} childList"),
    "ShapeKit": (
        "Separator",
        f"{_SEPARATOR_PARTS} {_SHAPE_PROPERTIES} childList textureCoordinateFunction localTransform shape",
    ),
    "WrapperKit": ("Separator", f"{_SEPARATOR_PARTS} childList localTransform contents"),
}
# A kit has these parts, of these types, even if the file leaves them out.
DEFAULT_PARTS = {"camera": "PerspectiveCamera", "light": "DirectionalLight", "shape": "Cube"}

_TRANSFORM_HANDLES = ("Centerball", "HandleBox", "Jack", "TabBox", "Trackball", "TransformBox", "Transformer")
# A manipulator is a node of the type given here, with handles by which a user changes it.
MANIPULATORS = {
    **{f"{handles}Manip": "Transform" for handles in _TRANSFORM_HANDLES},
    **{f"{light}Manip": light for light in ("DirectionalLight", "PointLight", "SpotLight")},
}

_CACHING = (VRML1["Separator"].fields["renderCulling"], *INVENTOR_FIELDS["Separator"])


def _kit_type(name: str) -> NodeType:
    group, part_names = KITS[name]
    parts = [field(SFNode, part) for part in part_names.split()]
    return node(name, *parts, *(_CACHING if group == "Separator" else ()))


KIT_TYPES: tuple[NodeType, ...] = (
    *map(_kit_type, KITS),
    *(node(name, *VRML1[base].fields.values()) for name, base in MANIPULATORS.items()),
    node(
        "NodeKitListPart",
        field(SFString, "containerTypeName", "Group"),
        field(MFString, "childTypeNames"),
        field(SFNode, "containerNode"),
    ),
)
