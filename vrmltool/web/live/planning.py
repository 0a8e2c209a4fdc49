"""The plan of a site, kept up to date with its files."""

from collections.abc import Iterator
from pathlib import Path

from vrmltool.common.diagnostics import CallError, WorldError
from vrmltool.common.part_options import PartOptions
from vrmltool.files.folders import NoWorld, is_world_name, listed_under
from vrmltool.files.options import ReadOptions
from vrmltool.files.settings import FILE_NAMES
from vrmltool.tools.inventory.inventory import ContentsCache
from vrmltool.web.live.watching import Watcher
from vrmltool.web.requests import RunCache
from vrmltool.web.selection import Selection
from vrmltool.web.site import Site


class Planner:
    """`site` is the last plan that could be made, and `trouble` says why there is no newer one.

    Any thread may read those two, but only one may call the methods.
    """

    def __init__(self, path: Path, options: ReadOptions, player: Path, parts: PartOptions | None) -> None:
        """Raises CallError if a folder has no world."""
        self._path = path
        self._options = options
        self._player = player
        self._parts = parts
        self._contents: ContentsCache = {}
        self._runs: RunCache = {}
        self._opened_pages: set[str] = set()
        self._watcher = Watcher()
        self.trouble: str | None = None
        self.site = self._plan(None)
        self._watcher.watch(self._inputs())

    def notice_changes(self) -> bool:
        """Whether a file has changed since the last call. What was read from it is then forgotten."""
        changed = self._watcher.changes()
        if changed:
            self._contents = {key: outcome for key, outcome in self._contents.items() if key[0] not in changed}
        return bool(changed)

    def keep_page(self, name: str) -> bool:
        """Keep a world's page even while another world inlines it. Returns whether the plan has to be made again."""
        is_new = name not in self._opened_pages
        self._opened_pages.add(name)
        return is_new and name not in self.site.jobs

    def plan_again(self) -> None:
        try:
            self.site = self._plan(1)
            self._watcher.watch(self._inputs())
        except Exception as error:  # Even a fault of our own must not end the watching, since a save may avoid it.
            self.trouble = self._described(error)
            self._watcher.add(self._folder_entries())
        else:
            self.trouble = None

    def _plan(self, processes: int | None) -> Site:
        selection = Selection(
            self._path, self._options, processes=processes, cache=self._contents, parts=self._parts, runs=self._runs
        )
        return Site(selection, self._player, live=True, kept_pages=self._opened_pages)

    def _described(self, error: Exception) -> str:
        if not self._path.exists():
            return gone(self._path.name or str(self._path))
        if isinstance(error, NoWorld):
            return "The folder has no world any more."
        if isinstance(error, OSError) and error.filename:
            return f"{Path(error.filename).name} cannot be read: {error.strerror}."
        if isinstance(error, CallError | WorldError | OSError):
            return str(error)
        return f"vrmltool itself failed on this save ({type(error).__name__}: {error}). The next save is tried again."

    def _inputs(self) -> Iterator[Path]:
        """Each file that the plan has read or linked to, and each folder in which a new file would change the plan."""
        inventory = self.site.selection.full_inventory
        yield from self._folder_entries()
        yield from inventory.named
        yield from inventory.links
        yield from inventory.uses
        page_links = self.site.selection.own_pages.links
        yield from page_links.documents
        yield from page_links.resolver.found
        yield from page_links.resolver.searched_folders

        # The resolver also has to look for the names that scripts have put together, so that it knows their folders.
        resolver = inventory.resolver
        for run in self._runs.values():
            for url, base in run.followed:
                resolver.resolve(url, base)
        yield from resolver.found
        yield from resolver.searched_folders

        for folder in (inventory.folder, *inventory.folder.parents):
            for name in FILE_NAMES:
                yield folder / name

    def _folder_entries(self) -> Iterator[Path]:
        """The path that the user named, and the folders, worlds and settings below it."""
        yield self._path.absolute()
        for path in listed_under(self._path.resolve()):
            if is_world_name(path.name) or path.name in FILE_NAMES or path.is_dir():
                yield path


def gone(name: str) -> str:
    return f"{name} has been deleted or moved. The page goes on when it is back."
