"""The files of a site and the links between them."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

from vrmltool.common.diagnostics import Diagnostic, Sink
from vrmltool.common.progress import Progress, no_progress
from vrmltool.files.batch import Outcome, run_each
from vrmltool.files.folders import files_under, find_worlds, is_world_name, relative_path
from vrmltool.files.options import ReadOptions
from vrmltool.files.urls import Target, UrlStatus, default_root, resolver_for
from vrmltool.language.links.linkers import Kind
from vrmltool.language.links.pages import PAGE_SUFFIXES
from vrmltool.language.links.scripts import SCRIPT_SUFFIXES
from vrmltool.language.schema import Resource
from vrmltool.tools.inventory.contents import Contents, Reference, read_page, read_script, read_world


class Role(StrEnum):
    ENTRY = "entry"  # A visitor opens it.
    INLINED = "inlined"
    LIBRARY = "library"


class Followed(NamedTuple):
    """A reference, and where it leads."""

    reference: Reference
    target: Target
    file: Path | None  # The target's path, under the one name that the inventory knows it by.
    base: Path  # The file that the URL was taken as relative to.


# What earlier inventories have read, by the file, its kind, its size and the time of its last change.
ContentsCache: TypeAlias = dict[tuple[Path, Kind, int, int], Outcome[Contents]]


@dataclass(frozen=True)
class Missing:
    url: str
    resource: Resource
    status: UrlStatus
    named_in: Path
    line: int


class Inventory:
    """The worlds of a folder, or one world, with all that they lead to. Paths are absolute, with real folders.

    A site is self-contained: its worlds see no hidden file, and nothing outside the folder but what `--root` and
    `--url-map` add. For one world, that folder is the world's root.
    """

    def __init__(
        self,
        path: Path,
        options: ReadOptions,
        processes: int | None = None,
        progress: Progress = no_progress,
        cache: ContentsCache | None = None,
    ) -> None:
        """Raises CallError if the folder has no world."""
        self.is_folder = path.is_dir()
        self._given_folder = path if self.is_folder else path.parent
        self.folder = self._given_folder.resolve()
        top = self.folder if self.is_folder else default_root(path)
        self.options = replace(options, folder=top, self_contained=True)
        self.resolver = resolver_for(None, self.options)
        self.named = [self.folder / each.relative_to(self._given_folder) for each in find_worlds([path])]
        self.files = files_under(self.folder) if self.is_folder else []
        self.worlds: dict[Path, Contents] = {}
        self.refused: dict[Path, Diagnostic] = {}  # Worlds that are not VRML, or are past a limit.
        self.links: dict[Path, list[Followed]] = {}  # Those of each world, script and page.
        self._users: set[tuple[Path, Path]] = set()
        pages = [each for each in self.files if each.suffix.lower() in PAGE_SUFFIXES]
        waiting = [*((each, Kind.WORLD) for each in self.named), *((each, Kind.PAGE) for each in pages)]
        seen, cache = set(waiting), {} if cache is None else cache
        while waiting:
            found = [
                each for outcome in self._read(waiting, processes, progress, cache) for each in self._add(*outcome)
            ]
            found += self._follow_from_users()
            waiting = [each for each in dict.fromkeys(found) if each not in seen]
            seen.update(waiting)

    def shown(self, path: Path) -> Path:
        """A file's path as the user would write it."""
        return Path(os.path.normpath(self._given_folder / self.relative(path)))

    def relative(self, path: Path) -> str:
        return relative_path(path, self.folder).as_posix()

    def _read(
        self, files: list[tuple[Path, Kind]], processes: int | None, progress: Progress, cache: ContentsCache
    ) -> Iterator[tuple[Path, Kind, Outcome[Contents]]]:
        keys = [(path, kind, (details := path.stat()).st_size, details.st_mtime_ns) for path, kind in files]
        new = [key for key in keys if key not in cache]
        jobs = [(self.shown(path), kind) for path, kind, *_ in new]
        outcomes = run_each(partial(_read, self.options), jobs, processes, progress, "Reading")
        cache.update((key, outcome) for key, (_, outcome) in zip(new, outcomes, strict=True))
        return ((key[0], key[1], cache[key]) for key in keys)

    def _add(self, path: Path, kind: Kind, outcome: Outcome[Contents]) -> Iterator[tuple[Path, Kind]]:
        """Record what a file holds, and yield the files that it leads to and that may name more."""
        if kind is Kind.WORLD and outcome.refusal:
            self.refused[path] = outcome.refusal
        if not outcome.result:
            return
        if kind is Kind.WORLD:
            self.worlds[path] = outcome.result
        self.links[path] = [self._follow(reference, path) for reference in outcome.result.references]
        yield from _naming_more(self.links[path] if kind is not Kind.PAGE else ())

    def _follow_from_users(self) -> Iterator[tuple[Path, Kind]]:
        """A URL in a PROTO library or a script may be relative to the world that uses it (4.5.3)."""
        for user in self.worlds:
            for reference, _, file, _ in list(self.links[user]):
                is_used = reference.resource in (Resource.PROTOTYPE, Resource.SCRIPT) and file in self.links
                if file and is_used and (file, user) not in self._users:
                    self._users.add((file, user))
                    tried = [self._follow(link.reference, user) for link in self.links[file] if not link.file]
                    self.links[file] += (found := [link for link in tried if link.file])
                    yield from _naming_more(found)

    def _follow(self, reference: Reference, base: Path) -> Followed:
        target = self.resolver.resolve(reference.url, base)
        return Followed(reference, target, target.path and target.path.parent.resolve() / target.path.name, base)

    @cached_property
    def uses(self) -> dict[Path, set[Resource | None]]:
        """For each file that another names, what it is named as."""
        uses: dict[Path, set[Resource | None]] = defaultdict(set)
        for path, links in self.links.items():
            for reference, _, file, _ in links:
                if file and file != path:
                    uses[file].add(reference.resource)
        return dict(uses)

    @cached_property
    def roles(self) -> dict[Path, Role]:
        """The role of each world, also of one that is refused."""
        roles = {path: self._role(path) for path in sorted([*self.worlds, *self.refused])}
        # Worlds that only inline each other would otherwise have no way in.
        reached = self.reached_from(path for path, role in roles.items() if role is not Role.INLINED)
        for path in roles:
            parts = [link.file for link in self.links.get(path, ()) if link.file] if path not in reached else []
            if path in (cycle := self.reached_from(parts)):
                roles[path] = Role.ENTRY
                reached |= cycle
        return roles

    def _role(self, path: Path) -> Role:
        uses, contents = self.uses.get(path, set()), self.worlds.get(path)
        if not self.is_folder and path in self.named:
            return Role.ENTRY
        if contents and contents.only_defines:
            return Role.LIBRARY
        if Resource.PAGE in uses or not uses:
            return Role.ENTRY
        if Resource.PROTOTYPE in uses:
            return Role.LIBRARY
        # A script may give a URL to loadURL or to createVrmlFromURL. Only a world to visit needs a Viewpoint.
        return Role.ENTRY if Resource.WORLD not in uses and contents and contents.has_viewpoint else Role.INLINED

    @property
    def entries(self) -> list[Path]:
        return [path for path, role in self.roles.items() if role is Role.ENTRY]

    def reached_from(self, worlds: Iterable[Path]) -> dict[Path, None]:
        """The worlds and the scripts that a browser may read while it plays these, with these first."""
        waiting = list(worlds)
        reached = dict.fromkeys(waiting)
        for path in waiting:
            for reference, _, file, _ in self.links.get(path, ()):
                is_read = reference.resource is not Resource.PAGE and (file in self.links or file in self.refused)
                if file and is_read and file not in reached:
                    reached[file] = None
                    waiting.append(file)
        return reached

    def missing_in(self, path: Path) -> list[Missing]:
        """The URLs of a world that lead to no file, except where another URL in the same list does."""
        links = self.links.get(path, []) if path in self.worlds else []
        working = {reference.choice for reference, _, file, _ in links if file}
        return [
            Missing(reference.url, reference.resource, target.status, path, reference.line)
            for reference, target, *_ in links
            if reference.resource and reference.choice not in working and reference.url.strip()[0] != "#"
        ]


def _naming_more(links: Iterable[Followed]) -> Iterator[tuple[Path, Kind]]:
    """The worlds and the scripts that the links lead to."""
    for reference, _, file, _ in links:
        if file and (is_world_name(file.name) or (reference.resource and reference.resource.is_vrml)):
            yield file, Kind.WORLD
        elif file and reference.resource in (Resource.SCRIPT, None) and file.suffix.lower() in SCRIPT_SUFFIXES:
            yield file, Kind.SCRIPT


def _read(options: ReadOptions, job: tuple[Path, Kind], sink: Sink) -> Contents:
    path, kind = job
    if kind is Kind.WORLD:
        return read_world(path, sink, options)
    return read_script(path, options) if kind is Kind.SCRIPT else read_page(path, options)
