"""The files that worlds read, which no output may replace."""

from collections.abc import Iterable
from pathlib import Path

from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.limits import deep_recursion
from vrmltool.files.folders import is_world_name
from vrmltool.files.options import ReadOptions
from vrmltool.files.urls import Resolver, resolver_for
from vrmltool.language.links.finding import Link, links_of
from vrmltool.language.links.walking import LinkWalk
from vrmltool.language.schema import Resource
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.reading import read_document


def files_read_by(worlds: Iterable[Path | tree.Document], options: ReadOptions) -> set[Path]:
    """The worlds' own files and all that they name at any depth, drawn or not, except Anchors' targets.

    A file outside a world's root counts too, as another program would read it, but it is not opened.
    """
    finder = _InputFinder(options)
    with deep_recursion(options.limits):
        for world in worlds:
            if isinstance(world, Path):
                finder.add_world(world, _links_in(world, options))
            else:
                finder.add_world(world.source.path, links_of(world))
    return finder.found


class _InputFinder:
    def __init__(self, options: ReadOptions) -> None:
        self.found: set[Path] = set()
        self._options = options
        self._anywhere = Resolver([Path(Path.cwd().anchor)], options.url_map)
        self._parsed: dict[Path, list[Link]] = {}  # The links of each file that a world has led to.

    def add_world(self, world: Path | None, links: list[Link]) -> None:
        """Add a world's file, if it has one, and all that its links lead to."""
        if world:
            self.found.add(world)
        allowed = resolver_for(world, self._options)
        walk = LinkWalk[Path](key=Path.resolve)
        self._follow(links, world, allowed, walk)
        for path in walk:
            if path not in self._parsed:
                self._parsed[path] = _links_in(path, self._options)
            self._follow(self._parsed[path], world, allowed, walk)

    def _follow(self, links: list[Link], world: Path | None, allowed: Resolver, walk: LinkWalk[Path]) -> None:
        """Note the files that the links name, and add to the walk those that `world` reads as VRML."""
        for link in links:
            if link.resource is Resource.PAGE:
                continue
            # In a PROTO's body, a URL may be relative to the file of the instance (4.5.3).
            for base in {link.file.path, world}:
                path = allowed.resolve(link.url, base).path or self._anywhere.resolve(link.url, base).path
                if path is None:
                    continue
                self.found.add(path)
                if _is_world(link, path) and path not in walk and allowed.may_read(path):
                    walk.add(path)


def _is_world(link: Link, path: Path) -> bool:
    return link.resource.is_vrml if link.resource else is_world_name(path.name)


def _links_in(path: Path, options: ReadOptions) -> list[Link]:
    try:
        return links_of(read_document(path, Sink(), options))
    except WorldError:
        return []
