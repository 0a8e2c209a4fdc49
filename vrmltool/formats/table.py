"""The table of export formats. It imports no writer, so that `vrml --help` stays quick."""

from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from vrmltool.common.diagnostics import CallError, quoted


class Format(NamedTuple):
    writer: str  # The module of this package whose function `encode` takes an ExportJob and returns the file's bytes.
    holds_motion: bool = False  # Its writer may run the simulation on. Other writers get one moment.
    is_text: bool = False
    # The world is not run. `encode` takes the upgraded tree, and `spell_name` says what becomes of a node's name.
    is_translation: bool = False

    def writer_module(self) -> ModuleType:
        return import_module(f"{__package__}.{self.writer}")


FORMATS = {
    "3mf": Format("three_mf"),
    "glb": Format("gltf.writing.writer", holds_motion=True),
    "obj": Format("obj.writer", is_text=True),
    "ply": Format("ply.writer"),
    "stl": Format("stl.writer"),
    "urdf": Format("urdf.writer", is_text=True),
    "x3d": Format("x3d.writer", is_text=True, is_translation=True),
}
PAGE = "html"  # A page holds the player, which lies above the writers, so web/one_file makes it.
KINDS = (*FORMATS, PAGE)  # All that a world can be exported as.


def has_format_suffix(path: Path) -> bool:
    return path.suffix[1:].lower() in KINDS


def format_for(output: Path | None, asked: str | None = None) -> str:
    """Return the format that was asked for, or else that of the output's suffix, or glb if there is no file."""
    kind = (asked or (output.suffix.removeprefix(".") if output else "glb")).lower()
    if kind not in KINDS:
        what = f"there is no format {quoted(asked)}" if asked else f"cannot tell a format from {quoted(str(output))}"
        suffixes = ", ".join(f".{name}" for name in KINDS)
        raise CallError(f"{what}; the formats are {suffixes}")
    return kind
