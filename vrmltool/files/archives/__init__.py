"""A zip file or a WARC file as the folder that it stands for.

`as_folder` takes an archive's path, and gives a private temporary folder that lasts as long as its block. No entry
leaves that folder, what is unpacked counts against the limits, and each entry that is lost has a diagnostic.
`common/unpacked.py` knows the folder's files by the user's names, and their captures.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from vrmltool.common.diagnostics import Sink
from vrmltool.common.limits import Limits
from vrmltool.common.unpacked import in_use, open_archives
from vrmltool.files.writing import undoing

SUFFIXES = (".zip", ".warc", ".warc.gz")


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES) and os.path.isfile(path)  # noqa: PTH113 - never raises


def archive_above(path: Path) -> Path | None:
    """The archive that a path such as `site.zip/a.wrl` leads through, if any."""
    return next(filter(is_archive, path.parents), None)


def may_exist(path: Path) -> bool:
    """Whether there is a file at a path, which may lead through an archive. One that is not open may hold anything."""
    for archive in open_archives():
        if path.is_relative_to(archive.file.resolve()):
            path = archive.top / path.relative_to(archive.file.resolve())
    return os.path.isfile(path) or archive_above(path) is not None  # noqa: PTH113 - never raises


@contextmanager
def as_folder(path: Path, limits: Limits, sink: Sink) -> Iterator[Path]:
    """Yield the folder that an archive stands for, or any other path as it is.

    Raises WorldError if the archive cannot be read at all, or is past a limit.
    """
    if not is_archive(path):
        yield path
        return
    import tempfile

    from vrmltool.files.archives.unpacking import Unpacking
    from vrmltool.files.archives.warcs import unpack_warc
    from vrmltool.files.archives.zips import unpack_zip

    suffix = next(filter(path.name.lower().endswith, SUFFIXES))
    unpack = unpack_zip if suffix == ".zip" else unpack_warc
    scratch = Path(tempfile.mkdtemp(prefix="vrmltool-")).resolve()
    remove = partial(shutil.rmtree, scratch, ignore_errors=True)
    with undoing(remove):
        # The folder has the archive's name, because a gallery and a contact sheet are named after their folder.
        top = scratch / (path.name[: -len(suffix)].strip(". ") or "archive")
        archive = unpack(Unpacking(path, top, limits, sink))
        with in_use(archive):
            yield archive.folder
        remove()
