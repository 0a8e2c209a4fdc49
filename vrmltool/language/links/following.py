"""Following new names of worlds, Viewpoints and PROTOs through the files that link to them.

A link that is written out is changed. A name that a script puts together or looks up cannot be, and is an `Obstacle`:
the caller then leaves the name, or says what is lost.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias
from urllib.parse import quote, unquote

from vrmltool.common.diagnostics import Edit, Place
from vrmltool.common.source import Source
from vrmltool.files.folders import is_world_name, stem_of
from vrmltool.files.urls import Resolver, is_relative
from vrmltool.language.links.linkers import ABOUT_WORLDS, Kind, Linker
from vrmltool.language.links.name_uses import Named, NameUse, Sequel
from vrmltool.language.syntax.passages import Passage

LAST_NAME = re.compile(r"(?:[^#?]*[/\\])?([^#?/\\]*)")


class NewName(NamedTuple):
    old: str
    new: str
    named: Named


NamesIn: TypeAlias = Callable[[Path], Sequence[NewName]]  # It gives the names that change in a world, by its real path.


class Obstacle(NamedTuple):
    """A use of a name that will not follow it."""

    world: Path
    name: NewName
    place: Place[Source]
    why: str


class LinkGraph:
    """Some files, and the worlds that their links lead to. All paths are real ones."""

    def __init__(self, linkers: Iterable[Linker], resolver: Resolver) -> None:
        self.linkers = {linker.path: linker for linker in linkers}
        self._resolver = resolver
        self._users: dict[Path, list[Linker]] = defaultdict(list)  # The files that use each script or library.
        for user in self.linkers.values():
            files = (self._file_at(url, user) for url in user.used_urls)
            used = {file.resolve() for file in files if file}
            for path in used - {user.path}:
                linker = self.linkers.get(path)
                if linker and (linker.kind is Kind.SCRIPT or linker.kind is user.kind is Kind.WORLD):
                    self._users[linker.path].append(user)
        for linker in self.linkers.values():
            if linker.kind is Kind.SCRIPT and (self._running(linker) or ABOUT_WORLDS.search(linker.source.text)):
                linker.add_program(Passage.whole(linker.source.text))

    def _file_at(self, url: str, holder: Linker) -> Path | None:
        if holder.base and is_relative(url):
            url = holder.base[: holder.base.rfind("/") + 1] + url
        path = self._resolver.resolve(url, holder.source.path).path
        return in_real_folder(path) if path else None

    def _running(self, linker: Linker) -> list[Path]:
        """The worlds into which a `#name` without an address leads, if it stands in this file."""
        holders = [linker, *self._users[linker.path]]
        if linker.kind is Kind.SCRIPT:  # The world that names the script may be a library in its turn.
            for user in self._users[linker.path]:
                holders += self._users[user.path]
        return list({holder.path: None for holder in holders if holder.kind is Kind.WORLD})

    def targets(self, linker: Linker, url: str) -> list[Path]:
        """Where a URL leads. A script's URL is relative to each file that runs it, and so may lead to several."""
        if url.startswith("#"):
            return self._running(linker)
        return list(dict.fromkeys(file.resolve() for file in self.files_at(linker, url)))

    def files_at(self, linker: Linker, url: str) -> list[Path]:
        """Where a URL with an address leads. Unlike in `targets`, a file that is a symbolic link keeps its own name."""
        users = self._users[linker.path] if linker.kind is Kind.SCRIPT else []
        files = [self._file_at(url, user) for user in users]
        if not any(files):
            files = [self._file_at(url, linker)]
        return list(dict.fromkeys(file for file in files if file))

    def _linked(self, linker: Linker) -> list[Path]:
        """The worlds to which a file links, or to which the files that run it link."""
        worlds: dict[Path, None] = {}
        for holder in (linker, *self._users[linker.path]):
            for url in holder.urls:
                if not url.text.startswith("#"):
                    worlds |= dict.fromkeys(self.targets(holder, url.text))
        return [path for path in worlds if is_world_name(path.name)]

    def obstacles(
        self, worlds: Iterable[Path], names_in: NamesIn, why_unchanged: Callable[[Linker, list[Path]], str | None]
    ) -> Iterator[Obstacle]:
        """What will not follow the new names of these worlds.

        `why_unchanged` takes a file and the targets of a link in it, and says why the caller will not change the link.
        """
        changing = set(worlds)
        for linker in self.linkers.values():
            yield from self._unchanged_links(linker, changing, names_in, why_unchanged)
            if linker.name_uses:
                yield from self._uses_by_scripts(linker, changing, names_in)

    def _unchanged_links(
        self,
        linker: Linker,
        changing: set[Path],
        names_in: NamesIn,
        why_unchanged: Callable[[Linker, list[Path]], str | None],
    ) -> Iterator[Obstacle]:
        for url in linker.urls:
            targets = self.targets(linker, url.text) if "#" in url.text else []
            for world in changing.intersection(targets):
                if linker.kind is Kind.WORLD and url.text.startswith("#"):
                    # A world follows its own names, but a library does not know those of the worlds that use it.
                    why = None if world == linker.path else "a library of PROTOs links to it"
                else:
                    why = why_unchanged(linker, targets)
                if not why:
                    continue
                if name := new_name_for(url.text, names_in(world)):
                    yield Obstacle(world, name, linker.source.place(*url.span), why)

    def _uses_by_scripts(self, linker: Linker, changing: set[Path], names_in: NamesIn) -> Iterator[Obstacle]:
        running = self._running(linker)
        linked = self._linked(linker)
        for use in linker.name_uses:
            files = self.targets(linker, use.address) if use.address else []
            if files:
                # A whole name after a file's whole name is a link, and is followed.
                worlds = [] if use.sequel is Sequel.NOTHING else files
            elif not use.is_address_whole:
                ending = use.address.casefold().rpartition("/")[2]
                worlds = [world for world in changing if world.name.casefold().endswith(ending)]
            elif use.address:
                worlds = []
            elif use.named is Named.IN_URL and use.sequel is Sequel.NOTHING:
                # A `#name` leads into the running world if that has the name. Otherwise a script may join it to a URL.
                is_own = any(_names_meant(use, names_in(world)) for world in changing.intersection(running))
                worlds = [] if is_own else linked
            else:
                worlds = running + linked
            for world in sorted(changing.intersection(worlds)):
                for name in _names_meant(use, names_in(world)):
                    yield Obstacle(world, name, linker.source.place(*use.span), f"a script {use.how}")


