"""Writes Wavefront OBJ, with an object for each part. Its materials and their textures go into files beside it."""

import os
import re
from collections.abc import Hashable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from vrmltool.common.maths import Indices
from vrmltool.formats.writing.flattening import (
    ColouredMesh,
    FlatMesh,
    channels,
    exportable_draws,
    flatten,
    suits_face_colours,
)
from vrmltool.formats.writing.images import image_file
from vrmltool.formats.writing.job import ExportJob
from vrmltool.formats.writing.spelling import UniqueNames, coordinate_format, plain_name, rows_as_text, short_checksum
from vrmltool.model.geometry import Topology
from vrmltool.model.snapshot import Draw, Draws
from vrmltool.model.snapshot.looks import BLACK, HIGHEST_EXPONENT, Look
from vrmltool.model.snapshot.parts import parts_of
from vrmltool.model.snapshot.solids import SolidFinder
from vrmltool.model.snapshot.textures import Texture

LIBRARY_MARK = re.compile(rb"# Made by vrmltool(?:, checksum (\w+))?\n\n")
MOST_FACE_COLOURS = 1024  # Each takes a material. With more, as on a scan, colours go on the vertices.
NOT_IN_A_MATERIAL: dict[str, Any] = dict.fromkeys(
    ("mesh_colours", "two_sided", "ambient_intensity", "repeats", "texture_rows")
)
# OBJ has no way to end a material. A name that the library lacks makes readers go back to the colours of vertices.
NO_MATERIAL = "(none)"
STATEMENTS = {Topology.TRIANGLES: "f %d %d %d\n", Topology.LINES: "l %d %d\n", Topology.POINTS: "p %d\n"}


def encode(job: ExportJob) -> bytes:
    """Return the OBJ file: all the vertices, and then the faces, lines and points of each part."""
    draws = exportable_draws(job, *Topology, omits_textures=not job.name)
    if not draws:
        return b"# The world draws nothing.\n"

    # 1. Join the draws of each topology into a mesh, and decide where the colours go.
    flat_meshes = _flat_meshes(draws, job.parts.scale)
    by_face = bool(job.name) and _suits_materials(list(flat_meshes.values()))
    library = MaterialLibrary(job) if job.name and (by_face or _needs_materials(draws)) else None

    # 2. Write the vertices of one mesh after another.
    vertex_lines: list[str] = []
    writers: dict[Topology, FaceWriter] = {}
    first_vertex = 1
    for topology, flat in flat_meshes.items():
        mesh = flat.coloured_by_face if by_face else flat.coloured_at_points
        vertex_lines.append(_vertex_lines(mesh))
        writers[topology] = FaceWriter(job, flat, mesh._replace(faces=mesh.faces + first_vertex), library)
        first_vertex += len(mesh.points)

    # 3. Write each part's draws.
    names, numbers_in_mesh = UniqueNames(), _numbers_in_mesh(draws)
    part_lines: list[str] = []
    for part in parts_of(draws, job.names):
        part_lines.append(f"o {names.of(plain_name(part.name or 'Shape'))}\n")
        for number in part.draws:
            part_lines += writers[draws[number].mesh.topology].lines(numbers_in_mesh[number])

    head = [f"mtllib {library.finish()}\n"] if library else []
    texture_lines = writers[Topology.TRIANGLES].texture_lines if Topology.TRIANGLES in writers else []
    return "".join([*head, *vertex_lines, *texture_lines, *part_lines]).encode()


def _flat_meshes(draws: Draws, scale: float) -> dict[Topology, FlatMesh]:
    """Return a mesh for each topology that the draws have, the triangles first."""
    meshes = {}
    for topology in STATEMENTS:
        if own := Draws(draw for draw in draws if draw.mesh.topology is topology):
            meshes[topology] = flatten(own, scale, SolidFinder(own))
    return meshes


def _numbers_in_mesh(draws: Draws) -> list[int]:
    """Return the number of each draw among those of its own topology."""
    counters = {topology: count() for topology in Topology}
    return [next(counters[draw.mesh.topology]) for draw in draws]


def _suits_materials(meshes: list[FlatMesh]) -> bool:
    """Whether each colour should become a material. Readers expect colours at all the vertices, or at none."""
    if not suits_face_colours(*meshes):
        return False
    colours = np.concatenate([mesh.coloured_by_face.colours for mesh in meshes])
    return len(np.unique(colours)) <= MOST_FACE_COLOURS


def _needs_materials(draws: Draws) -> bool:
    """Whether a file with colours at its vertices also gets materials.

    Some readers let any material hide those colours, so surfaces with Color nodes get none, except for textures.
    """
    if any(draw.appearance.texture for draw in draws):
        return True
    surfaces = [draw for draw in draws if draw.mesh.triangle_count] or list(draws)
    return any(draw.appearance.material for draw in surfaces) and not any(draw.mesh.colours for draw in surfaces)


def _vertex_lines(mesh: ColouredMesh) -> str:
    template = "v" + f" {coordinate_format(mesh.points)}" * 3
    if mesh.by_face:
        return rows_as_text(template + "\n", mesh.points)
    rows = np.column_stack((mesh.points, channels(mesh.colours)[:, :3] / 255))
    return rows_as_text(template + " %.6f %.6f %.6f\n", rows)


