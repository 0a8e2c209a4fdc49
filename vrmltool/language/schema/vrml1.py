"""The 36 nodes of VRML 1.0.

A group's children stand bare in its body; in memory they are its field `children`.
"""

from functools import partial
from math import pi

from vrmltool.language.schema.fields import (
    INDEX,
    NOT_NEGATIVE,
    UNIT,
    Access,
    FieldSpec,
    MFColor,
    MFFloat,
    MFInt32,
    MFNode,
    MFString,
    MFVec2f,
    MFVec3f,
    Range,
    Resource,
    SFBitMask,
    SFBool,
    SFColor,
    SFEnum,
    SFFloat,
    SFImage,
    SFInt32,
    SFMatrix,
    SFRotation,
    SFString,
    SFVec2f,
    SFVec3f,
    declare,
)
from vrmltool.language.schema.node_type import CHILD, NodeType

field = partial(declare, Access.FIELD)

CHILDREN = field(MFNode, "children")
JUSTIFY = {"LEFT": "BEGIN", "CENTER": "MIDDLE", "RIGHT": "END"}  # VRML97's name for each justification.


def meant_choice(word: str) -> str:
    """Return VRML97's spelling of a choice such as "bold" or "CENTER". The caller checks that the field allows it."""
    capitals = word.upper().replace(" ", "")
    return JUSTIFY.get(capitals, capitals)


def node(name: str, *fields: FieldSpec) -> NodeType:
    return NodeType(name, CHILD, *fields)


def enum(name: str, choices: str) -> FieldSpec:
    """An SFEnum field, whose default is the first choice."""
    return field(SFEnum, name, choices.split()[0], choices=choices)


def flags(name: str, choices: str) -> FieldSpec:
    """An SFBitMask field, whose default is the first choice."""
    return field(SFBitMask, name, frozenset(choices.split()[:1]), choices=choices)


_BINDING = enum(
    "value", "DEFAULT OVERALL PER_PART PER_PART_INDEXED PER_FACE PER_FACE_INDEXED PER_VERTEX PER_VERTEX_INDEXED"
)
_INDICES = (
    field(MFInt32, "coordIndex", [0], INDEX),
    field(MFInt32, "materialIndex", [-1], INDEX),
    field(MFInt32, "normalIndex", [-1], INDEX),
    field(MFInt32, "textureCoordIndex", [-1], INDEX),
)
_CAMERA = (field(SFVec3f, "position", (0, 0, 1)), field(SFRotation, "orientation"), field(SFFloat, "focalDistance", 5))
_LIGHT = (field(SFBool, "on", True), field(SFFloat, "intensity", 1, NOT_NEGATIVE), field(SFColor, "color", (1, 1, 1)))
_LOCATION = field(SFVec3f, "location", (0, 0, 1))
_DIRECTION = field(SFVec3f, "direction", (0, 0, -1))

