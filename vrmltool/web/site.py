"""The plan of a site: the files that it has, the job that makes each, and what each page may load."""

import hashlib
import posixpath
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from urllib.parse import unquote

from vrmltool.common.diagnostics import Sink
from vrmltool.files.folders import is_world_name, relative_path
from vrmltool.files.options import ReadOptions
from vrmltool.files.record import checksum
from vrmltool.files.settings import SettingsFinder
from vrmltool.files.urls import is_relative, url_of
from vrmltool.files.writing import packed
from vrmltool.language.dialects.extensions.translation import is_supplied
from vrmltool.language.links.scripts import SCRIPT_SUFFIXES
from vrmltool.language.schema import Resource
from vrmltool.tools.inventory.inventory import ResolvedLink, Role
from vrmltool.tools.inventory.renaming import Renaming
from vrmltool.web import jobs, media, pages
from vrmltool.web.addresses import Addresses, joined
from vrmltool.web.included_pages import IncludedPage, read_page
from vrmltool.web.jobs import Content, Job
from vrmltool.web.names import SiteNames
from vrmltool.web.pages import INDEX, OURS, Manifest, WorldPage
from vrmltool.web.player import player_files
from vrmltool.web.selection import Selection
from vrmltool.web.software import software_digest
from vrmltool.web.stamps import stamp_of, stamped_name

COMPRESSED = ".gz"  # page/downloads.js unpacks a file whose name ends in this.
LOADED_SUFFIXES = (".js", ".wasm", ".ttf")  # The player's other files are licences, which a visitor reads.


