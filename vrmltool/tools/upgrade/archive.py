"""Upgrading on disk: one world to a file, or a whole folder to another, as VRML97 or in another encoding."""

import filecmp
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from vrmltool.common.diagnostics import CallError, Sink, WorldError, printable, quoted
from vrmltool.common.diagnostics.catalogue.upgrading import NOT_COPIED
from vrmltool.common.limits import Limits, deep_recursion
from vrmltool.common.progress import Progress
from vrmltool.common.source import Source
from vrmltool.files import batch
from vrmltool.files.folders import (
    STDIN,
    files_under,
    is_visible_in,
    is_world_name,
    is_x3d_or_inventor_name,
    linked_folders_under,
    stem_of,
)
from vrmltool.files.options import ReadOptions
from vrmltool.files.outputs import CHECKED, Output, Writer
from vrmltool.files.planning import OutputPlan, check_output_folder
from vrmltool.files.reading import read_input
from vrmltool.files.record import ChecksumRecord
from vrmltool.files.urls import Resolver, UrlStatus, is_relative, resolver_for
from vrmltool.files.vrml_names import check_name_for_vrml
from vrmltool.files.writing import is_stream, packed, packed_for, reporting_write_errors
from vrmltool.language.links.finding import Link, links_of, write_back
from vrmltool.language.links.following import NewName, in_real_folder
from vrmltool.language.links.inputs import files_read_by
from vrmltool.language.links.linkers import kind_of
from vrmltool.language.links.moving import leads_to_own_file, move_links, point_at, rebase, rename_fragment
from vrmltool.language.links.walking import LinkWalk
from vrmltool.language.scene.writer import legal_name
from vrmltool.language.schema import Dialect
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.printing.printer import format_document
from vrmltool.tools.upgrade.folder_worlds import worlds_to_convert
from vrmltool.tools.upgrade.new_names import new_names_of, report_for_one_world
from vrmltool.tools.upgrade.relinking import Relinker
from vrmltool.tools.upgrade.text import upgraded_tree
from vrmltool.tools.upgrade.x3d_calls import report_x3d_calls


class Encoding(NamedTuple):
    """A way to write an upgraded tree. It has to pickle."""

    encode: Callable[[tree.Document, Sink, Limits], bytes]
    suffix: str | None = None  # With None, a VRML file of a folder keeps its name and its gzip packing.
    spell_name: Callable[[str], str] = str  # What becomes of the name of a Viewpoint or a PROTO that a URL ends in.


def _as_vrml97(document: tree.Document, _sink: Sink, limits: Limits) -> bytes:
    return format_document(document, limits).encode(errors="backslashreplace")


CLASSIC = Encoding(_as_vrml97)


def upgraded_bytes(source: Source, sink: Sink, options: ReadOptions, encoding: Encoding) -> bytes:
    """One world in an encoding, for a file that stands where the source does."""
    with deep_recursion(options.limits):
        return encoding.encode(_lone_tree_for(encoding, source, sink, options), sink, options.limits)


def upgrade_file(
    path: Path, output: Path, sink: Sink, options: ReadOptions, *, force: bool = False, encoding: Encoding = CLASSIC
) -> None:
    """Upgrade one world to a file, gzipped if its name says so, or into an existing folder. Raises CallError."""
    record = ChecksumRecord(output, force=force) if output.is_dir() else None
    name = path.name
    if encoding.suffix or path == STDIN or is_x3d_or_inventor_name(name):
        name = stem_of(path) + (encoding.suffix or ".wrl")
    target = Output(output / name, output) if record else Output(output)
    if not encoding.suffix:
        check_name_for_vrml(target.path)
    with deep_recursion(options.limits):
        document = _lone_tree_for(encoding, read_input(path, options), sink, options)
        inputs = files_read_by([document], options) if target.path.is_file() else ()
        if path != STDIN and not is_stream(output):
            links = links_of(document)
            move_links(links, document.source, target.path, resolver_for(path, options, target.path.parent), sink)
            write_back(links)
        data = encoding.encode(document, sink, options.limits)
    stored = packed_for(target.path, data)
    writer = Writer(lambda: inputs, force=force, is_ours=lambda file: bool(record and record.is_ours(file)))
    writer.write(target, stored, is_text=stored is data)
    if record:
        record.add(target.path)
        record.save()


