"""The steps in which a site is planned."""

from collections.abc import Container, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from vrmltool.common.diagnostics import Diagnostic
from vrmltool.files.folders import is_world_name
from vrmltool.files.settings import SettingsFinder, WorldSettings
from vrmltool.files.writing import packed
from vrmltool.tools.inventory.inventory import Role
from vrmltool.web import jobs, pages
from vrmltool.web.addresses import Addresses
from vrmltool.web.jobs import Job
from vrmltool.web.pages import GALLERY, INDEX, OURS, WorldPage
from vrmltool.web.player import player_files
from vrmltool.web.selection import Selection
from vrmltool.web.site.files import SiteFiles
from vrmltool.web.site.imports import faults_of_imports
from vrmltool.web.site.job_list import COMPRESSED, JobList
from vrmltool.web.site.links import files_of, found_links, script_urls_of
from vrmltool.web.site.manifests import Manifests
from vrmltool.web.site.naming import Naming
from vrmltool.web.site.notes import left_out_urls, missing_urls, notes_on
from vrmltool.web.site.own_pages import OwnPages, embedding_titles, front_page_of, name_own_files, worlds_to_visit
from vrmltool.web.site.titles import title_of, told_apart
from vrmltool.web.stamps import stamp_of

LOADED_SUFFIXES = (".js", ".wasm", ".ttf")  # The player's other files are licences, which a visitor reads.