def in_real_folder(path: Path) -> Path:
    return path.parent.resolve() / path.name


def _names_meant(use: NameUse, names: Sequence[NewName]) -> list[NewName]:
    return [name for name in names if use.may_mean(name.old, name.named)]


def new_name_for(url: str, names: Sequence[NewName]) -> NewName | None:
    """The one of a world's changed names that a URL ends in."""
    fragment = url.partition("#")[2]
    spellings = (fragment, unquote(fragment))
    return next((name for name in names if name.named & Named.IN_URL and name.old in spellings), None)


def fragment_edit(url: Passage, text: str, name: NewName) -> Edit:
    """The edit of `text` that makes a URL in it end in the new name."""
    start, end = url.offsets[url.text.index("#") + 1], url.offsets[-1]
    # A name that had escapes may hold characters that cannot stand there as they are.
    return Edit(start, end, name.new if text[start:end] == name.old else quote(name.new, safe=""))


def file_name_edit(url: Passage, old: Path, new_name: str) -> Edit:
    """The edit that makes a URL lead to a world's new file. Only the suffix changes, if the rest is spelt exactly."""
    found = LAST_NAME.match(url.text)
    assert found
    written = url.part(*found.span(1))
    stem = stem_of(old)
    old_suffix = old.name.removeprefix(stem)
    if unquote(written.text) == old.name and written.text.endswith(old_suffix) and new_name.startswith(stem):
        start = written.offsets[len(written.text) - len(old_suffix)]
        return Edit(start, written.span[1], new_name.removeprefix(stem))
    return Edit(*written.span, quote(new_name, safe="", errors="surrogateescape"))
