"""Reads binary STL: a title, the number of facets, and the facets."""

import numpy as np

from vrmltool.common.diagnostics import plural
from vrmltool.common.maths import Floats, Indices
from vrmltool.formats.reading.arrays import distinct_rows, used_values
from vrmltool.formats.reading.inputs import MeshInput
from vrmltool.formats.reading.model import PLAIN, Group, Surface
from vrmltool.formats.writing.facets import FACET, TITLE_SIZE
from vrmltool.model.geometry.mesh import Attribute

HEADER_SIZE = 84
UNKNOWN_COUNTS = (0, 0xFFFFFFFF)  # A program that writes to a stream cannot go back to fill in the count.
FLAG = 1 << 15  # The top bit of an attribute. The others are three channels of five bits.
ATTRIBUTES = np.arange(1 << 16)
# MeshLab starts a title so for "Materialise" colours. The greys are a filler, and the blanks are not alphas.
MESHLAB_TITLE = b"COLOR=\x7f\x7f\x7f MATERIAL=\x7f\x7f\x7f "


def stated_count(data: bytes) -> int:
    return int.from_bytes(data[TITLE_SIZE:HEADER_SIZE], "little")


def size_for(facet_count: int) -> int:
    return HEADER_SIZE + FACET.itemsize * facet_count


def solids(mesh_file: MeshInput, data: bytes) -> list[Group]:
    count = _facet_count(mesh_file, data)
    mesh_file.count(count)
    mesh_file.omit_tail(memoryview(data)[size_for(count) :], f"its {plural(count, 'triangle')}")
    if not count:
        return []
    facets = np.frombuffer(data, FACET, count, HEADER_SIZE)
    points, corners = distinct_rows(facets["corners"].reshape(-1, 3))
    colours = _facet_colours(mesh_file, data[:TITLE_SIZE], facets["attribute"])
    return [Group(surfaces=[Surface(mesh_file.checked_points(points), corners.reshape(-1, 3), colours=colours)])]


def _facet_count(mesh_file: MeshInput, data: bytes) -> int:
    """The count in the header, unless the size of the file shows that there are more facets."""
    stated = stated_count(data)
    stored, spare_bytes = divmod(len(data) - HEADER_SIZE, FACET.itemsize)
    has_more = not spare_bytes and bool(data[size_for(stated) :].strip(b"\0 "))
    if stored > 0 and (stated in UNKNOWN_COUNTS or has_more):
        mesh_file.warn(f"the header's count of triangles is {stated:,}, but the file holds {stored:,}; all are read")
        return stored
    if stored < stated:
        message = f"the file is cut short: its {stated:,} triangles need {size_for(stated):,} bytes, not {len(data):,}"
        raise mesh_file.damaged(message)
    return stated


def _facet_colours(mesh_file: MeshInput, title: bytes, attributes: Indices) -> Attribute | None:
    """The colours in the facets' attributes, by either of the two conventions."""
    is_from_meshlab = title.startswith(MESHLAB_TITLE)
    part_colour = b"" if is_from_meshlab else title.partition(b"COLOR=")[2][:4]
    if len(part_colour) < 4 and not attributes.any():
        return None
    packed, colour_numbers = used_values(ATTRIBUTES, attributes)
    if len(part_colour) == 4:
        colours = _magics_colours(mesh_file, title, part_colour, packed)
    else:
        if ((packed > 0) & (packed < FLAG)).any():
            mesh_file.omit("the attribute bytes of facets that are not marked as a colour are left out")
        colours = _flagged_colours(packed, has_red_lowest=is_from_meshlab)
    return Attribute(colours, colour_numbers.repeat(3).reshape(-1, 3))


def _magics_colours(mesh_file: MeshInput, title: bytes, part_colour: bytes, packed: Indices) -> Floats:
    """Materialise Magics has red in the lowest bits, and sets the flag on a facet that has the part's colour."""
    material = title.partition(b"MATERIAL=")[2][:12]
    if len(material) == 12:  # Its diffuse colour comes first, and is preferred to the part's.
        part_colour = material[:4]
        mesh_file.omit("the specular and ambient colours of the title's MATERIAL are left out")
    colours = np.empty((len(packed), 4))
    colours[:] = np.array(list(part_colour)) / 255
    if not part_colour[3]:  # Programs that have no use for alpha leave it at zero.
        colours[:, 3] = 1
    if packed.any():  # Programs that colour only the whole part leave every attribute at zero.
        has_own = packed < FLAG
        colours[has_own, :3] = _channels(packed[has_own])
    return colours


def _flagged_colours(packed: Indices, *, has_red_lowest: bool) -> Floats:
    """VisCAM and SolidView have blue in the lowest bits, and set the flag on a facet that has a colour.

    MeshLab sets the flag as they do, even where it has the title and the order of Magics.
    """
    colours = np.tile((*PLAIN.colour, 1.0), (len(packed), 1))
    has_own = packed >= FLAG
    channels = _channels(packed[has_own])
    colours[has_own, :3] = channels if has_red_lowest else channels[:, ::-1]
    return colours


def _channels(packed: Indices) -> Floats:
    """The three channels from 0 to 1, with the lowest bits first."""
    return np.asarray((packed[:, None] >> (0, 5, 10) & 31) / 31)
