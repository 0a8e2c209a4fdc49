"""The syntax trees of one world's files, each read once."""

from collections.abc import Callable
from pathlib import Path

from vrmltool.common.budget import Budget
from vrmltool.common.diagnostics import Sink, WorldError, quoted
from vrmltool.common.diagnostics.catalogue.reading import LIMIT
from vrmltool.common.source import Source
from vrmltool.files.reading import read_stream
from vrmltool.files.urls import Target
from vrmltool.files.world_files import Files
from vrmltool.language.dialects.draft import respell
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.reading import parse_file
from vrmltool.model.loading.url_targets import File, file_of


class Documents:
    """Reads and parses a world's files, and keeps their trees. `on_parse` is called with each new tree."""

    def __init__(self, files: Files, sink: Sink, on_parse: Callable[[tree.Document], None] = lambda _: None) -> None:
        self.files = files
        self._sink = sink
        self._on_parse = on_parse
        self._parsed: dict[File, tree.Document] = {}
        self._unusable: dict[File, str] = {}  # Why each of these files is not VRML.

    @property
    def paths(self) -> set[Path]:
        """The real paths of the files that have been parsed."""
        return {file for file in self._parsed if isinstance(file, Path)}

    def parse(self, source: Source) -> tree.Document:
        """The tree of a source, with the draft's spellings replaced. Raises WorldError."""
        document = respell(parse_file(source, self._sink, self.files.options.limits), self._sink)
        if source.path:
            self._parsed[source.path.resolve()] = document
        self._on_parse(document)
        return document

    def linked(self, target: Target, budget: Budget, problems: list[str]) -> tree.Document | None:
        """The tree of the file that a URL leads to, if any. If that file is not VRML, `problems` gets the reason."""
        file = file_of(target)
        if file is None:
            return None
        real = file.resolve()
        if real not in self._parsed and real not in self._unusable:
            try:
                self._parsed[real] = self._read(file, budget)
            except OSError as error:
                self._unusable[real] = str(error.strerror)
            except WorldError as error:
                if error.diagnostic.code == LIMIT.name:
                    raise
                self._unusable[real] = error.diagnostic.message
        if real in self._unusable:
            problems.append(f"{quoted(target.url)}: {self._unusable[real]}")
        return self._parsed.get(real)

    def _read(self, file: File, budget: Budget) -> tree.Document:
        if isinstance(file, Path):
            return self.parse(self.files.read(file, budget))
        source = read_stream(file.open(), f"{file.holder.name} ({file.name})", budget)
        document = self.parse(source)
        # The data's own URLs are relative to the file that holds it. The path is set only now, or else `parse` would
        # keep this tree as the tree of that file.
        source.path = file.holder.path
        return document
