"""The files that worlds read, which no output may replace."""

from collections.abc import Iterable
from pathlib import Path

from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.limits import deep_recursion
from vrmltool.files.folders import is_world_name
from vrmltool.files.options import ReadOptions
from vrmltool.files.reading import read_input
from vrmltool.files.urls import Resolver, resolver_for
from vrmltool.language.links.finding import Link, links_of
from vrmltool.language.schema import Resource
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.parser import parse


def files_read_by(worlds: Iterable[Path | tree.Document], options: ReadOptions) -> set[Path]:
    """The worlds' own files and all that they name at any depth, drawn or not, except Anchors' targets.

    A file outside a world's root counts too, as another program would read it, but it is not opened.
    """
    anywhere = Resolver([Path(Path.cwd().anchor)], options.url_map)
    parsed: dict[Path, list[Link]] = {}
    found: set[Path] = set()
    with deep_recursion(options.limits):
        for world in worlds:
            top = world if isinstance(world, Path) else world.source.path
            found.update([top] if top else [])
            allowed, entered = resolver_for(top, options), set()
            links = _links_in(world, options) if isinstance(world, Path) else links_of(world)
            for link in links:
                # In a PROTO's body, a URL may be relative to the file of the instance (4.5.3).
                for base in {link.file.path, top} if link.resource is not Resource.PAGE else ():
                    if path := allowed.resolve(link.url, base).path or anywhere.resolve(link.url, base).path:
                        found.add(path)
                        if _is_world(link, path) and path.resolve() not in entered and allowed.may_read(path):
                            entered.add(path.resolve())
                            if path not in parsed:
                                parsed[path] = _links_in(path, options)
                            links += parsed[path]
    return found


def _is_world(link: Link, path: Path) -> bool:
    return link.resource.is_vrml if link.resource else is_world_name(path.name)


def _links_in(path: Path, options: ReadOptions) -> list[Link]:
    try:
        return links_of(parse(read_input(path, options), Sink(), options.limits))
    except WorldError:
        return []
