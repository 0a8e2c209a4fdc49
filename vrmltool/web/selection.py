"""Which files may go online: the worlds that the user named, their pages, what those lead to, and what is included."""

import os
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.part_options import PartOptions
from vrmltool.common.progress import Progress, no_progress
from vrmltool.files.folders import files_under, is_world_name
from vrmltool.files.options import ReadOptions
from vrmltool.files.patterns import WILDCARDS, matches_path
from vrmltool.files.urls import Target
from vrmltool.language.links.pages import PAGE_SUFFIXES
from vrmltool.language.links.walking import LinkWalk
from vrmltool.language.schema import Resource
from vrmltool.model.loading import load_world
from vrmltool.model.loading.url_targets import targets
from vrmltool.tools.inventory.inventory import ContentsCache, Inventory
from vrmltool.web.hiding import check_all_searched, hiding_of
from vrmltool.web.leaving_out import left_out_of
from vrmltool.web.page_selection.closure import PageSelection
from vrmltool.web.requests import RunCache, requested_files
from vrmltool.web.site_settings import SiteSettings


@dataclass(frozen=True)
class _Publishable:
    """The real paths of the files that a script may cause to be published."""

    folder: Path
    taken: frozenset[Path]  # These go online anyway, and may lie outside the folder.
    hidden: frozenset[Path]
    only_files: Container[Path] | None  # The caller may have narrowed what the worlds read.

    def __contains__(self, path: object) -> bool:
        if self.only_files is not None and path not in self.only_files:
            return False
        is_inside = isinstance(path, Path) and path.is_relative_to(self.folder)
        return path not in self.hidden and (is_inside or path in self.taken)


