"""Noticing that files have changed.

The paths are polled. A system's notifications belong to a folder and not to its path, so they end when the folder is
replaced, cannot wait for one that is missing, and do not come from a network drive.
"""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

CLOCK_SLACK = 2 * 10**9  # FAT rounds a file's times to this many nanoseconds.


class FileState(NamedTuple):
    """A copy may have the size and the time of modification of the file that it replaces, but not all of these."""

    inode: int
    size: int
    modified: int
    changed: int


def state_of(path: Path) -> FileState | None:
    """None stands for a missing file. The state of a folder changes when it gains or loses an entry."""
    try:
        details = path.stat()
    except OSError:
        return None
    return FileState(details.st_ino, details.st_size, details.st_mtime_ns, details.st_ctime_ns)


class Watcher:
    def __init__(self) -> None:
        self._states: dict[Path, FileState | None] = {}
        self._last_look = time.time_ns()

    def changes(self) -> set[Path]:
        """The watched paths that have changed since the last call."""
        self._last_look = time.time_ns()
        changed = set()
        for path, known in self._states.items():
            state = state_of(path)
            if state != known:
                self._states[path] = state
                changed.add(path)
        return changed

    def watch(self, paths: Iterable[Path]) -> None:
        """Watch these paths and no others. The caller has read them since the last call of `changes`."""
        states = {}
        for path in paths:
            if path in self._states:
                states[path] = self._states[path]
                continue
            state = state_of(path)
            # A path that is new here may have changed after it was read, so a recent one counts as changed once.
            is_recent = state is not None and max(state.modified, state.changed) > self._last_look - CLOCK_SLACK
            states[path] = None if is_recent else state
        self._states = states

    def add(self, paths: Iterable[Path]) -> None:
        self.watch([*self._states, *paths])
