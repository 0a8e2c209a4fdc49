"""Writes 3MF, the format for 3D printing: the core specification, with the colours of its materials extension.

The whole model is one mesh, because PrusaSlicer makes a separate object of each component and lays each on the bed.
Neither it nor OrcaSlicer takes a triangle's colour for a filament, so each also gets what its own reader looks for:

- PrusaSlicer (`Format/3mf.cpp`) cuts the mesh into named parts, each with an extruder, by a file of its own.
- OrcaSlicer (`Format/bbs_3mf.cpp`) takes each triangle's filament from the attribute `paint_color`.
"""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

import numpy as np

from vrmltool.common.diagnostics import printable
from vrmltool.common.maths import Floats, Indices, transform_points
from vrmltool.formats.writing.flattening import Colours, FlatMesh, channels, exportable_draws, flatten
from vrmltool.formats.writing.job import ExportJob
from vrmltool.formats.writing.spelling import UniqueNames, coordinate_format, rows_as_text
from vrmltool.model.geometry import Topology
from vrmltool.model.snapshot.camera import Z_UP
from vrmltool.model.snapshot.parts import parts_of
from vrmltool.model.snapshot.solids import Solid, SolidFinder

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
MODEL_PATH = "3D/3dmodel.model"
PARTS_PATH = "Metadata/Slic3r_PE_model.config"
PACKAGE_FILES = {
    "[Content_Types].xml": """<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>
<Default Extension="config" ContentType="application/xml"/>
</Types>
""",
    "_rels/.rels": f"""<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="model" Target="/{MODEL_PATH}" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>
</Relationships>
""",
}
MODEL_START = """<model unit="millimeter" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02"
 xmlns:m="http://schemas.microsoft.com/3dmanufacturing/material/2015/02"
 xmlns:slic3rpe="http://schemas.slic3r.org/3mf/2017/06">
<metadata name="Application">vrmltool</metadata>
<resources>
"""
COLOUR_GROUP, OBJECT = 1, 2  # These are the ids of the two resources.
# A triangle that is painted all over with filament 1, 2, 3 and so on, as both slicers encode it.
PAINTS = ("4", "8", *(f"{number:X}C" for number in range(13)))


class PrintedPart(NamedTuple):
    """A run of the mesh's triangles, with points of its own."""

    name: str
    points: Floats
    triangles: Indices  # They index `points`.
    colours: Indices  # The number in the palette of the colour at each corner.


def encode(job: ExportJob) -> bytes:
    """Return the package. Its files all have the same date, so the same world gives the same bytes."""
    palette, parts = _printed_parts(job)
    files = dict(PACKAGE_FILES)
    if parts:
        filaments = _filaments(job, palette, parts)
        files[MODEL_PATH] = "".join(_model(palette, parts, filaments))
        files[PARTS_PATH] = "".join(_parts_for_prusa(parts, filaments))
    else:
        files[MODEL_PATH] = f"{MODEL_START}</resources>\n<build></build>\n</model>\n"
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name), DECLARATION + text, zipfile.ZIP_DEFLATED, compresslevel=3)
    return package.getvalue()


def _printed_parts(job: ExportJob) -> tuple[Colours, list[PrintedPart]]:
    """Return the palette, and the parts that have any triangles to print."""
    draws = exportable_draws(job, Topology.TRIANGLES, omits_textures=True)
    if not draws:
        return np.zeros(0, np.uint32), []
    finder = SolidFinder(draws)
    mesh, solids = flatten(draws, job.parts.scale, finder), finder.whole.solids
    is_open = ~mesh.in_solid & ~mesh.is_stray
    if is_open.any():
        message = "the surface is not closed, so a slicer has to repair it"
        job.omit(draws[int(is_open.argmax())].shape, message, "geometry", "`vrml info` lists the closed parts")

    # 3MF has Z up. The points themselves are turned, as PrusaSlicer would give an item's transform to one part only.
    points = transform_points(Z_UP, mesh.points) if job.parts.up == "y" else mesh.points
    palette, colours = np.unique(mesh.corner_colours, return_inverse=True)
    # A row has a triangle's three points, and then the numbers of their colours.
    rows = _turned_outwards(job, mesh, solids, np.column_stack((mesh.faces, colours.reshape(-1, 3))))
    parts = []
    for name, numbers in _draws_by_part(job, mesh, solids):
        chosen = mesh.faces_of(numbers)
        own = rows[chosen[mesh.proper[chosen]]]
        if len(own):
            used, triangles = np.unique(own[:, :3], return_inverse=True)
            parts.append(PrintedPart(name, points[used], triangles.reshape(-1, 3), own[:, 3:]))
    return palette, parts


def _turned_outwards(job: ExportJob, mesh: FlatMesh, solids: list[Solid], rows: Indices) -> Indices:
    """Reverse the triangles of solids that are inside out. 3MF would take those as empty space."""
    inverted: list[int] = []
    for solid in solids:
        if solid.volume < 0:
            inverted.extend(solid.draws)
    if inverted:
        chosen = mesh.faces_of(inverted)
        rows[chosen] = rows[chosen][:, (2, 1, 0, 5, 4, 3)]
        message = "this solid is inside out, and its faces are turned outwards in the 3MF file"
        job.omit(mesh.draws[inverted[0]].shape, message, "geometry")
    return rows


