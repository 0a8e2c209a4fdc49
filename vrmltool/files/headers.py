"""Telling a world by its first bytes, whatever its name, its encoding and its compression."""

import re
import zlib
from pathlib import Path

from vrmltool.files.reading import GZIP_MAGIC

HEADER = re.compile(rb"\W*#\s*(?P<format>VRML|X3D|Inventor) +(?:V\d|Draft)", re.IGNORECASE)
START_SIZE = 1024  # This many bytes hold a header, also after gzip's own.


def starts_like_a_world(file: Path) -> bool:
    """Whether the file has the header of VRML or of a related format."""
    return bool(_header_of(file))


def has_vrml_header(file: Path) -> bool:
    header = _header_of(file)
    return header is not None and header["format"].upper() == b"VRML"


def _header_of(file: Path) -> re.Match[bytes] | None:
    try:
        with file.open("rb") as stream:
            start = stream.read(START_SIZE)
        if start.startswith(GZIP_MAGIC):
            start = zlib.decompressobj(wbits=31).decompress(start, START_SIZE)
    except (OSError, zlib.error):
        return None
    return HEADER.match(start.replace(b"\0", b""))  # UTF-16 has a zero byte beside each letter.
