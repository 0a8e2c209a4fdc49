"""Finding the worlds in folders."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from vrmltool.common.diagnostics import CallError, printable
from vrmltool.common.numbering import Numbering
from vrmltool.files.outputs import identity

STDIN = Path("-")
VRML_SUFFIXES = (".wrl", ".wrz", ".wrl.gz", ".vrml")
X3D_AND_INVENTOR_SUFFIXES = (".x3d", ".x3dz", ".x3d.gz", ".x3dv", ".x3dvz", ".x3dv.gz", ".iv", ".iv.gz")
WORLD_SUFFIXES = (*VRML_SUFFIXES, *X3D_AND_INVENTOR_SUFFIXES)


class NoWorld(CallError):
    """The folders of a call hold no file with a world's name."""

    def __init__(self, folders: Sequence[Path]) -> None:
        super().__init__(f"there is no world under {', '.join(printable(str(folder)) for folder in folders)}")
        self.folders = folders


def is_world_name(name: str) -> bool:
    return name.lower().endswith(WORLD_SUFFIXES)


def is_vrml_name(name: str) -> bool:
    return name.lower().endswith(VRML_SUFFIXES)


def is_x3d_or_inventor_name(name: str) -> bool:
    return name.lower().endswith(X3D_AND_INVENTOR_SUFFIXES)


def stem_of(world: Path) -> str:
    """The name that a world's outputs start with."""
    if world == STDIN:
        return "stdin"
    suffix = next(filter(world.name.lower().endswith, WORLD_SUFFIXES), world.suffix)
    return world.name[: len(world.name) - len(suffix)] or world.name


def converted_names(worlds: Sequence[Path], suffix: str, others: Iterable[Path] = ()) -> dict[Path, str]:
    """The name of each world's output, in a folder that also gets the `others` under their own names.

    `suffix` takes the place of a world's own. It goes after it where two files would clash, as a.wrl and a.wrz do.
    """
    short = {world: stem_of(world) + suffix for world in worlds}
    uses = Counter(str(path).casefold() for path in (*(world.with_name(short[world]) for world in worlds), *others))
    names = {world: name for world, name in short.items() if uses[str(world.with_name(name)).casefold()] == 1}
    taken = {*others, *(world.with_name(name) for world, name in names.items())}
    for world in worlds:
        if world not in names:
            names[world] = _free_name(world, suffix, taken)
            taken.add(world.with_name(names[world]))
    return {world: names[world] for world in worlds}


def _free_name(world: Path, suffix: str, taken: set[Path]) -> str:
    """The world's whole name with the suffix after it, and with a number between them if that is taken too."""
    stem = Numbering(".").free_name(world.name, lambda stem: world.with_name(stem + suffix) in taken)
    return stem + suffix


def listed_under(folder: Path) -> list[Path]:
    """The files, folders and links below a folder, sorted, without hidden ones."""
    found = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in (*folders, *files) if not name.startswith(".")]
    return sorted(found, key=lambda path: path.parts)  # Comparing the paths themselves is several times slower.


def leads_out(path: Path, real_folder: Path) -> bool:
    """Whether the path is a link to something hidden or outside the folder, which no folder run follows."""
    return path.is_symlink() and not is_visible_in(real_folder, Path(os.path.realpath(path)))


def _entries_under(folder: Path) -> list[Path]:
    real_folder = folder.resolve()
    return [path for path in listed_under(folder) if not leads_out(path, real_folder)]


def is_visible_in(folder: Path, path: Path) -> bool:
    """Whether the path, as it is spelt, lies in the folder with nothing hidden on the way."""
    return path.is_relative_to(folder) and not any(part.startswith(".") for part in path.relative_to(folder).parts)


def files_under(folder: Path) -> list[Path]:
    """The regular files below a folder, including links to others inside it. Links to folders are not followed."""
    return [path for path in _entries_under(folder) if path.is_file()]


def linked_folders_under(folder: Path) -> list[Path]:
    """The links that give a folder inside it a second name."""
    return [path for path in _entries_under(folder) if path.is_symlink() and path.is_dir()]


def twins_among(files: Sequence[Path]) -> set[Path]:
    """The X3D and Inventor files that have a VRML file of the same stem beside them, as a.x3d has in a.wrl.

    One is taken to have been made from the other. So are a.wrl.x3d and a.x3d.wrl, which `converted_names` may give.
    """
    others = [file for file in files if is_x3d_or_inventor_name(file.name)]
    if not others:
        return set()
    vrml_stems = set()
    for file in files:
        if is_vrml_name(file.name):
            vrml_stems |= _stem_and_name(file)
    return {file for file in others if _stem_and_name(file) & vrml_stems}


def _stem_and_name(file: Path) -> set[tuple[Path, str]]:
    return {(file.parent, stem_of(file).casefold()), (file.parent, file.name.casefold())}


def worlds_under(folder: Path, *, only_vrml: bool = False) -> list[Path]:
    """The files with a world's name, but for the twins of VRML files. `only_vrml` leaves out all X3D and Inventor."""
    return worlds_among(files_under(folder), only_vrml=only_vrml)


def worlds_among(files: Iterable[Path], *, only_vrml: bool = False) -> list[Path]:
    """What `worlds_under` gives for a folder that has these files."""
    is_wanted = is_vrml_name if only_vrml else is_world_name
    worlds = [file for file in files if is_wanted(file.name)]
    twins = twins_among(worlds)
    return [world for world in worlds if world not in twins]


def find_worlds(paths: Iterable[Path], *, distinct: bool = False, only_vrml: bool = False) -> list[Path]:
    """The files given and the worlds in the folders given, each once. Raises CallError if there is none.

    With `distinct`, a file that has several names is listed under the first, so that only one process rewrites it.
    """
    paths = list(paths)
    worlds: list[Path] = []
    for path in paths:
        worlds += worlds_under(path, only_vrml=only_vrml) if path.is_dir() else [path]
    worlds = list(dict.fromkeys(worlds))
    if not worlds:
        raise NoWorld(paths)
    if distinct:
        first_names = {identity(world) or world: world for world in reversed(worlds)}
        return list(reversed(first_names.values()))
    return worlds


def relative_path(path: Path | str, start: Path | str = os.curdir) -> Path:
    """The way from the folder `start` to a path. On Windows none leads to another drive, and the path is kept."""
    try:
        return Path(os.path.relpath(path, start))
    except ValueError:
        return Path(path)


def names_a_folder(text: str) -> bool:
    """Whether what the user wrote after -o is a folder: one that exists, or a name that ends in a separator."""
    return text.endswith(("/", os.sep)) or Path(text).is_dir()


def file_states(paths: Iterable[Path]) -> list[object]:
    """The size and the time of the last change of each file that exists."""
    states: list[object] = []
    for path in paths:
        with suppress(OSError):
            details = path.stat()
            states.append((path, details.st_size, details.st_mtime_ns))
    return states
