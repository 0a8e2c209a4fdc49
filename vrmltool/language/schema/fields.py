"""Field types, and the description of one field or event.

Values in memory, by type:

    SFBool, SFInt32, SFFloat, SFTime, SFString   bool, int, float, float, str
    SFVec2f, SFVec3f, SFColor, SFRotation        a tuple of floats; SFMatrix has 16, row by row
    SFEnum, SFBitMask                            str, frozenset of str
    SFImage                                      Image
    MFInt32                                      int32 array (n,)
    MFFloat, MFTime                              float64 array (n,)
    MFVec2f, MFVec3f, MFColor, MFRotation        float64 array (n, width)
    MFString                                     a tuple of str
    SFNode, MFNode                               a node or None; a sequence of nodes

Values are shared between nodes and events: replace one, never change it in place.
"""

import math
from dataclasses import dataclass, field
from enum import Enum, StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Image:
    """An SFImage: one packed number for each pixel, from the bottom left."""

    width: int
    height: int
    components: int
    pixels: NDArray[np.uint32]

    def unpacked(self) -> NDArray[np.uint8]:
        """Bytes as (height, width, components), bottom row first."""
        shifts = np.arange(self.components - 1, -1, -1, dtype=np.uint32) * 8
        return (self.pixels[:, None] >> shifts).astype(np.uint8).reshape(self.height, self.width, self.components)


class Element(Enum):
    """What a field's values are made of."""

    BOOL = "TRUE or FALSE"
    INT = "integer"
    FLOAT = "number"
    STRING = "string"
    NODE = "node"
    IMAGE = "image"
    ENUM = "name"
    FLAGS = "flag"


@dataclass(frozen=True, eq=False, repr=False)
class FieldType:
    """A type such as SFVec3f. There is one object for each type, so types are compared by identity."""

    name: str
    element: Element
    width: int  # numbers in one value
    many: bool
    initial: Any  # the value of an eventOut that has sent nothing (clause 5)

    def __repr__(self) -> str:
        return self.name

    @property
    def single(self) -> "FieldType":
        """The type of one of this type's values."""
        return FIELD_TYPES["S" + self.name[1:]]

    def array(self, numbers: Any) -> NDArray[Any]:
        """Numbers in the shape and precision of this MF type."""
        array = np.asarray(numbers, dtype=np.int32 if self.element is Element.INT else np.float64)
        return array.reshape(-1, self.width) if self.width > 1 else array.reshape(-1)

    def same(self, first: Any, second: Any) -> bool:
        if first is second:
            return True
        if isinstance(first, Image):
            sizes = [(image.width, image.height, image.components) for image in (first, second)]
            return sizes[0] == sizes[1] and np.array_equal(first.pixels, second.pixels)
        if not self.many:
            return bool(first == second)
        if len(first) != len(second):
            return False
        return np.array_equal(first, second) if isinstance(self.initial, np.ndarray) else tuple(first) == tuple(second)


FIELD_TYPES: dict[str, FieldType] = {}


def _single(name: str, element: Element, initial: Any, width: int = 1) -> FieldType:
    FIELD_TYPES[name] = FieldType(name, element, width, False, initial)
    return FIELD_TYPES[name]


def _many(single: FieldType) -> FieldType:
    name = "M" + single.name[1:]
    empty: Any = ()
    if single.element in (Element.INT, Element.FLOAT):
        empty = single.array([])
    FIELD_TYPES[name] = FieldType(name, single.element, single.width, True, empty)
    return FIELD_TYPES[name]


SFBool = _single("SFBool", Element.BOOL, False)
SFColor = _single("SFColor", Element.FLOAT, (0.0, 0.0, 0.0), 3)
SFFloat = _single("SFFloat", Element.FLOAT, 0.0)
SFImage = _single("SFImage", Element.IMAGE, Image(0, 0, 0, np.zeros(0, np.uint32)))
SFInt32 = _single("SFInt32", Element.INT, 0)
SFNode = _single("SFNode", Element.NODE, None)
SFRotation = _single("SFRotation", Element.FLOAT, (0.0, 0.0, 1.0, 0.0), 4)
SFString = _single("SFString", Element.STRING, "")
SFTime = _single("SFTime", Element.FLOAT, -1.0)
SFVec2f = _single("SFVec2f", Element.FLOAT, (0.0, 0.0), 2)
SFVec3f = _single("SFVec3f", Element.FLOAT, (0.0, 0.0, 0.0), 3)
MFColor = _many(SFColor)
MFFloat = _many(SFFloat)
MFInt32 = _many(SFInt32)
MFNode = _many(SFNode)
MFRotation = _many(SFRotation)
MFString = _many(SFString)
MFTime = _many(SFTime)
MFVec2f = _many(SFVec2f)
MFVec3f = _many(SFVec3f)
VRML97_TYPES = dict(FIELD_TYPES)

