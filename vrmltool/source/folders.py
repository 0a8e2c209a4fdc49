"""Finding the worlds in folders."""

import os
from collections.abc import Iterable
from pathlib import Path

STDIN = Path("-")
WORLD_SUFFIXES = (".wrl", ".wrz", ".wrl.gz", ".vrml")


def is_world_name(name: str) -> bool:
    return name.lower().endswith(WORLD_SUFFIXES)


def worlds_under(folder: Path) -> list[Path]:
    """Worlds in a stable order. Hidden entries, and links that leave the folder, are passed over."""
    found = []
    real_folder = folder.resolve()
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in files:
            path = Path(parent, name)
            is_world = is_world_name(name) and not name.startswith(".") and path.is_file()
            if is_world and (not path.is_symlink() or path.resolve().is_relative_to(real_folder)):
                found.append(path)
    return sorted(found)


def find_worlds(paths: Iterable[Path]) -> list[Path]:
    """Each file as given and each folder's worlds, once."""
    return list(dict.fromkeys(world for path in paths for world in (worlds_under(path) if path.is_dir() else [path])))
