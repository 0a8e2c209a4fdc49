"""The provider of one world's files."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from vrmltool.common.budget import Budget
from vrmltool.common.source import Source
from vrmltool.files.folders import relative_path
from vrmltool.files.options import ReadOptions
from vrmltool.files.reading import read_file, read_input, with_replaced_text
from vrmltool.files.urls import Resolver, resolver_for


class Files:
    """Says where a world's URLs lead, and reads the files from disk or from memory.

    `world` is the world's own file: `-` for standard input, or None for a text that has no file. `texts` holds, by
    real path, text that takes the place of what is on disk, such as an editor's unsaved changes.
    """

    def __init__(
        self, world: Path | None, options: ReadOptions | None = None, texts: Mapping[Path, str] | None = None
    ) -> None:
        self.world = world
        self.options = options or ReadOptions()
        self._texts = texts or {}

    @cached_property
    def resolver(self) -> Resolver:
        return resolver_for(self.world, self.options)

    def read_world(self, budget: Budget) -> Source:
        assert self.world
        return self._in_memory(self.world, str(self.world)) or read_input(self.world, self.options, budget)

    def read(self, path: Path, budget: Budget) -> Source:
        """Read a file that the resolver has found. Raises WorldError if it cannot be read or is too large."""
        name = self.shown_name(path)
        source = self._in_memory(path, name) or read_file(path, name, budget, self.options.encoding)
        return with_replaced_text(source, self.options)

    def shown_name(self, path: Path) -> str:
        """A linked file's name, absolute or relative as the user named the world."""
        return str(path if self.world and self.world.is_absolute() else relative_path(path))

    def _in_memory(self, path: Path, name: str) -> Source | None:
        text = self._texts.get(path.resolve()) if self._texts else None
        return None if text is None else Source(name, text, path.absolute())
