"""What `publish = false` does to the files of a site."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from vrmltool.common.diagnostics import CallError
from vrmltool.files.folders import is_x3d_or_inventor_name, twins_among, worlds_under
from vrmltool.language.links.walking import LinkWalk
from vrmltool.language.schema import Resource
from vrmltool.tools.inventory.inventory import Inventory, ResolvedLink, Role
from vrmltool.web.site_settings import SiteSettings


@dataclass(frozen=True)
class LeftOut:
    """All the paths are real ones."""

    worlds: frozenset[Path] = frozenset()  # The settings name these.
    parts: frozenset[Path] = frozenset()  # The worlds, scripts and media that only those load.
    files: frozenset[Path] = frozenset()  # The worlds among both. They count as missing, so that none gets a page.

    def is_target_of(self, link: ResolvedLink) -> bool:
        return link.target.path is not None and link.target.path.resolve() in self.files


def left_out_of(whole: Inventory, settings: SiteSettings) -> LeftOut:
    """`whole` has every world. Raises CallError if the settings leave none."""
    if not settings.has_tables:
        return LeftOut()
    # --include or a running Script may yet add a world that no link leads to.
    candidates = {*whole.roles, *worlds_under(whole.folder)}
    unpublished = [world for world in candidates if settings.of(world).publish is False]
    # A link or --include may add a.x3d, which would show all of an a.wrl that is left out.
    relatives = [file for file in (*whole.roles, *whole.files) if is_x3d_or_inventor_name(file.name)]
    twins = [twin for twin in twins_among([*unpublished, *relatives]) if not settings.of(twin).publish]
    worlds = _real([*unpublished, *twins])
    if _real(whole.named) <= worlds:
        raise CallError("the settings leave every world out, with `publish = false`, so there is no site to make")

    # A world that a visitor opens stays, even if only a link of a world that is left out leads to it.
    loaded = _loaded_by([world for world in whole.roles if world.resolve() in worlds], whole)
    kept = []
    for world, role in whole.roles.items():
        if role is Role.ENTRY or world not in loaded or settings.of(world).publish:
            kept.append(world)
    parts = _real(loaded) - _real(_reached_without(worlds, kept, whole)) - worlds
    return LeftOut(worlds, parts, worlds | (parts & _real(whole.roles)))


def _real(paths: Iterable[Path]) -> frozenset[Path]:
    return frozenset(path.resolve() for path in paths)


def _loaded_by(worlds: list[Path], inventory: Inventory) -> set[Path]:
    loaded = set(worlds)
    for path in inventory.reached_from(worlds):
        for link in inventory.links.get(path, ()):
            if link.file and link.reference.resource is not Resource.PAGE:
                loaded.add(link.file)
    return loaded


def _reached_without(left_out: frozenset[Path], worlds: list[Path], inventory: Inventory) -> Iterable[Path]:
    walk = LinkWalk(worlds)
    for path in walk:
        if path.resolve() not in left_out:
            walk.add_all(link.file for link in inventory.links.get(path, ()) if link.file)
    return walk.reached