class Selection:
    """The files that a site is made from.

    A script cannot widen what is published. So a file outside the folder is taken only if a URL field names it or a
    pattern of `include` matches it. Any other is `withheld`, and `inventory` has no link that leads to it.

    `inventory` reads the worlds without the parts that `parts` hides, and `full_inventory` reads them as they are.
    Neither has the worlds that the settings leave out.
    """

    def __init__(
        self,
        path: Path,
        options: ReadOptions,
        include: Sequence[str] = (),
        output: Path | None = None,
        processes: int | None = None,
        progress: Progress = no_progress,
        cache: ContentsCache | None = None,
        parts: PartOptions | None = None,
        runs: RunCache | None = None,
    ) -> None:
        """No pattern matches a file in `output`, the site's own folder. Raises CallError if a folder has no world."""
        cache = {} if cache is None else cache
        runs = {} if runs is None else runs
        self.parts = parts or PartOptions()

        # A page may lead to a world that no world leads to, and that world to more pages.
        more_worlds: list[Path] = []
        while True:
            self._select(path, options, include, output, processes, progress, cache, runs, more_worlds)
            known = {*self.inventory.roles, *more_worlds}
            unread = [world for world in self.own_pages.worlds if world not in known and self.is_inside(world)]
            unread += [world for world in self._left_out_but_taken() if world not in more_worlds]
            if not unread:
                break
            more_worlds = [*more_worlds, *unread]

    def _select(
        self,
        path: Path,
        options: ReadOptions,
        include: Sequence[str],
        output: Path | None,
        processes: int | None,
        progress: Progress,
        cache: ContentsCache,
        runs: RunCache,
        more_worlds: Sequence[Path],
    ) -> None:
        def read(
            options: ReadOptions,
            cache: ContentsCache,
            absent: frozenset[Path] = frozenset(),
            requested: Mapping[Path, Sequence[Target]] | None = None,
        ) -> Inventory:
            return Inventory(path, options, processes, progress, cache, absent, requested, more_worlds)

        # 1. Read the worlds, without those that are left out, and without their hidden parts.
        self.inventory = self.full_inventory = read(options, cache)
        self.settings = SiteSettings(self.inventory)
        self.left_out = left_out = left_out_of(self.inventory, self.settings)
        if left_out.files:
            self.inventory = self.full_inventory = read(options, cache, left_out.files)
        self.hiding = hiding = hiding_of(path, options, self.full_inventory, self.parts, processes, left_out.files)
        absent = hiding.files | left_out.files
        if hiding.texts:
            options = replace(options, texts=hiding.texts)
            cache, runs = {}, {}  # The caller's caches go by the files on disk.
            self.inventory = read(options, cache, absent)
        not_included = absent | left_out.parts
        self.included = {file for file in self._matching(include, output) if file.resolve() not in not_included}
        reached, passed_over = self._follow_links()

        # 2. Add the files whose names the scripts put together.
        taken = frozenset(file.resolve() for file in (*reached, *self.included))
        publishable = _Publishable(self.inventory.folder, taken, absent, options.only_files)
        requested = requested_files(self.inventory, publishable, processes, progress, runs)
        if requested:
            self.inventory = read(options, cache, absent, requested)
            if not hiding.texts:
                self.full_inventory = self.inventory
            reached, passed_over = self._follow_links()

        # 3. Take away the links to what is withheld.
        self.withheld: list[Path] = []
        if passed_over:
            self.withheld = sorted(passed_over)
            inside = filter(self.is_inside, self.inventory.uses)
            allowed = frozenset(file.resolve() for file in (*reached, *inside, *left_out.files))
            options = replace(options, only_files=allowed)
            self.inventory = read(options, cache, absent, requested)

        if hiding.texts:
            included_worlds = [file for file in self.included if is_world_name(file.name)]
            check_all_searched([*self.inventory.worlds, *included_worlds], self.full_inventory)

        # 4. Add the site's own pages.
        taken = frozenset(file.resolve() for file in (*reached, *self.included))
        self.own_pages = PageSelection(self.inventory, self.included, taken, absent, output)

    def _left_out_but_taken(self) -> list[Path]:
        """A running Script or `include` may add a world that is left out by settings which had not been read yet."""
        included_worlds = [file for file in sorted(self.included) if is_world_name(file.name)]
        taken = dict.fromkeys([*self.inventory.roles, *included_worlds])
        return [world for world in taken if self.settings.of(world).publish is False]

    def is_inside(self, file: Path) -> bool:
        """Whether the file's bytes lie in the folder, which those behind a symbolic link may not."""
        return file.resolve().is_relative_to(self.inventory.folder) or file in self.inventory.named

    def _follow_links(self) -> tuple[set[Path], set[Path]]:
        """Returns the files that the worlds lead to, and those outside the folder that only a script leads to."""
        inventory = self.inventory
        walk = LinkWalk(inventory.named)
        passed_over: set[Path] = set()
        for path in walk:
            if path not in inventory.worlds and path.suffix.lower() in PAGE_SUFFIXES:
                continue  # `own_pages` follows the links of a web page.
            in_url_fields: set[Path] | None = None
            for link in inventory.links.get(path, ()):
                file = link.file
                if file is None or file in walk:
                    continue
                is_taken = link.reference.resource is not None or self.is_inside(file) or file in self.included
                if not is_taken and not link.reference.in_script:
                    # A string in a field of an EXTERNPROTO's instance is a URL only if the library makes it one.
                    if in_url_fields is None:
                        in_url_fields = self._files_in_url_fields(link.base)
                    is_taken = file.resolve() in in_url_fields
                if is_taken:
                    walk.add(file)
                else:
                    passed_over.add(file)
        reached = set(walk.reached)
        return reached, passed_over - reached

    def _files_in_url_fields(self, path: Path) -> set[Path]:
        """The real paths of the files that a world's standard nodes name, once its PROTOs have been expanded."""
        inventory = self.inventory
        if not any(link.reference.resource is Resource.PROTOTYPE for link in inventory.links[path]):
            return set()
        try:
            world = load_world(inventory.shown(path), Sink(), inventory.options)
        except WorldError:
            return set()
        found = []
        for scope in world.scene.scopes():
            for node in scope.nodes:
                for field, spec in node.kind.fields.items():
                    if spec.resource:
                        found += targets(world.files.resolver, node, field)
        return {target.path.resolve() for target in found if target.path}

    def _matching(self, patterns: Sequence[str], output: Path | None) -> set[Path]:
        """The files that the patterns of `--include` match."""
        matched: set[Path] = set()
        in_folder = files_under(self.inventory.folder) if patterns else []
        for pattern in patterns:
            if pattern.startswith("../"):
                matched.update(self._matching_outside(pattern))
            else:
                matched.update(file for file in in_folder if self._matches(pattern, file))
        if output:
            site = output.resolve()
            matched = {file for file in matched if not file.is_relative_to(site)}
        return matched

    def _matching_outside(self, pattern: str) -> Iterator[Path]:
        """The files that a pattern such as `../common/*.gif` matches, if the worlds may read them."""
        inventory = self.full_inventory
        start = inventory.folder / pattern
        while not start.is_dir() or any(mark in start.name for mark in WILDCARDS):
            start = start.parent
        start = Path(os.path.normpath(start))
        for file in files_under(start):
            if self._matches(pattern, file) and inventory.resolver.may_read(file):
                yield file.parent.resolve() / file.name

    def _matches(self, pattern: str, file: Path) -> bool:
        return matches_path(pattern, Path(self.full_inventory.relative(file)), ignore_case=True)
