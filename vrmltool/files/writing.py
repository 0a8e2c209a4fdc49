"""Putting bytes on disk so that a failure leaves the old file as it was. outputs.py decides where that is allowed."""

import gzip
import os
import re
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from vrmltool.common.diagnostics import CallError, printable

PACKED_SUFFIXES = (".wrz", ".gz")
GZIP_LEVEL = 6  # This is gzip's own default level. Python's 9 is several times slower on numbers.
DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")

_UNFINISHED: list[Callable[[], None]] = []


def is_stream(path: Path) -> bool:
    """Whether the path is a device, a pipe or an open descriptor, which is written to and never replaced."""
    return str(path).startswith(DESCRIPTORS) or (path.exists() and not (path.is_file() or path.is_dir()))


@contextmanager
def reporting_write_errors(path: Path) -> Iterator[None]:
    """Turn the system's refusal into a CallError that names the file."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CallError(f"cannot write {printable(str(path))}: {error.strerror or error}") from None


def abandon_writes() -> None:
    """Undo the writes that are under way, for a process that is about to end without unwinding."""
    for undo in reversed(_UNFINISHED):
        with suppress(OSError):
            undo()


@contextmanager
def undoing(undo: Callable[[], None]) -> Iterator[None]:
    """Call `undo` if the block fails or is abandoned."""
    _UNFINISHED.append(undo)
    try:
        yield
    except BaseException:
        undo()
        raise
    finally:
        _UNFINISHED.remove(undo)


def _scratch_name() -> str:
    return f".{os.urandom(6).hex()}.part"


def is_scratch_name(name: str) -> bool:
    """Whether the name is that of a scratch file or folder, which a killed run leaves where it is."""
    return re.fullmatch(r"\.[0-9a-f]{12}\.part(\.[^.]*)?", name) is not None


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield a hidden folder in `parent` for files that will be moved out of it, and remove it afterwards.

    A folder from `tempfile` would not do: on Windows its files keep its private access list when they are moved.
    """
    folder = parent / _scratch_name()
    with reporting_write_errors(parent):
        folder.mkdir(parents=True)
    remove = partial(shutil.rmtree, folder, ignore_errors=True)
    with undoing(remove):
        yield folder
        remove()


@contextmanager
def _scratch_beside(path: Path) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(_scratch_name() + path.suffix)
    with undoing(partial(_remove_scratch, scratch)):
        yield scratch
        _remove_scratch(scratch)


def _remove_scratch(scratch: Path) -> None:
    try:
        scratch.unlink(missing_ok=True)
    except PermissionError:  # Windows does not remove a read-only file.
        scratch.chmod(stat.S_IWUSR)
        scratch.unlink()


def _move_over(scratch: Path, path: Path) -> None:
    try:
        scratch.replace(path)
    except PermissionError:
        if not path.is_file() or path.is_symlink():
            raise
        with _writable(path):  # Windows does not replace a read-only file.
            scratch.replace(path)


@contextmanager
def _writable(path: Path) -> Iterator[None]:
    """Lift a file's write protection for the block."""
    if os.access(path, os.W_OK):
        yield
        return
    mode = stat.S_IMODE(path.stat().st_mode)
    restore = partial(path.chmod, mode)
    path.chmod(mode | stat.S_IWUSR)
    with undoing(restore):
        yield
        restore()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which takes the place of `path` if the block succeeds.

    Folders are made. A link at `path` is itself replaced, and an existing file keeps its permissions.
    """
    with _scratch_beside(path) as scratch:
        yield scratch
        if path.is_file() and not path.is_symlink():
            _copy_ownership(path, scratch)
        _move_over(scratch, path)


def _copy_ownership(old: Path, new: Path) -> bool:
    """Give `new` the owner, permissions and extended attributes of `old`. False if the owner is not ours to give."""
    owner, made = old.stat(), new.stat()
    same_owner = (owner.st_uid, owner.st_gid) == (made.st_uid, made.st_gid)
    if not same_owner:
        with suppress(PermissionError):
            os.chown(new, owner.st_uid, owner.st_gid)
            same_owner = True
    shutil.copystat(old, new)
    os.utime(new)
    return same_owner


def rewrite(path: Path, data: bytes) -> None:
    """Change a file's content and nothing else: it keeps its links, its owner and its permissions."""
    target = path.resolve()
    with _scratch_beside(target) as scratch:
        scratch.write_bytes(data)
        if _copy_ownership(target, scratch) and target.stat().st_nlink == 1:
            _move_over(scratch, target)
            return
        # A new file would split the hard links or change the owner, so the old one is overwritten.
        # Should the machine stop halfway, the scratch file still holds the whole text.
        with _writable(target), undoing(partial(_overwrite, target, target.read_bytes())):
            _overwrite(target, data)


def _overwrite(path: Path, data: bytes) -> None:
    with path.open("r+b") as file:
        file.write(data)
        file.truncate()


def packed(data: bytes) -> bytes:
    return gzip.compress(data, GZIP_LEVEL, mtime=0)


def packed_for(path: Path, data: bytes) -> bytes:
    """The data, gzipped if the file's name says so."""
    return packed(data) if path.name.lower().endswith(PACKED_SUFFIXES) else data
