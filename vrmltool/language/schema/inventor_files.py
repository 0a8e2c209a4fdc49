"""The nodes of an Open Inventor file, in versions 1.0 to 2.1.

One table serves all versions, because files mix the old and the new fields under any header.
"""

from vrmltool.language.schema.fields import (
    INDEX,
    NOT_NEGATIVE,
    FieldSpec,
    MFFloat,
    MFInt32,
    MFMatrix,
    MFString,
    MFVec2f,
    MFVec3f,
    MFVec4f,
    SFBool,
    SFColor,
    SFFloat,
    SFImage,
    SFInt32,
    SFMatrix,
    SFNode,
    SFRotation,
    SFString,
    SFVec3f,
    SFVec4f,
)
from vrmltool.language.schema.inventor import INVENTOR_FIELDS, INVENTOR_NODES
from vrmltool.language.schema.inventor_kits import KIT_TYPES
from vrmltool.language.schema.node_type import NodeType
from vrmltool.language.schema.vrml1 import CHILDREN, VRML1, enum, field, flags, node

METRES_PER_UNIT = {
    "METERS": 1.0,
    "CENTIMETERS": 1e-2,
    "MILLIMETERS": 1e-3,
    "MICROMETERS": 1e-6,
    "MICRONS": 1e-6,
    "NANOMETERS": 1e-9,
    "ANGSTROMS": 1e-10,
    "KILOMETERS": 1e3,
    "FEET": 0.3048,
    "INCHES": 0.0254,
    "POINTS": 0.0254 / 72,
    "YARDS": 0.9144,
    "MILES": 1609.344,
    "NAUTICAL_MILES": 1852.0,
}

_BINDINGS = "PER_PART PER_PART_INDEXED PER_FACE PER_FACE_INDEXED PER_VERTEX DEFAULT NONE"
_MATERIAL_BINDINGS = f"OVERALL PER_VERTEX_INDEXED {_BINDINGS}"
_NORMAL_BINDINGS = f"PER_VERTEX_INDEXED OVERALL {_BINDINGS}"
_SEPARATOR = (*VRML1["Separator"].fields.values(), *INVENTOR_FIELDS["Separator"])
_HIGHLIGHT = (
    field(SFColor, "color", (0.3, 0.3, 0.3)),
    enum("style", "EMISSIVE EMISSIVE_DIFFUSE"),
    enum("mode", "AUTO ON OFF"),
)
_VERTEX_PROPERTY = field(SFNode, "vertexProperty")
_VERTEX_SHAPES = "FaceSet IndexedFaceSet IndexedLineSet IndexedTriangleStripSet LineSet PointSet QuadMesh"
_COORD_INDEX = VRML1["IndexedFaceSet"].fields["coordIndex"]
_CURVE = (field(SFInt32, "numControlPoints"), field(MFFloat, "knotVector", [0]))
_SURFACE = (
    *(field(SFInt32, f"num{axis}ControlPoints") for axis in "UVST"),
    *(field(MFFloat, f"{axis}KnotVector", [0]) for axis in "uvst"),
)
_RUNNING = (field(SFFloat, "speed", 1), field(SFBool, "on", True))
_PROFILE = (field(MFInt32, "index", [0]), enum("linkage", "START_FIRST START_NEW ADD_TO_CURRENT"))

# These fields are added to the types that VRML 1.0 files use too, or replace the fields of the same name.
_OWN_FIELDS: dict[str, tuple[FieldSpec, ...]] = {
    **dict.fromkeys((*_VERTEX_SHAPES.split(), "TriangleStripSet"), (_VERTEX_PROPERTY,)),
    "DrawStyle": (field(SFInt32, "linePatternScaleFactor", 1),),
    "Environment": (  # Version 1.0 has the last three kinds of fog, and the other fields.
        enum("fogType", "NONE HAZE FOG SMOKE LINEAR EXPONENTIAL EXPONENTIAL_SQUARED"),
        enum("fogComputed", "PER_VERTEX PER_PIXEL"),
        field(SFFloat, "fogDensity"),
        field(SFFloat, "fogNearDistance", 1),
        field(SFFloat, "fogFarDistance", 10),
    ),
    "LightModel": (  # Only version 1.0 has DEPTH, and its colours.
        enum("model", "PHONG BASE_COLOR DEPTH"),
        field(SFColor, "nearColor", (1, 1, 1)),
        field(SFColor, "farColor"),
    ),
    "MaterialBinding": (enum("value", _MATERIAL_BINDINGS),),
    "Normal": (field(MFVec3f, "vector"),),
    "NormalBinding": (enum("value", _NORMAL_BINDINGS),),
    "PickStyle": (enum("style", "SHAPE BOUNDING_BOX UNPICKABLE PICKABLE"),),
    "ShapeHints": (
        field(SFFloat, "creaseAngle", 0, NOT_NEGATIVE),
        flags("hints", "SURFACE UNORDERED CONCAVE SOLID ORDERED CONVEX"),  # Version 1.0 has this for the other three.
    ),
    "Texture2": (  # Only version 1.0 has these.
        *VRML1["Texture2Transform"].fields.values(),
        enum("component", "INTENSITY TRANSPARENCY NULL_COMPONENT"),
        enum("minFilter", "POINT BILINEAR MIPMAP_POINT MIPMAP_LINEAR MIPMAP_BILINEAR MIPMAP_TRILINEAR"),
        enum("magFilter", "POINT BILINEAR"),
    ),
    "TextureCoordinate2": (field(MFVec2f, "point"),),
    "WWWAnchor": (*_SEPARATOR, *_HIGHLIGHT),
    "WWWInline": (field(SFNode, "alternateRep"),),
}

