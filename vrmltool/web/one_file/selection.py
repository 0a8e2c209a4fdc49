"""Which files go into the page: those that the world loads, and none that it only leads to."""

from dataclasses import dataclass, replace
from pathlib import Path

from vrmltool.common.diagnostics import CallError, WorldError, printable
from vrmltool.common.part_options import PartOptions
from vrmltool.files.options import ReadOptions
from vrmltool.language.links.walking import LinkWalk
from vrmltool.language.schema import Resource
from vrmltool.tools.inventory.inventory import ContentsCache, Inventory, Role
from vrmltool.web.requests import files_loaded_at_start
from vrmltool.web.selection import Selection


@dataclass(frozen=True)
class _AllBut:
    """All real paths but some."""

    excluded: frozenset[Path]

    def __contains__(self, path: object) -> bool:
        return path not in self.excluded


def selection_of(path: Path, options: ReadOptions, parts: PartOptions) -> tuple[Selection, set[Path]]:
    """Return the selection for this world alone, and the real paths of the files that it only leads to.

    Raises WorldError if the world cannot be read, and CallError if the settings forbid that it is published.
    """
    options = replace(options, root=options.root or options.folder)  # A world of a folder run may read that folder.
    cache: ContentsCache = {}
    inventory = Inventory(path, options, processes=1, cache=cache)
    [world] = inventory.named
    if world in inventory.refused:
        raise WorldError(inventory.refused[world])
    destinations = _destinations(inventory, world)
    alone = replace(options, only_files=_AllBut(frozenset(destinations)))
    selection = Selection(path, alone, processes=1, cache=cache, parts=parts)
    if world not in selection.inventory.worlds:
        raise CallError(f"the settings say `publish = false` for {printable(str(path))}, so it gets no page")
    return selection, destinations


def _destinations(inventory: Inventory, world: Path) -> set[Path]:
    """The real paths of the files that the world's links lead to, and that it does not load."""
    unsure = _worlds_in_plain_strings(inventory, world)
    loaded: set[Path] = set()
    if unsure or inventory.may_compose_names(world):
        # Only a run shows which strings become URLs, by way of an EXTERNPROTO's instance or of a Script.
        loaded = files_loaded_at_start(inventory.shown(world), inventory.options)

    walk = LinkWalk([world])
    named = set()
    for path in walk:
        for reference, _, file, _ in inventory.links.get(path, ()):
            if file is None:
                continue
            named.add(file.resolve())
            is_destination = reference.resource is Resource.PAGE or (reference.resource is None and file in unsure)
            if not is_destination or file.resolve() in loaded:
                walk.add(file)
    return named - {file.resolve() for file in walk.reached}


def _worlds_in_plain_strings(inventory: Inventory, world: Path) -> set[Path]:
    """The worlds that a string outside a URL field names, but for those that a Script is likely to load."""
    reached = inventory.reached_from([world])
    may_load = inventory.may_compose_names(world)
    may_leave = any(contents.calls_load_url for contents in map(inventory.contents_of, reached) if contents)
    found = set()
    for path in reached:
        for reference, _, file, _ in inventory.links.get(path, ()):
            if reference.resource is None and file and file in inventory.roles:
                is_place_to_visit = inventory.roles[file] is Role.ENTRY and (may_leave or not reference.in_script)
                if is_place_to_visit or not may_load:
                    found.add(file)
    return found
