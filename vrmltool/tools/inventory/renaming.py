"""The links of a site that have to change because the upgrade of a world replaces an illegal name."""

from collections.abc import Iterable
from pathlib import Path

from vrmltool.common.diagnostics import Sink
from vrmltool.tools.inventory.inventory import Inventory
from vrmltool.tools.upgrade.relinking import Relinker


class Renaming:
    """Changes the links among `files`, which are published together. A site without illegal names costs nothing."""

    def __init__(self, inventory: Inventory, files: Iterable[Path]) -> None:
        self.faults = Sink()  # The uses of new names that cannot be followed.
        self._inventory = inventory
        self._changing = {path.resolve() for path, world in inventory.worlds.items() if world.has_illegal_names}
        shown = [inventory.shown(path) for path in sorted(files)]
        self._relinker = Relinker(shown, self._changing, inventory.resolver, inventory.options)
        if self._changing:
            self._relinker.report_losses(self._changing, self.faults)

    def names_linked_from(self, world: Path) -> dict[Path, dict[str, str]]:
        """The new names that a world's links need, by the real path of the file that has them and the old name."""
        names: dict[Path, dict[str, str]] = {}
        if not self._changing:
            return names
        for link in self._inventory.links[world]:
            target = link.file.resolve() if link.file else None
            if target is None or target not in self._changing:
                continue
            if name := self._relinker.new_name(link.reference.url.strip(), target):
                names.setdefault(target, {})[name.old] = name.new
        return names

    def fragment_of(self, url: str, world: Path) -> str:
        """What follows the `#` of a URL to the world, once the world is upgraded."""
        name = self._relinker.new_name(url, world.resolve()) if world.resolve() in self._changing else None
        return name.new if name else url.partition("#")[2]

    def text_of(self, path: Path) -> str | None:
        """The text of a script or a page with its links changed, or None if none has to change."""
        return self._relinker.relinked_text(path, self.faults) if self._changing else None

    def bytes_of(self, path: Path) -> bytes | None:
        """The same as `text_of`, stored as the file is."""
        return self._relinker.relinked(path, self.faults) if self._changing else None
