"""Which files of a folder are converted, and under what names."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.limits import deep_recursion
from vrmltool.files.folders import converted_names, is_vrml_name, is_world_name, stem_of, twins_among
from vrmltool.files.options import ReadOptions
from vrmltool.files.parallel import each_in_parallel
from vrmltool.files.reading import read_input
from vrmltool.files.urls import Resolver
from vrmltool.language.links.finding import links_of
from vrmltool.language.links.following import in_real_folder
from vrmltool.language.links.linked_worlds import linked_worlds
from vrmltool.language.links.linkers import X3D_OR_INVENTOR_SUFFIX
from vrmltool.language.links.walking import LinkWalk
from vrmltool.language.syntax.reading import dialect_of, parse_file

# Inventor and VRML 1.0 allow a file's name without quotes.
MAY_NAME_A_TWIN = re.compile(rf"{X3D_OR_INVENTOR_SUFFIX}|\.iv\b", re.IGNORECASE)


class FolderWorlds(NamedTuple):
    named: list[Path]  # The files with a world's name.
    linked: list[Path]  # The worlds with other names to which something links. They keep those names.
    renamed: dict[Path, str]  # The new name of each world that gets another suffix.


def worlds_to_convert(
    folder: Path, files: Sequence[Path], suffix: str | None, options: ReadOptions, processes: int | None
) -> FolderWorlds:
    """The worlds among a folder's `files`. With no `suffix` they become VRML97, and VRML files keep their names."""
    # 1. Choose the worlds. One that has the suffix already could only lose by a way through VRML97.
    candidates = [file for file in files if is_world_name(file.name)]
    if suffix:
        candidates = [file for file in candidates if not file.name.lower().endswith(suffix)]
    twins = twins_among(candidates)
    named = [file for file in candidates if file not in twins]
    linked = linked_worlds([folder], options)
    if twins:
        named += _needed_twins(folder, [*named, *linked], twins, options)

    # 2. Name those that get another suffix. A file that is no world after all is copied under its own name.
    changing = [file for file in named if suffix or not is_vrml_name(file.name)]
    verdicts = each_in_parallel(partial(_is_world, options), changing, processes)
    converted = [file for file, is_world in zip(changing, verdicts, strict=True) if is_world]
    taken = set(files).difference(converted)
    if not suffix:  # Beside a.wrz, a new a.wrl would pass for the same world.
        taken.update(file.with_name(stem_of(file) + ".wrl") for file in named if is_vrml_name(file.name))
    return FolderWorlds(named, linked, converted_names(converted, suffix or ".wrl", taken))


def _is_world(options: ReadOptions, path: Path) -> bool:
    try:
        dialect_of(read_input(path, options))
    except WorldError:
        return False
    return True


def _needed_twins(folder: Path, worlds: list[Path], twins: set[Path], options: ReadOptions) -> list[Path]:
    """The twins that the worlds lead to, at any depth, by a list of URLs that offers no VRML file as well.

    The link cannot simply go to the VRML file of the same stem, which may differ, or may itself inline its twin.
    """
    unlinked = {in_real_folder(twin): twin for twin in twins}
    resolver = Resolver([folder])
    needed = []
    walk = LinkWalk(worlds)
    for world in walk:
        for choices in _files_by_list(world, resolver, options):
            if any(is_vrml_name(file.name) for file in choices):
                continue
            if twin := unlinked.pop(in_real_folder(choices[0]), None):
                needed.append(twin)
                walk.add(twin)
    return needed


def _files_by_list(world: Path, resolver: Resolver, options: ReadOptions) -> list[list[Path]]:
    """For each list of URLs in a world that may name a twin, the files that its URLs lead to."""
    try:
        source = read_input(world, options)
        if not MAY_NAME_A_TWIN.search(source.text):
            return []
        with deep_recursion(options.limits):
            links = links_of(parse_file(source, Sink(), options.limits))
    except WorldError:
        return []
    lists: dict[object, list[Path]] = {}
    for link in links:
        if file := resolver.resolve(link.url, world).path:
            lists.setdefault(link.choices if link.resource else link, []).append(file)
    return list(lists.values())
