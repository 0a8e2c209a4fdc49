"""Where a URL leads, and whether a world may read it."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path
from urllib.parse import quote, unquote

from vrmltool.common.diagnostics import quoted
from vrmltool.common.source import LEGACY_ENCODINGS
from vrmltool.files.folders import STDIN, is_visible_in
from vrmltool.files.options import ReadOptions

SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:")
DATA_SCHEME = "data:"  # Such a URL holds its file (RFC 2397).
FILE_SCHEME = re.compile(r"file:(//localhost(?=/)|//(?=/))?", re.IGNORECASE)
# Two slashes start a host's name. Windows takes either kind, and connects to the host as soon as the path is looked at.
NETWORK_PATH = re.compile(r"[/\\]{2}")
DRIVE = re.compile(r"/*[A-Za-z][:|]/")
NEEDS_ESCAPING = re.compile(r"[%#?:\\\x00-\x1f\udc80-\udcff]")  # The last range is bytes that are not UTF-8.
LONGEST_PATH = 4096  # This is PATH_MAX on Linux. Resolving a longer path takes quadratic time and finds nothing.


class UrlStatus(Enum):
    """What following a URL led to. Each value finishes the sentence "The URL ..."."""

    FOUND = "was found"
    MISSING = "leads to no file"
    REMOTE = "is not local, and nothing is fetched"
    OUTSIDE = "leads out of the world's root folder"
    NOT_A_FILE = "is not a regular file"


HINTS = {
    UrlStatus.REMOTE: "--url-map PREFIX=DIR maps it to a local copy",
    UrlStatus.OUTSIDE: "--root DIR widens what the world may read",
}


@dataclass(frozen=True)
class Target:
    """Where one URL leads."""

    url: str
    status: UrlStatus
    path: Path | None = None  # If FOUND, the absolute path, with symbolic links left as the world names them.
    fragment: str = ""  # what follows the #
    wrong_case: bool = False  # The file was found only by ignoring letter case.
    absolute: bool = False  # The URL names a drive or starts at /, so it breaks when the world moves.
    wrong_encoding: bool = False  # The file's name matches only in another encoding or Unicode normal form.

    @property
    def proper_url(self) -> str | None:
        """The URL with forward slashes and each name as the file system has it, or None if that would not be enough."""
        if self.path is None or self.absolute:
            return None
        address, mark, fragment = self.url.partition("#")
        names = address.replace("\\", "/").split("/")
        for position, actual in zip(range(len(names) - 1, -1, -1), reversed(self.path.parts), strict=False):
            if _unescaped(names[position]) == actual:
                continue
            if _spellings(actual).isdisjoint(map(_folded, (names[position], _unescaped(names[position])))):
                return "/".join(names) + mark + fragment if {*names[: position + 1]} <= {".", ".."} else None
            names[position] = url_of(Path(actual))
        return "/".join(names) + mark + fragment

    @property
    def problem(self) -> str:
        problem = f"{quoted(self.url)} {self.status.value}"
        if self.url.startswith("/") and self.status is UrlStatus.OUTSIDE:
            problem += ", and to no file from the root of the site"
        return problem

    @property
    def hint(self) -> str | None:
        return HINTS.get(self.status)


def is_data_url(url: str) -> bool:
    """Whether the URL starts with `data:`, in any letter case."""
    return url[: len(DATA_SCHEME)].lower() == DATA_SCHEME


def is_relative(url: str) -> bool:
    """Whether the URL names a file by a path relative to the world that holds it."""
    address = url.strip().replace("\\", "/")
    return bool(address) and address[0] not in "/#?" and not (SCHEME.match(address) or DRIVE.match(address))


def url_of(path: Path) -> str:
    """A relative path as a URL. Blanks and letters stay as they are, because not every reader decodes escapes."""
    return NEEDS_ESCAPING.sub(lambda found: quote(os.fsencode(found[0]), safe=""), path.as_posix())


def _unescaped(address: str) -> str:
    return unquote(address, errors="surrogateescape")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _spellings(name: str) -> set[str]:
    """The ways in which a world may write a file's name, case-folded. A name not in UTF-8 has one per old encoding."""
    found = {name}
    try:
        name.encode()
    except UnicodeError:
        for encoding in LEGACY_ENCODINGS:
            with suppress(UnicodeError):
                found.add(os.fsencode(name).decode(encoding))
    return set(map(_folded, found))


def resolver_for(world: Path | None, options: ReadOptions, *more_roots: Path) -> "Resolver":
    """The resolver for a world and all that it leads to."""
    default = None if options.self_contained else default_root(None if world == STDIN else world)
    roots = filter(None, (default, options.root, options.folder, *more_roots))
    site = options.root or options.folder or default
    return Resolver(roots, options.url_map, site, options.self_contained, options.only_files)


def default_root(world: Path | None) -> Path:
    """The folder under which a world may read by default.

    It is the git work tree, or else the current folder if that holds the world, or else the world's own folder. The
    home folder, and any folder above it, counts only as the last of these.
    """
    here = Path.cwd().resolve()
    folder = world.resolve().parent if world else here
    work_tree = next((above for above in (folder, *folder.parents) if (above / ".git").exists()), None)
    for candidate in (work_tree, here):
        if candidate and folder.is_relative_to(candidate) and not holds_home(candidate):
            return candidate
    return folder


def holds_home(folder: Path) -> bool:
    """Whether it is the home folder or lies above it, and so is too wide to be taken for a root."""
    home = Path(os.path.expanduser("~")).resolve()  # noqa: PTH111 - Path.home() raises where there is none
    return home.is_relative_to(folder.resolve())


