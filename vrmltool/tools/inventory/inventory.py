"""The files of a site and the links between them."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

from vrmltool.common.diagnostics import Diagnostic, Sink
from vrmltool.common.progress import Progress, no_progress
from vrmltool.files.batch import Outcome, run_each
from vrmltool.files.folder_pages import resolve_link
from vrmltool.files.folders import files_under, find_worlds, is_world_name, relative_path, worlds_under
from vrmltool.files.headers import has_vrml_header
from vrmltool.files.options import ReadOptions
from vrmltool.files.roots import default_root
from vrmltool.files.urls import Target, UrlStatus, resolver_for
from vrmltool.language.links.following import in_real_folder
from vrmltool.language.links.linked_worlds import is_world_of_its_folder, linked_worlds
from vrmltool.language.links.linkers import Kind
from vrmltool.language.links.pages import PAGE_SUFFIXES
from vrmltool.language.links.scripts import SCRIPT_SUFFIXES
from vrmltool.language.links.walking import LinkWalk
from vrmltool.language.schema import Resource
from vrmltool.tools.inventory.contents import Contents, Reference, read_page, read_script, read_world


class Role(StrEnum):
    ENTRY = "entry"  # A visitor opens it.
    INLINED = "inlined"
    LIBRARY = "library"


class ResolvedLink(NamedTuple):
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
        left_out: frozenset[Path] = frozenset(),
        requested: Mapping[Path, Sequence[Target]] | None = None,
        more_worlds: Sequence[Path] = (),
    ) -> None:
        """The files whose real paths are `left_out` count as missing. Raises CallError if the folder has no world.

        `requested` has the files that each world has asked for in a run. They count as named by its scripts.
        The `more_worlds` are read as if the user had named them too.
        """
        self.is_folder = path.is_dir()
        self._folder_as_typed = path if self.is_folder else path.parent
        self.folder = self._folder_as_typed.resolve()
        top = self.folder if self.is_folder else default_root(path)
        self.options = replace(options, folder=top, self_contained=True)
        self.resolver = resolver_for(None, self.options)
        worlds = worlds_under(path) or find_worlds([path, *linked_worlds([path], options)])
        self.named = [self.folder / world.relative_to(self._folder_as_typed) for world in worlds]
        self.more_worlds = more_worlds
        self.named += more_worlds
        self.files = files_under(self.folder) if self.is_folder else []
        self.named += [file for file in self.files if is_world_of_its_folder(file) and file not in self.named]
        self._left_out = left_out
        self._requested = requested or {}
        if left_out:
            self.named = [world for world in self.named if world.resolve() not in left_out]
            self.files = [file for file in self.files if file.resolve() not in left_out]
        self.worlds: dict[Path, Contents] = {}
        self.refused: dict[Path, Diagnostic] = {}  # Worlds that are not VRML, or are past a limit.
        self.links: dict[Path, list[ResolvedLink]] = {}  # The links of each world, script and page.
        self._scripts: dict[Path, Contents] = {}
        self._users: set[tuple[Path, Path]] = set()  # Each file, with a world or a page that uses it.
        if cache is None:
            cache = {}

        walk = LinkWalk((world, Kind.WORLD) for world in self.named)
        walk.add_all((file, Kind.PAGE) for file in self.files if file.suffix.lower() in PAGE_SUFFIXES)
        for files in walk.rounds():
            outcomes = self._read(files, processes, progress, cache)
            for (file, kind), outcome in zip(files, outcomes, strict=True):
                walk.add_all(self._add(file, kind, outcome))
            walk.add_all(self._follow_from_users())
            walk.add_all(self._follow_from_pages())

    def shown(self, path: Path) -> Path:
        """A file's path as the user would write it."""
        return Path(os.path.normpath(self._folder_as_typed / self.relative(path)))

    def relative(self, path: Path) -> str:
        return relative_path(path, self.folder).as_posix()

    def _read(
        self, files: list[tuple[Path, Kind]], processes: int | None, progress: Progress, cache: ContentsCache
    ) -> list[Outcome[Contents]]:
        """The outcome of reading each file. Only the files that the cache lacks are read."""
        keys = []
        for path, kind in files:
            details = path.stat()
            keys.append((path, kind, details.st_size, details.st_mtime_ns))
        new_keys = [key for key in keys if key not in cache]
        jobs = [(self.shown(path), kind) for path, kind, *_ in new_keys]
        outcomes = run_each(partial(_read, self.options), jobs, processes, progress, "Reading")
        for key, (_, outcome) in zip(new_keys, outcomes, strict=True):
            cache[key] = outcome
        return [cache[key] for key in keys]

    def _add(self, path: Path, kind: Kind, outcome: Outcome[Contents]) -> Iterator[tuple[Path, Kind]]:
        """Record what a file holds, and yield the files that it leads to and that may name more."""
        if kind is Kind.WORLD and outcome.refusal:
            self.refused[path] = outcome.refusal
        if not outcome.result:
            return
        if kind is Kind.WORLD:
            self.worlds[path] = outcome.result
        elif kind is Kind.SCRIPT:
            self._scripts[path] = outcome.result
        self.links[path] = [self._follow(reference, path) for reference in outcome.result.references]
        for target in self._requested.get(path, ()):
            self.links[path].append(self._link(Reference(target.url, None, in_script=True), target, path))
        if kind is not Kind.PAGE:
            yield from _worlds_and_scripts(self.links[path])
            return
        for file in dict.fromkeys(link.file for link in self.links[path]):
            if file and file.is_relative_to(self.folder) and (is_world_name(file.name) or has_vrml_header(file)):
                yield file, Kind.WORLD

    def _follow_from_users(self) -> Iterator[tuple[Path, Kind]]:
        """A URL in a PROTO library or a script may be relative to the world that uses it (4.5.3)."""
        for user in self.worlds:
            for reference, _, file, _ in list(self.links[user]):
                is_used = reference.resource in (Resource.PROTOTYPE, Resource.SCRIPT) and file in self.links
                if file and is_used and (file, user) not in self._users:
                    self._users.add((file, user))
                    tried = [self._follow(link.reference, user) for link in self.links[file] if not link.file]
                    found = [link for link in tried if link.file]
                    self.links[file] += found
                    yield from _worlds_and_scripts(found)

    def _follow_from_pages(self) -> Iterator[tuple[Path, Kind]]:
        """A world's `javascript:` URL ran in the page around the world, so what it opens may be relative to that."""
        for page, links in self.links.items():
            if self.contents_of(page):
                continue
            for world in dict.fromkeys(link.file for link in links):
                if world in self.worlds and (world, page) not in self._users:
                    self._users.add((world, page))
                    yield from self._follow_script_urls(world, page)

    def _follow_script_urls(self, world: Path, page: Path) -> Iterator[tuple[Path, Kind]]:
        programs = "\n".join(url.text for url in self.worlds[world].script_urls if url.pattern)
        links = self.links[world]
        for index, (reference, _, file, _) in enumerate(links):
            if reference.in_script and not file and reference.url in programs:
                link = self._follow(reference, page)
                if link.file:
                    links[index] = link._replace(base=world)  # The player looks for it from the world.
                    yield from _worlds_and_scripts([link])

    def contents_of(self, path: Path) -> Contents | None:
        """What a world or a script holds."""
        return self.worlds.get(path) or self._scripts.get(path)

    def _follow(self, reference: Reference, base: Path) -> ResolvedLink:
        if reference.resource is Resource.PAGE:
            return self._link(reference, resolve_link(self.resolver, reference.url, base), base)
        return self._link(reference, self.resolver.resolve(reference.url, base), base)

    def _link(self, reference: Reference, target: Target, base: Path) -> ResolvedLink:
        file = in_real_folder(target.path) if target.path else None
        if file and self._left_out and file.resolve() in self._left_out:
            file = None
        return ResolvedLink(reference, target, file, base)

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
            if path in reached:
                continue
            cycle = self.reached_from(link.file for link in self.links.get(path, ()) if link.file)
            if path in cycle:
                roles[path] = Role.ENTRY
                reached |= cycle
        return roles

    def _role(self, path: Path) -> Role:
        uses = self.uses.get(path, set())
        contents = self.worlds.get(path)
        if not self.is_folder and path in self.named:
            return Role.ENTRY
        if contents and contents.only_defines:
            return Role.LIBRARY
        if Resource.PAGE in uses or not uses or path in self._redirected_to:
            return Role.ENTRY
        if Resource.PROTOTYPE in uses:
            return Role.LIBRARY
        # A script may give a URL to loadURL or to createVrmlFromURL. Only a world to visit needs a Viewpoint.
        if Resource.WORLD not in uses and contents and contents.has_viewpoint:
            return Role.ENTRY
        return Role.INLINED

    @cached_property
    def redirects(self) -> dict[Path, list[Path]]:
        """The worlds that show nothing and call `loadURL`, each with the worlds that it names."""
        redirects = {}
        for path, contents in self.worlds.items():
            if contents.may_show_shapes or contents.only_defines:
                continue
            files, destinations = self._parts_and_named_worlds(path)
            if any(file.calls_load_url for file in files) and not any(file.may_show_shapes for file in files):
                redirects[path] = destinations
        return redirects

    def _parts_and_named_worlds(self, world: Path) -> tuple[list[Contents], list[Path]]:
        """The contents of a world and of its libraries and scripts, and the other worlds that those name."""
        walk = LinkWalk([world])
        files = []
        named = []
        for path in walk:
            files.append(self.worlds.get(path) or self._scripts[path])
            for reference, _, file, _ in self.links[path]:
                is_part = reference.resource in (Resource.PROTOTYPE, Resource.SCRIPT)
                if file and is_part and (file in self.worlds or file in self._scripts):
                    walk.add(file)
                elif file in self.worlds and file != world:
                    named.append(file)
        return files, named

    @cached_property
    def _redirected_to(self) -> set[Path]:
        return set().union(*self.redirects.values())

    @property
    def entries(self) -> list[Path]:
        return [path for path, role in self.roles.items() if role is Role.ENTRY]

    def reached_from(self, worlds: Iterable[Path]) -> dict[Path, None]:
        """The `worlds`, and after them the worlds and the scripts that a browser may read while it plays them."""
        walk = LinkWalk(worlds)
        for path in walk:
            for reference, _, file, _ in self.links.get(path, ()):
                is_read = reference.resource is not Resource.PAGE and (file in self.links or file in self.refused)
                if file and is_read:
                    walk.add(file)
        return dict.fromkeys(walk.reached)

    def may_compose_names(self, world: Path) -> bool:
        """Whether the world has ECMAScript, and the means to load a file whose name that puts together."""
        parts = []
        for path in self.reached_from([world]):
            if contents := self.contents_of(path):
                parts.append(contents)
        has_script = any("ECMAScript" in part.languages for part in parts)
        return has_script and any(part.may_make_urls for part in parts)

    def missing_in(self, path: Path) -> list[Missing]:
        """The URLs of a world that lead to no file, except where another URL in the same list does."""
        if path not in self.worlds:
            return []
        links = self.links.get(path, [])
        working_lists = {link.reference.choice for link in links if link.file}
        missing = []
        for reference, target, _, _ in links:
            if reference.resource and reference.choice not in working_lists and reference.url.strip()[0] != "#":
                missing.append(Missing(reference.url, reference.resource, target.status, path, reference.line))
        return missing


def _worlds_and_scripts(links: Iterable[ResolvedLink]) -> Iterator[tuple[Path, Kind]]:
    """The worlds and the scripts that the links lead to."""
    for reference, _, file, _ in links:
        if file and (is_world_name(file.name) or (reference.resource and reference.resource.is_vrml)):
            yield file, Kind.WORLD
        elif file and reference.resource in (Resource.SCRIPT, None) and file.suffix.lower() in SCRIPT_SUFFIXES:
            yield file, Kind.SCRIPT
        elif file and reference.resource in (Resource.PAGE, None) and has_vrml_header(file):
            yield file, Kind.WORLD


def _read(options: ReadOptions, job: tuple[Path, Kind], sink: Sink) -> Contents:
    path, kind = job
    if kind is Kind.WORLD:
        return read_world(path, sink, options)
    if kind is Kind.SCRIPT:
        return read_script(path, options)
    return read_page(path, options)
