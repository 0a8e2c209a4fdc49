"""The options for reading a world, which every command shares."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from vrmltool.common.limits import Limits


@dataclass(frozen=True)
class ReadOptions:
    root: Path | None = None
    url_map: Mapping[str, Path] = field(default_factory=dict)
    encoding: str | None = None
    limits: Limits = field(default_factory=Limits)
    folder: Path | None = None  # that the command was given, if the world was found in one
    self_contained: bool = False  # Whether the world sees no hidden file, and has no root but `folder` and `root`.
    only_files: Container[Path] | None = None  # If set, a URL leads to no file but those with these real paths.
    # The text that is read in the place of a file's own, by its real path: the world without its hidden parts.
    texts: Mapping[Path, str] = field(default_factory=dict, repr=False)
