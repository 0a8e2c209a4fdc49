"""Finding a name in a folder whatever its letter case, its encoding or its Unicode normal form."""

import os
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from vrmltool.common.source import LEGACY_ENCODINGS


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def spellings_of(name: str) -> set[str]:
    """The ways in which a world may write a file's name, case-folded. A name not in UTF-8 has one per old encoding."""
    found = {name}
    try:
        name.encode()
    except UnicodeError:
        for encoding in LEGACY_ENCODINGS:
            with suppress(UnicodeError):
                found.add(os.fsencode(name).decode(encoding))
    return set(map(folded, found))


class Listings:
    """Lists each folder once, and only one that `may_read` allows."""

    def __init__(self, may_read: Callable[[Path], bool]) -> None:
        self._may_read = may_read
        self._names: dict[Path, tuple[set[str], dict[str, str]]] = {}

    @property
    def folders(self) -> list[Path]:
        return list(self._names)

    def as_on_disk(self, path: Path, start: Path) -> Path:
        """The path, with each name below `start` spelt as its folder lists it."""
        reached = next(filter(path.is_relative_to, (start, *start.parents)), Path(path.anchor))
        for part in path.relative_to(reached).parts:
            # Where the file system ignores case, any spelling exists. The name with its case swapped reveals that.
            if not (reached / part).exists() or (reached / part.swapcase()).exists():
                if reached.is_dir() and self._may_read(reached):
                    part = self._listed_name(reached, part)
                elif not (reached / part).exists():
                    return path
            reached /= part
        return reached

    def _listed_name(self, folder: Path, name: str) -> str:
        if folder not in self._names:
            names = sorted(entry.name for entry in folder.iterdir())
            by_spelling = {}
            for listed in names:
                by_spelling.update(dict.fromkeys(spellings_of(listed), listed))
            self._names[folder] = set(names), by_spelling
        exact, by_spelling = self._names[folder]
        return name if name in exact else by_spelling.get(folded(name), name)
