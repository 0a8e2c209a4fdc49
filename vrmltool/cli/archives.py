"""A zip file or a WARC file in place of a folder, for every command that takes one, and paths that lead into one."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import click

from vrmltool.cli.output import Console, say_passed_over
from vrmltool.common.diagnostics import CallError, Sink, WorldError, printable
from vrmltool.common.limits import Limits
from vrmltool.common.unpacked import archive_of, known_path, open_archives, with_known_paths
from vrmltool.files.archives import archive_above, as_folder, is_archive
from vrmltool.files.archives.naming import with_known_files
from vrmltool.files.folders import NoWorld

# Under this key, the context's `meta` has the diagnostics from unpacking, for `validate` and `publish --report`.
ARCHIVE_FAULTS = "vrmltool.archive_faults"


class InputPath(click.Path):
    """A path that exists, or that leads through an archive. Whether that has the entry shows once it is unpacked."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if archive_above(Path(value)):
            return Path(value)
        return super().convert(value, param, ctx)


def run_on_folders(command: Callable[..., None], arguments: dict[str, Any], limits: Limits) -> None:
    """Run a command with the archives among its paths, and their entries, unpacked. A lost entry makes the status 1."""
    sink = Sink()
    with ExitStack() as archives:

        @cache
        def folder_of(archive: Path) -> Path:
            _refuse_changes(archive, arguments)
            return archives.enter_context(as_folder(archive, limits, sink))

        def unpacked(path: Path, kind: InputPath) -> Path:
            if archive := archive_above(path):
                return _entry(path, archive, folder_of(archive), may_be_folder=kind.dir_okay)
            return folder_of(path) if kind.dir_okay and is_archive(path) else path

        for name, kind in _input_arguments().items():
            paths = arguments[name]
            if isinstance(paths, tuple):
                arguments[name] = tuple(unpacked(path, kind) for path in paths)
            elif paths:
                arguments[name] = unpacked(paths, kind)
        console = Console()
        context = click.get_current_context()
        context.meta[ARCHIVE_FAULTS] = sink.diagnostics
        if context.command.name != "validate" or arguments["diff"]:
            console.show(sink.diagnostics)
        with _naming_errors():
            command(**arguments)
        console.finish("not read from the archive")


@contextmanager
def _naming_errors() -> Iterator[None]:
    """An error is shown after the archives are closed, so its files have to get their known names before that."""
    try:
        yield
    except WorldError as error:
        raise WorldError(with_known_files(error.diagnostic)) from None
    except (CallError, OSError) as error:
        if not open_archives() or isinstance(error, BrokenPipeError):
            raise
        if isinstance(error, NoWorld):
            say_passed_over(error.folders, only_vrml=True)
        raise CallError(with_known_paths(str(error))) from None


def _input_arguments() -> dict[str, InputPath]:
    """The types of the current command's arguments that name worlds or folders, by the arguments' names."""
    parameters = click.get_current_context().command.params
    return {str(parameter.name): parameter.type for parameter in parameters if isinstance(parameter.type, InputPath)}


def _entry(path: Path, archive: Path, folder: Path, *, may_be_folder: bool) -> Path:
    """The unpacked copy of `site.zip/a.wrl`, as messages name it. Raises CallError if that cannot be read."""
    unpacked = archive_of(folder)
    assert unpacked
    name = path.relative_to(archive)
    entry = unpacked.top / name
    shown = printable(str(path))
    if ".." in name.parts or not os.path.exists(entry):  # noqa: PTH110 - never raises
        start = printable(str(known_path(folder)))
        raise CallError(f"there is no {shown}; the paths of this archive's files start with {start}{os.sep}")
    if is_archive(entry):
        raise CallError(f"{shown} is an archive within an archive; unpack the outer one first")
    if entry.is_dir() and not may_be_folder:
        raise CallError(f"{shown} is a folder, and this command takes a world")
    return entry


def _refuse_changes(archive: Path, arguments: dict[str, Any]) -> None:
    """Raise CallError for a call that would change only the temporary copy, or write over the archive."""
    for option in ("fix", "write"):
        if arguments.get(option) and not arguments.get("diff"):
            raise CallError(f"--{option} changes files in place, and {archive} is only read; unpack it first")
    output = arguments.get("output")
    if output and Path(output).resolve().is_relative_to(archive.resolve()):
        raise CallError(f"{archive} is an input and is not overwritten; choose another output")
