"""The worlds of a folder that do not have a world's name, as the answer of a CGI program does not.

Such a file counts only if something links to it, or if it is what a server answered for its folder. Otherwise it may
as well be a backup or a draft.
"""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.limits import deep_recursion
from vrmltool.files.folders import files_under, is_world_name
from vrmltool.files.headers import has_vrml_header
from vrmltool.files.options import ReadOptions
from vrmltool.files.reading import read_input
from vrmltool.files.urls import resolver_for
from vrmltool.language.links.finding import links_of
from vrmltool.language.links.linkers import Kind, kind_of
from vrmltool.language.links.pages import parts_of_page
from vrmltool.language.links.scripts import urls_in_script
from vrmltool.language.links.walking import LinkWalk
from vrmltool.language.syntax.passages import Passage
from vrmltool.language.syntax.reading import parse_file

FOLDER_ANSWER = "index.html"  # wget saves a URL that ends in a slash under this name, whatever the file holds.


def is_world_of_its_folder(file: Path) -> bool:
    return file.name == FOLDER_ANSWER and has_vrml_header(file)


def linked_worlds(paths: Iterable[Path], options: ReadOptions) -> list[Path]:
    """Those below the folders among `paths`, as `files_under` names them."""
    worlds = []
    for folder in filter(Path.is_dir, paths):
        worlds += _linked_worlds_in(folder, replace(options, folder=folder))
    return worlds


def _linked_worlds_in(folder: Path, options: ReadOptions) -> list[Path]:
    files = files_under(folder)
    linked = set(filter(is_world_of_its_folder, files))
    others = [file for file in files if file not in linked and not is_world_name(file.name)]
    unlinked = {file.resolve(): file for file in others if has_vrml_header(file)}
    resolver = resolver_for(None, replace(options, self_contained=True))
    walk = LinkWalk(file for file in files if unlinked and file.resolve() not in unlinked)
    for file in walk:
        if not unlinked:
            break
        for url in _urls_in(file, Kind.WORLD if file in linked else kind_of(file), options):
            target = resolver.resolve(url, file).path
            if target and (world := unlinked.pop(target.resolve(), None)):
                linked.add(world)
                walk.add(world)
    return sorted(linked)


def _urls_in(file: Path, kind: Kind | None, options: ReadOptions) -> list[str]:
    if kind is None:
        return []
    try:
        source = read_input(file, options)
        if kind is Kind.SCRIPT:
            return [url.text for url in urls_in_script(Passage.whole(source.text))]
        if kind is Kind.PAGE:
            return [url.text for url in parts_of_page(source.text).urls]
        # Most models have no string at all, and need not be parsed. VRML 1.0 allows a URL without quotes.
        if '"' not in source.text and "WWW" not in source.text:
            return []
        with deep_recursion(options.limits):
            return [link.url for link in links_of(parse_file(source, Sink(), options.limits))]
    except WorldError:
        return []
