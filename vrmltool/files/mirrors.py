"""The names under which wget saves URLs, in a mirror that has a folder for each host.

wget's manual describes them under `--restrict-file-names`, `--default-page` and `--adjust-extension`.
"""

import posixpath
import re
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

DEFAULT_PORTS = {"http": 80, "https": 443, "ftp": 21}
DEFAULT_PAGE = "index.html"  # The answer for a folder is saved under this name.
ADDED_SUFFIXES = (".html", ".css")  # `wget -E` adds one to the name of a page or a style sheet that lacks it.
HOST = re.compile(r"[\w-]+(?:\.[\w-]+)*")
# A folder is taken for a host's if its name is a domain, an IPv4 address or localhost, with or without a port.
HOST_FOLDER = re.compile(
    r"(?P<host>(?:[\w-]+\.)+[a-z]{2,}|\d+(?:\.\d+){3}|localhost)(?:[:+](?P<port>\d+))?", re.IGNORECASE
)


class Naming(NamedTuple):
    """How wget spells a URL on one kind of system."""

    before_port: str
    before_query: str
    forbidden: re.Pattern[str]  # The characters that are written as %XX in a name.

    def escaped(self, text: str) -> str:
        """A part of a URL as a name. Its own escapes are decoded first."""
        name = unquote(text, errors="surrogateescape")
        if name in (".", ".."):
            return name.replace(".", "%2E")
        return self.forbidden.sub(lambda found: quote(found[0], safe=""), name)


UNIX = Naming(":", "?", re.compile(r"[/\x00-\x1f\x7f]"))
WINDOWS = Naming("+", "@", re.compile(r'[/\\|:?"*<>\x00-\x1f\x7f]'))
NAMINGS = (UNIX, WINDOWS)


class WebUrl(NamedTuple):
    """A URL that wget can fetch, without its scheme, which leaves no trace in a mirror."""

    host: str  # In lower case.
    port: int | None  # None stands for the scheme's own.
    path_and_query: str  # It starts with a slash.

    @classmethod
    def of(cls, url: str) -> "WebUrl | None":
        """None unless the URL names a host, with a scheme of `DEFAULT_PORTS` or with only two slashes before it."""
        address, mark, query = url.strip().partition("#")[0].partition("?")
        try:
            parts = urlsplit(address.replace("\\", "/"), scheme="http")
            port = parts.port
        except ValueError:
            return None
        host = (parts.hostname or "").removesuffix(".")
        if parts.scheme not in DEFAULT_PORTS or not HOST.fullmatch(host):
            return None
        return cls(host, None if port == DEFAULT_PORTS[parts.scheme] else port, (parts.path or "/") + mark + query)

    def folder_name(self, naming: Naming) -> str:
        return self.host if self.port is None else f"{self.host}{naming.before_port}{self.port}"

    def folder_names(self) -> list[str]:
        """The names that the host's folder may have, the likeliest first. Most sites answer with and without `www.`."""
        other_host = self.host.removeprefix("www.") if self.host.startswith("www.") else f"www.{self.host}"
        urls = (self, self._replace(host=other_host))
        return list(dict.fromkeys(url.folder_name(naming) for url in urls for naming in NAMINGS))


def path_in_mirror(url: str) -> PurePosixPath | None:
    """Where a mirror keeps the answer to a URL, or None if it is no `WebUrl`. The path never leaves the mirror.

    The names are those of wget on Windows, because other systems can hold them too.
    """
    web_url = WebUrl.of(url)
    if web_url is None:
        return None
    return PurePosixPath(web_url.folder_name(WINDOWS), saved_path(web_url.path_and_query, WINDOWS))


def host_folders_above(folder: Path) -> list[Path]:
    """Those of a folder and its parents that are named as hosts, the outermost first."""
    return [above for above in (*reversed(folder.parents), folder) if HOST_FOLDER.fullmatch(above.name)]


def saved_names(address: str, *, in_mirror: bool) -> list[str]:
    """The paths, relative as `address` is, under which wget may have saved it. The likeliest comes first.

    A query or a last slash shows that the file has another name. Without those, only a mirror is likely to have one.
    """
    path, mark, query = address.partition("?")
    if not (in_mirror or mark or path.endswith("/")):
        return []
    # The leading dots stay as they are, since the address need not start at the top of its host.
    path = posixpath.normpath(path) + ("/" if path.endswith("/") else "")
    way_up = re.match(r"(?:\.\./)*/?", path)
    assert way_up
    rest = path[way_up.end() :]
    paths = [saved_path(rest + mark + query, naming) for naming in NAMINGS]
    paths += [saved + suffix for suffix in ADDED_SUFFIXES for saved in paths]
    if in_mirror:  # A server sends a visitor who has left out a folder's last slash on to the URL that has it.
        paths += [saved_path(f"{rest}/{mark}{query}", naming) for naming in NAMINGS]
    return [way_up[0] + saved for saved in dict.fromkeys(paths)]


def saved_path(path_and_query: str, naming: Naming) -> str:
    """The path below a host's folder. As in any URL, `..` at the top stays there."""
    path, mark, query = path_and_query.partition("?")
    segments = path.split("/")
    names: list[str] = []
    for segment in segments:
        if segment == "..":
            del names[-1:]
        elif segment not in ("", "."):
            names.append(naming.escaped(segment))
    if segments[-1] in ("", ".", ".."):
        names.append(DEFAULT_PAGE)
    if mark:
        names[-1] += naming.before_query + naming.escaped(query)
    return "/".join(names)
