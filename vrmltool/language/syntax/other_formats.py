"""Recognising a file that holds no world that can be read, and saying what to do with it."""

import re
from typing import NamedTuple

from vrmltool.common.source import Source

HEAD_LENGTH = 4096
MESH = "`vrml import` makes VRML97 of it"
BY_WAY_OF_A_MESH = "save it as OBJ, PLY, STL or glTF in {}, and give that to `vrml import`"
BY_WAY_OF_XML = "save it as .x3d or .x3dv with {}"
FROM_MESHLAB = BY_WAY_OF_A_MESH.format("a program such as MeshLab")
FROM_CAD = "export it as VRML from a CAD program such as FreeCAD"


class OtherFormat(NamedTuple):
    description: str  # It finishes the sentence "It is ...".
    start: str | None  # A pattern for the start of its text.
    suffixes: tuple[str, ...] = ()  # A binary form may have no mark but its suffix.
    hint: str | None = None


# The first entry that fits is taken.
FORMATS = (
    OtherFormat("empty", r"\s*\Z"),
    OtherFormat("a Git LFS pointer; run `git lfs pull` to get the file itself", r"version https://git-lfs"),
    OtherFormat(
        "a binary Open Inventor file",
        r"\s*#Inventor[ \t]+\S+[ \t]+binary",
        hint="`gzip -dcf FILE | ivcat -o text.iv` writes it as text; Debian has ivcat in inventor-clients",
    ),
    OtherFormat("an Open Inventor file", r"\s*#Inventor", hint="its header should read like #Inventor V2.1 ascii"),
    OtherFormat("X3D with no version in its header", r"\s*#\s*X3D"),
    OtherFormat(
        "X3D in the lower case of HTML, as X3DOM takes it",
        r"(?s)\s*(<\?.*?\?>\s*)?<x3d[\s>]",
        hint="X3D's names keep their capitals, as in X3D, Scene, IndexedFaceSet and diffuseColor",
    ),
    OtherFormat("a page or other XML with X3D inside; save the X3D element as a file of its own", r"(?is)\s*<.*?<X3D"),
    OtherFormat(
        "a Webots world",
        r"\s*#VRML_SIM",
        hint="its nodes are Webots' own; export it as VRML97 from a release of Webots that offers that",
    ),
    OtherFormat("X3D in JSON", r'\s*\{\s*"X3D"\s*:', hint=BY_WAY_OF_XML.format("a converter such as x3d-tidy")),
    OtherFormat("X3D in its binary encoding", None, (".x3db", ".x3dbz"), BY_WAY_OF_XML.format("Xj3D's converter")),
    OtherFormat("a COLLADA scene", r"(?s)\s*(?=<).*?<COLLADA", hint=FROM_MESHLAB),
    OtherFormat(
        "a robot's description in URDF",
        r"(?s)\s*(?=<).*?<robot[\s>]",
        hint="`vrml import` takes the STL, OBJ and glTF meshes that it names",
    ),
    OtherFormat(
        "an HTML page, perhaps the error page of a failed download", r"(?is)\s*(<.*?)?<(!doctype html|html|head|body)"
    ),
    OtherFormat("XML", r"\s*<"),
    OtherFormat("an STL mesh", r"\s*solid\b", (".stl",), MESH),
    OtherFormat("a PLY mesh", r"ply\s", (".ply",), MESH),
    OtherFormat("a Wavefront OBJ mesh", r"(\s*+#.*+)*+\s*+(mtllib|v\s+[-.0-9]|[og] .*+\s++v\s)", (".obj",), MESH),
    OtherFormat("a glTF scene", r'(?s)\s*\{.*?"(asset|accessors)"\s*:', (".gltf",), MESH),
    OtherFormat("a binary glTF scene", r"glTF[\x01\x02]\x00", (".glb",), MESH),
    OtherFormat("a STEP model", r"\s*ISO-10303-21\s*;", hint=FROM_CAD),
    OtherFormat("an IGES model", r".{72}S[ 0]{6}1\s", hint=FROM_CAD),
    OtherFormat("a DXF drawing", r"\s*(999\s.*\s+)?0\s+SECTION\s", hint=FROM_CAD),
    OtherFormat("an OFF mesh", r"C?N?OFF\s+[#\d]", hint=FROM_MESHLAB),
    OtherFormat("an FBX scene", r"Kaydara FBX Binary|; FBX \d", hint=BY_WAY_OF_A_MESH.format("a modeller")),
    OtherFormat("a Blender file", r"BLENDER[-_\d]", (".blend",), BY_WAY_OF_A_MESH.format("Blender")),
    OtherFormat("a 3D Studio scene", None, (".3ds",), FROM_MESHLAB),
    OtherFormat("a 3MF package", None, (".3mf",), "save it as STL or OBJ in a slicer, and give that to `vrml import`"),
    OtherFormat("a zip archive, which stands for a folder if its name ends in .zip", r"PK\x03\x04"),
    OtherFormat("a WARC archive, which stands for a folder if its name ends in .warc or .warc.gz", r"WARC/\d"),
)
BINARY_DATA = OtherFormat("binary data", None)


def format_by_content(source: Source) -> OtherFormat | None:
    """What a file without a world's header is. None if it may still be VRML."""
    head = source.text[:HEAD_LENGTH]
    named = format_by_name(source)
    is_binary = "\0" in head
    if named and is_binary:  # By its first bytes, a 3MF package would be any zip archive.
        return named
    for other in FORMATS:
        if other.start and re.match(other.start, head):
            if other.hint == MESH and other is not named:
                return other._replace(hint=f"{MESH}, once its name ends in {other.suffixes[0]}")
            return other
    return BINARY_DATA if is_binary else None


def format_by_name(source: Source) -> OtherFormat | None:
    name = source.name.lower().removesuffix(".gz")
    return next((other for other in FORMATS if name.endswith(other.suffixes)), None)
