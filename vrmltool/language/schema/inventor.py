"""Open Inventor nodes and fields that exporters left in VRML 1.0 files. They are reported, and still read."""

from vrmltool.language.schema.fields import (
    FieldSpec,
    MFColor,
    MFInt32,
    MFString,
    SFColor,
    SFFloat,
    SFInt32,
    SFString,
    SFVec3f,
)
from vrmltool.language.schema.node_type import NodeType
from vrmltool.language.schema.vrml1 import VRML1, enum, field, flags, node

_RUNS = (field(SFInt32, "startIndex", 0), field(MFInt32, "numVertices", [-1]))
_CROPS = "CROP_VIEWPORT_FILL_FRAME CROP_VIEWPORT_LINE_FRAME CROP_VIEWPORT_NO_FRAME"
_CAMERA = (
    enum("viewportMapping", f"ADJUST_CAMERA LEAVE_ALONE {_CROPS}"),
    field(SFFloat, "aspectRatio", 1),
    field(SFFloat, "nearDistance", 1),
    field(SFFloat, "farDistance", 10),
)

_TYPES = (
    node("BaseColor", field(MFColor, "rgb", [0.8, 0.8, 0.8])),
    node(
        "Complexity",
        enum("type", "OBJECT_SPACE SCREEN_SPACE BOUNDING_BOX"),
        field(SFFloat, "value", 0.5),
        field(SFFloat, "textureQuality", 0.5),
    ),
    node(
        "DrawStyle",
        enum("style", "FILLED LINES POINTS INVISIBLE"),
        field(SFFloat, "pointSize"),
        field(SFFloat, "lineWidth"),
        field(SFInt32, "linePattern", 0xFFFF),
    ),
    node(
        "Environment",
        field(SFFloat, "ambientIntensity", 0.2),
        field(SFColor, "ambientColor", (1, 1, 1)),
        field(SFVec3f, "attenuation", (0, 0, 1)),
        enum("fogType", "NONE HAZE FOG SMOKE"),
        field(SFColor, "fogColor", (1, 1, 1)),
        field(SFFloat, "fogVisibility"),
    ),
    node("FaceSet", *_RUNS),
    node("Font", field(SFString, "name", "defaultFont"), field(SFFloat, "size", 10)),
    node("IndexedTriangleStripSet", *VRML1["IndexedFaceSet"].fields.values()),
    node("Label", field(SFString, "label", "<Undefined label>")),
    node("LightModel", enum("model", "PHONG BASE_COLOR")),
    node("LineSet", *_RUNS),
    node("PickStyle", enum("style", "SHAPE BOUNDING_BOX UNPICKABLE")),
    node("QuadMesh", _RUNS[0], field(SFInt32, "verticesPerColumn", 1), field(SFInt32, "verticesPerRow", 1)),
    node("RotationXYZ", enum("axis", "X Y Z"), field(SFFloat, "angle")),
    node(
        "Text3",
        field(MFString, "string", ("",)),
        field(SFFloat, "spacing", 1),
        enum("justification", "LEFT CENTER RIGHT"),
        flags("parts", "FRONT SIDES BACK ALL"),
    ),
    node("TextureCoordinateBinding", enum("value", "PER_VERTEX_INDEXED PER_VERTEX DEFAULT")),
    node("TriangleStripSet", *_RUNS),
)

INVENTOR_NODES: dict[str, NodeType] = {kind.name: kind for kind in _TYPES}

# Fields that Inventor has on a standard node, by the node's type.
INVENTOR_FIELDS: dict[str, tuple[FieldSpec, ...]] = {
    "OrthographicCamera": _CAMERA,
    "PerspectiveCamera": _CAMERA,
    "Separator": tuple(enum(name, "AUTO ON OFF") for name in ("renderCaching", "boundingBoxCaching", "pickCulling")),
    "Texture2": (enum("model", "MODULATE DECAL BLEND"), field(SFColor, "blendColor")),
}