def _lone_tree_for(encoding: Encoding, source: Source, sink: Sink, options: ReadOptions) -> tree.Document:
    """The tree of a world that is converted without the files around it."""
    document, _ = _tree_for(encoding, source, sink, options)
    report_for_one_world(document, _new_names(document, encoding), sink, options)
    return document


def _new_names(document: tree.Document, encoding: Encoding) -> list[NewName]:
    return new_names_of(document, encoding.spell_name if encoding.suffix else None)


def _tree_for(encoding: Encoding, source: Source, sink: Sink, options: ReadOptions) -> tuple[tree.Document, Dialect]:
    """The upgraded tree, in which links to its own nodes have the names that the encoding will give the nodes."""
    document, dialect = upgraded_tree(source, sink, options)
    if encoding.suffix:
        links = links_of(document)
        for link in filter(leads_to_own_file, links):
            _respell_fragment(link, encoding)
        write_back(links)
    else:
        report_x3d_calls(document, sink)
    return document, dialect


def _respell_fragment(link: Link, encoding: Encoding) -> None:
    name = unquote(link.url.strip().partition("#")[2])
    if name and legal_name(name) == name and encoding.spell_name(name) != name:
        rename_fragment(link, {name: encoding.spell_name(name)})


class Upgraded(NamedTuple):
    dialect: Dialect  # The dialect that the world was in.
    inlined: list[Path]  # The files that it reads as VRML, whatever their names.
    new_names: list[NewName]