class Resolver:
    """Follows URLs to files under the roots. A world reaches the file system in no other way.

    A URL that starts with `/`, and is not the path of a file under the roots, is looked for from the folder `site`.
    With `only_visible`, a hidden file counts as lying outside. So does one whose real path is not among `only_files`.
    """

    def __init__(
        self,
        roots: Iterable[Path],
        url_map: Mapping[str, Path] | None = None,
        site: Path | None = None,
        only_visible: bool = False,
        only_files: Container[Path] | None = None,
    ) -> None:
        self._only_files = only_files
        self._only_visible = only_visible
        self._site = site and site.absolute()
        self._url_map = sorted((url_map or {}).items(), key=lambda item: -len(item[0]))
        self._roots = [root.resolve() for root in (*roots, *(folder for _, folder in self._url_map))]
        self._targets: dict[tuple[str, Path | None], Target] = {}
        self._listings: dict[Path, tuple[set[str], dict[str, str]]] = {}

    def resolve(self, url: str, base: Path | None) -> Target:
        """Follow `url` as written in the file `base`; None stands for a file in the current folder."""
        if (url, base) not in self._targets:
            self._targets[url, base] = self._follow(url, base.absolute().parent if base else Path.cwd())
        return self._targets[url, base]

    @property
    def found(self) -> list[Path]:
        """Every file that a URL has led to so far."""
        return [target.path for target in self._targets.values() if target.path]

    @property
    def followed(self) -> dict[tuple[str, Path | None], Target]:
        """Where each URL has led so far, by the URL and its base."""
        return dict(self._targets)

    @property
    def searched_folders(self) -> list[Path]:
        """Every folder in which a name has been sought that it lacks, so that a new entry may change a result."""
        return list(self._listings)

    def _follow(self, url: str, folder: Path) -> Target:
        # 1. Make a path of the URL, or refuse it if it names another host.
        address, _, fragment = url.strip().partition("#")
        for prefix, mirror in self._url_map:
            if address.startswith(prefix):
                folder, address = mirror.absolute(), address.removeprefix(prefix).lstrip("/")
                break
        if scheme := FILE_SCHEME.match(address):
            address = address[scheme.end() :]
        address = address.replace("\\", "/")
        if DRIVE.match(address):
            if os.name != "nt":
                return Target(url, UrlStatus.MISSING, absolute=True)
            address = address.lstrip("/").replace("|", ":", 1)
        if SCHEME.match(address) or NETWORK_PATH.match(_unescaped(address)):
            return Target(url, UrlStatus.REMOTE)

        # 2. Look for the file, first with the escapes decoded and the query dropped, and then as it is written.
        absolute = address.startswith("/") or Path(address).is_absolute()  # Windows wants a drive for the second.
        status = UrlStatus.MISSING
        for spelling in dict.fromkeys((_unescaped(address.partition("?")[0]), address)):
            normal = os.path.normpath(os.path.join(folder, spelling))  # noqa: PTH118
            if not spelling or len(normal) > LONGEST_PATH:
                continue
            written = Path(normal)
            try:
                status, path = self._reach(written, folder)
            except (OSError, ValueError, RuntimeError):  # The name is too long, has a NUL, or is a loop of links.
                continue
            if path:
                recoded = str(path).casefold() != str(written).casefold()
                return Target(url, status, path, fragment, path != written and not recoded, absolute, recoded)
            if status is not UrlStatus.MISSING:
                break

        # 3. Try a path that starts with a slash from the root of the site.
        if absolute and self._site and not scheme:
            from_site = self._follow(f".{posixpath.normpath(address)}#{fragment}", self._site)
            if from_site.path:
                return replace(from_site, url=url, absolute=True)
        return Target(url, status, absolute=absolute)

    def _reach(self, path: Path, start: Path) -> tuple[UrlStatus, Path | None]:
        # The answer for a path outside must not tell whether it exists.
        if not self.may_read(path):
            return UrlStatus.OUTSIDE, None
        actual = self._as_on_disk(path, start)
        if actual != path and not self.may_read(actual):
            return UrlStatus.OUTSIDE, None
        if actual.is_file():
            if self._only_files is not None and actual.resolve() not in self._only_files:
                return UrlStatus.OUTSIDE, None
            return UrlStatus.FOUND, actual
        return UrlStatus.NOT_A_FILE if actual.exists() else UrlStatus.MISSING, None

    def may_read(self, path: Path) -> bool:
        real = path.resolve()
        return any(
            is_visible_in(root, real) if self._only_visible else real.is_relative_to(root) for root in self._roots
        )

    def _as_on_disk(self, path: Path, start: Path) -> Path:
        """The path, with each name below `start` spelt as its folder lists it."""
        reached = next(filter(path.is_relative_to, (start, *start.parents)), Path(path.anchor))
        for part in path.relative_to(reached).parts:
            # Where the file system ignores case, any spelling exists. The name with its case swapped reveals that.
            if not (reached / part).exists() or (reached / part.swapcase()).exists():
                if reached.is_dir() and self.may_read(reached):
                    part = self._listed_name(reached, part)
                elif not (reached / part).exists():
                    return path
            reached /= part
        return reached

    def _listed_name(self, folder: Path, name: str) -> str:
        if folder not in self._listings:
            names = sorted(entry.name for entry in folder.iterdir())
            by_spelling = {}
            for listed in names:
                by_spelling.update(dict.fromkeys(_spellings(listed), listed))
            self._listings[folder] = set(names), by_spelling
        exact, by_spelling = self._listings[folder]
        return name if name in exact else by_spelling.get(_folded(name), name)
