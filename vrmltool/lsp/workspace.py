"""What the editor has open, and the files that those texts lead to."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from vrmltool.common.budget import Budget
from vrmltool.common.diagnostics import WorldError
from vrmltool.files.options import ReadOptions
from vrmltool.files.roots import holds_home
from vrmltool.files.world_files import Files
from vrmltool.lsp.buffers import Buffer


@dataclass(frozen=True)
class Workspace:
    """The editor's state at one moment. Each change makes a new one, so work in progress keeps a steady view."""

    options: ReadOptions = field(default_factory=ReadOptions)
    quiet: bool = False  # Whether to leave out the warnings that would not fail `validate`.
    encoding: str = "utf-16"  # The encoding whose code units positions count.
    has_markdown: bool = False  # Whether the editor shows Markdown in a hover.
    has_versioned_edits: bool = False  # Whether the editor takes `documentChanges`.
    has_nested_symbols: bool = False  # Whether the editor takes an outline as a tree.
    folders: tuple[Path, ...] = ()
    buffers: Mapping[str, Buffer] = field(default_factory=dict)  # by URI

    def with_buffer(self, buffer: Buffer) -> "Workspace":
        return replace(self, buffers={**self.buffers, buffer.uri: buffer})

    def without_buffer(self, uri: str) -> "Workspace":
        return replace(self, buffers={key: buffer for key, buffer in self.buffers.items() if key != uri})

    @cached_property
    def by_path(self) -> dict[Path, Buffer]:
        """The open files by their real paths."""
        return {Path(os.path.realpath(buffer.path)): buffer for buffer in self.buffers.values() if buffer.path}

    @property
    def texts(self) -> dict[Path, str]:
        return {path: buffer.text for path, buffer in self.by_path.items()}

    def uri_of(self, path: Path) -> str:
        """A file's URI, in the editor's own spelling if the file is open."""
        buffer = self.by_path.get(path.resolve())
        return buffer.uri if buffer else path.as_uri()

    def options_for(self, buffer: Buffer) -> ReadOptions:
        """The editor's folder that holds the document counts as the folder that a command was given."""
        for folder in self.folders:
            if buffer.path and buffer.path.is_relative_to(folder) and not holds_home(folder):
                return replace(self.options, folder=folder)
        return replace(self.options, folder=None)

    def files_of(self, buffer: Buffer) -> Files:
        return Files(buffer.path, self.options_for(buffer), self.texts)

    def read(self, path: Path) -> Buffer | None:
        """The open text of a file that a resolver has found, or else the file on disk. None if it cannot be read."""
        if buffer := self.by_path.get(path.resolve()):
            return buffer
        try:
            source = Files(path, self.options).read(path, Budget(self.options.limits))
        except WorldError:
            return None
        is_plain = source.lossless and not source.gzipped and (source.encoding == "utf-8" or source.text.isascii())
        return Buffer(path.as_uri(), source.text, self.encoding, is_editable=is_plain)
