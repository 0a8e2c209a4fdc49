"""The 54 nodes of VRML97 (ISO/IEC 14772-1, clause 6)."""

from collections.abc import Iterable
from functools import cache, partial
from math import pi

from vrmltool.language.schema.fields import (
    INDEX,
    NOT_NEGATIVE,
    POSITIVE,
    UNIT,
    Access,
    FieldSpec,
    FieldType,
    MFColor,
    MFFloat,
    MFInt32,
    MFNode,
    MFRotation,
    MFString,
    MFVec2f,
    MFVec3f,
    Range,
    Resource,
    SFBool,
    SFColor,
    SFFloat,
    SFImage,
    SFInt32,
    SFNode,
    SFRotation,
    SFString,
    SFTime,
    SFVec2f,
    SFVec3f,
    declare,
)
from vrmltool.language.schema.node_type import CHILD, NodeType, Trait

field = partial(declare, Access.FIELD)
exposed = partial(declare, Access.EXPOSED)
event_in = partial(declare, Access.EVENT_IN)
event_out = partial(declare, Access.EVENT_OUT)

GEOMETRY = "geometry"
TEXTURE = "texture"

_BOX = (field(SFVec3f, "bboxCenter"), field(SFVec3f, "bboxSize", (-1, -1, -1)))
_GROUP = (
    *_BOX,
    exposed(MFNode, "children", accepts=CHILD),
    event_in(MFNode, "addChildren", accepts=CHILD),
    event_in(MFNode, "removeChildren", accepts=CHILD),
)
_BINDABLE = (event_in(SFBool, "set_bind"), event_out(SFBool, "isBound"))
_ENABLED = exposed(SFBool, "enabled", True)
_IS_ACTIVE = event_out(SFBool, "isActive")
_TIMED = (exposed(SFBool, "loop"), exposed(SFTime, "startTime", 0), exposed(SFTime, "stopTime", 0), _IS_ACTIVE)
_DURATION = event_out(SFTime, "duration_changed")
_REPEAT = (field(SFBool, "repeatS", True), field(SFBool, "repeatT", True))
_DRAG = (exposed(SFBool, "autoOffset", True), _ENABLED, _IS_ACTIVE, event_out(SFVec3f, "trackPoint_changed"))
_REGION = (
    exposed(SFVec3f, "center"),
    exposed(SFVec3f, "size", range=NOT_NEGATIVE),
    _ENABLED,
    _IS_ACTIVE,
    event_out(SFTime, "enterTime"),
    event_out(SFTime, "exitTime"),
)
_LIGHT = (
    exposed(SFBool, "on", True),
    exposed(SFColor, "color", (1, 1, 1)),
    exposed(SFFloat, "intensity", 1, UNIT),
    exposed(SFFloat, "ambientIntensity", 0, UNIT),
)
_POSITIONED_LIGHT = (
    *_LIGHT,
    exposed(SFVec3f, "location"),
    exposed(SFFloat, "radius", 100, NOT_NEGATIVE),
    exposed(SFVec3f, "attenuation", (1, 0, 0), NOT_NEGATIVE),
)
_COORD = exposed(SFNode, "coord", accepts="Coordinate")
_COLOR = exposed(SFNode, "color", accepts="Color")
_SURFACE = (
    field(SFBool, "ccw", True),
    field(SFBool, "solid", True),
    field(SFFloat, "creaseAngle", 0, NOT_NEGATIVE),
)
_VERTEX_DATA = (
    _COLOR,
    field(SFBool, "colorPerVertex", True),
    exposed(SFNode, "normal", accepts="Normal"),
    field(SFBool, "normalPerVertex", True),
    exposed(SFNode, "texCoord", accepts="TextureCoordinate"),
)
_RIGHT_ANGLE_OR_LESS = Range(0, pi / 2, open_low=True)


def _alone(name: str, *fields: FieldSpec, traits: Iterable[Trait] = ()) -> NodeType:
    """A type that is its own role, so that only the fields made for it accept it."""
    return NodeType(name, name, *fields, traits=traits)


