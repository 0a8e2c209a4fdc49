"""Where the player sees each file. Addresses go online, so none names a local folder that no world names."""

import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

from vrmltool.files.folders import relative_path
from vrmltool.files.urls import SCHEME, is_relative
from vrmltool.tools.inventory.inventory import Inventory, ResolvedLink

MIRRORS = "hosts"  # The player sees the folders of `--url-map` below this one.


class Addresses:
    """The files lie as they do on disk, so that relative URLs work, also those that a script puts together.

    Each file has a *route*, which is the way to it from the folder that is published, such as `../common/wall.png`. Its
    address is that route from a folder that lies deep enough for all the routes, and whose own name is `_`:

        route                   address
        a.wrl                   _/a.wrl
        ../common/wall.png      common/wall.png
        ../hosts/example.org/b  hosts/example.org/b     (with --url-map http://example.org/=/home/ann/copy)
    """

    def __init__(self, inventory: Inventory, links: Iterable[ResolvedLink], other_files: Iterable[Path]) -> None:
        """The base of each link has to be among the `other_files`, or else the target of an earlier link."""
        self._inventory = inventory
        self._routes: dict[Path, str] = {}
        self._taken: set[str] = set()
        links = list(links)
        # The files in the folder come first, as their routes must not change.
        other_files = sorted(other_files)
        for file in (*other_files, *(link.file for link in links)):
            if file and file.is_relative_to(inventory.folder):
                self._add(file, inventory.relative(file))
        for link in links:
            if link.file and link.file not in self._routes:
                self._add(link.file, self._route_in_mirror(link.file) or self._route_by(link, link.file))
        for file in other_files:
            self._add(file, self._route_in_mirror(file) or self._route_on_disk(file))
        self._start = self._address_of_folder()

    def of(self, file: Path) -> str:
        return joined(self._start, self._routes[file])

    def of_folder(self, folder: Path) -> str:
        """The address of the folder that is published, or of one in it."""
        return joined(self._start, self._inventory.relative(folder))

    def route(self, file: Path) -> str:
        return self._routes[file]

    @property
    def root(self) -> str:
        """The address from which a URL that starts with a slash is looked for."""
        options = self._inventory.options
        root = (options.root or options.folder or self._inventory.folder).resolve()
        is_above = self._inventory.folder.is_relative_to(root)
        if is_above or any(file.is_relative_to(root) for file in self._routes):
            return joined(self._start, self._route_on_disk(root))
        return self._start

    def url_between(self, base: Path, file: Path) -> str:
        """The way from one file's address to another's, not yet escaped."""
        return posixpath.relpath(f"/{self.of(file)}", posixpath.dirname(f"/{self.of(base)}"))

    def _add(self, file: Path, route: str) -> None:
        if file in self._routes:
            return
        while route in self._taken:
            stem, suffix = posixpath.splitext(route)
            route = f"{stem}_{suffix}"
        self._routes[file] = route
        self._taken.add(route)

    def _route_in_mirror(self, file: Path) -> str | None:
        """A file in a folder of `--url-map` is named after its URL, unless that folder holds the worlds too."""
        for prefix, folder in self._inventory.options.url_map.items():
            mirror = folder.resolve()
            if file.is_relative_to(mirror) and not self._inventory.folder.is_relative_to(mirror):
                is_on_the_web = SCHEME.match(prefix) and not prefix.lower().startswith("file:")
                host_and_path = re.findall(r"[\w~-][\w.~-]*", SCHEME.sub("", prefix, count=1)) if is_on_the_web else []
                return "/".join(["..", MIRRORS, *host_and_path, *file.relative_to(mirror).parts])
        return None

    def _route_by(self, link: ResolvedLink, file: Path) -> str:
        """A relative URL may lead through a symbolic link, and the route then goes that way too."""
        if link.target.path and link.base in self._routes and is_relative(link.reference.url):
            way = relative_path(link.target.path, link.base.parent)
            if not way.is_absolute():
                base_folder = posixpath.dirname(self._routes[link.base])
                return posixpath.normpath(posixpath.join(base_folder, way.as_posix()))
        return self._route_on_disk(file)

    def _route_on_disk(self, path: Path) -> str:
        way = relative_path(path, self._inventory.folder)
        if way.is_absolute():  # On Windows, no way leads to another drive.
            return "/".join(["..", *way.parts[1:]])
        return way.as_posix()

    def _address_of_folder(self) -> str:
        routes = [route.split("/") for route in self._routes.values()]
        depth = max((parts.count("..") for parts in routes), default=0)
        used: set[str] = set()
        for parts in routes:
            used.update(parts)
        placeholder = "_"
        while placeholder in used:
            placeholder += "_"
        return "/".join([placeholder] * depth)


def joined(folder: str, way: str) -> str:
    """The address that a way leads to from a folder's. As in a URL, `..` at the top stays there."""
    return posixpath.normpath(posixpath.join("/", folder, way))[1:]
