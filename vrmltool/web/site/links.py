"""The links of a site's worlds and scripts that lead to files."""

from collections.abc import Iterator
from pathlib import Path

from vrmltool.language.links.script_urls import ScriptUrl
from vrmltool.language.links.scripts import SCRIPT_SUFFIXES
from vrmltool.language.schema import Resource
from vrmltool.tools.inventory.inventory import Inventory, ResolvedLink


def found_links(inventory: Inventory, path: Path) -> list[ResolvedLink]:
    """Those links of a world or a script that lead to a file."""
    if path not in inventory.worlds and path.suffix.lower() not in SCRIPT_SUFFIXES:
        return []
    return [link for link in inventory.links.get(path, ()) if link.file]


def links_of(inventory: Inventory, world: Path) -> Iterator[tuple[Path, ResolvedLink]]:
    """Each link that leads to a file while the world plays, with the file in which it is written."""
    reached = inventory.reached_from([world])
    for path in reached:
        for link in found_links(inventory, path):
            if link.base in reached:
                yield path, link


def files_of(inventory: Inventory, world: Path) -> list[Path]:
    """The world's own file, and each that it may load."""
    loaded = [link.file for _, link in links_of(inventory, world) if link.reference.resource is not Resource.PAGE]
    return list(dict.fromkeys([world, *(file for file in loaded if file)]))


def script_urls_of(inventory: Inventory, world: Path) -> list[ScriptUrl]:
    """The `javascript:` URLs that the world may try to open while it plays."""
    urls = []
    for path in inventory.reached_from([world]):
        if contents := inventory.contents_of(path):
            urls += contents.script_urls
    return urls
