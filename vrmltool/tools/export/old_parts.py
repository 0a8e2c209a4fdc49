"""The files that an earlier `export --split` wrote for parts that have been renamed or removed since."""

import hashlib
from collections.abc import Callable, Container
from pathlib import Path

from vrmltool.common.diagnostics import printable
from vrmltool.common.part_options import PartOptions
from vrmltool.files.folders import relative_path
from vrmltool.files.outputs import identity
from vrmltool.files.record import PART_OF, ChecksumRecord


class OldParts:
    """Keeps track of which export each file of an output folder comes from.

    Other worlds, other formats and other choices of parts may share the folder. So a file is removed only when the
    same export no longer writes it. Any other part's file that this run did not write is named.
    """

    def __init__(self, folder: Path, record: ChecksumRecord, kind: str, prefix: str, parts: PartOptions) -> None:
        self._folder = folder
        self._record = record
        self._suffix = f".{kind}"
        self._prefix = prefix
        self._choice = (parts.only, parts.hide)
        self._recorded = set(record.names)
        self._whole_exports: set[str] = set()
        self.origins: dict[Path, str | None] = {}  # For each file of this run, the record's `made_from`.

    def add(self, world: Path, files: list[Path], *, is_whole: bool) -> None:
        """Note the files that a world's export has made. One that is not whole may lack parts that still exist."""
        way = relative_path(world.resolve(), self._folder.resolve()).as_posix()
        origin = PART_OF + hashlib.sha256(ascii((way, self._suffix, self._prefix, self._choice)).encode()).hexdigest()
        if is_whole:
            self._whole_exports.add(origin)
        for file in files:
            name = file.relative_to(self._folder).as_posix()
            # Another export may need the same texture, which then belongs to neither.
            is_shared = name in self._recorded and self._record.made_from.get(name) != origin
            self.origins[file] = None if is_shared and file.suffix != self._suffix else origin

    def clear_up(self, inputs: Callable[[], Container[object]], *, at_any_depth: bool) -> list[str]:
        """Remove the old parts' files, except `inputs`, which gives identities. Returns a line for each file."""
        lines = []
        written = set(map(identity, self.origins))
        for name in self._record.names:
            path = self._folder / name
            if not path.is_file() or identity(path) in written:
                continue
            is_old = self._record.made_from.get(name) in self._whole_exports
            is_like_a_part = path.suffix == self._suffix and path.name.startswith(self._prefix)
            if is_old and self._record.is_removable(name) and identity(path) not in inputs():
                self._record.remove(name)
                lines.append(f"{printable(str(path))} is removed, because the world no longer has its part")
            elif is_old or (is_like_a_part and (at_any_depth or "/" not in name)):
                lines.append(f"{printable(str(path))} is from an earlier export, and is left as it is")
        return lines
