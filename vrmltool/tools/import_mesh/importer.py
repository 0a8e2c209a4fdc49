"""Reads a mesh file by the reader of its format, and writes it as VRML97."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from vrmltool.common.diagnostics import CallError, Sink, quoted
from vrmltool.common.limits import deep_recursion
from vrmltool.common.part_options import MILLIMETRES, PartOptions
from vrmltool.files.folders import is_world_name
from vrmltool.files.headers import starts_like_a_world
from vrmltool.files.options import ReadOptions
from vrmltool.files.outputs import Output, Writer
from vrmltool.files.settings import SettingsFinder
from vrmltool.files.urls import url_of
from vrmltool.files.vrml_names import check_name_for_vrml
from vrmltool.files.writing import is_stream, packed_for
from vrmltool.formats.reading.inputs import MeshInput
from vrmltool.formats.reading.model import Model
from vrmltool.formats.table import FORMATS
from vrmltool.formats.writing.images import image_file
from vrmltool.language.scene import Scene
from vrmltool.language.scene.writer import to_document
from vrmltool.language.schema import Image
from vrmltool.language.syntax.printing.printer import format_document
from vrmltool.model.snapshot.textures import Texture
from vrmltool.tools.import_mesh.nodes import NodeBuilder, TextureFields

# For each suffix, the format's name, and the folder whose reader.py has a function `read` that gives a Model.
READERS = {
    "stl": ("STL", "stl"),
    "ply": ("PLY", "ply"),
    "obj": ("OBJ", "obj"),
    "glb": ("glTF", "gltf.reading"),
    "gltf": ("glTF", "gltf.reading"),
}


@dataclass(frozen=True)
class ImportOptions:
    """The options of one call. They can be pickled for worker processes."""

    reading: ReadOptions = field(default_factory=ReadOptions)
    target: PartOptions = field(default_factory=PartOptions)  # The settings nearest to the VRML file complete these.
    source: PartOptions = field(default_factory=PartOptions)  # The mesh file's format completes these.
    force: bool = False


def import_file(mesh: Path, output: Path, sink: Sink, options: ImportOptions) -> None:
    """Write a mesh file as VRML97, with its textures beside it. Raises WorldError and CallError."""
    if output.suffix[1:].lower() in (*FORMATS, *READERS):
        raise CallError(f"import writes VRML, so {quoted(output.name)} needs another suffix, such as .wrl")
    check_name_for_vrml(output)
    mesh_file = MeshInput(mesh, options.reading, sink)
    writer = Writer(lambda: [mesh, *mesh_file.files.resolver.found], force=options.force)
    text, textures = world_and_textures(mesh_file, output, options)
    stored = packed_for(output, text)
    if not is_stream(output):
        writer.check([Output(output)])
    writer.write_all({Output(output.with_name(name), output.parent): data for name, data in textures.items()})
    writer.write(Output(output), stored, is_text=stored is text)


def world_and_textures(mesh_file: MeshInput, output: Path, options: ImportOptions) -> tuple[bytes, dict[str, bytes]]:
    """The text of the VRML file `output`, and the images that go beside it, by name."""
    textures: dict[str, bytes] = {}

    def image_texture(texture: Texture) -> tuple[str, dict[str, Any]]:
        name, data = image_file(texture)
        textures[name] = data
        return "ImageTexture", {"url": (url_of(Path(name)),)}

    return _converted(mesh_file, output, options, _pixel_texture if is_stream(output) else image_texture), textures


def imported(mesh: Path, sink: Sink, options: ImportOptions) -> bytes:
    """A mesh file as VRML97 that needs no other file: its textures are PixelTextures."""
    return _converted(MeshInput(mesh, options.reading, sink), Path(mesh.name), options, _pixel_texture)


def suffix_of(mesh: Path) -> str:
    """The suffix that tells a mesh file's format, in lower case and without its dot."""
    return Path(mesh.name.lower().removesuffix(".gz")).suffix[1:]


def _converted(mesh_file: MeshInput, output: Path, options: ImportOptions, texture_fields: TextureFields) -> bytes:
    parts = SettingsFinder().of(output).completing(options.target)
    if options.source.unit and not parts.unit:
        parts = replace(parts, unit=MILLIMETRES["m"])  # This is VRML's own unit.
    suffix = suffix_of(mesh_file.path)
    if suffix not in READERS:
        if is_world_name(mesh_file.path.name) or starts_like_a_world(mesh_file.path):
            raise CallError(f"{quoted(mesh_file.path.name)} is a world, not a mesh; `vrml upgrade` makes VRML97 of it")
        known = ", ".join(f".{known_suffix}" for known_suffix in READERS)
        raise CallError(f"cannot tell a format from {quoted(mesh_file.path.name)}; the formats are {known}")
    label, folder = READERS[suffix]
    read: Callable[[MeshInput], Model] = import_module(f"vrmltool.formats.{folder}.reader").read
    with deep_recursion(mesh_file.limits), np.errstate(all="ignore"):
        with mesh_file.parsing(label):
            model = read(mesh_file)
        mesh_file.report_omitted_names()
        model.millimetres = options.source.unit or model.millimetres
        model.up = options.source.up or model.up
        roots = NodeBuilder(mesh_file, model, parts, texture_fields).roots()
        if not roots:
            raise mesh_file.damaged(f"this {label} file holds no geometry")
        roots[0].annotate().remarks.append(_remark(mesh_file.path, parts))
        document = to_document(Scene(roots), mesh_file.limits)
        return format_document(document, mesh_file.limits).encode(errors="backslashreplace")


def _remark(mesh: Path, parts: PartOptions) -> str:
    """The comment at the top of the VRML file."""
    remark = f"Imported from {mesh.name}."
    if parts.unit:
        remark += f" One unit is {parts.unit:g} mm."
    if parts.is_z_up:
        remark += " Z is up."
    return remark


def _pixel_texture(texture: Texture) -> tuple[str, dict[str, Any]]:
    height, width, components = texture.pixels.shape
    packed = np.zeros(height * width, np.uint32)
    for channel in texture.pixels.reshape(-1, components).T:
        packed = packed << 8 | channel
    return "PixelTexture", {"image": Image(width, height, components, packed)}