class Site:
    """The plan of a site. Planning makes nothing until a job is run.

    A site has the worlds, the images, sounds, movies and scripts that they name, its own pages with what they
    show, and the included files. Any other file may be private, or run on the site's origin, so it stays behind.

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
        self._settings = SettingsFinder()

        # 1. Find the files, and give each an address. A file that a world needs has the first choice of a name.
        reached = inventory.reached_from(inventory.worlds)
        links = []
        for path in inventory.links:
            if path in reached:
                links += found_links(inventory, path)
        needed = {*inventory.worlds, *(link.file for link in links if link.file)}
        needed.update(selection.own_pages.documents, selection.own_pages.media)
        files = [*sorted(needed - selection.included), *sorted(selection.included)]
        scripts = {path for path in reached if path in inventory.links and path not in inventory.worlds}
        self.addresses = Addresses(inventory, links, {*files, *inventory.refused})
        self._jobs = JobList(inventory, self.addresses, live=live)
        self._naming = naming = Naming(inventory, self.addresses, files)
        self._files = SiteFiles(selection, self.addresses, naming, self._jobs, scripts)
        self._manifests = Manifests(self._files, naming.page_names)
        self.jobs = self._jobs.by_name  # The job that makes each file of the site, by the file's name.
        self.names = self._files.names  # The name of each file that is published.
        self.renamed = naming.renamed  # The files whose own names another file of the site has taken.
        self.renaming = self._files.renaming
        self.obstacles = self._files.obstacles  # Why a file will not play.

        # 2. Name our own files and the pages, before any other file can take those names.
        naming.claim(INDEX)
        naming.claim(GALLERY)
        naming.claim(pages.ROOMS)
        self._jobs.add_bytes(naming.claim(pages.NO_JEKYLL), b"")
        self.player_folder = self._add_player(player)
        for name, data in pages.static_files().items():
            self._jobs.add_bytes(naming.claim(name), data)
        visited = worlds_to_visit(selection)
        for path in visited:
            naming.claim_page_name(path)
        for path in inventory.roles:
            if path not in naming.page_names and naming.wanted_page_name(path) in kept_pages:
                naming.claim_page_name(path)

        # 3. Name the other files. The upgrades come afterwards, as they depend on which files the site has.
        self.front_page = front_page_of(self._files, naming)  # The folder's own page that opens at the site's root.
        name_own_files(self._files, naming, self._jobs)
        for path in files:
            if path not in inventory.worlds and path not in self.names:
                self._files.add_file(path)
        for path in inventory.worlds:
            self._files.add_upgrade(path)

        # 4. Plan the pages, with their previews.
        self.embedding_titles = told_apart(embedding_titles(selection.own_pages), selection)
        self.pages = {path: self._plan_page(path) for path in naming.page_names}
        has_scripts = any("ECMAScript" in contents.languages for contents in inventory.worlds.values())
        site_list = self._add_site_list() if has_scripts else None
        for path, page in self.pages.items():
            page.site_list = site_list
            page.shared = list(dict.fromkeys([*share, *self._settings.of(path).share]))
            self._jobs.add_bytes(page.name, pages.world_page(page, self.player_folder, live=live))
        avatars = []
        for path in filter(self._is_avatar, sorted(inventory.worlds)):
            avatars.append(self.pages.get(path) or self._plan_page(path))
        self._jobs.add_bytes(pages.ROOMS, pages.rooms_file(list(self.pages.values()), avatars))
        self.own_pages = OwnPages(self._files, self._jobs, self.pages).add_all()
        self._add_gallery(visited)

    @property
    def left_behind(self) -> list[Path]:
        """The files of the folder that are not published."""
        return [path for path in self.inventory.files if path not in self.names]

    @property
    def taken_from_outside(self) -> list[Path]:
        return [path for path in sorted(self.names) if not self.selection.is_inside(path)]

    @cached_property
    def faults_between_files(self) -> list[Diagnostic]:
        """The names by which one file fails to reach a node of another."""
        return [*self.renaming.faults.diagnostics, *faults_of_imports(self.inventory)]

    def files_of(self, world: Path) -> list[Path]:
        """The world's own file, and each that it may load."""
        return files_of(self.inventory, world)

    def digest_of(self, job: Job) -> str:
        """A digest of all that the job's files are made from."""
        return self._jobs.digest_of(job)

    def _add_player(self, player: Path) -> str:
        """Add the player, in one folder for all the worlds, and return that folder's name."""
        files = player_files(player)
        checksums = {} if self._jobs.is_live else {name: self._jobs.checksum(file) for name, file in files.items()}
        folder = f"{OURS}/player.{stamp_of(checksums)}"
        for name, file in files.items():
            if name.endswith(LOADED_SUFFIXES):
                self._jobs.add_job([f"{folder}/{name}{COMPRESSED}"], partial(jobs.compressed_player_file, file), [file])
            else:
                self._jobs.add_copy(f"{folder}/{name}", file)
        return folder

    def _add_gallery(self, worlds: list[Path]) -> None:
        """A library, or a world that only redirects, has a page for the links to it, but nothing to show on a tile."""
        inventory = self.inventory
        tiles = []
        for path in worlds:
            if path not in inventory.redirects and inventory.roles[path] is not Role.LIBRARY:
                tiles.append(self.pages[path])
        tiles = tiles or list(self.pages.values())
        title = self.selection.settings.title
        starting_pages = [self.own_pages.get(path) for path in self.selection.own_pages.starting_pages]
        own_titles = {page.name: page.title for page in starting_pages if page}
        for name in [GALLERY] if self.front_page else [GALLERY, INDEX]:
            gallery = pages.index_page(title, tiles, own_titles, top=pages.way_to_top(name), live=self._jobs.is_live)
            self._jobs.add_bytes(name, gallery)

    def _add_site_list(self) -> str:
        data = packed(pages.site_list(self._manifests.of_site()))
        stamp = stamp_of() if self._jobs.is_live else stamp_of(data)
        name = f"{OURS}/files.{stamp}.json{COMPRESSED}"
        self._jobs.add_bytes(name, data)
        return name

    def _is_avatar(self, world: Path) -> bool:
        folders = self.addresses.route(world).casefold().split("/")[:-1]
        is_among_avatars = "avatars" in folders and self.inventory.roles[world] is Role.ENTRY
        return self.inventory.worlds[world].is_avatar or is_among_avatars

    def _plan_page(self, world: Path) -> WorldPage:
        """An avatar that is no entry world has a plan too, for its files and its still, but its page is not written."""
        inventory = self.inventory
        name = self._naming.page_names.get(world) or self._naming.wanted_page_name(world)
        page = WorldPage(name, self.addresses.route(world), inventory.worlds.get(world))
        page.title = title_of(world, self.selection, self.embedding_titles.get(world, ""))
        page.description = self.selection.settings.of(world).description or ""
        if world in inventory.refused:
            page.refusal = inventory.refused[world].message
            return page
        if world not in self.selection.hiding.worlds:
            suffix = world.suffix.lower() if is_world_name(world.name) else ".wrl"
            page.original = self._jobs.add_stamped_copy("originals", world, suffix)
        self._add_preview(world, page)
        page.manifest = self._manifests.of_world(world)
        page.notes = notes_on(self._files, world)
        patterns = [url.pattern for url in script_urls_of(inventory, world) if url.pattern]
        page.script_links = list(dict.fromkeys(patterns))
        page.missing = missing_urls(self.selection, world)
        page.left_out = left_out_urls(self.selection, world)
        return page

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
        options = self._files.confined_to(files)
        stated = self.selection.settings.of(world)
        start = WorldSettings(viewpoint=stated.viewpoint, speed=stated.speed)  # A new title needs no new picture.
        shown = inventory.shown(world)
        preview = partial(jobs.preview, shown, options, is_avatar=is_avatar, parts=parts, settings=start)
        parameters = [
            start,
            is_avatar,
            self._settings.of(inventory.shown(world)).completing(parts),
            [inventory.relative(path) for path in files],
            self._files.link_targets(files),
        ]
        names = self._jobs.add_stamped_job("previews", world, [".json", ".jpg"], preview, files, parameters)
        page.start, page.still = names
