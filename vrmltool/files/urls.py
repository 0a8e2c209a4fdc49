"""Where a URL leads, and whether a world may read it."""

import os
import posixpath
import re
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path
from urllib.parse import quote, unquote

from vrmltool.common.diagnostics import quoted
from vrmltool.common.unpacked import redirected
from vrmltool.files.authors_paths import endings_of, is_server_path
from vrmltool.files.folders import STDIN, is_visible_in
from vrmltool.files.listings import Listings, folded, spellings_of
from vrmltool.files.mirrors import WebUrl, host_folders_above, saved_names
from vrmltool.files.options import ReadOptions
from vrmltool.files.roots import default_root

SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:")
DATA_SCHEME = "data:"  # Such a URL holds its file (RFC 2397).
FILE_SCHEME = re.compile(r"file:(//localhost(?=/)|//(?=/))?", re.IGNORECASE)
# Two slashes start a host's name. Windows takes either kind, and connects to the host as soon as the path is looked at.
NETWORK_PATH = re.compile(r"[/\\]{2}")
ESCAPED_SLASH = re.compile(r"(?:file:)?[/\\]*%(?:2f|5c)", re.IGNORECASE)  # No author's tool starts a path so.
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
    saved_name: bool = False  # The file has the name that wget gives the URL, as `a/index.html` is that of `a/`.
    as_written: "Target | None" = None  # Where the whole URL leads, if the file was found `by_ending`.

    @property
    def by_ending(self) -> bool:
        """Whether the URL is a path on the author's machine, of which only the end leads to this file."""
        return self.as_written is not None

    @property
    def proper_url(self) -> str | None:
        """The URL with forward slashes and each name as the file system has it, or None if that would not be enough."""
        if self.path is None or self.absolute or self.saved_name:
            return None
        address, mark, fragment = self.url.partition("#")
        names = address.replace("\\", "/").split("/")
        for position, actual in zip(range(len(names) - 1, -1, -1), reversed(self.path.parts), strict=False):
            if _unescaped(names[position]) == actual:
                continue
            if spellings_of(actual).isdisjoint(map(folded, (names[position], _unescaped(names[position])))):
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


def _below_top(address: str) -> str:
    """An address that starts with a slash, as a relative one. As in any URL, `..` at the top stays there."""
    path, mark, query = address.partition("?")
    last_slash = "/" if path.endswith("/") else ""
    return f".{posixpath.normpath(path).rstrip('/')}{last_slash}{mark}{query}"


def resolver_for(world: Path | None, options: ReadOptions, *more_roots: Path) -> "Resolver":
    """The resolver for a world and all that it leads to."""
    default = None if options.self_contained else default_root(None if world == STDIN else world)
    roots = filter(None, (default, options.root, options.folder, *more_roots))
    site = options.root or options.folder or default
    return Resolver(roots, options.url_map, site, options.self_contained, options.only_files)