SFBitMask = _single("SFBitMask", Element.FLAGS, frozenset())
SFEnum = _single("SFEnum", Element.ENUM, "")
SFMatrix = _single("SFMatrix", Element.FLOAT, tuple(np.eye(4).ravel().tolist()), 16)
SFVec4f = _single("SFVec4f", Element.FLOAT, (0.0, 0.0, 0.0, 1.0), 4)  # This and the next two are Open Inventor's.
MFVec4f = _many(SFVec4f)
MFMatrix = _many(SFMatrix)
VRML1_TYPES = {**FIELD_TYPES, "SFLong": SFInt32, "MFLong": MFInt32}

# Only `validate` holds values of X3D's other types, as the translation to VRML97 replaces them.
_many(SFBool)
_many(SFImage)
_many(_single("SFDouble", Element.FLOAT, 0.0))
for _name, _width in (("Vec2d", 2), ("Vec3d", 3), ("Vec4d", 4), ("ColorRGBA", 4)):
    _many(_single(f"SF{_name}", Element.FLOAT, (0.0,) * _width, _width))
for _name, _rows in (("Matrix3f", 3), ("Matrix3d", 3), ("Matrix4f", 4), ("Matrix4d", 4)):
    _many(_single(f"SF{_name}", Element.FLOAT, tuple(np.eye(_rows).ravel().tolist()), _rows**2))
X3D_TYPES = {name: kind for name, kind in FIELD_TYPES.items() if kind.single not in (SFBitMask, SFEnum, SFMatrix)}


class Access(StrEnum):
    FIELD = "field"
    EXPOSED = "exposedField"
    EVENT_IN = "eventIn"
    EVENT_OUT = "eventOut"


class Resource(Enum):
    """What a URL names."""

    WORLD = "world"  # The file of an Inline.
    PROTOTYPE = "PROTO library"
    PAGE = "page"  # The target of an Anchor, which may be any file and is not read until the link is followed.
    IMAGE = "image"
    MOVIE = "movie"
    SOUND = "sound"
    SCRIPT = "script"

    @property
    def is_vrml(self) -> bool:
        return self in (Resource.WORLD, Resource.PROTOTYPE)


@dataclass(frozen=True)
class Range:
    """The interval in which each of a field's numbers must lie."""

    low: float = -math.inf
    high: float = math.inf
    open_low: bool = False
    open_high: bool = False

    def holds(self, numbers: Any) -> Any:
        """Whether a number lies in the range. For an array, the answer is an array."""
        above = numbers > self.low if self.open_low else numbers >= self.low
        below = numbers < self.high if self.open_high else numbers <= self.high
        return above & below

    def __str__(self) -> str:
        lower = f"{'more than' if self.open_low else 'at least'} {self.low:.7g}"
        upper = f"{'less than' if self.open_high else 'at most'} {self.high:.7g}"
        return lower if math.isinf(self.high) else f"{lower} and {upper}"


UNIT = Range(0, 1)
POSITIVE = Range(0, open_low=True)
NOT_NEGATIVE = Range(0)
INDEX = Range(-1)


@dataclass(eq=False, slots=True)
class FieldSpec:
    access: Access
    type: FieldType
    name: str
    default: Any
    range: Range | None = None
    accepts: str | None = None  # for a node field: the role that its nodes must have
    choices: tuple[str, ...] = ()  # the names or strings allowed; empty if any
    resource: Resource | None = None  # for a field that holds URLs: what they name

    # These flags are stored rather than computed, because they are read for every field of a world.
    holds_value: bool = field(init=False)
    holds_nodes: bool = field(init=False)
    receives: bool = field(init=False)
    sends: bool = field(init=False)

    def __post_init__(self) -> None:
        self.holds_value = self.access in (Access.FIELD, Access.EXPOSED)
        self.holds_nodes = self.holds_value and self.type.element is Element.NODE
        self.receives = self.access in (Access.EVENT_IN, Access.EXPOSED)
        self.sends = self.access in (Access.EVENT_OUT, Access.EXPOSED)


def declare(
    access: Access,
    kind: FieldType,
    name: str,
    default: Any = None,
    range: Range | None = None,
    *,
    accepts: str | None = None,
    choices: str = "",
    resource: Resource | None = None,
) -> FieldSpec:
    """A field for the node tables, where defaults are written as plain numbers and lists."""
    if default is None:
        default = kind.initial
    elif kind.many and kind.element in (Element.INT, Element.FLOAT):
        default = kind.array(default)
        default.flags.writeable = False
    elif kind.element is Element.FLOAT:
        default = tuple(map(float, default)) if kind.width > 1 else float(default)
    if kind in (SFColor, MFColor):
        range = UNIT
    return FieldSpec(access, kind, name, default, range, accepts, tuple(choices.split()), resource)
