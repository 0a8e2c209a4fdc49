"""The jobs that publish a site's worlds, scripts, media and included files."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from vrmltool.files.options import ReadOptions
from vrmltool.files.urls import url_of
from vrmltool.language.links.scripts import SCRIPT_SUFFIXES
from vrmltool.tools.inventory.renaming import Renaming
from vrmltool.web import jobs, media
from vrmltool.web.addresses import Addresses
from vrmltool.web.included_pages import IncludedPage, read_page
from vrmltool.web.selection import Selection
from vrmltool.web.site.job_list import JobList
from vrmltool.web.site.links import found_links
from vrmltool.web.site.naming import Naming


class SiteFiles:
    def __init__(
        self, selection: Selection, addresses: Addresses, naming: Naming, job_list: JobList, scripts: set[Path]
    ) -> None:
        """The `scripts` are the files that the worlds read as programs."""
        self.selection = selection
        self.inventory = inventory = selection.inventory
        self.addresses = addresses
        self.names: dict[Path, str] = {}  # The name of each file that is published.
        self.played_names: dict[Path, str] = {}  # The name of the form that the player gets, which may be converted.
        self.obstacles: dict[Path, str] = {}  # Why a file that a world names will not play.
        self.unconverted: dict[Path, str] = {}  # Why a sound is played as it is, which some browsers cannot do.
        self.renaming = Renaming(inventory, {*inventory.worlds, *scripts, *selection.included})
        self._naming = naming
        self._jobs = job_list
        self._scripts = scripts
        self._included_pages: dict[Path, IncludedPage] = {}
        self._named_by_pages: set[Path] = set()  # The real paths of the files that the included pages link to.
        for path in sorted(selection.included):
            if included_page := read_page(path, inventory, self.renaming):
                self._included_pages[path] = included_page
                self._named_by_pages.update(file for _, file in included_page.links)

    def keeps_its_place(self, path: Path) -> bool:
        """A host that drops `.html` would answer with a world that lay beside its page, so no world stays there."""
        return path in self.selection.included and path not in self.inventory.worlds

    def add_file(self, path: Path) -> None:
        """Publish a file that is no world, if it is of a kind that a site has."""
        is_included = self.keeps_its_place(path)
        if path.suffix.lower() in SCRIPT_SUFFIXES and (path in self._scripts or is_included):
            self._add_script(path)
        elif media_format := media.format_of(path):
            self._add_media(path, media_format)
        elif is_included:
            self._add_included(path)
        elif not media.MEDIA.isdisjoint(self.inventory.uses[path]):
            self.obstacles[path] = "it is no image, sound or movie that can be read"

    def _add_included(self, path: Path) -> None:
        self.names[path] = name = self._naming.claim_own_name(path)
        page = self._included_pages.get(path)
        relinked = page.relinked(name, self._page_names_by_real_path) if page else self.renaming.bytes_of(path)
        if relinked:
            self._jobs.add_bytes(name, relinked)
        else:
            self._jobs.add_copy(name, path)

    @cached_property
    def _page_names_by_real_path(self) -> dict[Path, str]:
        own_pages = {path: self.names[path] for path in self.selection.own_pages.documents}
        return {path.resolve(): name for path, name in (own_pages | self._naming.page_names).items()}

    def _add_script(self, path: Path) -> None:
        relinked = self.renaming.text_of(path)
        script = partial(jobs.script, self.inventory.shown(path), self.inventory.options, relinked)
        self.names[path] = self.played_names[path] = self._jobs.add_text(path, ".js", script, relinked)
        if self.keeps_its_place(path):
            self.names[path] = self._naming.claim_own_name(path)
            self._jobs.add_job([self.names[path]], script, [path], relinked)

    def _add_media(self, path: Path, media_format: media.Format) -> None:
        # 1. Add the form that the player gets, if it can play the file.
        obstacle = media.why_unplayable(media_format)
        if obstacle and media_format.mostly_plays_unconverted:
            self.unconverted[path] = obstacle
            self.played_names[path] = self._add_media_copy(path, media_format)
        elif obstacle:
            self.obstacles[path] = obstacle
        elif suffix := media_format.played_as:
            convert = partial(jobs.converted, self.inventory.shown(path), suffix, self.inventory.options)
            [self.played_names[path]] = self._jobs.add_stamped_job("converted", path, [suffix], convert, [path])
        else:
            self.played_names[path] = self._add_media_copy(path, media_format)

        # 2. Add the form that a link opens, which may be the same file. An included page looks for it in its place.
        is_needed_in_place = path.resolve() in self._named_by_pages and path.suffix.lower() in media.MEDIA_SUFFIXES
        if self.keeps_its_place(path) or is_needed_in_place:
            self.names[path] = self._naming.claim_own_name(path)
            self._jobs.add_copy(self.names[path], path)
        elif media_format.is_converted_sound and path in self.played_names:
            self.names[path] = self.played_names[path]
        else:
            self.names[path] = self._add_media_copy(path, media_format)

    def _add_media_copy(self, path: Path, media_format: media.Format) -> str:
        suffix = path.suffix.lower()
        if suffix not in media.MEDIA_SUFFIXES:  # Under another suffix, such as .html, a browser might run the file.
            suffix = media_format.suffixes[0]
        return self._jobs.add_stamped_copy("files", path, suffix)

    def add_upgrade(self, world: Path) -> None:
        inventory = self.inventory
        linked = []
        outside_urls = {}
        for link in found_links(self.inventory, world):
            file = link.file
            if file and link.base == world and self._is_world_or_published(file):
                linked.append(file)
                if not (file.is_relative_to(inventory.folder) and world.is_relative_to(inventory.folder)):
                    outside_urls[file.resolve()] = url_of(Path(self.addresses.url_between(world, file)))
        new_names = self.renaming.names_linked_from(world)
        options = self.confined_to(linked, world)
        upgrade = partial(jobs.upgraded_world, inventory.shown(world), options, outside_urls, new_names)
        parameters: list[object] = [self.link_targets([world]), *new_names.values()]
        if text := inventory.options.texts.get(world.resolve()):
            parameters.append(hashlib.sha256(text.encode(errors="replace")).hexdigest())
        self.names[world] = self.played_names[world] = self._jobs.add_text(world, ".wrl", upgrade, parameters)

    def _is_world_or_published(self, path: Path) -> bool:
        return path in self.names or path in self.inventory.worlds or path in self.inventory.refused

    def confined_to(self, files: Iterable[Path], reduced: Path | None = None) -> ReadOptions:
        """Of all the worlds, only `reduced` is read without its hidden parts."""
        options = self.inventory.options
        texts = {}
        if reduced and reduced.resolve() in options.texts:
            texts[reduced.resolve()] = options.texts[reduced.resolve()]
        return replace(options, only_files=frozenset(file.resolve() for file in files), texts=texts)

    def link_targets(self, files: Iterable[Path]) -> list[object]:
        """Where the files' URLs lead, which changes when a missing file appears or when one is renamed."""
        found: list[object] = []
        for path in files:
            for link in found_links(self.inventory, path):
                if link.file and link.target.path and self._is_world_or_published(link.file):
                    way = self.addresses.url_between(link.base, link.file)
                    found.append((link.reference.url, way, self.inventory.relative(link.target.path)))
        return found