class Site:
    """The plan of a site. Planning makes nothing until a job is run.

    A site has the worlds, the images, sounds, movies and scripts that they name, and the included files. Any other
    file may be private, or run on the site's origin as an HTML page would, so it stays behind.

    The pages and the included files keep their places. What a page loads lies in the folder `OURS` under a stamped
    name. The names of a `live` site stay as they are when a file is saved, since its server lets no cache keep one.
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
        self._is_live = live
        self._checksum = cache(checksum)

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
        self._included_pages: dict[Path, IncludedPage] = {}
        self._named_by_pages: set[Path] = set()  # The real paths of the files that the included pages link to.
        for path in sorted(selection.included):
            if included_page := read_page(path, inventory, self.renaming):
                self._included_pages[path] = included_page
                self._named_by_pages.update(file for _, file in included_page.links)

        # 2. Name our own files and the pages, before any other file can take those names.
        self._free_names = SiteNames(map(self._wanted_name, files))
        self._free_names.claim(INDEX)
        self._free_names.claim(pages.ROOMS)
        self._add_bytes(self._free_names.claim(pages.NO_JEKYLL), b"")
        self.player_folder = self._add_player(player)
        for name, data in pages.static_files().items():
            self._add_bytes(self._free_names.claim(name), data)
        self._page_names = {path: self._claim_page_name(path) for path in inventory.entries}
        for path in inventory.roles:
            if path not in self._page_names and f"{self._wanted_name(path)}.html" in kept_pages:
                self._page_names[path] = self._claim_page_name(path)

        # 3. Name the other files. The upgrades come afterwards, as they depend on which files the site has.
        for path in files:
            if path not in inventory.worlds:
                self._add_file(path)
        for path in inventory.worlds:
            self._add_upgrade(path)

        # 4. Plan the pages, with their previews.
        self.pages = {path: self._plan_page(path) for path in self._page_names}
        has_scripts = any("ECMAScript" in contents.languages for contents in inventory.worlds.values())
        site_list = self._add_site_list() if has_scripts else None
        for path, page in self.pages.items():
            page.site_list = site_list
            page.shared = list(dict.fromkeys([*share, *self._settings.of(path).share]))
            self._add_bytes(page.name, pages.world_page(page, self.player_folder, live=live))
        avatars = []
        for path in filter(self._is_avatar, sorted(inventory.worlds)):
            avatars.append(self.pages.get(path) or self._plan_page(path))
        self._add_bytes(pages.ROOMS, pages.rooms_file(list(self.pages.values()), avatars))
        # A world that only redirects keeps its page, for the links that lead to it, but has nothing to show on a tile.
        tiles = [self.pages[path] for path in inventory.entries if path not in inventory.redirects]
        self._add_bytes(INDEX, pages.index_page(inventory.folder.name, tiles or list(self.pages.values()), live=live))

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

    def digest_of(self, job: Job) -> str:
        """A digest of all that the job's files are made from."""
        return self._digest(job.parameters, job.sources)

    def _digest(self, parameters: str, sources: Iterable[Path]) -> str:
        inputs = [software_digest(), parameters, *map(self._checksum, sources)]
        return hashlib.sha256(repr(inputs).encode()).hexdigest()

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

    def _stamped_name(self, folder: str, path: Path, suffix: str, version: Callable[[], str]) -> str:
        """A name in one of our folders. `version` gives a digest of the content, which a live site does not need."""
        route = self.addresses.route(path)
        stamp = stamp_of(route) if self._is_live else stamp_of(route, version())
        return f"{OURS}/{folder}/{stamped_name(route, stamp, suffix)}"

    def _claim_page_name(self, world: Path) -> str:
        return self._free_names.claim(f"{self._wanted_name(world)}.html")

    # Files

    def _add_player(self, player: Path) -> str:
        """Add the player, in one folder for all the worlds, and return that folder's name."""
        files = player_files(player)
        checksums = {} if self._is_live else {name: self._checksum(file) for name, file in files.items()}
        folder = f"{OURS}/player.{stamp_of(checksums)}"
        for name, file in files.items():
            if name.endswith(LOADED_SUFFIXES):
                self._add_job([f"{folder}/{name}{COMPRESSED}"], partial(jobs.compressed_player_file, file), [file])
            else:
                self._add_copy(f"{folder}/{name}", file)
        return folder

    def _keeps_its_place(self, path: Path) -> bool:
        """A host that drops `.html` would answer with a world that lay beside its page, so no world stays there."""
        return path in self.selection.included and path not in self.inventory.worlds

    def _add_file(self, path: Path) -> None:
        """Publish a file that is no world, if it is of a kind that a site has."""
        is_included = self._keeps_its_place(path)
        if path.suffix.lower() in SCRIPT_SUFFIXES and (path in self._scripts or is_included):
            self._add_script(path)
        elif media_format := media.format_of(path):
            self._add_media(path, media_format)
        elif is_included:
            self._add_included(path)
        elif not media.MEDIA.isdisjoint(self.inventory.uses[path]):
            self._obstacles[path] = "it is no image, sound or movie that can be read"

    def _add_included(self, path: Path) -> None:
        self.names[path] = name = self._claim_own_name(path)
        page = self._included_pages.get(path)
        relinked = page.relinked(name, self._page_names_by_real_path) if page else self.renaming.bytes_of(path)
        if relinked:
            self._add_bytes(name, relinked)
        else:
            self._add_copy(name, path)

    @cached_property
    def _page_names_by_real_path(self) -> dict[Path, str]:
        return {world.resolve(): name for world, name in self._page_names.items()}

    def _add_script(self, path: Path) -> None:
        relinked = self.renaming.text_of(path)
        script = partial(jobs.script, self.inventory.shown(path), self.inventory.options, relinked)
        self.names[path] = self._played_names[path] = self._add_text(path, ".js", script, relinked)
        if self._keeps_its_place(path):
            self.names[path] = self._claim_own_name(path)
            self._add_job([self.names[path]], script, [path], relinked)

    def _add_media(self, path: Path, media_format: media.Format) -> None:
        # 1. Add the form that the player gets, if it can play the file.
        if obstacle := media.why_unplayable(media_format):
            self._obstacles[path] = obstacle
        elif suffix := media_format.played_as:
            convert = partial(jobs.converted, self.inventory.shown(path), suffix, self.inventory.options)
            [self._played_names[path]] = self._add_stamped_job("converted", path, [suffix], convert, [path])
        else:
            self._played_names[path] = self._add_media_copy(path, media_format)

        # 2. Add the form that a link opens, which may be the same file. An included page looks for it in its place.
        is_needed_in_place = path.resolve() in self._named_by_pages and path.suffix.lower() in media.MEDIA_SUFFIXES
        if self._keeps_its_place(path) or is_needed_in_place:
            self.names[path] = self._claim_own_name(path)
            self._add_copy(self.names[path], path)
        else:
            self.names[path] = self._add_media_copy(path, media_format)

    def _add_media_copy(self, path: Path, media_format: media.Format) -> str:
        suffix = path.suffix.lower()
        if suffix not in media.MEDIA_SUFFIXES:  # Under another suffix, such as .html, a browser might run the file.
            suffix = media_format.suffixes[0]
        return self._add_stamped_copy("files", path, suffix)

    def _add_upgrade(self, world: Path) -> None:
        inventory = self.inventory
        linked = []
        outside_urls = {}
        for link in self._found_links(world):
            file = link.file
            if file and link.base == world and self._is_world_or_published(file):
                linked.append(file)
                if not (file.is_relative_to(inventory.folder) and world.is_relative_to(inventory.folder)):
                    outside_urls[file.resolve()] = url_of(Path(self.addresses.url_between(world, file)))
        new_names = self.renaming.names_linked_from(world)
        options = self._confined_to(linked, world)
        upgrade = partial(jobs.upgraded_world, inventory.shown(world), options, outside_urls, new_names)
        parameters: list[object] = [self._link_targets([world]), *new_names.values()]
        if text := inventory.options.texts.get(world.resolve()):
            parameters.append(hashlib.sha256(text.encode(errors="replace")).hexdigest())
        self.names[world] = self._played_names[world] = self._add_text(world, ".wrl", upgrade, parameters)

    def _is_world_or_published(self, path: Path) -> bool:
        return path in self.names or path in self.inventory.worlds or path in self.inventory.refused

    def _add_preview(self, world: Path, page: WorldPage) -> None:
        """A still shows only what the page can load, or a script could put a private picture into it."""
        inventory = self.inventory
        files = [path for path in self.files_of(world) if path in self.names]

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
        page.start, page.still = self._add_stamped_job("previews", world, [".json", ".jpg"], preview, files, parameters)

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
                if link.file and link.target.path and self._is_world_or_published(link.file):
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
        job = Job(tuple(names), make, tuple(sources), self._with_read_options(parameters))
        for name in names:
            self.jobs[name] = job

    def _add_stamped_job(
        self,
        folder: str,
        path: Path,
        suffixes: Sequence[str],
        make: Callable[[Sink], tuple[Content, ...]],
        sources: Sequence[Path],
        parameters: object = None,
    ) -> list[str]:
        """Add a job whose files are named after `path`, and return their names.

        A page has to name a file before that is made, so the stamp is a digest of what the file is made from.
        """
        version = partial(self._digest, self._with_read_options(parameters), sources)
        names = [self._stamped_name(folder, path, suffix, version) for suffix in suffixes]
        self._add_job(names, make, sources, parameters)
        return names

    def _add_text(self, path: Path, suffix: str, make: Callable[[Sink], tuple[bytes]], parameters: object) -> str:
        """Add what the player gets for a world or a script. Compressing it would only delay a live page."""
        if not self._is_live:
            suffix += COMPRESSED
            make = partial(jobs.compressed, make)
        [name] = self._add_stamped_job("files", path, [suffix], make, [path], parameters)
        return name

    def _add_stamped_copy(self, folder: str, path: Path, suffix: str) -> str:
        name = self._stamped_name(folder, path, suffix, partial(self._checksum, path))
        self._add_copy(name, path)
        return name

    def _with_read_options(self, parameters: object) -> str:
        return repr((self._read_options, parameters))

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
            suffix = world.suffix.lower() if is_world_name(world.name) else ".wrl"
            page.original = self._add_stamped_copy("originals", world, suffix)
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

    def _add_site_list(self) -> str:
        data = packed(pages.site_list(self._manifest_of_site()))
        stamp = stamp_of() if self._is_live else stamp_of(data)
        name = f"{OURS}/files.{stamp}.json{COMPRESSED}"
        self._add_bytes(name, data)
        return name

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
            elif self._keeps_its_place(path) or (path in self.names and path not in self.inventory.links):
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
