"""Writing the entries of any archive into one folder, which none can leave, within the limits."""

import errno
import filecmp
import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from vrmltool.common.diagnostics import CallError, Place, Sink, WorldError, printable
from vrmltool.common.diagnostics.catalogue.reading import ARCHIVE_ENTRY, LIMIT, UNREADABLE_FILE
from vrmltool.common.limits import Limits, how_to_raise
from vrmltool.common.source import Source
from vrmltool.files.reading import GZIP_RATIO

EXCESS_SHARE = 64  # What an archive unpacks beyond `GZIP_RATIO` times its size may be one part in so many of the limit.
DEEPEST_FOLDER = 100  # Walks over folders recurse once for each level.
# Windows takes such a name for a device, a drive or a stream, or drops its end.
RESERVED_ON_WINDOWS = re.compile(r"(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)|[:\\]|[. ]$")
IS_WINDOWS = os.name == "nt"


class Unpacking:
    """One archive on its way into the folder `top`.

    An entry's bytes are first `spooled` into a file whose name we choose, and then `placed` under the entry's name.
    """

    def __init__(self, file: Path, top: Path, limits: Limits, sink: Sink) -> None:
        self.file = file
        self.top = top
        self.files: list[PurePosixPath] = []  # The names of the entries that have been placed.
        self._limits = limits
        self._sink = sink
        self._ordinary_size = file.stat().st_size * GZIP_RATIO
        self._size = 0
        self._entries = 0
        self._spool = top.parent / ".spool"
        self._spool.mkdir()
        top.mkdir()

    # Limits

    def check_size(self, size: int) -> None:
        """Raise WorldError if the archive may not unpack to so many bytes."""
        self._limits.check("archive_bytes", size, self._place(), "the unpacked size of the archive")
        if size - self._ordinary_size > self._limits.archive_bytes // EXCESS_SHARE:
            message = f"the archive unpacks to far more than {GZIP_RATIO} times its own size"
            raise WorldError.at(LIMIT, self._place(), message, how_to_raise("archive_bytes"))

    def check_entries(self, count: int) -> None:
        self._limits.check("archive_entries", count, self._place(), "the number of entries in the archive")

    def _count_entry(self) -> None:
        self._entries += 1
        self.check_entries(self._entries)

    # Files

    def spooled(self, chunks: Iterable[bytes]) -> Path:
        """A new file with these bytes. They are counted as they come, whatever the archive's headers have said."""
        self._count_entry()
        spooled = self._spool / str(self._entries)
        with spooled.open("wb") as stream:
            for chunk in chunks:
                self._size += len(chunk)
                self.check_size(self._size)
                try:
                    stream.write(chunk)
                except OSError as error:
                    problem = f"cannot unpack {printable(str(self.file))}: {error.strerror}"
                    raise CallError(f"{problem}; TMPDIR names the folder for temporary files") from None
        return spooled

    def place(self, spooled: Path, name: PurePosixPath) -> None:
        """Move a spooled file to its name, or report why it is left out."""
        path = self.prepared_path(name)
        if path is None:
            return
        if not path.exists():
            spooled.rename(path)
            self.files.append(name)
        elif path.is_dir():
            self.lose(name, "a folder has the same name")
        elif not filecmp.cmp(path, spooled, shallow=False):
            self.lose(name, "this file system takes its name for that of another entry")

    def prepared_path(self, name: PurePosixPath) -> Path | None:
        """The path for a name, with its folders made. None, with a report, if the name cannot be used."""
        problem = _why_unusable(name)
        if problem is None:
            try:
                self._make_folders(name)
                return self.top / name
            except (FileExistsError, NotADirectoryError):
                problem = "a file has the name of its folder"
            except (OSError, UnicodeError) as error:
                if isinstance(error, OSError) and error.errno == errno.ENOSPC:
                    raise
                problem = "this file system cannot hold its name"
        self.lose(name, problem)
        return None

    def _make_folders(self, name: PurePosixPath) -> None:
        for folder in reversed(name.parents[:-1]):
            path = self.top / folder
            if path.is_symlink():  # Nothing is made by way of a link, wherever that leads.
                raise NotADirectoryError
            if not path.is_dir():
                self._count_entry()
                path.mkdir()
        # Making the file shows whether the file system takes its name.
        path = self.top / name
        if not os.path.lexists(path):
            path.touch(exist_ok=False)
            path.unlink()

    # Reports

    def lose(self, name: PurePosixPath | str, reason: str) -> None:
        self.report_damage(f"the entry is left out, because {reason}", name)

    def report_damage(self, message: str, name: PurePosixPath | str = "") -> None:
        self._sink.report(UNREADABLE_FILE, self._place(name), message, lost=True)

    def warn(self, name: PurePosixPath | str, message: str) -> None:
        self._sink.report(ARCHIVE_ENTRY, self._place(name), message)

    def refusal(self, message: str) -> WorldError:
        return WorldError.at(UNREADABLE_FILE, self._place(), message)

    def _place(self, name: PurePosixPath | str = "") -> Place[Source]:
        shown = f"{self.file}{os.sep}{name}" if name else str(self.file)
        return Source(shown.replace("\0", "\\0")).place()


def _why_unusable(name: PurePosixPath) -> str | None:
    if name.is_absolute() or ".." in name.parts:
        return "its name leads out of the archive"
    if not name.parts or "\0" in str(name):
        return "no file can have its name"
    if len(name.parts) > DEEPEST_FOLDER:
        return f"it lies more than {DEEPEST_FOLDER} folders deep"
    if IS_WINDOWS and any(map(RESERVED_ON_WINDOWS.search, name.parts)):
        return "Windows does not allow its name"
    return None
