"""The options that every command has."""

import functools
import glob
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from vrmltool.cli.archives import InputPath, run_on_folders
from vrmltool.cli.output import QUIET
from vrmltool.common.limits import Limits
from vrmltool.files.options import ReadOptions

STDOUT = "-"  # This stands for standard output after -o.
WORLD = InputPath(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
WORLD_OR_FOLDER = InputPath(exists=True, allow_dash=True, path_type=Path)
PATH_ON_DISK = InputPath(exists=True, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


class Paths(click.Argument):
    """Any number of paths. The shells of Windows leave wildcards to the program, so there they are expanded here."""

    def type_cast_value(self, ctx: click.Context, value: Any) -> Any:
        if sys.platform == "win32" and value:
            paths: list[str] = []
            for pattern in value:
                paths += _matching_paths(pattern)
            value = paths
        return super().type_cast_value(ctx, value)


def _matching_paths(pattern: str) -> list[str]:
    if os.path.lexists(pattern):  # A name such as part[1].wrl stands for itself.
        return [pattern]
    return sorted(glob.glob(pattern, recursive=True)) or [pattern]  # noqa: PTH207 - the pattern may be absolute


jobs_option = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Processes for a folder.  [default: one for each core]",
)


force_option = click.option(
    "--force", is_flag=True, help="Also replace files that another program made, or that are read-only."
)


player_option = click.option(
    "--player", type=FOLDER, metavar="DIR", help="A copy of X_ITE to use.  [default: fetched once with npm]"
)


def port_option(default: int, note: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(
        "--port", type=click.IntRange(0, 65535), default=default, metavar="N", help=f"The port.  {note}"
    )


def _quiet(context: click.Context, _option: click.Parameter, quiet: bool) -> None:
    context.meta[QUIET] = quiet


quiet_option = click.option(
    "--quiet", "-q", is_flag=True, expose_value=False, callback=_quiet, help="Leave out faults that cost nothing."
)


def _url_map(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Path]:
    parts = [pair.rpartition("=") for pair in pairs]
    if not all(prefix for prefix, _, _ in parts):
        raise click.BadParameter("write PREFIX=DIR")
    return {prefix: FOLDER(folder, option, context) for prefix, _, folder in parts}


def _encoding(_context: click.Context, _option: click.Parameter, name: str | None) -> str | None:
    try:
        b"#".decode(name or "utf-8", "replace")
    except (LookupError, UnicodeError):
        raise click.BadParameter(f"there is no text encoding {name!r}") from None
    return name


def _limits(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> Limits:
    limits = Limits()
    for pair in pairs:
        name, _, value = pair.partition("=")
        try:
            limits = limits.changed(name, int(float(value)))
        except (ValueError, OverflowError):
            raise click.BadParameter("write NAME=NUMBER") from None
    return limits


def read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --quiet, and --root, --url-map, --encoding and --limit, which the command gets as `reading: ReadOptions`.

    Where the command takes a folder, it then takes an archive too, since unpacking one needs the limits.
    """

    @click.option("--root", type=FOLDER, metavar="DIR", help="Also let the world read files under DIR.")
    @click.option("--url-map", multiple=True, callback=_url_map, metavar="PREFIX=DIR", help="Read such URLs from DIR.")
    @click.option("--encoding", callback=_encoding, metavar="NAME", help="The files' encoding.  [default: detected]")
    @click.option("--limit", multiple=True, callback=_limits, metavar="NAME=N", help="Change a limit on input.")
    @quiet_option
    @functools.wraps(command)
    def wrapper(root: Path | None, url_map: dict[str, Path], encoding: str | None, limit: Limits, **rest: Any) -> None:
        reading = ReadOptions(root, url_map, encoding, limit)
        run_on_folders(command, {**rest, "reading": reading}, limit)

    return wrapper
