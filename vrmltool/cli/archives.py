"""A zip file or a WARC file in place of a folder, for every command that takes one."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click

from vrmltool.cli.output import Console, say_passed_over
from vrmltool.common.diagnostics import CallError, Sink, WorldError
from vrmltool.common.limits import Limits
from vrmltool.common.unpacked import open_archives, with_known_paths
from vrmltool.files.archives import as_folder, is_archive
from vrmltool.files.archives.naming import with_known_files
from vrmltool.files.folders import NoWorld

ARCHIVE_FAULTS = "vrmltool.archive_faults"  # The key in the context's `meta` of what a command adds to its report.


def run_on_folders(command: Callable[..., None], arguments: dict[str, Any], limits: Limits) -> None:
    """Run a command with each archive among its paths replaced by a folder. A lost entry makes the status 1."""
    sink = Sink()
    with ExitStack() as archives:

        def unpacked(path: Path) -> Path:
            if is_archive(path):
                _refuse_changes(path, arguments)
            return archives.enter_context(as_folder(path, limits, sink))

        for name in _names_that_take_folders():
            paths = arguments[name]
            if isinstance(paths, tuple):
                arguments[name] = tuple(map(unpacked, dict.fromkeys(paths))) if any(map(is_archive, paths)) else paths
            elif paths:
                arguments[name] = unpacked(paths)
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
            say_passed_over(error.folders)
        raise CallError(with_known_paths(str(error))) from None


def _names_that_take_folders() -> list[str]:
    """The names of the current command's arguments that take both a file and a folder."""
    names = []
    for parameter in click.get_current_context().command.params:
        kind = parameter.type
        if isinstance(parameter, click.Argument) and isinstance(kind, click.Path) and kind.file_okay and kind.dir_okay:
            names.append(str(parameter.name))
    return names


def _refuse_changes(archive: Path, arguments: dict[str, Any]) -> None:
    """Raise CallError for a call that would change only the temporary copy, or write over the archive."""
    for option in ("fix", "write"):
        if arguments.get(option) and not arguments.get("diff"):
            raise CallError(f"--{option} changes files in place, and {archive} is only read; unpack it first")
    output = arguments.get("output")
    if output and Path(output).resolve().is_relative_to(archive.resolve()):
        raise CallError(f"{archive} is an input and is not overwritten; choose another output")
