"""What --only and --hide do to the files of a site."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from vrmltool.common.diagnostics import CallError, Sink, WorldError, printable
from vrmltool.common.part_options import PartOptions
from vrmltool.files.options import ReadOptions
from vrmltool.language.links.walking import LinkWalk
from vrmltool.language.schema import Dialect
from vrmltool.tools.inventory.inventory import Inventory
from vrmltool.tools.upgrade.text import upgraded_text


@dataclass(frozen=True)
class Hiding:
    texts: dict[Path, str] = field(default_factory=dict)  # The worlds that lose parts, by their real paths.
    files: frozenset[Path] = frozenset()  # The real paths of the files that only hidden parts name.
    worlds: frozenset[Path] = frozenset()  # The worlds that lose parts, in any of their files.


def hiding_of(
    path: Path,
    options: ReadOptions,
    whole: Inventory,
    parts: PartOptions,
    processes: int | None,
    left_out: frozenset[Path],
) -> Hiding:
    """`whole` is the inventory of `path` with every part in it. Raises CallError if a part cannot be taken out."""
    if not (parts.only or parts.hide):
        return Hiding()
    from vrmltool.tools.remove_parts import without_parts

    entries = [world for world in whole.entries if world in whole.worlds]
    others = [whole.shown(world) for world in sorted(whole.worlds)]
    as_vrml = replace(whole.options, texts=_x3d_and_inventor_as_vrml(whole))
    texts = without_parts([whole.shown(world) for world in entries], as_vrml, parts, others)

    # A file that has lost its last link must not come back as an entry world of the folder.
    reduced_options = replace(options, texts=texts)
    reduced = Inventory(path, reduced_options, processes, left_out=left_out, more_worlds=whole.more_worlds)
    unlinked = _linked_from(whole.entries, whole) - _linked_from(whole.entries, reduced)
    still_linked = _linked_from(set(whole.worlds) - unlinked, reduced)
    files = frozenset(file.resolve() for file in unlinked - still_linked)

    changed = []
    for world in whole.worlds:
        if any(file.resolve() in texts for file in whole.reached_from([world])):
            changed.append(world)
    return Hiding(texts, files, frozenset(changed))


def _x3d_and_inventor_as_vrml(whole: Inventory) -> dict[Path, str]:
    """Parts can be cut only out of VRML's text, so these worlds are upgraded first. The keys are real paths."""
    texts = {}
    for world, contents in whole.worlds.items():
        if contents.dialect in (Dialect.X3D, Dialect.INVENTOR):
            with suppress(WorldError):  # The search for its parts will meet the same limit, and say so.
                texts[world.resolve()] = upgraded_text(whole.shown(world), Sink(), whole.options)
    return texts


def check_all_searched(worlds: Iterable[Path], whole: Inventory) -> None:
    """Raises CallError if one of the worlds to be published was not there when the hidden parts were looked for."""
    for world in sorted(worlds):
        if world not in whole.worlds:
            raise CallError(
                f"{printable(str(whole.shown(world)))} may have hidden parts, which cannot be taken out of a world"
                " that cannot be read, or that only --include or a running Script adds;"
                " publish its folder, or leave it out"
            )


def _linked_from(worlds: Iterable[Path], inventory: Inventory) -> set[Path]:
    walk = LinkWalk(worlds)
    for path in walk:
        walk.add_all(link.file for link in inventory.links.get(path, ()) if link.file)
    return set(walk.reached)
