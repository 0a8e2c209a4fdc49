"""The one rule for which files may be written. Every command and the API write through this module.

1. A file that a world of the run reads is never replaced, nor is its archive. Only `rewrite_input` changes one.
2. A file that the user named exactly is replaced.
3. A file whose name we chose is replaced only if an earlier run wrote it and nobody has changed it since, or under
   `--force`. It is never written through a link.
"""

import os
import stat
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from vrmltool.common.diagnostics import CallError, printable, printable_lines
from vrmltool.common.unpacked import open_archives
from vrmltool.files.writing import is_stream, replacing, reporting_write_errors, rewrite

MOST_CONFLICTS_LISTED = 10


class Output(NamedTuple):
    """A file to be written."""

    path: Path
    chosen_in: Path | None = None  # If we chose the file's name, this is the folder that the user named for it.


class Writer:
    """Applies the rule to the outputs of one run.

    `inputs` gives the files that the run's worlds read. It is called only when an output exists already, and may
    give more as Scripts name new files. `is_ours` says whether an earlier run wrote a file as it is now.
    """

    def __init__(
        self,
        inputs: Callable[[], Iterable[Path]] = tuple,
        *,
        force: bool = False,
        is_ours: Callable[[Path], bool] = lambda _: False,
    ) -> None:
        self._inputs = inputs
        self._force = force
        self._is_ours = is_ours
        self._known_inputs: set[Path] = set()
        self._identities: set[Hashable] = set()

    def conflict(self, output: Output, is_identical: Callable[[], bool] = lambda: False) -> str | None:
        """Why the output may not be written, if so. `is_identical` says whether it would stay as it is."""
        path, folder = output
        name = printable(str(path))
        link = None if folder is None else _linked_folder(path, folder)
        if link:
            return f"{name} is not written, because {printable(str(link))} is a link"
        if path.is_file() and self._is_input(path):
            return f"{name} is an input and is not overwritten; choose another output"
        if path.is_dir() and not (folder is not None and path.is_symlink()):
            return f"{name} is a folder"
        if folder is None or self._force or not os.path.lexists(path):
            return None
        if path.is_symlink():
            return f"{name} is a link and is not written through; --force replaces the link"
        if path.is_file() and (self._is_ours(path) or is_identical()):
            return None
        return f"{name} was not made by vrmltool, or was changed since, and is not overwritten; --force replaces it"

    def check(self, outputs: Iterable[Output]) -> None:
        """Raises CallError if any of them may not be written."""
        refuse(map(self.conflict, outputs))

    @contextmanager
    def writing(self, output: Output) -> Iterator[Path]:
        """Yield a scratch path for the block to write, which then becomes the output. Raises CallError."""
        import filecmp

        path, folder = output
        with reporting_write_errors(path):
            refuse([self.conflict(output, lambda: True)])
            with replacing(path.resolve() if folder is None else path) as scratch:
                yield scratch
                refuse([self.conflict(output, lambda: filecmp.cmp(path, scratch, shallow=False))])

    def write(self, output: Output, data: bytes, *, is_text: bool = False) -> None:
        """Write the data, or raise CallError. A terminal gets only text, with its control characters spelt out."""
        if output.chosen_in is None and is_stream(output.path):
            with open_stream(output.path) as stream:
                write_stream(stream, data, is_text=is_text)
        else:
            with self.writing(output) as scratch:
                scratch.write_bytes(data)

    def write_all(self, files: Mapping[Output, bytes]) -> None:
        """Write every file, or none if one is in conflict. Raises CallError."""
        refuse(self.conflict(output, partial(_holds, output.path, data)) for output, data in files.items())
        for output, data in files.items():
            self.write(output, data)

    def _is_input(self, path: Path) -> bool:
        # The difference of two sets uses their stored hashes, which matters when each of many outputs asks.
        new = set(self._inputs()) - self._known_inputs
        new.update(archive.file for archive in open_archives())
        self._known_inputs |= new
        self._identities.update(map(identity, new))
        return identity(path) in self._identities


CHECKED = Writer(force=True)  # This writes the outputs of a folder run, whose conflicts have been looked for already.


def _holds(path: Path, data: bytes) -> bool:
    return path.stat().st_size == len(data) and path.read_bytes() == data


def refuse(conflicts: Iterable[str | None]) -> None:
    """Raise one CallError for all the conflicts, if there are any."""
    found = list(dict.fromkeys(filter(None, conflicts)))
    lines = found[:MOST_CONFLICTS_LISTED]
    if len(found) > len(lines):
        lines.append(f"and {len(found) - len(lines):,} more")
    if lines:
        raise CallError("\n".join(lines))


def identity(path: Path) -> Hashable:
    """A key that is the same for all the names of one file, or None if there is no such file."""
    try:
        details = path.stat()
    except OSError:
        return None
    if details.st_ino == 0:  # Some network drives of Windows give this number to every file.
        return os.path.normcase(os.path.realpath(path))
    return details.st_dev, details.st_ino


def _linked_folder(path: Path, top: Path) -> Path | None:
    """A symbolic link among the folders between `top` and the path, if there is one."""
    for folder in path.relative_to(top).parents[:-1]:
        if (top / folder).is_symlink():
            return top / folder
    return None


@contextmanager
def open_stream(path: Path) -> Iterator[BinaryIO]:
    """Open a device, a pipe or a descriptor. It appends, to keep what a redirection has already written there."""
    with reporting_write_errors(path), path.open("ab") as stream:
        yield stream


def write_stream(stream: BinaryIO, data: bytes, *, is_text: bool = False) -> None:
    """Write exact bytes, except that a terminal gets no control characters and no binary data."""
    if stream.isatty():
        if not is_text:
            raise CallError("binary data is not written to a terminal; redirect it, or name a file after -o")
        data = printable_lines(data.decode()).encode()
    stream.write(data)
    stream.flush()


def is_writable(path: Path) -> bool:
    # The superuser may write anything, so the permission bits are looked at too.
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))


def rewrite_input(path: Path, data: bytes, *, force: bool = False) -> None:
    """Change a file that the user asked to have changed. Raises CallError, also for one that is read-only."""
    with reporting_write_errors(path):
        if not (is_writable(path) or force):
            raise CallError(f"{printable(str(path))} is read-only and is left as it is; --force rewrites it")
        rewrite(path, data)
