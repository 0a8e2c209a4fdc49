"""Keeping a world's links valid when its nodes are renamed or it is written to another place."""

import filecmp
import os
import posixpath
from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import unquote

from vrmltool.common.diagnostics import Sink, quoted
from vrmltool.common.diagnostics.catalogue.upgrading import NOT_COPIED, URL_NOT_MOVED
from vrmltool.common.source import Source
from vrmltool.common.unpacked import archive_of
from vrmltool.files.folders import relative_path
from vrmltool.files.mirrors import DEFAULT_PAGE
from vrmltool.files.urls import Resolver, Target, is_relative, url_of
from vrmltool.language.links.finding import Link, links_of, write_back
from vrmltool.language.syntax import tree


def follow_renaming(document: tree.Document, renamed: Mapping[tuple[Source, str], str]) -> None:
    """Make each `#name` that leads into its own file follow `renamed`, the new names by file and old name."""
    document.renamed = {old: new for (file, old), new in renamed.items() if file is document.source}
    by_file: dict[Source, dict[str, str]] = {}
    for (file, old), new in renamed.items():
        by_file.setdefault(file, {})[old] = new
    links = links_of(document) if renamed else []
    for link in links:
        if leads_to_own_file(link):
            rename_fragment(link, by_file.get(link.file, {}))
    write_back(links)


def follow_into_files(document: tree.Document, resolver: Resolver, renamed: Mapping[Path, Mapping[str, str]]) -> None:
    """Make each `#name` that leads into another file follow `renamed`, the new names by real path and old name."""
    links = links_of(document) if renamed else []
    for link in links:
        if "#" not in link.url:
            continue
        if file := resolver.resolve(link.url, link.file.path).path:
            rename_fragment(link, renamed.get(file.resolve(), {}))
    write_back(links)


def rename_fragment(link: Link, renamed: Mapping[str, str]) -> None:
    address, _, fragment = link.url.strip().partition("#")
    if new := renamed.get(fragment) or renamed.get(unquote(fragment)):
        link.url = f"{address}#{new}"


def leads_to_own_file(link: Link) -> bool:
    address = unquote(link.url.strip().partition("#")[0])
    path = link.file.path
    return not address or (path is not None and posixpath.normpath(address).casefold() == path.name.casefold())


def make_portable(document: tree.Document, resolver: Resolver) -> None:
    """Spell each URL that only a tolerant reader follows as the relative one that leads to the same file."""
    links = links_of(document)
    for link in links:
        target = resolver.resolve(link.url, link.file.path)
        is_misspelt = target.wrong_case or target.wrong_encoding or target.saved_name or "\\" in link.url
        if target.path and (is_misspelt or not is_relative(link.url)) and not _may_be_a_part(link, target):
            point_at(link, target.path, link.file.path)
    write_back(links)


def _may_be_a_part(link: Link, target: Target) -> bool:
    """Whether a script may join the string to others, as it would "http://a.org/", "show.cgi?id=" or "/b.wrl"."""
    if link.resource or target.path is None:
        return False
    address = link.url.strip().partition("#")[0]
    if target.by_ending:
        return target.path.as_posix().casefold().endswith(address.casefold())
    if target.saved_name:
        return target.path.name == DEFAULT_PAGE or address.endswith(("?", "=", "&"))
    return "?" in address and not is_relative(address)


def point_at(link: Link, file: Path, base: Path | None) -> None:
    """Make the link lead from `base` to `file`, with the fragment that it has."""
    folder = _folder_of(base)
    # The two may be spelt through different symbolic links, and the way between those spellings leads far round.
    ways = relative_path(file, folder), relative_path(file.parent.resolve() / file.name, folder.resolve())
    way = min(ways, key=lambda candidate: len(str(candidate)))
    address = way.as_uri() if way.is_absolute() else url_of(way)
    _, mark, fragment = link.url.strip().partition("#")
    link.url = address + mark + fragment


def move_links(links: Iterable[Link], own: Source, new: Path, resolver: Resolver, sink: Sink) -> None:
    """Make relative URLs lead from the file `new` to where they led before. `own` is the file that it stands for.

    A URL stays as it is if it works from the new place too, or if only the new place has its file. So does one
    that a program has set and that leads to no file yet.
    """
    for link in links:
        if not is_relative(link.url):
            continue
        if link.file is own and leads_to_own_file(link):
            link.url = url_of(Path(new.name)) + link.url.removeprefix(link.url.partition("#")[0])
            continue
        if _folder_of(link.file.path) == _folder_of(new):
            continue
        before = resolver.resolve(link.url, link.file.path).path
        after = resolver.resolve(link.url, new).path
        if after and (not before or filecmp.cmp(before, after)):
            continue
        if before or (link.resource and link.file.path and link.string.start != tree.NOWHERE):
            rebase(link, new, sink)
        elif link.in_script and link.file.path and " " not in link.url:  # With a blank, it is likelier a sentence.
            message = f"if {quoted(link.url)} is part of a URL, it is now relative to another folder"
            sink.report(URL_NOT_MOVED, link.place, message)


def rebase(link: Link, new: Path, sink: Sink) -> None:
    """Make a relative URL relative to the file `new`. One in an archive is lost, as the unpacked copy does not last."""
    if link.file.path and archive_of(link.file.path):
        message = f"{quoted(link.url)} cannot lead from the new file into the archive"
        sink.report(NOT_COPIED, link.place, message, hint="convert the whole archive", lost=True)
        return
    old_folder = _folder_of(link.file.path)
    new_folder = _folder_of(new)
    steps = link.url.strip().replace("\\", "/").split("/")

    # 1. Take the URL's leading dots, and then its steps towards the new folder, so that it makes no detour.
    while len(steps) > 1 and steps[0] in (".", ".."):
        if steps.pop(0) == "..":
            old_folder = old_folder.parent
    while len(steps) > 1 and new_folder.is_relative_to(old_folder / steps[0]) and steps[0]:
        old_folder /= steps.pop(0)

    # 2. Put the way from the new folder before the remaining steps. On Windows, no way leads to another drive.
    way = relative_path(old_folder, new_folder)
    if way.is_absolute():
        link.url = "/".join([old_folder.as_uri(), *steps])
    else:
        link.url = "/".join([url_of(way), *steps] if way.parts else steps)


def _folder_of(file: Path | None) -> Path:
    return Path(os.path.normpath(file.absolute())).parent if file else Path.cwd()
