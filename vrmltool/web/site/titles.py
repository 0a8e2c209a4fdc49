"""The title of a world's page and of its tile."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from vrmltool.files.folders import stem_of
from vrmltool.web.selection import Selection


def title_of(world: Path, selection: Selection, page_title: str = "") -> str:
    """`page_title` is that of the published page that embeds the world, if there is one."""
    return _stated_title(world, selection) or page_title or _from_path(world, selection)


def told_apart(page_titles: Mapping[Path, str], selection: Selection) -> dict[Path, str]:
    """A page's title that several worlds would take is followed by the name of each world."""
    titles = {world: title for world, title in page_titles.items() if not _stated_title(world, selection)}
    takers = Counter(titles.values())
    for world, title in titles.items():
        if takers[title] > 1:
            titles[world] = f"{title}: {_from_path(world, selection)}"
    return titles


def _stated_title(world: Path, selection: Selection) -> str:
    contents = selection.inventory.worlds.get(world)
    own_title = contents.title if contents else ""
    return selection.settings.of(world).title or own_title


def _from_path(world: Path, selection: Selection) -> str:
    top = selection.inventory.folder
    # No folder outside the published one may be named online.
    if stem_of(world).casefold() != "index" or not world.is_relative_to(top):
        return world.name
    if world.parent == top:
        return selection.settings.title

    # Authors gave every project a folder such as `vrml`. A name that several share gets those above it, as needed.
    parts = world.parent.relative_to(top).parts
    others = [folder.parts for folder in _index_folders(selection) if folder != world.parent]
    length = 1
    while length < len(parts) and any(other[-length:] == parts[-length:] for other in others):
        length += 1
    return "/".join(parts[-length:])


@lru_cache(maxsize=1)
def _index_folders(selection: Selection) -> set[Path]:
    return {world.parent for world in selection.inventory.entries if stem_of(world).casefold() == "index"}
