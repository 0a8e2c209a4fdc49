"""The walk along links from some files to all that they lead to."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Generic, TypeVar

File = TypeVar("File", bound=Hashable)


class LinkWalk(Generic[File]):
    """Hands out each file once, breadth first, even if the links go round in a circle.

    The caller reads each file that it is handed, and calls `add` for the links that it wants followed. Files for which
    `key` gives the same value count as one, and the first to be added stands for them all.
    """

    def __init__(self, starts: Iterable[File] = (), key: Callable[[File], Hashable] | None = None) -> None:
        self.reached: list[File] = []  # Every file that has been added, in order.
        self._key = key
        self._seen: set[Hashable] = set()
        self._handed_out = 0
        self.add_all(starts)

    def __contains__(self, file: File) -> bool:
        return self._key_of(file) in self._seen

    def __iter__(self) -> Iterator[File]:
        for files in self.rounds():
            yield from files

    def add(self, file: File) -> None:
        key = self._key_of(file)
        if key not in self._seen:
            self._seen.add(key)
            self.reached.append(file)

    def add_all(self, files: Iterable[File]) -> None:
        for file in files:
            self.add(file)

    def rounds(self) -> Iterator[list[File]]:
        """Yield all the waiting files at once, so that they can be read in parallel, until no more are added."""
        while waiting := self.reached[self._handed_out :]:
            self._handed_out += len(waiting)
            yield waiting

    def _key_of(self, file: File) -> Hashable:
        return self._key(file) if self._key else file
