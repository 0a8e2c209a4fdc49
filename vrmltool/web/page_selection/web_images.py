"""The raster images that a page may show although no world can."""

import re
from contextlib import suppress
from pathlib import Path

SUFFIXES = {rb"RIFF....WEBP": ".webp", rb"....ftypavi[fs]": ".avif", rb"\x00\x00\x01\x00[^\x00]\x00": ".ico"}
SIGNATURE_BYTES = 12


def suffix_of_web_image(path: Path) -> str | None:
    """The suffix that the file's bytes call for, or None if it is no such image."""
    with suppress(OSError), path.open("rb") as file:
        start = file.read(SIGNATURE_BYTES)
        for signature, suffix in SUFFIXES.items():
            if re.match(signature, start, re.DOTALL):
                return suffix
    return None
