"""Making the scripts and pages of a folder follow its worlds, when those are converted together."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from vrmltool.common.diagnostics import Edit, Sink, WorldError, quoted
from vrmltool.common.diagnostics.catalogue.upgrading import NAME_NOT_FOLLOWED, URL_NOT_MOVED
from vrmltool.common.limits import deep_recursion
from vrmltool.common.source import edited
from vrmltool.files.folders import is_vrml_name, is_world_name, is_x3d_or_inventor_name
from vrmltool.files.options import ReadOptions
from vrmltool.files.reading import read_input, stored_form
from vrmltool.files.urls import Resolver, is_relative
from vrmltool.language.links.following import LinkGraph, NewName, file_name_edit, fragment_edit, new_name_for
from vrmltool.language.links.linkers import Kind, Linker, read_linkers
from vrmltool.language.scene.writer import legal_name
from vrmltool.language.syntax.passages import Passage
from vrmltool.tools.upgrade.new_names import new_names_of, report_obstacles
from vrmltool.tools.upgrade.text import upgraded_tree

X3DOM = re.compile(r"x3dom[\w.-]*\.js", re.IGNORECASE)


class Relinker:
    """Knows the new names in `worlds`, and the links to them in `files`. Nothing is read until it is needed.

    `file_names` has the new name of each world that is written in another encoding, by `in_real_folder`, and `spell`
    says what that encoding makes of a name.
    """

    def __init__(
        self,
        files: Sequence[Path],
        worlds: Iterable[Path],
        resolver: Resolver,
        options: ReadOptions,
        file_names: Mapping[Path, str] | None = None,
        spell: Callable[[str], str] = str,
    ) -> None:
        self.names: dict[Path, list[NewName]] = {}  # By real path. A caller that has upgraded a world may add it.
        self._files = files
        self._worlds = {world.resolve() for world in worlds}
        self._resolver = resolver
        self._options = options
        self._file_names = file_names or {}
        self._spell = spell
        self._writes_vrml = all(map(is_vrml_name, self._file_names.values()))

    @cached_property
    def _graph(self) -> LinkGraph:
        return LinkGraph(read_linkers(self._files, self._options), self._resolver)

    def names_in(self, world: Path) -> list[NewName]:
        """The names that change in a world, given its real path. A file that is not converted has none."""
        if world not in self.names:
            self.names[world] = self._find_names(world) if world in self._worlds else []
        return self.names[world]

    def _find_names(self, world: Path) -> list[NewName]:
        try:
            with deep_recursion(self._options.limits):
                document, _ = upgraded_tree(read_input(world, self._options), Sink(), self._options)
                return new_names_of(document, self._spell if world in self._file_names else None)
        except WorldError:
            return []

    def new_name(self, url: str, world: Path) -> NewName | None:
        """What becomes of the name that a URL to this world ends in. The world is read only if the name can change."""
        fragment = url.partition("#")[2]
        if all(self._spell(legal_name(name)) == name for name in (fragment, unquote(fragment)) if name):
            return None
        return new_name_for(url, self.names_in(world))

    def relinked(self, path: Path, sink: Sink) -> bytes | None:
        """The bytes of a script or a page whose links have to change, or else None. No other byte changes."""
        linker = self._graph.linkers.get(path.resolve())
        if not linker:
            return None
        text = self.relinked_text(path, sink)
        return stored_form(linker.source, text) if text else None

    def relinked_text(self, path: Path, sink: Sink) -> str | None:
        """The same as `relinked`, as text."""
        linker = self._graph.linkers.get(path.resolve())
        if linker is None or linker.kind is Kind.WORLD:
            return None
        edits: set[Edit] = set()
        for url in linker.urls:
            find = self._graph.targets if url.text.startswith("#") else self._graph.files_at
            targets = find(linker, url.text)
            choices = {self._edits(linker, url, world) for world in targets} - {()}
            if len(choices) == 1:
                edits.update(*choices)
            elif choices:
                message = f"{quoted(url.text)} leads to several worlds, and would have to change differently for each"
                sink.report(NAME_NOT_FOLLOWED, linker.source.place(*url.span), message, lost=True)
        return edited(linker.source.text, sorted(edits)) if edits else None

    def _edits(self, linker: Linker, url: Passage, world: Path) -> tuple[Edit, ...]:
        if self._writes_vrml and is_x3d_or_inventor_name(world.name) and _needs_originals(linker):
            return ()
        edits = []
        if world in self._file_names and not url.text.startswith("#"):
            edits.append(file_name_edit(url, world, self._file_names[world]))
        if name := self.new_name(url.text, world.resolve()):
            edits.append(fragment_edit(url, linker.source.text, name))
        return tuple(edits)

    def report_losses(self, worlds: Iterable[Path], sink: Sink) -> None:
        """Report each use of a world's name, or of a name in one of these worlds, that cannot be followed."""
        report_obstacles(self._graph.obstacles(worlds, self.names_in, lambda *_: None), sink)
        if not self._file_names:
            return
        for linker in self._graph.linkers.values():
            for url in linker.script_urls:
                if self._writes_vrml and is_x3d_or_inventor_name(url.text) and _needs_originals(linker):
                    continue
                if new_name := self._completed(linker, url.text):
                    message = f"a script may put a URL together from {quoted(url.text)}, and a world that ends so"
                    message += f" is now {quoted(new_name)}"
                    sink.report(URL_NOT_MOVED, linker.source.place(*url.span), message, lost=True)

    def _completed(self, linker: Linker, url: str) -> str | None:
        """The new name of a world whose old name ends as this URL does, if the URL alone leads nowhere."""
        path = url.partition("#")[0].partition("?")[0]
        ending = path.rpartition("/")[2].casefold()
        if not is_world_name(ending) or self._graph.targets(linker, url) or not is_relative(url.removeprefix("/")):
            return None
        return next((new for old, new in self._file_names.items() if old.name.casefold().endswith(ending)), None)


def _needs_originals(linker: Linker) -> bool:
    """Whether a file's links stay with the X3D and Inventor files that are kept beside their upgrades.

    Those of another such file do, and so do those of a page for X3DOM, which reads no VRML.
    """
    return is_x3d_or_inventor_name(linker.path.name) or bool(X3DOM.search(linker.source.text))
