"""The PROTOs that stand in for extension nodes, and their interfaces."""

from functools import cache
from importlib.resources import files
from typing import cast

from vrmltool.common.diagnostics import Sink
from vrmltool.common.limits import Limits
from vrmltool.common.source import Source
from vrmltool.language.scene.literals import initial_value
from vrmltool.language.schema import Access, x3d
from vrmltool.language.schema.fields import VRML97_TYPES
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.printing.rows import split
from vrmltool.language.syntax.reading import parse_file

# Extensions whose PROTO has another name in the library.
ALIASES = {
    **dict.fromkeys(("Joint", "Site", "HAnimJoint", "HAnimSite", "CADPart", "EspduTransform"), "AnyTransform"),
    "SharedObject": "AnyTransform",
    **dict.fromkeys(("Segment", "HAnimSegment", "Occlusion", "BspGroup", "CullGroup", "NurbsGroup"), "AnyGroup"),
    **dict.fromkeys(("StaticGroup", "CADAssembly", "CADLayer", "PickableGroup", "ViewpointGroup"), "AnyGroup"),
    "HAnimHumanoid": "Humanoid",
    "HAnimDisplacer": "Displacer",
    "BooleanSequencer": "IntegerSequencer",
    "Inline": "InlineEx",
}
TYPE_BY_NUMBER_COUNT = {1: "SFFloat", 2: "SFVec2f", 3: "SFVec3f", 4: "SFRotation"}


@cache
def _definitions() -> dict[str, tree.Proto]:
    text = files(__package__).joinpath("library.wrl").read_text(encoding="utf-8")
    document = parse_file(Source("library.wrl", text), Sink(), Limits())
    return {item.name: item for item in document.items if isinstance(item, tree.Proto)}


def is_defined(extension: str) -> bool:
    return ALIASES.get(extension, extension) in _definitions()


def definition(extension: str, name: str) -> tree.Proto:
    """A new copy of an extension's PROTO, called `name`."""
    proto = cast(tree.Proto, tree.copied(_definitions()[ALIASES.get(extension, extension)], {}, placed=False))
    proto.name = name
    if extension == "BooleanSequencer":
        for item in tree.walk([proto]):
            if isinstance(item, tree.Declaration) and item.name == "value_changed":
                item.type = "SFBool"
    return proto


def acts_on(extension: str, word: str) -> bool:
    """Whether an extension's PROTO has a field or an event of its own, and not one that was added for a world."""
    return declaration_of(_definitions()[ALIASES.get(extension, extension)], word) is not None


def declaration_of(proto: tree.Proto | tree.ExternProto, word: str) -> tree.Declaration | None:
    """The declaration that a field or an event goes by, under any of the names that a ROUTE may use."""
    declared = tree.declarations(proto.interface.items)
    spellings = (word, word.removeprefix("set_"), word.removesuffix("_changed"), f"set_{word}", f"{word}_changed")
    return next((declared[spelling] for spelling in spellings if spelling in declared), None)


def add_declaration(proto: tree.Proto | tree.ExternProto, access: str, type_name: str, name: str) -> None:
    """Declare a field or event that does nothing, so that what a world gives it stays valid."""
    kind = VRML97_TYPES[type_name]
    has_value = isinstance(proto, tree.Proto) and access in (Access.FIELD, Access.EXPOSED)
    proto.interface.items.append(tree.Declaration(access, type_name, name, initial_value(kind) if has_value else None))


def x3d_type_of_numbers(node_type: str, field: tree.Field) -> str | None:
    """The nearest type to X3D's for a field that holds numbers, which alone do not tell a plane from a rotation."""
    kind = x3d.node_types().get(node_type)
    listed = kind.fields.get(field.name) if kind else None
    has_numbers = any(isinstance(entry, tree.Numbers) for entry in tree.entries(field.value))
    return x3d.NEAREST_TYPES[listed.type] if listed and has_numbers else None


def type_for(value: tree.Value | None) -> str | None:
    """A field type that can hold a value; None if VRML97 has none."""
    many = isinstance(value, tree.List)
    first: tree.Item | tree.Value | None = value
    if isinstance(value, tree.List):
        if not value.items:
            return "MFNode"
        first = value.items[0]
    match first:
        case tree.Node() | tree.Use():
            return "MFNode" if many else "SFNode"
        case tree.String():
            return "MFString" if many else "SFString"
        case tree.Numbers():
            return "MFFloat" if many else TYPE_BY_NUMBER_COUNT.get(len(split(first.spelling)))
        case tree.Word() if not many:
            return {"TRUE": "SFBool", "FALSE": "SFBool", "NULL": "SFNode"}.get(first.text)
    return None