class Archive:
    """A folder that is upgraded into another. Its worlds are converted and every other visible file is copied.

    In the copy of a script or a page, the links to the worlds follow their new names. An X3D or Inventor file is
    both converted and copied, since its conversion may not hold all of it.
    """

    def __init__(
        self,
        folder: Path,
        output: Path,
        options: ReadOptions,
        *,
        force: bool = False,
        encoding: Encoding = CLASSIC,
        processes: int | None = None,
    ) -> None:
        """Raises CallError if any file would be lost, before anything is written."""
        options = replace(options, folder=folder)
        check_output_folder(output, holds_input=_holds_input(output, folder))
        self.folder = folder
        self._files = files_under(folder)
        self._record = ChecksumRecord(output, force=force)
        named, linked, renamed = worlds_to_convert(folder, self._files, encoding.suffix, options, processes)
        self.worlds = [*named, *linked]
        self._originals = {path for path in renamed if is_x3d_or_inventor_name(path.name)}
        self._folders = _Folders(folder, output, options, encoding, renamed, linked)
        file_names = {in_real_folder(path): name for path, name in renamed.items()}
        resolver = Resolver([folder], site=folder)
        self._relinker = Relinker(self._files, self.worlds, resolver, options, file_names, encoding.spell_name)
        self.copied = 0
        self.relinked = 0  # How many of the copies have changed links.
        self.link_faults = Sink()  # The uses of new names that could not be followed.
        self.problems: list[str] = []  # A message for each file that could not be copied.
        inputs = cache(lambda: {*self._files, *files_read_by(self.worlds, options)})
        plan = OutputPlan(Writer(inputs, force=force, is_ours=self._record.is_ours))
        for path in self._files:
            plan.add(self._folders.output(path), partial(self._is_done, path))
            if path in self._originals:
                copy = self._folders.copy_of(path)
                plan.add(copy, partial(filecmp.cmp, path, copy.path, shallow=False))
        plan.check()

    def _is_done(self, path: Path) -> bool:
        """Whether the output holds what this run would write."""
        output = self._folders.output(path).path
        if path in self._originals or not is_x3d_or_inventor_name(path.name):
            with suppress(WorldError):
                return output.read_bytes() == _converted(self._folders, path, Sink())[0]
        relinked = self._relinker.relinked(path, Sink()) if kind_of(path) else None
        if relinked:
            return output.read_bytes() == relinked
        return filecmp.cmp(path, output, shallow=False)

    def upgrade(self, processes: int | None, progress: Progress) -> Iterator[tuple[Path, batch.Outcome[Upgraded]]]:
        """Upgrade the worlds, then the files with other suffixes that they inline, and yield each outcome.

        All other files are copied at the end.
        """
        to_copy = dict.fromkeys(self._files)
        walk = LinkWalk(self.worlds)
        work = partial(_upgrade, self._folders)
        try:
            # 1. Upgrade the worlds, and in later rounds the files that they inline.
            for files in walk.rounds():
                inlined: set[Path] = set()
                for path, outcome in batch.run_each(work, files, processes, progress, "Upgrading"):
                    if outcome.result:
                        inlined.update(outcome.result.inlined)
                        self._relinker.names[path.resolve()] = outcome.result.new_names
                        self._record.add(self._folders.output(path).path)
                    if (not outcome.refusal or path in self._folders.renamed) and path not in self._originals:
                        del to_copy[path]
                    # An inlined file with another suffix need not be VRML, so its refusal is no fault.
                    if not outcome.refusal or is_world_name(path.name):
                        yield path, outcome
                walk.add_all(sorted(path for path in inlined.intersection(self._files) if not is_world_name(path.name)))

            # 2. Report the uses of new names that cannot follow them.
            changed = [world for world, names in self._relinker.names.items() if names]
            has_new_names = bool(changed or self._folders.renamed)
            if has_new_names:
                self._relinker.report_losses(changed, self.link_faults)

            # 3. Copy the other files, with the new names in their links.
            for path in to_copy:
                may_change = has_new_names and path not in self._originals
                relinked = self._relinker.relinked(path, self.link_faults) if may_change else None
                self._copy(path, relinked)
            self._link_folders()
        finally:
            self._record.save()

    def _copy(self, path: Path, relinked: bytes | None) -> None:
        output = self._folders.copy_of(path)
        try:
            with CHECKED.writing(output) as scratch:
                if relinked:
                    scratch.write_bytes(relinked)
                else:
                    shutil.copyfile(path, scratch)
        except CallError as error:
            self.problems.append(str(error))
        else:
            self._record.add(output.path)
            self.copied += 1
            self.relinked += bool(relinked)

    def _link_folders(self) -> None:
        """Recreate the symbolic links that give a folder of the archive a second name."""
        for link in linked_folders_under(self._folders.old):
            output = self._folders.output(link)
            if not (os.path.lexists(output.path) or CHECKED.conflict(output)):
                with reporting_write_errors(output.path):
                    output.path.parent.mkdir(parents=True, exist_ok=True)
                    output.path.symlink_to(os.path.relpath(link.resolve(), link.parent.resolve()), True)


@dataclass(frozen=True)
class _Folders:
    """The input folder and the output folder of a run."""

    old: Path
    new: Path
    options: ReadOptions
    encoding: Encoding
    renamed: Mapping[Path, str]  # The new name of each world that gets another suffix.
    linked: list[Path]  # The worlds with other names to which something links. They keep those names.

    def output(self, path: Path) -> Output:
        """The output for a file of the input folder. Raises CallError if it would lie in the input folder."""
        destination = self.new / path.relative_to(self.old).with_name(self.renamed.get(path, path.name))
        old = self.old.resolve()
        new = self.new.resolve()
        if (new / path.relative_to(self.old)).is_relative_to(old) and not new.is_relative_to(old):
            raise CallError(f"{printable(str(destination))} lies in the input folder and is not written")
        return Output(destination, self.new)

    def copy_of(self, path: Path) -> Output:
        """The output for a file under its own name."""
        return Output(self.output(path).path.with_name(path.name), self.new)

    def inside(self, path: Path) -> Path | None:
        """A path as `files_under` names it; None if it, or what it links to, is hidden or outside."""
        old = self.old.resolve()
        if not all(is_visible_in(old, spelling) for spelling in (path, path.resolve(), path.parent.resolve())):
            return None
        return self.old / path.parent.resolve().relative_to(old) / path.name


