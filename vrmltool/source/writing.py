"""Files are written whole or not at all."""

import gzip
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vrmltool.diagnostics import CallError, printable

PACKED_SUFFIXES = (".wrz", ".gz")
PACKING = 6  # gzip's own default; Python's 9 is several times slower on numbers


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` if the block succeeds.

    Folders are made, a link is written through, and an existing file keeps its permissions.
    """
    try:
        if path.exists() and not (path.is_file() or path.is_dir()):  # /dev/stdout or a pipe cannot be replaced
            yield path
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = target.with_name(f".{os.urandom(6).hex()}.part{target.suffix}")
        try:
            yield scratch
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CallError(f"cannot write {printable(str(path))}: {error.strerror or error}") from None


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def packed(data: bytes) -> bytes:
    return gzip.compress(data, PACKING, mtime=0)


def has_packed_name(path: Path) -> bool:
    return path.name.lower().endswith(PACKED_SUFFIXES)


def packed_for(path: Path, data: bytes) -> bytes:
    return packed(data) if has_packed_name(path) else data


def refuse_overwriting(output: Path, *inputs: Path | None) -> None:
    if output.exists() and any(each and each.exists() and output.samefile(each) for each in inputs):
        raise CallError(f"{printable(str(output))} is an input and is not overwritten; choose another output")