def _url(resource: Resource, name: str = "url") -> FieldSpec:
    return exposed(MFString, name, resource=resource)


def _indices(*names: str) -> list[FieldSpec]:
    """For each name, a field of indices and the eventIn that sets it."""
    specs = []
    for name in names:
        specs.append(field(MFInt32, name, range=INDEX))
        specs.append(event_in(MFInt32, f"set_{name}"))
    return specs


def _interpolator(name: str, values: FieldType, output: FieldType) -> NodeType:
    return NodeType(
        name,
        CHILD,
        exposed(MFFloat, "key"),
        exposed(values, "keyValue"),
        event_in(SFFloat, "set_fraction"),
        event_out(output, "value_changed"),
        traits=[Trait.INTERPOLATOR],
    )


_TYPES = (
    NodeType(
        "Anchor",
        CHILD,
        _url(Resource.PAGE),
        exposed(SFString, "description"),
        exposed(MFString, "parameter"),
        *_GROUP,
        traits=[Trait.GROUP, Trait.ANCHOR],
    ),
    _alone(
        "Appearance",
        exposed(SFNode, "material", accepts="Material"),
        exposed(SFNode, "texture", accepts=TEXTURE),
        exposed(SFNode, "textureTransform", accepts="TextureTransform"),
    ),
    _alone(
        "AudioClip",
        _url(Resource.SOUND),
        exposed(SFString, "description"),
        exposed(SFFloat, "pitch", 1, POSITIVE),
        *_TIMED,
        _DURATION,
        traits=[Trait.TIME_DEPENDENT],
    ),
    NodeType(
        "Background",
        CHILD,
        exposed(MFColor, "skyColor", [0, 0, 0]),
        exposed(MFFloat, "skyAngle", range=Range(0, pi)),
        exposed(MFColor, "groundColor"),
        exposed(MFFloat, "groundAngle", range=Range(0, pi / 2)),
        *(_url(Resource.IMAGE, f"{side}Url") for side in ("back", "bottom", "front", "left", "right", "top")),
        *_BINDABLE,
        traits=[Trait.BINDABLE],
    ),
    NodeType(
        "Billboard",
        CHILD,
        exposed(SFVec3f, "axisOfRotation", (0, 1, 0)),
        *_GROUP,
        traits=[Trait.GROUP, Trait.BILLBOARD, Trait.VIEW_DEPENDENT],
    ),
    NodeType("Box", GEOMETRY, field(SFVec3f, "size", (2, 2, 2), POSITIVE)),
    NodeType(
        "Collision",
        CHILD,
        exposed(SFBool, "collide", True),
        field(SFNode, "proxy", accepts=CHILD),
        *_GROUP,
        event_out(SFTime, "collideTime"),
        traits=[Trait.GROUP],
    ),
    _alone("Color", exposed(MFColor, "color")),
    _interpolator("ColorInterpolator", MFColor, SFColor),
    NodeType(
        "Cone",
        GEOMETRY,
        field(SFFloat, "bottomRadius", 1, POSITIVE),
        field(SFFloat, "height", 2, POSITIVE),
        field(SFBool, "side", True),
        field(SFBool, "bottom", True),
    ),
    _alone("Coordinate", exposed(MFVec3f, "point")),
    _interpolator("CoordinateInterpolator", MFVec3f, MFVec3f),
    NodeType(
        "Cylinder",
        GEOMETRY,
        field(SFFloat, "radius", 1, POSITIVE),
        field(SFFloat, "height", 2, POSITIVE),
        field(SFBool, "side", True),
        field(SFBool, "top", True),
        field(SFBool, "bottom", True),
    ),
    NodeType(
        "CylinderSensor",
        CHILD,
        exposed(SFFloat, "diskAngle", 0.262, Range(0, pi / 2, open_low=True, open_high=True)),
        exposed(SFFloat, "minAngle", 0, Range(-2 * pi, 2 * pi)),
        exposed(SFFloat, "maxAngle", -1, Range(-2 * pi, 2 * pi)),
        exposed(SFFloat, "offset"),
        *_DRAG,
        event_out(SFRotation, "rotation_changed"),
        traits=[Trait.POINTING_SENSOR],
    ),
    NodeType("DirectionalLight", CHILD, *_LIGHT, exposed(SFVec3f, "direction", (0, 0, -1)), traits=[Trait.LIGHT]),
    NodeType(
        "ElevationGrid",
        GEOMETRY,
        field(SFInt32, "xDimension", 0, NOT_NEGATIVE),
        field(SFInt32, "zDimension", 0, NOT_NEGATIVE),
        field(SFFloat, "xSpacing", 1, POSITIVE),
        field(SFFloat, "zSpacing", 1, POSITIVE),
        *_SURFACE,
        field(MFFloat, "height"),
        *_VERTEX_DATA,
        event_in(MFFloat, "set_height"),
    ),
    NodeType(
        "Extrusion",
        GEOMETRY,
        field(SFBool, "beginCap", True),
        field(SFBool, "endCap", True),
        field(SFBool, "convex", True),
        *_SURFACE,
        field(MFVec2f, "crossSection", [1, 1, 1, -1, -1, -1, -1, 1, 1, 1]),
        field(MFVec3f, "spine", [0, 0, 0, 0, 1, 0]),
        field(MFVec2f, "scale", [1, 1], POSITIVE),
        field(MFRotation, "orientation", [0, 0, 1, 0]),
        event_in(MFVec2f, "set_crossSection"),
        event_in(MFRotation, "set_orientation"),
        event_in(MFVec2f, "set_scale"),
        event_in(MFVec3f, "set_spine"),
    ),
    NodeType(
        "Fog",
        CHILD,
        exposed(SFColor, "color", (1, 1, 1)),
        exposed(SFString, "fogType", "LINEAR", choices="LINEAR EXPONENTIAL"),
        exposed(SFFloat, "visibilityRange", 0, NOT_NEGATIVE),
        *_BINDABLE,
        traits=[Trait.BINDABLE],
    ),
    _alone(
        "FontStyle",
        field(MFString, "family", ("SERIF",)),
        field(SFString, "style", "PLAIN", choices="PLAIN BOLD ITALIC BOLDITALIC"),
        field(SFFloat, "size", 1, POSITIVE),
        field(SFFloat, "spacing", 1, NOT_NEGATIVE),
        field(MFString, "justify", ("BEGIN",), choices="FIRST BEGIN MIDDLE END"),
        field(SFBool, "horizontal", True),
        field(SFBool, "leftToRight", True),
        field(SFBool, "topToBottom", True),
        field(SFString, "language"),
    ),
    NodeType("Group", CHILD, *_GROUP, traits=[Trait.GROUP]),
    NodeType("ImageTexture", TEXTURE, _url(Resource.IMAGE), *_REPEAT),
    NodeType(
        "IndexedFaceSet",
        GEOMETRY,
        field(SFBool, "convex", True),
        *_SURFACE,
        _COORD,
        *_VERTEX_DATA,
        *_indices("coordIndex", "colorIndex", "normalIndex", "texCoordIndex"),
    ),
    NodeType(
        "IndexedLineSet",
        GEOMETRY,
        _COORD,
        _COLOR,
        field(SFBool, "colorPerVertex", True),
        *_indices("coordIndex", "colorIndex"),
        traits=[Trait.INTANGIBLE],
    ),
    NodeType("Inline", CHILD, _url(Resource.WORLD), *_BOX, traits=[Trait.GROUP, Trait.INLINE]),
    NodeType(
        "LOD",
        CHILD,
        field(SFVec3f, "center"),
        field(MFFloat, "range", range=POSITIVE),
        exposed(MFNode, "level", accepts=CHILD),
        traits=[Trait.GROUP, Trait.CHOOSER, Trait.VIEW_DEPENDENT],
    ),
    _alone(
        "Material",
        exposed(SFColor, "diffuseColor", (0.8, 0.8, 0.8)),
        exposed(SFFloat, "ambientIntensity", 0.2, UNIT),
        exposed(SFColor, "specularColor"),
        exposed(SFColor, "emissiveColor"),
        exposed(SFFloat, "shininess", 0.2, UNIT),
        exposed(SFFloat, "transparency", 0, UNIT),
    ),
    NodeType(
        "MovieTexture",
        TEXTURE,
        _url(Resource.MOVIE),
        exposed(SFFloat, "speed", 1),
        *_TIMED,
        *_REPEAT,
        _DURATION,
        also_fits="AudioClip",
        traits=[Trait.TIME_DEPENDENT],
    ),
    NodeType(
        "NavigationInfo",
        CHILD,
        exposed(MFString, "type", ("WALK", "ANY")),
        exposed(SFBool, "headlight", True),
        exposed(MFFloat, "avatarSize", [0.25, 1.6, 0.75], NOT_NEGATIVE),
        exposed(SFFloat, "speed", 1, NOT_NEGATIVE),
        exposed(SFFloat, "visibilityLimit", 0, NOT_NEGATIVE),
        *_BINDABLE,
        traits=[Trait.BINDABLE],
    ),
    _alone("Normal", exposed(MFVec3f, "vector")),
    _interpolator("NormalInterpolator", MFVec3f, MFVec3f),
    _interpolator("OrientationInterpolator", MFRotation, SFRotation),
    NodeType("PixelTexture", TEXTURE, exposed(SFImage, "image"), *_REPEAT),
    NodeType(
        "PlaneSensor",
        CHILD,
        exposed(SFVec2f, "minPosition"),
        exposed(SFVec2f, "maxPosition", (-1, -1)),
        exposed(SFVec3f, "offset"),
        *_DRAG,
        event_out(SFVec3f, "translation_changed"),
        traits=[Trait.POINTING_SENSOR],
    ),
    NodeType("PointLight", CHILD, *_POSITIONED_LIGHT, traits=[Trait.LIGHT, Trait.GLOBAL_LIGHT]),
    NodeType("PointSet", GEOMETRY, _COORD, _COLOR, traits=[Trait.INTANGIBLE]),
    _interpolator("PositionInterpolator", MFVec3f, SFVec3f),
    NodeType(
        "ProximitySensor",
        CHILD,
        *_REGION,
        event_out(SFVec3f, "position_changed"),
        event_out(SFRotation, "orientation_changed"),
        traits=[Trait.REGION_SENSOR],
    ),
    _interpolator("ScalarInterpolator", MFFloat, SFFloat),
    NodeType(
        "Script",
        CHILD,
        field(SFBool, "directOutput"),
        field(SFBool, "mustEvaluate"),
        _url(Resource.SCRIPT),
        traits=[Trait.SCRIPT],
    ),
    NodeType(
        "Shape",
        CHILD,
        exposed(SFNode, "appearance", accepts="Appearance"),
        exposed(SFNode, "geometry", accepts=GEOMETRY),
        traits=[Trait.SHAPE],
    ),
    NodeType(
        "Sound",
        CHILD,
        exposed(SFVec3f, "location"),
        exposed(SFVec3f, "direction", (0, 0, 1)),
        exposed(SFFloat, "intensity", 1, UNIT),
        exposed(SFFloat, "minFront", 1, NOT_NEGATIVE),
        exposed(SFFloat, "minBack", 1, NOT_NEGATIVE),
        exposed(SFFloat, "maxFront", 10, NOT_NEGATIVE),
        exposed(SFFloat, "maxBack", 10, NOT_NEGATIVE),
        exposed(SFFloat, "priority", 0, UNIT),
        field(SFBool, "spatialize", True),
        exposed(SFNode, "source", accepts="AudioClip"),
    ),
    NodeType("Sphere", GEOMETRY, field(SFFloat, "radius", 1, POSITIVE)),
    NodeType(
        "SphereSensor",
        CHILD,
        exposed(SFRotation, "offset", (0, 1, 0, 0)),
        *_DRAG,
        event_out(SFRotation, "rotation_changed"),
        traits=[Trait.POINTING_SENSOR],
    ),
    NodeType(
        "SpotLight",
        CHILD,
        *_POSITIONED_LIGHT,
        exposed(SFVec3f, "direction", (0, 0, -1)),
        exposed(SFFloat, "beamWidth", 1.570796, _RIGHT_ANGLE_OR_LESS),
        exposed(SFFloat, "cutOffAngle", 0.785398, _RIGHT_ANGLE_OR_LESS),
        traits=[Trait.LIGHT, Trait.GLOBAL_LIGHT],
    ),
    NodeType(
        "Switch",
        CHILD,
        exposed(SFInt32, "whichChoice", -1, INDEX),
        exposed(MFNode, "choice", accepts=CHILD),
        traits=[Trait.GROUP, Trait.CHOOSER],
    ),
    NodeType(
        "Text",
        GEOMETRY,
        exposed(MFString, "string"),
        exposed(MFFloat, "length", range=NOT_NEGATIVE),
        exposed(SFFloat, "maxExtent", 0, NOT_NEGATIVE),
        exposed(SFNode, "fontStyle", accepts="FontStyle"),
        traits=[Trait.INTANGIBLE],
    ),
    _alone("TextureCoordinate", exposed(MFVec2f, "point")),
    _alone(
        "TextureTransform",
        exposed(SFVec2f, "translation"),
        exposed(SFFloat, "rotation"),
        exposed(SFVec2f, "scale", (1, 1)),
        exposed(SFVec2f, "center"),
    ),
    NodeType(
        "TimeSensor",
        CHILD,
        exposed(SFTime, "cycleInterval", 1, POSITIVE),
        _ENABLED,
        *_TIMED,
        event_out(SFTime, "cycleTime"),
        event_out(SFFloat, "fraction_changed"),
        event_out(SFTime, "time"),
        traits=[Trait.TIME_DEPENDENT],
    ),
    NodeType(
        "TouchSensor",
        CHILD,
        _ENABLED,
        event_out(SFVec3f, "hitNormal_changed"),
        event_out(SFVec3f, "hitPoint_changed"),
        event_out(SFVec2f, "hitTexCoord_changed"),
        _IS_ACTIVE,
        event_out(SFBool, "isOver"),
        event_out(SFTime, "touchTime"),
        traits=[Trait.POINTING_SENSOR],
    ),
    NodeType(
        "Transform",
        CHILD,
        exposed(SFVec3f, "translation"),
        exposed(SFRotation, "rotation"),
        exposed(SFVec3f, "scale", (1, 1, 1), POSITIVE),
        exposed(SFRotation, "scaleOrientation"),
        exposed(SFVec3f, "center"),
        *_GROUP,
        traits=[Trait.GROUP, Trait.TRANSFORM],
    ),
    NodeType(
        "Viewpoint",
        CHILD,
        field(SFString, "description"),
        exposed(SFVec3f, "position", (0, 0, 10)),
        exposed(SFRotation, "orientation"),
        exposed(SFFloat, "fieldOfView", 0.785398, Range(0, pi, open_low=True, open_high=True)),
        exposed(SFBool, "jump", True),
        *_BINDABLE,
        event_out(SFTime, "bindTime"),
        traits=[Trait.BINDABLE, Trait.VIEWPOINT],
    ),
    NodeType("VisibilitySensor", CHILD, *_REGION, traits=[Trait.REGION_SENSOR]),
    NodeType("WorldInfo", CHILD, field(SFString, "title"), field(MFString, "info")),
)

VRML97 = {kind.name: kind for kind in _TYPES}


@cache
def types_with(*traits: Trait) -> tuple[str, ...]:
    """The names of the VRML97 types that have any of the traits."""
    return tuple(name for name, kind in VRML97.items() if not kind.traits.isdisjoint(traits))
