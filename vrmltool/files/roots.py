"""The folder under which a world may read if the user names none."""

import os
from pathlib import Path

from vrmltool.common.unpacked import archive_of


def default_root(world: Path | None) -> Path:
    """The folder under which a world may read by default.

    It is the git work tree, or else the current folder if that holds the world, or else the world's own folder. The
    home folder, and any folder above it, counts only as the last of these. A world of an archive stays in the archive.
    """
    if world and (archive := archive_of(world)):
        return archive.folder
    here = Path.cwd().resolve()
    folder = world.resolve().parent if world else here
    work_tree = next((above for above in (folder, *folder.parents) if (above / ".git").exists()), None)
    for candidate in (work_tree, here):
        if candidate and folder.is_relative_to(candidate) and not holds_home(candidate):
            return candidate
    return folder


def holds_home(folder: Path) -> bool:
    """Whether it is the home folder or lies above it, and so is too wide to be taken for a root."""
    home = Path(os.path.expanduser("~")).resolve()  # noqa: PTH111 - Path.home() raises where there is none
    return home.is_relative_to(folder.resolve())
