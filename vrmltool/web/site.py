"""The plan of a site: the files that it has, the job that makes each, and what each page may load."""

import hashlib
import posixpath
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from urllib.parse import unquote

from vrmltool.common.diagnostics import Sink
from vrmltool.files.folders import is_world_name, relative_path
from vrmltool.files.options import ReadOptions
from vrmltool.files.settings import SettingsFinder
from vrmltool.files.urls import is_relative, url_of
from vrmltool.language.dialects.extensions.translation import is_supplied
from vrmltool.language.links.scripts import SCRIPT_SUFFIXES
from vrmltool.language.schema import Resource
from vrmltool.tools.inventory.inventory import ResolvedLink, Role
from vrmltool.tools.inventory.renaming import Renaming
from vrmltool.web import jobs, media, pages
from vrmltool.web.addresses import Addresses, joined
from vrmltool.web.jobs import Content, Job
from vrmltool.web.names import SiteNames
from vrmltool.web.pages import INDEX, OURS, Manifest, WorldPage
from vrmltool.web.player import player_files
from vrmltool.web.selection import Selection


class Site:
    """The plan of a site. Planning reads only the starts of media files, and makes nothing until a job is run.

    A site has the worlds, the images, sounds, movies and scripts that they name, and the included files. Any other
    file may be private, or run on the site's origin as an HTML page would, so it stays behind.
    """

    def __init__(
        self,
        selection: Selection,
        player: Path,
        share: Sequence[str] = (),
        *,
        live: bool = False,
        kept_pages: Container[str] = (),
    ) -> None:
        """A world whose page is named in `kept_pages` gets that page even if it is no entry, but gets no tile."""
        self.selection = selection
        self.inventory = inventory = selection.inventory
        self.jobs: dict[str, Job] = {}  # The job that makes each file of the site, by the file's name.
        self.names: dict[Path, str] = {}  # The name of each file that is published.
        self.renamed: list[Path] = []  # The files whose own names another file of the site has taken.
        self._played_names: dict[Path, str] = {}  # The name of the form that the player gets, which may be converted.
        self._obstacles: dict[Path, str] = {}  # Why a file that a world names will not play.
        self._settings = SettingsFinder()

        # 1. Find the files, and give each an address. A file that a world needs has the first choice of a name.
        reached = inventory.reached_from(inventory.worlds)
        links = []
        for path in inventory.links:
            if path in reached:
                links += self._found_links(path)
        needed = {*inventory.worlds, *(link.file for link in links if link.file)}
        files = [*sorted(needed - selection.included), *sorted(selection.included)]
        self._scripts = {path for path in reached if path in inventory.links and path not in inventory.worlds}
        self.addresses = Addresses(inventory, links, {*files, *inventory.refused})
        self.renaming = Renaming(inventory, {*inventory.worlds, *self._scripts, *selection.included})

        # 2. Name our own files and the pages, before any other file can take those names.
        self._free_names = SiteNames(map(self._wanted_name, files))
        self._free_names.claim(INDEX)
        self._free_names.claim(pages.ROOMS)
        self._free_names.claim(pages.SITE_LIST)
        for name, file in player_files(player).items():
            self._add_copy(self._free_names.claim(f"{OURS}/player/{name}"), file)
        for name, data in pages.static_files().items():
            self._add_bytes(self._free_names.claim(f"{OURS}/{name}"), data)
        self._page_names = {path: self._claim_page_name(path) for path in inventory.entries}
        for path in inventory.roles:
            if path not in self._page_names and f"{self._wanted_name(path)}.html" in kept_pages:
                self._page_names[path] = self._claim_page_name(path)

        # 3. Name the other files. The upgrades come afterwards, as they depend on which files the site has.
        for path in files:
            self._add_file(path)
        for path in inventory.worlds:
            self._add_upgrade(path)

        # 4. Plan the pages, with their previews.
        self.pages = {path: self._plan_page(path) for path in self._page_names}
        has_scripts = any("ECMAScript" in contents.languages for contents in inventory.worlds.values())
        if has_scripts:
            self._add_bytes(pages.SITE_LIST, pages.site_list(self._manifest_of_site()))
        for path, page in self.pages.items():
            page.needs_site_list = has_scripts
            page.shared = list(dict.fromkeys([*share, *self._settings.of(path).share]))
            self._add_bytes(page.name, pages.world_page(page, live=live))
        avatars = []
        for path in filter(self._is_avatar, sorted(inventory.worlds)):
            avatars.append(self.pages.get(path) or self._plan_page(path))
        self._add_bytes(pages.ROOMS, pages.rooms_file(list(self.pages.values()), avatars))
        # A world that only redirects keeps its page, for the links that lead to it, but has nothing to show on a tile.
        tiles = [self.pages[path] for path in inventory.entries if path not in inventory.redirects]
        self._add_bytes(INDEX, pages.index_page(inventory.folder.name, tiles or list(self.pages.values())))

    @property
    def left_behind(self) -> list[Path]:
        """The files of the folder that are not published."""
        return [path for path in self.inventory.files if path not in self.names]

    @property
    def taken_from_outside(self) -> list[Path]:
        return [path for path in sorted(self.names) if not self.selection.is_inside(path)]

    def files_of(self, world: Path) -> list[Path]:
        """The world's own file, and each that it may load."""
        loaded = [link.file for _, link in self._links_of(world) if link.reference.resource is not Resource.PAGE]
        return list(dict.fromkeys([world, *(file for file in loaded if file)]))

    # Names

    def _wanted_name(self, path: Path) -> str:
        """The name that a file gets if no other has it."""
        route = self.addresses.route(path)
        if path.is_relative_to(self.inventory.folder) and route.split("/")[0].casefold() != OURS:
            return route
        return f"{OURS}/outside/{joined('', route)}"

    def _claim_own_name(self, path: Path) -> str:
        wanted = self._wanted_name(path)
        name = self._free_names.claim(wanted)
        if name != wanted:
            self.renamed.append(path)
        return name

    def _claim_name_ending(self, path: Path, suffix: str) -> str:
        return self._free_names.claim_with_suffix(self._wanted_name(path), suffix)

    def _claim_page_name(self, world: Path) -> str:
        return self._free_names.claim(f"{self._wanted_name(world)}.html")

    # Files

    def _add_file(self, path: Path) -> None:
        """Publish the file if it is of a kind that a site has."""
        inventory = self.inventory
        is_included = path in self.selection.included
        if path in inventory.worlds:
            name = self._claim_own_name(path) if is_world_name(path.name) else self._claim_name_ending(path, ".wrl")
            self.names[path] = self._played_names[path] = name
        elif path.suffix.lower() in SCRIPT_SUFFIXES and (path in self._scripts or is_included):
            self.names[path] = self._played_names[path] = self._claim_own_name(path)
            relinked = self.renaming.text_of(path)
            script = partial(jobs.script, inventory.shown(path), inventory.options, relinked)
            self._add_job([self.names[path]], script, [path], relinked)
        elif media_format := media.format_of(path):
            self._add_media(path, media_format)
        elif is_included:
            self.names[path] = self._claim_own_name(path)
            if page := self.renaming.bytes_of(path):
                self._add_bytes(self.names[path], page)
            else:
                self._add_copy(self.names[path], path)
        elif not media.MEDIA.isdisjoint(inventory.uses[path]):
            self._obstacles[path] = "it is no image, sound or movie that can be read"

    def _add_media(self, path: Path, media_format: media.Format) -> None:
        # Under another suffix, such as .html, a browser might run the file.
        if path.suffix.lower() in media.MEDIA_SUFFIXES or path in self.selection.included:
            self.names[path] = self._claim_own_name(path)
        else:
            self.names[path] = self._claim_name_ending(path, media_format.suffixes[0])
        self._add_copy(self.names[path], path)

        if obstacle := media.why_unplayable(media_format):
            self._obstacles[path] = obstacle
        elif suffix := media_format.played_as:
            self._played_names[path] = self._claim_name_ending(path, suffix)
            convert = partial(jobs.converted, self.inventory.shown(path), suffix, self.inventory.options)
            self._add_job([self._played_names[path]], convert, [path])
        else:
            self._played_names[path] = self.names[path]

    def _add_upgrade(self, world: Path) -> None:
        inventory = self.inventory
        linked = []
        outside_urls = {}
        for link in self._found_links(world):
            file = link.file
            if file and link.base == world and (file in self.names or file in inventory.refused):
                linked.append(file)
                if not (file.is_relative_to(inventory.folder) and world.is_relative_to(inventory.folder)):
                    outside_urls[file.resolve()] = url_of(Path(self.addresses.url_between(world, file)))
        new_names = self.renaming.names_linked_from(world)
        options = self._confined_to(linked, world)
        upgrade = partial(jobs.upgraded_world, inventory.shown(world), options, outside_urls, new_names)
        parameters: list[object] = [self._link_targets([world]), *new_names.values()]
        if text := inventory.options.texts.get(world.resolve()):
            parameters.append(hashlib.sha256(text.encode(errors="replace")).hexdigest())
        self._add_job([self.names[world]], upgrade, [world], parameters)

    def _add_preview(self, world: Path, page: WorldPage) -> None:
        """A still shows only what the page can load, or a script could put a private picture into it."""
        inventory = self.inventory
        files = [path for path in self.files_of(world) if path in self.names]

        stem = f"{OURS}/previews/{page.name.removesuffix('.html')}"
        page.start = self._free_names.claim(f"{stem}.json")
        page.still = self._free_names.claim(f"{stem}.jpg")
        is_avatar = self._is_avatar(world)
        # The still is `render`'s picture, so it is drawn from the whole worlds, which have the names of the parts.
        parts = replace(self.selection.parts, must_match=False)
        if world in self.selection.hiding.worlds:
            whole = self.selection.full_inventory.reached_from([world])
            allowed = [path for path in whole if path not in self.selection.withheld]
            files = list(dict.fromkeys([*files, *allowed]))
        options = self._confined_to(files)
        preview = partial(jobs.preview, inventory.shown(world), options, is_avatar=is_avatar, parts=parts)
        parameters = [
            is_avatar,
            self._settings.of(inventory.shown(world)).completing(parts),
            [inventory.relative(path) for path in files],
            self._link_targets(files),
        ]
        self._add_job([page.start, page.still], preview, files, parameters)

    def _confined_to(self, files: Iterable[Path], reduced: Path | None = None) -> ReadOptions:
        """Of all the worlds, only `reduced` is read without its hidden parts."""
        options = self.inventory.options
        texts = {}
        if reduced and reduced.resolve() in options.texts:
            texts[reduced.resolve()] = options.texts[reduced.resolve()]
        return replace(options, only_files=frozenset(file.resolve() for file in files), texts=texts)

    def _link_targets(self, files: Iterable[Path]) -> list[object]:
        """Where the files' URLs lead, which changes when a missing file appears or when one is renamed."""
        found: list[object] = []
        for path in files:
            for link in self._found_links(path):
                if link.file and link.target.path and (link.file in self.names or link.file in self.inventory.refused):
                    way = self.addresses.url_between(link.base, link.file)
                    found.append((link.reference.url, way, self.inventory.relative(link.target.path)))
        return found

    def _add_job(
        self,
        names: Sequence[str],
        make: Callable[[Sink], tuple[Content, ...]],
        sources: Iterable[Path],
        parameters: object = None,
    ) -> None:
        job = Job(tuple(names), make, tuple(sources), repr((self._read_options, parameters)))
        for name in names:
            self.jobs[name] = job

    @cached_property
    def _read_options(self) -> object:
        """The options that can change what a job makes, with paths from the folder so that it can be moved."""
        options = self.inventory.options
        relative = self.inventory.relative
        mirrors = {prefix: relative(folder.resolve()) for prefix, folder in options.url_map.items()}
        root = options.root or options.folder
        way_to_root = relative(root.resolve()) if root else None
        return options.encoding, options.limits, mirrors, way_to_root

    def _add_copy(self, name: str, file: Path) -> None:
        self._add_job([name], partial(jobs.unchanged, file), [file])

    def _add_bytes(self, name: str, data: bytes) -> None:
        self._add_job([name], partial(jobs.unchanged, data), [], hashlib.sha256(data).hexdigest())

    # Links

    def _found_links(self, path: Path) -> list[ResolvedLink]:
        """Those links of a world or a script that lead to a file."""
        if path not in self.inventory.worlds and path.suffix.lower() not in SCRIPT_SUFFIXES:
            return []
        return [link for link in self.inventory.links.get(path, ()) if link.file]

    def _links_of(self, world: Path) -> Iterator[tuple[Path, ResolvedLink]]:
        """Each link that leads to a file while the world plays, with the file in which it is written."""
        reached = self.inventory.reached_from([world])
        for path in reached:
            for link in self._found_links(path):
                if link.base in reached:
                    yield path, link

    # Pages

    def _is_avatar(self, world: Path) -> bool:
        folders = self.addresses.route(world).casefold().split("/")[:-1]
        is_among_avatars = "avatars" in folders and self.inventory.roles[world] is Role.ENTRY
        return self.inventory.worlds[world].is_avatar or is_among_avatars

    def _plan_page(self, world: Path) -> WorldPage:
        """An avatar that is no entry world has a plan too, for its files and its still, but its page is not written."""
        inventory = self.inventory
        name = self._page_names.get(world) or f"{self._wanted_name(world)}.html"
        page = WorldPage(name, self.addresses.route(world), inventory.worlds.get(world))
        if world in inventory.refused:
            page.refusal = inventory.refused[world].message
            return page
        if world not in self.selection.hiding.worlds:
            page.original = self._free_names.claim(f"{OURS}/originals/{self.names[world]}")
            self._add_copy(page.original, world)
        self._add_preview(world, page)
        page.manifest = self._manifest(world)
        page.notes = self._notes(world)
        page.missing = self._missing(world)
        return page

    def _manifest(self, world: Path) -> Manifest:
        linked = [link.file for _, link in self._links_of(world) if link.file]
        files = self._played_files(self.files_of(world))
        destinations = self._destinations([world, *linked])
        return Manifest(self.addresses.of(world), self.addresses.root, files, destinations, self._aliases(world))

    def _manifest_of_site(self) -> Manifest:
        """All that is published. It is written once, because a copy in each page would grow with the square."""
        aliases = {}
        for world in sorted(self.inventory.worlds):
            if self.inventory.roles[world] is not Role.INLINED:
                aliases.update(self._aliases(world))
        files = self._played_files(sorted(self.names))
        destinations = self._destinations(sorted({*self.names, *self._page_names}))
        return Manifest("", self.addresses.root, files, destinations, aliases)

    def _played_files(self, paths: Iterable[Path]) -> dict[str, str]:
        """The name of what the player gets for each of the files that it can play, by the file's address."""
        return {self.addresses.of(path): self._played_names[path] for path in paths if path in self._played_names}

    def _destinations(self, paths: Iterable[Path]) -> dict[str, str]:
        """The name of what a link opens for each of the files that a visitor can look at, by the file's address."""
        destinations = {}
        for path in paths:
            if path in self._page_names:
                destinations[self.addresses.of(path)] = self._page_names[path]
            elif path in self.selection.included or (path in self.names and path not in self.inventory.links):
                destinations[self.addresses.of(path)] = self.names[path]
        return destinations

    def _aliases(self, world: Path) -> dict[str, str]:
        """The other addresses at which the player looks for a file, each with the file's own.

        The player takes each URL as relative to the file in which the node is written, even if it came through a
        PROTO's interface. It also knows nothing of folders that are symbolic links.
        """
        inventory = self.inventory
        reached = inventory.reached_from([world])
        libraries = [path for path in reached if self._is_library(path)]
        users = defaultdict(list)  # The worlds that use each script.
        for path, link in self._links_of(world):
            if link.reference.resource is Resource.SCRIPT:
                users[link.file].append(path)
        aliases = {}
        for path, link in self._links_of(world):
            if link.file not in self.names:
                continue
            address = self.addresses.of(link.file)
            holders = [path] if link.reference.resource else [path, *users[path], *libraries]
            for holder in holders:
                folder = posixpath.dirname(self.addresses.of(holder))
                for way in self._spellings(link):
                    alias = joined(folder, way)
                    if alias != address:
                        aliases[alias] = address
        return aliases

    def _is_library(self, path: Path) -> bool:
        """A library that only a Script's text names is known by its contents."""
        is_named_as_one = Resource.PROTOTYPE in self.inventory.uses.get(path, ())
        return is_named_as_one or self.inventory.roles.get(path) is Role.LIBRARY

    def _spellings(self, link: ResolvedLink) -> list[str]:
        """The relative URLs, without escapes, that the player may meet in the place of this link's."""
        assert link.file
        assert link.target.path
        spellings = [self.addresses.url_between(link.base, link.file)]
        written = link.reference.url.strip().split("#")[0].split("?")[0]
        if is_relative(written):
            spellings.append(unquote(written, errors="surrogateescape").replace("\\", "/"))
        if all(path.is_relative_to(self.inventory.folder) for path in (link.base, link.target.path)):
            spellings.append(relative_path(link.target.path, link.base.parent).as_posix())
        return spellings

    def _notes(self, world: Path) -> list[str]:
        """What will not work in the browser, as sentences."""
        inventory = self.inventory
        worlds = [path for path in inventory.reached_from([world]) if path in inventory.worlds]
        languages: set[str] = set()
        for path in worlds:
            languages |= inventory.worlds[path].languages
        notes = [f"Its Scripts in {language} do not run." for language in sorted(languages - {"ECMAScript"})]
        for path in worlds:
            links = self._found_links(path)
            lists_that_play = {link.reference.choice for link in links if link.file in self._played_names}
            for link in links:
                is_needed = link.reference.choice not in lists_that_play and link.reference.resource != Resource.PAGE
                if not is_needed or link.file is None:
                    continue
                if link.file in self._obstacles:
                    notes.append(f"{link.file.name} is left out: {self._obstacles[link.file]}.")
                elif link.file in inventory.refused:
                    notes.append(f"{link.file.name} is left out: {inventory.refused[link.file].message}.")
        return list(dict.fromkeys(notes))

    def _missing(self, world: Path) -> list[str]:
        """The URLs that the world needs and that lead to no file."""
        urls = []
        for path in self.inventory.reached_from([world]):
            for missing in self.inventory.missing_in(path):
                is_built_in = missing.resource is Resource.PROTOTYPE and is_supplied(missing.url)
                if not is_built_in and missing.resource is not Resource.PAGE:
                    urls.append(missing.url)
        return list(dict.fromkeys(urls))
