"""Patterns for paths, as `exclude`, `per-file-ignores` and `--include` take them."""

from fnmatch import fnmatchcase
from pathlib import PurePath

WILDCARDS = "*?["


def matches_path(pattern: str, relative_path: PurePath, *, ignore_case: bool = False) -> bool:
    """Whether the pattern matches the path or a folder above it.

    A pattern with a slash anywhere, also at its end, is matched from the start of the path. A pattern without a slash
    matches a name at any depth.
    """
    is_anchored = "/" in pattern
    pattern = pattern.removeprefix("./").strip("/")
    if ignore_case:
        pattern = pattern.casefold()
    for path in (relative_path, *relative_path.parents[:-1]):
        candidate = path.as_posix() if is_anchored else path.name
        if ignore_case:
            candidate = candidate.casefold()
        if fnmatchcase(candidate, pattern):
            return True
    return False