def _draws_by_part(job: ExportJob, mesh: FlatMesh, solids: list[Solid]) -> Iterator[tuple[str, list[int]]]:
    """Yield the name and the draws of each named part, and of one more for all the rest.

    A solid that spans several parts goes whole into the first.
    """
    parts, names = parts_of(mesh.draws, job.names), UniqueNames()
    owners: dict[int, int | None] = {
        draw: number if part.name else None for number, part in enumerate(parts) for draw in part.draws
    }
    for solid in solids:
        owners.update(dict.fromkeys(solid.draws, owners[solid.draws[0]]))
    members = defaultdict(list)
    for draw, owner in owners.items():
        members[owner].append(draw)
    for owner, numbers in members.items():
        yield names.of((owner is not None and parts[owner].name) or "Shape"), numbers


def _filaments(job: ExportJob, palette: Colours, parts: list[PrintedPart]) -> Indices:
    """Return the filament for each colour of the palette. They count from 1, in the order of the triangles."""
    filaments = np.ones(len(palette), np.intp)
    used, firsts = np.unique(np.concatenate([part.colours[:, 0] for part in parts]), return_index=True)
    if len(used) > len(PAINTS):
        message = f"the model has {len(used):,} colours and slicers paint with {len(PAINTS)}, so it gets one filament"
        job.omit(job.view.draws[0].shape, message)
    else:
        filaments[used[firsts.argsort()]] = np.arange(1, len(used) + 1)
    return filaments


def _model(palette: Colours, parts: list[PrintedPart], filaments: Indices) -> Iterator[str]:
    yield MODEL_START
    colours = rows_as_text('<m:color color="#%02X%02X%02X%02X"/>\n', channels(palette))
    yield f'<m:colorgroup id="{COLOUR_GROUP}">\n{colours}</m:colorgroup>\n'

    name = f' name="{escape(printable(parts[0].name))}"' if len(parts) == 1 else ""
    main_colour = int(parts[0].colours[0, 0])
    yield f'<object id="{OBJECT}" type="model"{name} pid="{COLOUR_GROUP}" pindex="{main_colour}"><mesh>\n'
    points = np.concatenate([part.points for part in parts])
    vertex = '<vertex x="{0}" y="{0}" z="{0}"/>\n'.format(coordinate_format(points))
    yield f"<vertices>\n{rows_as_text(vertex, points)}</vertices>\n<triangles>\n"
    first_point = 0
    for part in parts:
        yield from _triangles(part, first_point, main_colour, filaments)
        first_point += len(part.points)
    yield "</triangles>\n</mesh></object>\n"
    yield f'</resources>\n<build><item objectid="{OBJECT}"/></build>\n</model>\n'


def _triangles(part: PrintedPart, first_point: int, main_colour: int, filaments: Indices) -> Iterator[str]:
    """Yield the elements of a part's triangles, those of one filament together."""
    # Colours are given for the object, for each triangle, or for each corner, whichever is enough.
    if (part.colours == main_colour).all():
        colour_count, properties = 0, ""
    elif (part.colours == part.colours[:, :1]).all():
        colour_count, properties = 1, f' pid="{COLOUR_GROUP}" p1="%d"'
    else:
        colour_count, properties = 3, f' pid="{COLOUR_GROUP}" p1="%d" p2="%d" p3="%d"'
    rows = np.column_stack((part.triangles + first_point, part.colours[:, :colour_count]))

    own_filaments = filaments[part.colours[:, 0]]
    for filament in np.unique(own_filaments).tolist():
        # An unpainted triangle has the first filament in OrcaSlicer, and its part's extruder in PrusaSlicer.
        paint = ""
        if filament != 1:
            paint += f' paint_color="{PAINTS[filament - 1]}"'
        if filament != own_filaments[0]:
            paint += f' slic3rpe:mmu_segmentation="{PAINTS[filament - 1]}"'
        template = f'<triangle v1="%d" v2="%d" v3="%d"{properties}{paint}/>\n'
        yield rows_as_text(template, rows[own_filaments == filament])


def _parts_for_prusa(parts: list[PrintedPart], filaments: Indices) -> Iterator[str]:
    """Yield the file that tells PrusaSlicer each part's first and last triangle, its name and its extruder."""
    yield f'<config>\n<object id="{OBJECT}">\n'
    first = 0
    for part in parts:
        yield f'<volume firstid="{first}" lastid="{first + len(part.triangles) - 1}">\n'
        yield f'<metadata type="volume" key="name" value="{escape(printable(part.name))}"/>\n'
        yield f'<metadata type="volume" key="extruder" value="{filaments[part.colours[0, 0]]}"/>\n'
        yield "</volume>\n"
        first += len(part.triangles)
    yield "</object>\n</config>\n"