def _holds_input(output: Path, folder: Path) -> bool:
    """Whether the output folder is the input folder, or lies inside it and is not empty."""
    real_output = output.resolve()
    real_folder = folder.resolve()
    return real_output == real_folder or (real_output.is_relative_to(real_folder) and any(output.glob("*")))


def _upgrade(folders: _Folders, path: Path, sink: Sink) -> Upgraded:
    data, upgraded = _converted(folders, path, sink)
    CHECKED.write(folders.output(path), data)
    return upgraded


def _converted(folders: _Folders, path: Path, sink: Sink) -> tuple[bytes, Upgraded]:
    """The bytes to write for a world of the folder. One that keeps its name stays VRML, and gzipped if it was."""
    encoding = folders.encoding if path in folders.renamed else CLASSIC
    with deep_recursion(folders.options.limits):
        source = read_input(path, folders.options)
        document, dialect = _tree_for(encoding, source, sink, folders.options)
        links = links_of(document)
        inlined = _relink(folders, path, links, sink)
        write_back(links)
        upgraded = Upgraded(dialect, inlined, _new_names(document, encoding))
        data = encoding.encode(document, sink, folders.options.limits)
    if source.gzipped and path not in folders.renamed:
        data = packed(data)
    return data, upgraded


def _relink(folders: _Folders, path: Path, links: list[Link], sink: Sink) -> list[Path]:
    """Change the links that would not work in the new folder. Returns the files that are read as VRML."""
    resolver = Resolver([folders.old])
    base = folders.old.resolve() / path.relative_to(folders.old)
    readable = resolver_for(path, folders.options)
    renamed_in = cache(partial(_renamed_in, folders.options))
    inlined = []
    for link in links:
        target = resolver.resolve(link.url, base)
        inside = folders.inside(target.path) if target.path else None
        if inside:
            if link.resource and link.resource.is_vrml:
                inlined.append(inside)
            if _climbs_out(link.url, path.relative_to(folders.old)):
                point_at(link, inside, path)
            if is_x3d_or_inventor_name(inside.name):
                is_converted = inside in folders.renamed
            else:
                is_converted = is_world_name(inside.name) or inside in inlined or inside in folders.linked
            if is_converted and target.fragment and _may_be_illegal(target.fragment):
                rename_fragment(link, renamed_in(inside))
            if inside in folders.renamed:
                point_at(link, inside.with_name(folders.renamed[inside]), path)
                _respell_fragment(link, folders.encoding)
        elif target.path or target.status is UrlStatus.OUTSIDE:
            if link.resource:
                why = "is hidden" if target.path else "lies outside the folder"
                sink.report(NOT_COPIED, link.place, f"{quoted(link.url)} {why}, and is not copied")
            if is_relative(link.url) and readable.resolve(link.url, path).path:
                rebase(link, folders.output(path).path, sink)
    return inlined


def _may_be_illegal(fragment: str) -> bool:
    """Whether the name in a URL's fragment may be one that an upgrade changes. An escape may hide any character."""
    return "%" in fragment or legal_name(fragment) != fragment


def _climbs_out(url: str, world: Path) -> bool:
    """Whether a URL goes by way of the folder's own name, which the new folder does not have."""
    return is_relative(url) and Path(os.path.normpath(world.parent / url.replace("\\", "/"))).parts[:1] == ("..",)


def _renamed_in(options: ReadOptions, path: Path) -> Mapping[str, str]:
    """The names that the upgrade of another file changes. Only illegal names change, so this is seldom called."""
    try:
        return upgraded_tree(read_input(path, options), Sink(), options)[0].renamed
    except WorldError:
        return {}