_OWN_TYPES = (
    *KIT_TYPES,
    node("Annotation", *_SEPARATOR),
    node(
        "AntiSquish",
        enum("sizing", "AVERAGE_DIMENSION BIGGEST_DIMENSION SMALLEST_DIMENSION LONGEST_DIAGONAL X Y Z"),
        field(SFBool, "recalcAlways", True),
    ),
    node(
        "Array",
        enum("origin", "FIRST CENTER LAST"),
        *(field(SFInt32, f"numElements{axis}", 1, NOT_NEGATIVE) for axis in "123"),
        field(SFVec3f, "separation1", (1, 0, 0)),
        field(SFVec3f, "separation2", (0, 1, 0)),
        field(SFVec3f, "separation3", (0, 0, 1)),
        CHILDREN,
    ),
    node("Blinker", VRML1["Switch"].fields["whichChild"], *_RUNNING, CHILDREN),
    node("Callback"),
    node("ClipPlane", field(SFVec4f, "plane", (1, 0, 0, 0)), field(SFBool, "on", True)),
    node("ColorIndex", field(MFInt32, "index", [1])),
    node("Coordinate4", field(MFVec4f, "point", [0, 0, 0, 1])),
    node("EventCallback"),
    node("File", VRML1["WWWInline"].fields["name"]),
    node(
        "Image",
        field(SFInt32, "width", -1),
        field(SFInt32, "height", -1),
        enum("vertAlignment", "BOTTOM HALF TOP"),
        enum("horAlignment", "LEFT CENTER RIGHT"),
        field(SFImage, "image"),
        field(SFString, "filename"),
    ),
    node("IndexedNurbsCurve", *_CURVE, _COORD_INDEX),
    node("IndexedNurbsSurface", *_SURFACE, _COORD_INDEX, field(MFInt32, "textureCoordIndex", [-1], INDEX)),
    # Only version 1.0 has this type, in whose lists -2 has a meaning too.
    node("IndexedTriangleMesh", *(field(MFInt32, name, [-1]) for name in VRML1["IndexedFaceSet"].fields)),
    node("LayerGroup", CHILDREN),  # Only version 1.0 has this.
    node("LevelOfDetail", field(MFFloat, "screenArea", [0]), CHILDREN),
    node("LinearProfile", *_PROFILE),
    node("LocateHighlight", *_SEPARATOR, *_HIGHLIGHT),
    node("MarkerSet", *VRML1["PointSet"].fields.values(), _VERTEX_PROPERTY, field(MFInt32, "markerIndex", [0])),
    node("MaterialIndex", *(field(MFInt32, f"{part}Index", [1]) for part in ("ambient", "diffuse", "specular"))),
    node("MultipleCopy", field(MFMatrix, "matrix", SFMatrix.initial), CHILDREN),
    node("NurbsCurve", *_CURVE),
    node("NurbsProfile", *_PROFILE, _CURVE[1]),
    node("NurbsSurface", *_SURFACE),
    node("PackedColor", field(MFInt32, "orderedRGBA", [0xCCCCCCFF - 2**32]), field(MFInt32, "rgba")),
    node("PathSwitch", field(SFNode, "path"), CHILDREN),
    node("Pendulum", *(field(SFRotation, f"rotation{end}") for end in ("", "0", "1")), *_RUNNING),
    node(
        "PolygonOffset",
        field(SFFloat, "factor", 1),
        field(SFFloat, "units", 1),
        flags("styles", "FILLED LINES POINTS"),
        field(SFBool, "on", True),
    ),
    node("ProfileCoordinate2", field(MFVec2f, "point", [0, 0])),
    node("ProfileCoordinate3", field(MFVec3f, "point", [0, 0, 1])),
    node("ResetTransform", flags("whatToReset", "TRANSFORM BBOX")),
    node("Rotor", field(SFRotation, "rotation"), *_RUNNING),
    node("Selection", *_SEPARATOR, enum("policy", "SHIFT SINGLE TOGGLE")),
    node("SurroundScale", field(SFInt32, "numNodesUpToContainer"), field(SFInt32, "numNodesUpToReset")),
    node("Shuttle", *(field(SFVec3f, f"translation{end}") for end in ("", "0", "1")), *_RUNNING),
    node(
        "Text2",
        field(MFString, "string", ("",)),
        field(SFFloat, "spacing", 1),
        enum("justification", "LEFT CENTER RIGHT"),
    ),
    node("TextureCoordinateDefault"),
    node("TextureCoordinateEnvironment"),
    node("TextureCoordinatePlane", field(SFVec3f, "directionS", (1, 0, 0)), field(SFVec3f, "directionT", (0, 1, 0))),
    node(
        "TransparencyType",
        enum(
            "value",
            "SCREEN_DOOR ADD DELAYED_ADD SORTED_OBJECT_ADD BLEND DELAYED_BLEND SORTED_OBJECT_BLEND NONE "
            "SORTED_OBJECT_SORTED_TRIANGLE_ADD SORTED_OBJECT_SORTED_TRIANGLE_BLEND",
        ),
    ),
    node("Units", enum("units", " ".join(METRES_PER_UNIT))),
    node(
        "VertexProperty",
        field(MFVec3f, "vertex"),
        field(MFVec3f, "normal"),
        field(MFVec2f, "texCoord"),
        field(MFInt32, "orderedRGBA"),
        enum("materialBinding", _MATERIAL_BINDINGS),
        enum("normalBinding", _NORMAL_BINDINGS),
    ),
)

INVENTOR: dict[str, NodeType] = {
    name: kind.extended((*INVENTOR_FIELDS.get(name, ()), *_OWN_FIELDS.get(name, ())))
    for name, kind in (VRML1 | INVENTOR_NODES).items()
}
INVENTOR.update((kind.name, kind) for kind in _OWN_TYPES)
