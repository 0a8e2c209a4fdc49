"""Unpacking a zip file. The section numbers are those of PKWARE's APPNOTE.TXT."""

import os
import re
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePosixPath

from vrmltool.common.unpacked import Unpacked
from vrmltool.files.archives.unpacking import Unpacking
from vrmltool.files.reading import CHUNK

ENCRYPTED = 1 << 0  # These two are flags of an entry (4.4.4).
UTF8_NAME = 1 << 11
UNICODE_PATH_FIELD = 0x7075  # 4.6.9
# zipfile also has bzip2 and LZMA, but unpacks a piece of those whole, so that no limit could stop it in time.
METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
# The format says CP437 (appendix D), but packers wrote whatever their system used.
NAME_ENCODINGS = ("utf-8", "cp437", "cp932", "gb18030")
ROOT = re.compile(r"^(?:[A-Za-z]:)?/+")
MAC_FOLDER = "__MACOSX"
LITTER = (".ds_store", "thumbs.db", "desktop.ini")
LONGEST_LINK = 4096
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError, OSError)


def unpack_zip(unpacking: Unpacking) -> Unpacked:
    """Raises WorldError if the file is no zip file, or is past a limit."""
    with unpacking.file.open("rb") as stream:
        try:
            archive = zipfile.ZipFile(stream)
        except DAMAGE:
            raise unpacking.refusal("this is no zip file, or it is cut short or damaged") from None
        unpacking.check_entries(len(archive.infolist()))
        unpacking.check_size(sum(entry.file_size for entry in archive.infolist()))

        links = {}
        entries = _entries_by_name(archive, unpacking)
        if entries and all(entry.flag_bits & ENCRYPTED for entry in entries.values()):
            raise unpacking.refusal("the archive is encrypted; unpack it with its password, and name the folder")
        for name, entry in entries.items():
            spooled = _spooled(archive, entry, name, unpacking)
            if spooled and stat.S_ISLNK(entry.external_attr >> 16) and entry.file_size <= LONGEST_LINK:
                links[name] = os.fsdecode(spooled.read_bytes())
            elif spooled:
                unpacking.place(spooled, name)
    _make_links(links, unpacking)
    return Unpacked(unpacking.file, unpacking.top, _single_folder(unpacking.top), {}, {})


def _entries_by_name(archive: zipfile.ZipFile, unpacking: Unpacking) -> dict[PurePosixPath, zipfile.ZipInfo]:
    """The entries that are files. Of several with one name the last counts, since packers append what is newer."""
    entries: dict[PurePosixPath, zipfile.ZipInfo] = {}
    encoding = _encoding_of_names(archive)
    for entry in archive.infolist():
        # A backslash is replaced after decoding, as its byte can be half of a character in Shift-JIS.
        written = _name_of(entry, encoding).replace("\\", "/")
        name = PurePosixPath(ROOT.sub("", written))
        is_folder = written.endswith("/") or stat.S_ISDIR(entry.external_attr >> 16)
        if is_folder or MAC_FOLDER in name.parts or name.name.lower() in LITTER:
            continue
        if name in entries and entries[name].CRC != entry.CRC:
            unpacking.warn(name, "the archive has different entries of this name, and the last is taken")
        entries[name] = entry
    return entries


def _stored_name(entry: zipfile.ZipInfo) -> bytes:
    return entry.orig_filename.encode("utf-8" if entry.flag_bits & UTF8_NAME else "cp437")


def _encoding_of_names(archive: zipfile.ZipFile) -> str:
    """The encoding of the names that do not state one."""
    names = [_stored_name(entry) for entry in archive.infolist() if not entry.flag_bits & UTF8_NAME]
    evidence = b"\n".join(name for name in names if not name.isascii())
    if not evidence:
        return "cp437"
    import chardet

    return chardet.detect(evidence, include_encodings=NAME_ENCODINGS, no_match_encoding="cp437")["encoding"] or "cp437"


def _name_of(entry: zipfile.ZipInfo, encoding: str) -> str:
    if entry.flag_bits & UTF8_NAME:
        return entry.orig_filename
    stored = _stored_name(entry)
    # WinZip and Info-ZIP add the name in UTF-8, after a version and the checksum of the name that it replaces.
    start_of_field = struct.pack("<BL", 1, zlib.crc32(stored))
    for kind, data in _extra_fields(entry.extra):
        if kind == UNICODE_PATH_FIELD and data.startswith(start_of_field) and data != start_of_field:
            return data.removeprefix(start_of_field).decode(errors="replace")
    return stored.decode(encoding, errors="surrogateescape")


def _extra_fields(extra: bytes) -> Iterator[tuple[int, bytes]]:
    """The kind and the data of each field (4.5.1)."""
    start = 0
    while start + 4 <= len(extra):
        kind, size = struct.unpack_from("<HH", extra, start)
        yield kind, extra[start + 4 : start + 4 + size]
        start += 4 + size


def _spooled(
    archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: PurePosixPath, unpacking: Unpacking
) -> Path | None:
    """A file with the entry's bytes, or None if they cannot be had."""
    if entry.flag_bits & ENCRYPTED:
        unpacking.lose(name, "it is encrypted")
    elif entry.compress_type not in METHODS:
        unpacking.lose(name, f"it is packed by method {entry.compress_type}; unpack the archive with another program")
    else:
        try:
            with archive.open(entry) as stream:
                return unpacking.spooled(iter(partial(stream.read, CHUNK), b""))
        except DAMAGE:
            unpacking.lose(name, "it is damaged")
    return None


def _make_links(links: dict[PurePosixPath, str], unpacking: Unpacking) -> None:
    """Make the symbolic links that lead to an entry. Each leads straight there, so no chain of them can leave."""
    for name in links:
        target = _end_of_links(name, links)
        if target is None or not os.path.exists(unpacking.top / target):  # noqa: PTH110 - never raises
            unpacking.warn(name, "the entry is left out, because it is a link to nothing in the archive")
        elif path := unpacking.prepared_path(name):
            real = (unpacking.top / target).resolve()
            if not real.is_relative_to(unpacking.top):  # On Windows, a name in the target may be a drive.
                unpacking.lose(name, "it is a link that leads out of the archive")
                continue
            try:
                path.symlink_to(os.path.relpath(real, path.parent), real.is_dir())
            except OSError as error:
                unpacking.lose(name, f"it is a link, which cannot be made here ({error.strerror})")


def _end_of_links(name: PurePosixPath, links: dict[PurePosixPath, str]) -> PurePosixPath | None:
    """The name that a link leads to in the end, or None if the way leaves the archive or goes round."""
    most_links = 40  # Linux gives up after as many.
    reached = PurePosixPath()
    ahead = list(reversed(name.parts))
    while ahead:
        part = ahead.pop()
        if part == ".." and reached.parts:
            reached = reached.parent
        elif part == ".." or part.startswith("/") or most_links == 0 or len(str(reached)) > LONGEST_LINK:
            return None
        elif reached / part in links:
            most_links -= 1
            ahead += reversed(PurePosixPath(links[reached / part]).parts)
        else:
            reached /= part
    return reached


def _single_folder(top: Path) -> Path:
    """The one folder that holds everything, as when a folder was zipped from outside, or else `top`."""
    visible = [path for path in top.iterdir() if not path.name.startswith(".")]
    if len(visible) == 1 and visible[0].is_dir() and not visible[0].is_symlink():
        return visible[0]
    return top
