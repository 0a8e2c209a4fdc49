"""Tells the two forms of STL apart."""

import codecs
import re

from vrmltool.formats.reading.inputs import MeshInput
from vrmltool.formats.reading.model import Model
from vrmltool.formats.stl import binary, text

# Some programs pad the name of a text file's solid with zero bytes.
TEXT_START = re.compile(rb"(?i)\s*+solid[^\r\n]*+\s++facet\s++normal")


def read(mesh_file: MeshInput) -> Model:
    data = mesh_file.read()
    # A binary file may start with "solid" too, so its size and its zero bytes tell it apart.
    is_utf_16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    looks_like_text = is_utf_16 or TEXT_START.match(data) or b"\0" not in data[: binary.size_for(1)]
    if looks_like_text and len(data) != binary.size_for(binary.stated_count(data)):
        return Model(text.solids(mesh_file, mesh_file.decoded(data)))
    return Model(binary.solids(mesh_file, data))