class Resolver:
    """Follows URLs to files under the roots. A world reaches the file system in no other way.

    A URL with a host is looked for in a mirror. One that starts with `/`, and is not the path of a file under the
    roots, is looked for from its mirror's host and from the folder `site`. Last, an absolute path's endings are tried.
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
        self._listings = Listings(self.may_read)
        self._host_folders: dict[tuple[WebUrl, Path], list[Path]] = {}

    def resolve(self, url: str, base: Path | None) -> Target:
        """Follow `url` as written in the file `base`; None stands for a file in the current folder."""
        if (url, base) not in self._targets:
            self._targets[url, base] = self._follow(url, base.absolute() if base else None)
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
        return self._listings.folders

    def _follow(self, url: str, base: Path | None) -> Target:
        address, _, fragment = url.strip().partition("#")
        folder = base.parent if base else Path.cwd()
        mapped = next(((prefix, copy) for prefix, copy in self._url_map if address.startswith(prefix)), None)
        if mapped:
            prefix, copy = mapped
            target = self._as_written(address.removeprefix(prefix).lstrip("/"), copy.absolute())
        else:
            target = self._as_written(address, folder)
            is_disguised = target.status is UrlStatus.REMOTE and ESCAPED_SLASH.match(address)
            if not target.path and not is_disguised and len(address) <= LONGEST_PATH:
                if mirrored := self._in_mirror(address, folder):
                    target = mirrored
                elif guessed := self._by_ending(address, folder, base):
                    target = replace(guessed, absolute=True, as_written=replace(target, url=url))
        return replace(target, url=url, fragment=fragment if target.path else "")

    def _as_written(self, url: str, folder: Path) -> Target:
        # 1. Make a path of the URL, or refuse it if it names another host.
        scheme = FILE_SCHEME.match(url)
        address = url[scheme.end() if scheme else 0 :].replace("\\", "/")
        if DRIVE.match(address):
            if os.name != "nt":
                return Target(url, UrlStatus.MISSING, absolute=True)
            address = address.lstrip("/").replace("|", ":", 1)
        if SCHEME.match(address) or NETWORK_PATH.match(_unescaped(address)):
            return Target(url, UrlStatus.REMOTE)

        # 2. Look for the file.
        hosts = host_folders_above(folder)
        target = self._from_folder(address, folder, in_mirror=any(map(self.may_read, hosts)))
        if not (address.startswith("/") or Path(address).is_absolute()):  # Windows wants a drive for the second.
            return target

        # 3. Try a path that starts with a slash from the root of its host, and from that of the site.
        if not target.path and not scheme:
            for top in filter(None, (*hosts, self._site)):
                from_top = self._from_folder(_below_top(address), top, in_mirror=top in hosts)
                if from_top.path:
                    return replace(from_top, absolute=True)
        return replace(target, absolute=True)

    def _in_mirror(self, address: str, folder: Path) -> Target | None:
        web_url = None if address.startswith("\\") else WebUrl.of(address)
        if web_url is None:
            return None
        for host in self._folders_of(web_url._replace(path_and_query="/"), folder):
            target = self._from_folder(_below_top(web_url.path_and_query), host, in_mirror=True)
            if target.path:
                return target
        return None

    def _folders_of(self, host: WebUrl, folder: Path) -> list[Path]:
        """The folders that are named as the host, and that are `folder` or a parent of it or lie directly in one."""
        if (host, folder) not in self._host_folders:
            nearest_first = (folder, *folder.parents)
            readable = list(filter(self.may_read, nearest_first))
            found = []
            for name in host.folder_names():
                found += [above for above in nearest_first if above.name.lower() == name]
                for above in readable:
                    with suppress(OSError, RuntimeError):  # The name is too long, or is a loop of links.
                        beside = self._listings.as_on_disk(above / name, above)
                        if self.may_read(beside) and beside.is_dir():
                            found.append(beside)
            self._host_folders[host, folder] = list(dict.fromkeys(found))
        return self._host_folders[host, folder]

    def _by_ending(self, address: str, folder: Path, base: Path | None) -> Target | None:
        for spelling in dict.fromkeys((_unescaped(address.partition("?")[0]), address)):
            for ending in endings_of(spelling):
                target = self._at(ending, folder)
                # A link to another part of a site may well end in the name of the file that has it.
                if target.path and not (target.path == base and is_server_path(address)):
                    return target
        return None

    def _from_folder(self, address: str, folder: Path, *, in_mirror: bool) -> Target:
        """Look for the file with the escapes decoded and the query dropped, as it is written, and by wget's names."""
        path, mark, _ = address.partition("?")
        if not path:
            return Target(address, UrlStatus.MISSING)
        plain = _unescaped(path)
        saved = saved_names(address, in_mirror=in_mirror)
        # Each query has its own answer, so a file that is named after the query comes first.
        names = [*saved, plain, address] if mark else [plain, address, *saved]
        statuses = {}
        for name in dict.fromkeys(names):
            target = self._at(name, folder)
            if target.path:
                return replace(target, saved_name=target.saved_name or (name != plain and name in saved))
            statuses[name] = target.status
        is_missing = statuses[plain] is UrlStatus.MISSING
        return Target(address, statuses[address if is_missing else plain])

    def _at(self, name: str, folder: Path) -> Target:
        """What is at a path, which has no escapes."""
        normal = os.path.normpath(os.path.join(folder, name))  # noqa: PTH118
        if len(normal) > LONGEST_PATH or NETWORK_PATH.match(name):
            return Target(name, UrlStatus.MISSING)
        written = redirected(Path(normal))
        try:
            status, path = self._reach(written, folder)
        except (OSError, ValueError, RuntimeError):  # The name is too long, has a NUL, or is a loop of links.
            return Target(name, UrlStatus.MISSING)
        if not path:
            return Target(name, status)
        if written != Path(normal):
            return Target(name, status, path, saved_name=True)
        recoded = str(path).casefold() != str(written).casefold()
        return Target(name, status, path, wrong_case=path != written and not recoded, wrong_encoding=recoded)

    def _reach(self, path: Path, start: Path) -> tuple[UrlStatus, Path | None]:
        # The answer for a path outside must not tell whether it exists.
        if not self.may_read(path):
            return UrlStatus.OUTSIDE, None
        actual = self._listings.as_on_disk(path, start)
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
