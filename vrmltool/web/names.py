"""The names of a site's files, chosen so that no two collide on any file system."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable

from vrmltool.files.mirrors import WINDOWS

# Apache runs a file that has one of these among its suffixes, even if it is not the last.
PROGRAM_SUFFIX = re.compile(r"\.(?=(?:cgi|fcgi|pl|py|php\d?|phtml|shtml|aspx?|jsp|cfm|exe|dll)(?:\.|$))", re.IGNORECASE)
UNSERVABLE = re.compile(r'[\\|:?"*<>#%\x00-\x1f]')  # Windows or some static hosts refuse a name with one of these.


class SiteNames:
    """Hands out each name once.

    Windows and macOS take names for the same that differ only in letter case, and macOS also those that differ in how
    an accent is encoded. Of two such files, the later gets another name. Two such folders become one.
    """

    def __init__(self, wanted: Iterable[str]) -> None:
        """No name that we make up is one of the `wanted` ones, which files will ask for."""
        self._wanted = set(map(_folded, wanted))
        self._files: set[str] = set()
        self._folders: dict[str, str] = {}  # The spelling of each folder, by its folded name.

    def claim(self, name: str) -> str:
        """The name itself if it is free, or else one that is made from it."""
        name = self._in_known_folders(name)
        if not self._is_free(name):
            return self._claim_another(name)
        self._files.add(_folded(name))
        return name

    def _claim_another(self, name: str) -> str:
        """A free name that is made from one that is taken, as `wall_png.png` is made from `wall.png`."""
        folder, file = posixpath.split(name)
        suffix = posixpath.splitext(file)[1]
        stem = posixpath.join(folder, file.replace(".", "_"))
        while not self._is_free(stem + suffix) or _folded(stem + suffix) in self._wanted:
            stem += "_"
        self._files.add(_folded(stem + suffix))
        return stem + suffix

    def _is_free(self, name: str) -> bool:
        return _folded(name) not in self._files and _folded(name) not in self._folders

    def _in_known_folders(self, name: str) -> str:
        """The name, with each folder spelt as it first was, and none named like a file."""
        *parts, file = name.split("/")
        folder = ""
        for part in parts:
            folder = posixpath.join(folder, part)
            while _folded(folder) in self._files:
                folder += "_"
            folder = self._folders.setdefault(_folded(folder), folder)
        return posixpath.join(folder, file)


def servable(path: str) -> str:
    """The path of a file that was the answer of a program, with a last name that a static host sends as it is."""
    folder, name = posixpath.split(path)
    name = UNSERVABLE.sub("_", name.replace("?", WINDOWS.before_query, 1))
    return posixpath.join(folder, PROGRAM_SUFFIX.sub("_", name))


def served_as(path: str, suffixes: tuple[str, ...]) -> str:
    """A servable path that ends in one of the suffixes: `a.htm` stays as it is, and `a.php` becomes `a_php.html`."""
    path = servable(path)
    return path if path.lower().endswith(suffixes) else path + suffixes[0]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
