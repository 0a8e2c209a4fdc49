"""The options of `vrml render` beyond those of the run. They are plain data, which can be sent to worker processes."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class RenderOptions:
    output: Path | None = None  # A file, a folder or `-`. None is the current folder.
    into_folder: bool = False  # Whether `output` is a folder, whatever its name looks like.
    form: str | None = None  # The format, as a suffix without its dot.
    background: str | None = None
    turntable: bool = False
    sheet: bool = False
    force: bool = False  # Whether to replace other programs' files where we choose the names.
