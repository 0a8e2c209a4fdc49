"""The archives that a run has unpacked into temporary folders, and the names that the user knows their files by.

Commands work on the temporary folder as on any other. Only what they say or store has to name a file as
`site.zip/dir/a.wrl`, and `printable` does so for all text on its way to a terminal.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple


class Capture(NamedTuple):
    """Where and when a crawler got a file."""

    url: str
    date: str  # In ISO 8601, as in 1998-12-02T23:04:10Z.


@dataclass(frozen=True, eq=False)
class Unpacked:
    """One archive and its temporary copy. All paths but `file` are real paths."""

    file: Path  # The archive, as the user named it.
    top: Path  # The folder that holds all its entries. In a WARC's, each host has a folder.
    folder: Path  # The folder that the archive stands for, which is `top` or lies below it.
    captures: Mapping[Path, Capture]  # Only a WARC has these.
    redirects: Mapping[Path, Path]  # The real file of each URL that was redirected or saved under another name.


_OPEN: list[Unpacked] = []


@contextmanager
def in_use(archive: Unpacked) -> Iterator[None]:
    _OPEN.append(archive)
    try:
        yield
    finally:
        _OPEN.remove(archive)


def open_archives() -> tuple[Unpacked, ...]:
    return tuple(_OPEN)


def adopt_archives(archives: Iterable[Unpacked]) -> None:
    """Tell a worker process which archives its parent has open."""
    _OPEN[:] = archives


def archive_of(path: Path) -> Unpacked | None:
    """The archive that a file or a folder was unpacked from, if any."""
    for archive in open_archives():
        if Path(os.path.normpath(path.absolute())).is_relative_to(archive.top):
            return archive
    return None


def capture_of(path: Path) -> Capture | None:
    """The URL and the date of a file that came from a WARC."""
    archive = archive_of(path)
    return archive.captures.get(path.resolve()) if archive else None


def redirected(path: Path) -> Path:
    """The file that a WARC has for the URL of this path: the path itself, unless `redirects` names another."""
    archive = archive_of(path)
    return archive.redirects.get(path, path) if archive else path


def known_path(path: Path) -> Path:
    """The path as the user knows it. That of an unpacked file leads through its archive, as if that were a folder."""
    archive = archive_of(path)
    return archive.file / os.path.relpath(path, archive.top) if archive else path


def with_known_paths(text: str) -> str:
    """The text, with each archive's name in the place of its temporary folder."""
    for archive in open_archives():
        # Each spelling of the temporary folder has its random name in it, so most texts need no more work.
        if archive.top.parent.name not in text:
            continue
        spellings = [str(archive.top)]
        with suppress(ValueError):  # On Windows, no relative path leads to another drive.
            spellings.append(os.path.relpath(archive.top))
        for spelling in sorted(spellings, key=len, reverse=True):
            text = text.replace(spelling, str(archive.file))
    return text
