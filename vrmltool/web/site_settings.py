"""What vrml.toml says of a site and of each of its worlds."""

from collections.abc import Iterable
from pathlib import Path

from vrmltool.common.diagnostics import CallError, Sink, WorldError, did_you_mean, printable
from vrmltool.common.unpacked import archive_of
from vrmltool.files.archives import is_archive
from vrmltool.files.folders import worlds_under
from vrmltool.files.settings import FILE_NAMES, Settings, SettingsFinder, WorldSettings, world_heading
from vrmltool.model.loading import load_world
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions
from vrmltool.tools.inventory.inventory import Inventory


class SiteSettings:
    """The tables `[worlds."PATTERN"]` of all the settings files above each world.

    The outer file outranks the inner, so that a vrml.toml that came with a world cannot put it back into the site.
    """

    def __init__(self, inventory: Inventory) -> None:
        """Raises CallError if a settings file is faulty, or has a pattern that matches no world."""
        self._inventory = inventory
        self._finder = SettingsFinder()
        self.title = self._site_title()
        by_file = {}
        for folder in dict.fromkeys(world.parent for world in inventory.roles):
            by_file.update({settings.file: settings for settings in self._from_inside_out(folder)})
        self.has_tables = any(settings.worlds for settings in by_file.values())
        for settings in by_file.values():
            self._check_patterns(settings)

    def of(self, world: Path) -> WorldSettings:
        found = WorldSettings()
        for settings in self._from_inside_out(world.parent):
            for pattern, table in settings.worlds:
                if settings.matches(pattern, self._inventory.shown(world)):
                    found = found.overridden_by(table)
        return found

    def _site_title(self) -> str:
        top = self._inventory.folder
        title = self._finder.of(self._inventory.shown(top / FILE_NAMES[0])).title
        if archive := archive_of(top):  # The user cannot edit a file in an archive, and writes one beside it.
            title = self._finder.of(archive.file).title or title
        return title or top.name

    def _from_inside_out(self, folder: Path) -> list[Settings]:
        return self._finder.all_above(self._inventory.shown(folder))

    def _check_patterns(self, settings: Settings) -> None:
        """A mistyped pattern would publish the world that it was meant to leave out, so it stops the run."""
        shown = list(map(self._inventory.shown, self._inventory.roles))
        unused = [pattern for pattern, _ in settings.worlds if not _matches_any(settings, pattern, shown)]
        if not (unused and settings.file):
            return
        # One file may hold the settings of several sites.
        folder = settings.file.parent
        all_worlds = worlds_under(folder)
        for pattern in unused:
            if not (_matches_any(settings, pattern, all_worlds) or self._is_for_another_archive(folder / pattern)):
                hint = did_you_mean(pattern, (world.relative_to(folder).as_posix() for world in all_worlds))
                hint = hint or "a pattern is relative to this file, and letter case counts"
                raise CallError(f"{settings.file}: {world_heading(pattern)} matches no world; {hint}")

    def _is_for_another_archive(self, pattern: Path) -> bool:
        own = archive_of(self._inventory.folder)
        return any(is_archive(above) and not (own and above.samefile(own.file)) for above in pattern.parents)


def _matches_any(settings: Settings, pattern: str, worlds: Iterable[Path]) -> bool:
    return any(settings.matches(pattern, world) for world in worlds)


def check_viewpoints(inventory: Inventory, settings: SiteSettings) -> None:
    """Raises CallError if a world lacks the viewpoint at which the settings start it."""
    for world in inventory.entries:
        viewpoint = settings.of(world).viewpoint
        if viewpoint is None:
            continue
        path = inventory.shown(world)
        try:
            simulate(load_world(path, Sink(), inventory.options), RunOptions(viewpoint=viewpoint)).close()
        except CallError as error:
            raise CallError(f"{printable(str(path))} cannot start where the settings say: {error}") from None
        except WorldError:
            continue  # The world's page says why it is refused.
