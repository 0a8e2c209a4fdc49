"""The title of a world's page and of its tile."""

from pathlib import Path

from vrmltool.files.folders import stem_of
from vrmltool.web.selection import Selection


def title_of(world: Path, selection: Selection, page_title: str = "") -> str:
    """`page_title` is that of the published page that embeds the world, if there is one."""
    contents = selection.inventory.worlds.get(world)
    own_title = contents.title if contents else ""
    return selection.settings.of(world).title or own_title or page_title or _from_path(world, selection)


def _from_path(world: Path, selection: Selection) -> str:
    folder = selection.inventory.folder
    # No folder outside the published one may be named online.
    if stem_of(world).casefold() != "index" or not world.is_relative_to(folder):
        return world.name
    return selection.settings.title if world.parent == folder else world.parent.name
