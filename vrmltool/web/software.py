"""A digest of the software that makes a site's files, so that none made by other software is taken for current."""

import hashlib
import platform
import re
import shutil
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

PACKAGE_FOLDER = Path(__file__).parent.parent


@cache
def software_digest() -> str:
    """It covers our own files, since a fix need not change our version, and Python, the libraries and ffmpeg."""
    digest = hashlib.sha256(platform.python_version().encode())
    for path in sorted(PACKAGE_FOLDER.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(path.relative_to(PACKAGE_FOLDER).as_posix().encode())
            digest.update(path.read_bytes())
    for requirement in metadata.requires("vrmltool") or ():
        library = re.split(r"[^\w.-]", requirement)[0]
        with suppress(metadata.PackageNotFoundError):
            digest.update(f"{library} {metadata.version(library)}".encode())
    if ffmpeg := shutil.which("ffmpeg"):
        details = Path(ffmpeg).stat()
        digest.update(f"ffmpeg {details.st_size} {details.st_mtime_ns}".encode())
    return digest.hexdigest()
