"""The names of the files that keep their places in a site, and of the worlds' pages."""

from collections.abc import Iterable
from pathlib import Path

from vrmltool.files.folders import is_world_name
from vrmltool.tools.inventory.inventory import Inventory
from vrmltool.web.addresses import Addresses, joined
from vrmltool.web.names import SiteNames, servable, served_as
from vrmltool.web.pages import OURS


class Naming:
    def __init__(self, inventory: Inventory, addresses: Addresses, files: Iterable[Path]) -> None:
        """The `files` are all that may ask for their own names."""
        self.page_names: dict[Path, str] = {}  # The name of each world's page.
        self.renamed: list[Path] = []  # The files whose own names another file of the site has taken.
        self._reserved: dict[Path, str] = {}
        self._inventory = inventory
        self._addresses = addresses
        self._free_names = SiteNames(map(self.wanted_name, files))

    def claim(self, wanted: str) -> str:
        """The wanted name, or one like it if that is taken."""
        return self._free_names.claim(wanted)

    def wanted_name(self, path: Path) -> str:
        """The name that a file gets if no other has it."""
        route = self._addresses.route(path)
        if path.is_relative_to(self._inventory.folder) and route.split("/")[0].casefold() != OURS:
            return route
        return f"{OURS}/outside/{joined('', route)}"

    def reserve(self, path: Path, name: str) -> None:
        """Keep a name that has been claimed for this file."""
        self._reserved[path] = name

    def claim_own_name(self, path: Path, suffixes: tuple[str, ...] = ()) -> str:
        """With `suffixes`, the name ends in one of them."""
        if path in self._reserved:
            return self._reserved[path]
        wanted = self.wanted_name(path)
        if suffixes:
            wanted = served_as(wanted, suffixes)
        name = self.claim(wanted)
        if name != wanted:
            self.renamed.append(path)
        return name

    def wanted_page_name(self, world: Path) -> str:
        name = self.wanted_name(world)
        return f"{name if is_world_name(name) else servable(name)}.html"

    def claim_page_name(self, world: Path) -> None:
        self.page_names[world] = self.claim(self.wanted_page_name(world))