_TYPES = (
    node(
        "AsciiText",
        field(MFString, "string", ("",)),
        field(SFFloat, "spacing", 1),
        enum("justification", "LEFT CENTER RIGHT"),
        field(MFFloat, "width", [0], NOT_NEGATIVE),
    ),
    node(
        "Cone",
        flags("parts", "ALL SIDES BOTTOM"),
        field(SFFloat, "bottomRadius", 1, NOT_NEGATIVE),
        field(SFFloat, "height", 2, NOT_NEGATIVE),
    ),
    node("Coordinate3", field(MFVec3f, "point", [0, 0, 0])),
    node(
        "Cube",
        field(SFFloat, "width", 2, NOT_NEGATIVE),
        field(SFFloat, "height", 2, NOT_NEGATIVE),
        field(SFFloat, "depth", 2, NOT_NEGATIVE),
    ),
    node(
        "Cylinder",
        flags("parts", "ALL SIDES TOP BOTTOM"),
        field(SFFloat, "radius", 1, NOT_NEGATIVE),
        field(SFFloat, "height", 2, NOT_NEGATIVE),
    ),
    node("DirectionalLight", *_LIGHT, _DIRECTION),
    node(
        "FontStyle",
        field(SFFloat, "size", 10, NOT_NEGATIVE),
        enum("family", "SERIF SANS TYPEWRITER"),
        flags("style", "NONE BOLD ITALIC"),
    ),
    node("Group", CHILDREN),
    node("IndexedFaceSet", *_INDICES),
    node("IndexedLineSet", *_INDICES),
    node("Info", field(SFString, "string", "<Undefined info>")),
    node("LOD", field(MFFloat, "range"), field(SFVec3f, "center"), CHILDREN),
    node(
        "Material",
        field(MFColor, "ambientColor", [0.2, 0.2, 0.2]),
        field(MFColor, "diffuseColor", [0.8, 0.8, 0.8]),
        field(MFColor, "specularColor", [0, 0, 0]),
        field(MFColor, "emissiveColor", [0, 0, 0]),
        field(MFFloat, "shininess", [0.2], UNIT),
        field(MFFloat, "transparency", [0], UNIT),
    ),
    node("MaterialBinding", _BINDING),
    node("MatrixTransform", field(SFMatrix, "matrix")),
    node("Normal", field(MFVec3f, "vector", [0, 0, 1])),
    node("NormalBinding", _BINDING),
    node("OrthographicCamera", *_CAMERA, field(SFFloat, "height", 2, NOT_NEGATIVE)),
    node("PerspectiveCamera", *_CAMERA, field(SFFloat, "heightAngle", 0.785398, Range(0, pi, True, True))),
    node("PointLight", *_LIGHT, _LOCATION),
    node("PointSet", field(SFInt32, "startIndex", 0, NOT_NEGATIVE), field(SFInt32, "numPoints", -1, INDEX)),
    node("Rotation", field(SFRotation, "rotation")),
    node("Scale", field(SFVec3f, "scaleFactor", (1, 1, 1))),
    node("Separator", enum("renderCulling", "AUTO ON OFF"), CHILDREN),
    node(
        "ShapeHints",
        enum("vertexOrdering", "UNKNOWN_ORDERING CLOCKWISE COUNTERCLOCKWISE"),
        enum("shapeType", "UNKNOWN_SHAPE_TYPE SOLID"),
        enum("faceType", "CONVEX UNKNOWN_FACE_TYPE"),
        field(SFFloat, "creaseAngle", 0.5, NOT_NEGATIVE),
    ),
    node("Sphere", field(SFFloat, "radius", 1, NOT_NEGATIVE)),
    node(
        "SpotLight",
        *_LIGHT,
        _LOCATION,
        _DIRECTION,
        field(SFFloat, "dropOffRate"),
        field(SFFloat, "cutOffAngle", 0.785398),
    ),
    node("Switch", field(SFInt32, "whichChild", -1), CHILDREN),
    node(
        "Texture2",
        field(SFString, "filename", resource=Resource.IMAGE),
        field(SFImage, "image"),
        enum("wrapS", "REPEAT CLAMP"),
        enum("wrapT", "REPEAT CLAMP"),
    ),
    node(
        "Texture2Transform",
        field(SFVec2f, "translation"),
        field(SFFloat, "rotation"),
        field(SFVec2f, "scaleFactor", (1, 1)),
        field(SFVec2f, "center"),
    ),
    node("TextureCoordinate2", field(MFVec2f, "point", [0, 0])),
    node(
        "Transform",
        field(SFVec3f, "translation"),
        field(SFRotation, "rotation"),
        field(SFVec3f, "scaleFactor", (1, 1, 1)),
        field(SFRotation, "scaleOrientation"),
        field(SFVec3f, "center"),
    ),
    node("TransformSeparator", CHILDREN),
    node("Translation", field(SFVec3f, "translation")),
    node(
        "WWWAnchor",
        field(SFString, "name", resource=Resource.PAGE),
        field(SFString, "description"),
        enum("map", "NONE POINT"),
        CHILDREN,
    ),
    node(
        "WWWInline",
        field(SFString, "name", resource=Resource.WORLD),
        field(SFVec3f, "bboxSize"),
        field(SFVec3f, "bboxCenter"),
    ),
)

VRML1 = {kind.name: kind for kind in _TYPES}