class MaterialLibrary:
    """Collects the MTL file and the images that it names, and adds them to the job's side files."""

    def __init__(self, job: ExportJob) -> None:
        self._job = job
        self._names = UniqueNames()
        self._materials: dict[Look, str] = {}
        self._images: dict[Texture, str] = {}

    def name_of(self, look: Look, wanted: str | None) -> str:
        """Return the name of the material for a look. It is `wanted`, if that is free and the look is new."""
        look = look._replace(**NOT_IN_A_MATERIAL)
        if look not in self._materials:
            self._materials[look] = self._names.of(plain_name(wanted or "Material"))
        return self._materials[look]

    def finish(self) -> str:
        """Write the library, and return its file's name. If the OBJ file's stem cannot serve, it gets a checksum."""
        obj = self._job.name or ""
        stem = plain_name(Path(obj).stem)
        name = f"{stem}.mtl" if obj == f"{stem}.obj" else f"{stem}-{short_checksum(os.fsencode(obj))}.mtl"
        text = "".join(map(self._entry, self._materials.values(), self._materials)).encode()
        self._job.side_files[name] = f"# Made by vrmltool, checksum {short_checksum(text)}\n\n".encode() + text
        return name

    def _entry(self, name: str, look: Look) -> str:
        rows = {
            "Kd": look.colour,
            "Ks": look.specular,
            "Ke": look.emissive,
            "Ns": [look.shininess * HIGHEST_EXPONENT],
            "d": [look.opacity],
            "illum": [2 if look.lit else 0],
        }
        lines = [" ".join([key, *(f"{number:.6g}" for number in numbers)]) for key, numbers in rows.items()]
        lines += [f"map_Kd {self._image(look.texture)}"] if look.texture else []
        return "\n".join([f"newmtl {name}", *lines, "\n"])

    def _image(self, texture: Texture) -> str:
        """Return the name of a texture's file."""
        if texture not in self._images:
            name, data = image_file(texture)
            self._images[texture] = name
            self._job.side_files[name] = data
        return self._images[texture]


def is_our_library(path: Path) -> bool:
    """Whether the file has our mark, and has not been edited since."""
    data = path.read_bytes()
    mark = LIBRARY_MARK.match(data)
    return mark is not None and mark[1] in (None, short_checksum(data[mark.end() :]).encode())


class FaceWriter:
    """Gives the `usemtl` and the `f`, `l` or `p` lines of each draw, and collects the `vt` lines that those refer to.

    The faces of `mesh` hold the numbers that the vertices have in the file.
    """

    def __init__(self, job: ExportJob, flat: FlatMesh, mesh: ColouredMesh, library: MaterialLibrary | None) -> None:
        self.texture_lines: list[str] = []
        self._job, self._flat, self._mesh, self._library = job, flat, mesh, library
        self._mappings: dict[Hashable, Indices] = {}
        self._mapped = 0  # The number of texture coordinates so far.

    def lines(self, number: int) -> Iterator[str]:
        draw, start = self._flat.draws[number], self._flat.starts[number]
        own = slice(start, start + len(draw.mesh.indices))
        rows, template, proper = self._mesh.faces[own], STATEMENTS[draw.mesh.topology], self._flat.proper[own]
        if not self._library:
            self._report_transparency(draw)
            yield rows_as_text(template, rows[proper])
            return
        look = draw.look()
        if look.texture:
            mapping = self._mapping(draw, look)[:, :: -1 if self._flat.draws.mirrored[number] else 1]
            rows, template = np.stack((rows, mapping), axis=2).reshape(-1, 6), "f %d/%d %d/%d %d/%d\n"
        rows = rows[proper]
        if look.mesh_colours and self._mesh.by_face:
            colours = self._mesh.colours[own][proper]
            distinct, counts = np.unique(colours, return_counts=True)
            groups = np.split(rows[colours.argsort(kind="stable")], counts.cumsum()[:-1])
            for rgb, group in zip((channels(distinct)[:, :3] / 255).tolist(), groups, strict=False):
                name = self._library.name_of(look._replace(colour=tuple(rgb), emissive=BLACK), draw.appearance.name)
                yield f"usemtl {name}\n{rows_as_text(template, group)}"
        else:
            by_vertex = look.mesh_colours and not look.texture
            if by_vertex:
                self._report_transparency(draw)
            name = NO_MATERIAL if by_vertex else self._library.name_of(look, draw.appearance.name)
            yield f"usemtl {name}\n{rows_as_text(template, rows)}"

    def _report_transparency(self, draw: Draw) -> None:
        """Report the transparency of a draw that gets no material."""
        if draw.appearance.material and draw.appearance.material.transparency:
            message = "transparency is left out of the OBJ file, where the colours are at the vertices"
            self._job.omit(draw.shape, message, "appearance", ".glb and .ply hold it")

    def _mapping(self, draw: Draw, look: Look) -> Indices:
        """Return the number of the texture coordinate at each corner. A mesh that is used again shares them."""
        key = (draw.mesh.unit, look.texture_rows, look.repeats)
        if key not in self._mappings:
            tex_coords = draw.mesh.tex_coords
            assert tex_coords and draw.appearance.texture
            indices = draw.mesh.indices if tex_coords.indices is None else tex_coords.indices
            used, numbers = np.unique(indices, return_inverse=True)
            mapped = look.mapped(tex_coords.values[used])
            if ((np.abs(mapped - 0.5) > 0.501).any(axis=0) & ~np.array(look.repeats)).any():
                message = "a texture repeats in OBJ, where this one should stop at its edge"
                self._job.omit(draw.appearance.texture.node, message, hint=".glb holds that")
            self.texture_lines.append(rows_as_text("vt %.7g %.7g\n", mapped))
            self._mappings[key] = numbers.reshape(indices.shape) + self._mapped + 1
            self._mapped += len(used)
        return self._mappings[key]
