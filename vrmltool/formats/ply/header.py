"""The header of a PLY file, which declares its elements and their properties."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from vrmltool.common.diagnostics import quoted
from vrmltool.common.source import LINE_END
from vrmltool.formats.reading.inputs import MeshInput

FIRST_LINE = re.compile(rb"(?i)(?:\xef\xbb\xbf)?\s*+ply[ \t]*(\r\n?|\n)")
LAST_LINE = re.compile(rb"(?i)[\r\n][ \t]*end_header[ \t]*(\r\n?|\n|\Z)")
TEXTURE_FILE = re.compile(r"(?i)comment\s+TextureFile\s+(.+)")
BYTE_ORDERS = {"ascii": None, "binary_little_endian": "<", "binary_big_endian": ">"}
# The names that programs use for PLY's types, with the code that both numpy and `struct` have for each.
TYPES = {
    "char": "b", "int8": "b", "uchar": "B", "uint8": "B",
    "short": "h", "int16": "h", "ushort": "H", "uint16": "H",
    "int": "i", "int32": "i", "uint": "I", "uint32": "I",
    "int64": "q", "uint64": "Q",
    "float": "f", "float32": "f", "double": "d", "float64": "d",
}  # fmt: skip


class Property(NamedTuple):
    name: str
    type: str  # A value of TYPES.
    length_type: str | None = None  # Only a list has this.


class Element(NamedTuple):
    name: str
    length: int
    properties: list[Property]


@dataclass
class Header:
    size: int  # In bytes.
    byte_order: str | None = None  # None stands for text.
    elements: list[Element] = field(default_factory=list)
    images: list[str] = field(default_factory=list)  # The names of the textures.


def read_header(mesh_file: MeshInput, data: bytes) -> Header:
    first_line = FIRST_LINE.match(data)
    last_line = LAST_LINE.search(data) if first_line else None
    if not (first_line and last_line):
        raise mesh_file.damaged("this is not a PLY file: it has no header from 'ply' to 'end_header'")
    header = Header(last_line.end())
    if first_line[1] == b"\r" and last_line[1] == b"\r\n":  # Lines end in CR, so this LF is the first byte of data.
        header.size -= 1

    has_format = False
    for line in LINE_END.split(mesh_file.decoded(data[first_line.end() : last_line.start()]).text):
        match line.lower().split():
            case ["format", form, *_] if form in BYTE_ORDERS:
                header.byte_order = BYTE_ORDERS[form]
                has_format = True
            case ["element", name, length] if length.isdecimal():
                header.elements.append(Element(name, int(length), []))
            case ["property", "list", length_type, value_type, name] if header.elements:
                listed = Property(name, _type(mesh_file, value_type), _type(mesh_file, length_type))
                header.elements[-1].properties.append(listed)
            case ["property", value_type, *name_words] if header.elements and name_words:
                header.elements[-1].properties.append(Property(" ".join(name_words), _type(mesh_file, value_type)))
            case ["format" | "element" | "property", *_]:
                raise mesh_file.damaged(f"the header's line {quoted(line.strip())} is not valid")
            case [] | ["comment" | "obj_info", *_]:
                if texture := TEXTURE_FILE.fullmatch(line.strip()):
                    header.images.append(texture[1].strip('"'))
            case _:
                mesh_file.omit_named("lines of the header", line.strip())
    if not has_format:
        raise mesh_file.damaged("the header has no line 'format'")
    return header


def _type(mesh_file: MeshInput, name: str) -> str:
    if name not in TYPES:
        raise mesh_file.damaged(f"PLY has no type {quoted(name)}")
    return TYPES[name]
