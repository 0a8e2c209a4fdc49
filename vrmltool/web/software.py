"""A digest of the software that makes a site's files, so that none made by other software is taken for current."""

import hashlib
import platform
import re
import shutil
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from vrmltool.web.media.synthesiser import find_soundfont

PACKAGE_FOLDER = Path(__file__).parent.parent


@cache
def software_digest() -> str:
    """It covers our own files, since a fix need not change our version, and Python, libraries and converters."""
    digest = hashlib.sha256(platform.python_version().encode())
    for path in sorted(PACKAGE_FOLDER.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(path.relative_to(PACKAGE_FOLDER).as_posix().encode())
            digest.update(path.read_bytes())
    for requirement in metadata.requires("vrmltool") or ():
        library = re.split(r"[^\w.-]", requirement)[0]
        with suppress(metadata.PackageNotFoundError):
            digest.update(f"{library} {metadata.version(library)}".encode())
    for converter in (shutil.which("ffmpeg"), shutil.which("fluidsynth"), find_soundfont()):
        if converter:
            details = Path(converter).stat()
            digest.update(f"{Path(converter).name} {details.st_size} {details.st_mtime_ns}".encode())
    return digest.hexdigest()
