"""The files of a folder that may hold worlds, but that a folder run does not take for worlds."""

import os
from collections.abc import Iterable
from pathlib import Path

from vrmltool.common.diagnostics import plural, printable
from vrmltool.files import archives
from vrmltool.files.folders import is_world_name, is_x3d_or_inventor_name, leads_out, listed_under, worlds_among
from vrmltool.files.headers import starts_like_a_world

OTHER_ENCODINGS = (".x3db", ".x3dbz", ".x3dj", ".x3djz")  # X3D's binary and JSON encodings are not read.
ARCHIVES = (*archives.SUFFIXES, ".7z", ".rar", ".lzh", ".sit", ".wacz")
TAR_ARCHIVES = (".tar", ".tgz", ".tar.gz", ".tar.z", ".tar.bz2", ".tar.xz")
# An editor or a packer adds one of these to a world's name, and may leave no header at the start of the file.
ADDED_SUFFIXES = (".txt", ".rtf", ".doc", ".docx", ".z", ".bz2", ".xz")
MOST_NAMED = 20


def passed_over(paths: Iterable[Path], taken: Iterable[Path] = (), *, only_vrml: bool = False) -> list[Path]:
    """The files in the folders among `paths` that may hold worlds, and that `find_worlds` does not give.

    `taken` are the files that the run has read as worlds anyway, because they were named or inlined.
    """
    found: set[Path] = set()
    for folder in filter(Path.is_dir, paths):
        real_folder = folder.resolve()
        files = []
        for path in listed_under(folder):
            if leads_out(path, real_folder):
                if is_world_name(path.name):
                    found.add(path)
            elif path.is_file():
                files.append(path)
        worlds = set(worlds_among(files, only_vrml=only_vrml))
        found.update(file for file in files if file not in worlds and _may_hold_a_world(file))
    real_taken = set(map(os.path.realpath, taken)) if found else set()
    return sorted(file for file in found if os.path.realpath(file) not in real_taken)


def listed_as_passed_over(files: list[Path], content: str) -> list[str]:
    """A heading and the names of the first files. `content` is what one of them may hold, such as "world"."""
    count = plural(len(files), f"file that may hold a {content}", f"files that may hold {content}s")
    lines = [f"passed over {count}:"]
    lines += [f"  {printable(str(file))}" for file in files[:MOST_NAMED]]
    if len(files) > MOST_NAMED:
        lines.append(f"  and {len(files) - MOST_NAMED:,} more")
    return lines


def passed_over_lines(files: list[Path]) -> list[str]:
    """What the summary of a folder run says of those files."""
    if not files:
        return []
    lines = listed_as_passed_over(files, "world")
    if len(files) > MOST_NAMED:
        lines[-1] += "; `vrml info FOLDER` lists them all"
    if any(is_x3d_or_inventor_name(file.name) for file in files):
        lines.append("  An X3D or Inventor file is read if it is named.")
    if any(map(archives.is_archive, files)):
        lines.append("  A zip file or a WARC file is read if it is named in place of the folder.")
    return lines


def _may_hold_a_world(file: Path) -> bool:
    if is_world_name(file.name):
        return True
    if file.name.lower().endswith(OTHER_ENCODINGS + ARCHIVES + TAR_ARCHIVES):
        return True
    if file.suffix.lower() in ADDED_SUFFIXES and is_world_name(file.stem):
        return True
    return starts_like_a_world(file)
