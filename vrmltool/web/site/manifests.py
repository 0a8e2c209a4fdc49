"""What the page of a world may load, and where its links lead."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from vrmltool.files.folders import relative_path
from vrmltool.files.urls import is_relative
from vrmltool.language.schema import Resource
from vrmltool.tools.inventory.inventory import ResolvedLink, Role
from vrmltool.web.addresses import joined
from vrmltool.web.pages import Manifest
from vrmltool.web.site.aliases import alias_of, host_aliases, own_host_alias
from vrmltool.web.site.files import SiteFiles
from vrmltool.web.site.links import files_of, links_of


class Manifests:
    def __init__(self, files: SiteFiles, page_names: Mapping[Path, str]) -> None:
        """`page_names` has the name of each world's page."""
        self._inventory = files.inventory
        self._addresses = files.addresses
        self._files = files
        self._page_names = page_names

    def of_world(self, world: Path) -> Manifest:
        linked = [link.file for _, link in links_of(self._inventory, world) if link.file]
        files = self._played_files(files_of(self._inventory, world))
        destinations = self._destinations([world, *linked])
        aliases = self._aliases(world) | own_host_alias(world, self._inventory.folder, self._addresses)
        return Manifest(self._addresses.of(world), self._addresses.root, files, destinations, aliases)

    def of_site(self) -> Manifest:
        """All that is published. It is written once, because a copy in each page would grow with the square."""
        aliases = host_aliases(self._files.names, self._inventory.folder, self._addresses)
        for world in sorted(self._inventory.worlds):
            if self._inventory.roles[world] is not Role.INLINED:
                aliases.update(self._aliases(world))
        files = self._played_files(sorted(self._files.names))
        destinations = self._destinations(sorted({*self._files.names, *self._page_names}))
        return Manifest("", self._addresses.root, files, destinations, aliases)

    def _played_files(self, paths: Iterable[Path]) -> dict[str, str]:
        """The name of what the player gets for each of the files that it can play, by the file's address."""
        return {
            self._addresses.of(path): self._files.played_names[path]
            for path in paths
            if path in self._files.played_names
        }

    def _destinations(self, paths: Iterable[Path]) -> dict[str, str]:
        """The name of what a link opens for each of the files that a visitor can look at, by the file's address."""
        destinations = {}
        for path in paths:
            if path in self._page_names:
                destinations[self._addresses.of(path)] = self._page_names[path]
            elif self._opens_as_it_is(path):
                destinations[self._addresses.of(path)] = self._files.names[path]
        return destinations

    def _opens_as_it_is(self, path: Path) -> bool:
        """A world or a script is published only for the player, unless it is included."""
        if self._files.keeps_its_place(path) or path in self._files.selection.own_pages.documents:
            return True
        return path in self._files.names and path not in self._inventory.links

    def _aliases(self, world: Path) -> dict[str, str]:
        """The other addresses at which the player looks for a file, each with the file's own.

        The player takes each URL as relative to the file in which the node is written, even if it came through a
        PROTO's interface. It also knows nothing of folders that are symbolic links.
        """
        inventory = self._inventory
        reached = inventory.reached_from([world])
        libraries = [path for path in reached if self._is_library(path)]
        users = defaultdict(list)  # The worlds that use each script.
        for path, link in links_of(self._inventory, world):
            if link.reference.resource is Resource.SCRIPT:
                users[link.file].append(path)
        aliases = {}
        for path, link in links_of(self._inventory, world):
            if link.file not in self._files.names:
                continue
            address = self._addresses.of(link.file)
            holders = [path] if link.reference.resource else [path, *users[path], *libraries]
            for holder in holders:
                folder = posixpath.dirname(self._addresses.of(holder))
                spellings: list[str | None] = [joined(folder, way) for way in self._spellings(link)]
                # An upgrade has made the absolute URLs in a world's fields relative, and the old ones stay offline.
                if is_relative(link.reference.url) or not link.reference.resource:
                    spellings.append(alias_of(link, folder))
                for alias in spellings:
                    if alias is not None and alias != address:
                        aliases[alias] = address
        return aliases

    def _is_library(self, path: Path) -> bool:
        """A library that only a Script's text names is known by its contents."""
        is_named_as_one = Resource.PROTOTYPE in self._inventory.uses.get(path, ())
        return is_named_as_one or self._inventory.roles.get(path) is Role.LIBRARY

    def _spellings(self, link: ResolvedLink) -> list[str]:
        """The relative URLs, without escapes, that the player may meet in the place of this link's."""
        assert link.file
        assert link.target.path
        spellings = [self._addresses.url_between(link.base, link.file)]
        if all(path.is_relative_to(self._inventory.folder) for path in (link.base, link.target.path)):
            spellings.append(relative_path(link.target.path, link.base.parent).as_posix())
        return spellings
