"""Upgrading files to files: one world, or a folder with all that its worlds use."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from vrmltool.diagnostics import CallError, Code, Diagnostic, Severity, Sink, WorldError, printable, quoted
from vrmltool.schema import Dialect
from vrmltool.source.folders import worlds_under
from vrmltool.source.limits import tree_work
from vrmltool.source.options import ReadOptions
from vrmltool.source.parallel import each_in_parallel
from vrmltool.source.reading import read_input
from vrmltool.source.text import Source
from vrmltool.source.urls import Outcome, Resolver
from vrmltool.source.writing import has_packed_name, packed, refuse_overwriting, replacing, write_bytes
from vrmltool.syntax.printer import format_document
from vrmltool.upgrading.links import Link, links_of
from vrmltool.upgrading.text import upgraded_text, upgraded_tree

NOT_COPIED = Code(
    "not-copied",
    Severity.WARNING,
    "A file that a world uses was not copied with the archive",
    """`vrml upgrade FOLDER` copies only from inside that folder, and no hidden file, because a world is untrusted
    and the result is often published. The link is kept as it is written.""",
)


def upgrade_file(path: Path, output: Path, sink: Sink, options: ReadOptions) -> None:
    """Into a file, which is packed if its name says so, or into an existing folder."""
    output = output / path.name if output.is_dir() else output
    refuse_overwriting(output, path)
    _write(output, upgraded_text(path, sink, options), has_packed_name(output))


def _write(path: Path, text: str, pack: bool) -> None:
    data = text.encode(errors="backslashreplace")
    write_bytes(path, packed(data) if pack else data)


@dataclass
class Upgraded:
    """What became of one world of an archive."""

    path: Path
    dialect: Dialect | None = None  # None if nothing was written
    lost: bool = False
    diagnostics: list[Diagnostic] = field(default_factory=list)
    problem: str | None = None  # why it could not be written
    used: dict[Path, bool] = field(default_factory=dict)  # the files it names, and whether as a world


class Archive:
    def __init__(self, folder: Path, output: Path, options: ReadOptions) -> None:
        self._folders = _Folders(folder, output, options)
        real_folder, real_output = folder.resolve(), output.resolve()
        if output.exists() and not output.is_dir():
            raise CallError(f"{printable(str(output))} is not a folder")
        if real_output == real_folder or (real_output.is_relative_to(real_folder) and any(output.glob("*"))):
            raise CallError(f"{printable(str(output))} holds input and is not overwritten; choose another output")
        self.worlds = worlds_under(folder)
        self.copied = 0
        self.problems: list[str] = []  # with files that could not be copied

    def upgrade(self, processes: int | None = None) -> Iterator[Upgraded]:
        """Each world as it is done, then those under other names that they inline. Copies the rest at the end."""
        waiting, tried = self.worlds, set(self.worlds)
        written: set[Path] = set()
        used: dict[Path, bool] = {}
        while waiting:
            found: dict[Path, None] = {}
            for result in each_in_parallel(partial(_upgrade, self._folders), waiting, processes):
                used |= result.used
                found |= {path: None for path, is_world in result.used.items() if is_world and path not in tried}
                if result.dialect:
                    written.add(result.path)
                if result.dialect or result.problem or waiting is self.worlds:
                    yield result
            waiting = list(found)
            tried.update(found)
        for path in sorted(used.keys() - written):
            try:
                with replacing(self._folders.destination(path)) as scratch:
                    shutil.copyfile(path, scratch)
                self.copied += 1
            except CallError as error:
                self.problems.append(str(error))


@dataclass(frozen=True)
class _Folders:
    old: Path
    new: Path
    options: ReadOptions

    def destination(self, path: Path) -> Path:
        """Raises CallError if a link there, or the layout of the two folders, leads back into the input."""
        destination = self.new / path.relative_to(self.old)
        real, old, new = destination.resolve(), self.old.resolve(), self.new.resolve()
        if real.is_relative_to(old) and not (new.is_relative_to(old) and real.is_relative_to(new)):
            raise CallError(f"{printable(str(destination))} lies in the input folder and is not written")
        return destination

    def inside(self, path: Path) -> Path | None:
        """An absolute path as the folder names it; None if it, or what it links to, is hidden or outside."""
        real, old = path.resolve(), self.old.resolve()
        if not (path.is_relative_to(old) and real.is_relative_to(old)):
            return None
        is_hidden = any(part.startswith(".") for each in (path, real) for part in each.relative_to(old).parts)
        return None if is_hidden else self.old / path.relative_to(old)


def _upgrade(folders: _Folders, path: Path) -> Upgraded:
    sink, result, limits = Sink(), Upgraded(path), folders.options.limits
    try:
        if folders.inside(folders.old.resolve() / path.relative_to(folders.old)) is None:
            raise CallError(f"{printable(str(path))} links to a hidden file and is not read")
        with tree_work(limits):
            source = read_input(path, folders.options)
            document, dialect = upgraded_tree(source, sink, limits)
            _write(folders.destination(path), format_document(document, limits), source.gzipped)
            result.dialect, result.used = dialect, _used_files(folders, path, source, links_of(document), sink)
    except WorldError as error:
        sink.add(error.diagnostic)
    except CallError as error:
        result.problem = str(error)
    result.lost, result.diagnostics = sink.lost, sink.diagnostics
    return result


def _used_files(folders: _Folders, path: Path, source: Source, links: list[Link], sink: Sink) -> dict[Path, bool]:
    resolver, base = Resolver([folders.old]), folders.old.resolve() / path.relative_to(folders.old)
    used: dict[Path, bool] = {}
    for link in links:
        target = resolver.resolve(link.url, base)
        if inside := target.path and folders.inside(target.path):
            used[inside] = link.is_world or used.get(inside, False)
        elif link.is_certain and (target.path or target.outcome is Outcome.OUTSIDE):
            why = "is hidden" if target.path else "lies outside the folder"
            sink.report(NOT_COPIED, source.place(max(link.start, 0)), f"{quoted(link.url)} {why}, and is not copied")
    # A Java class loads its inner classes and helpers by name, from its own folder.
    for folder in {each.parent for each in used if each.suffix.lower() == ".class"}:
        for each in (folders.old.resolve() / os.path.relpath(folder, folders.old)).glob("*.class"):
            if each.is_file() and (inside := folders.inside(each)):
                used.setdefault(inside, False)
    return used
