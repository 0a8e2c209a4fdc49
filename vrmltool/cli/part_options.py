"""The PART options: what a file's numbers mean, and which of its parts count."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import click

from vrmltool.common.part_options import AXES, Axis, PartOptions, millimetres


def _unit(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    try:
        return None if text is None else millimetres(text)
    except ValueError as error:
        raise click.BadParameter(f"write {error}") from None


_up_option = click.option(
    "--up", type=click.Choice(AXES, case_sensitive=False), help="The axis that is up.  [default: y]"
)
_only_option = click.option(
    "--only", multiple=True, metavar="NAME", help="Keep only this part; a name or a pattern. Repeatable."
)
_hide_option = click.option(
    "--hide", multiple=True, metavar="NAME", help="Leave out this part; a name or a pattern. Repeatable."
)


def unit_and_up_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --up and --unit, which the command gets as `parts: PartOptions`."""

    @_up_option
    @click.option("--unit", callback=_unit, metavar="LENGTH", help="What one unit of the VRML file is, as in 2.54mm.")
    @functools.wraps(command)
    def wrapper(up: Axis | None, unit: float | None, **rest: Any) -> None:
        command(parts=PartOptions(up, unit), **rest)

    return wrapper


def source_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --from-up and --from-unit, which the command gets as `source: PartOptions`."""

    @click.option("--from-up", type=click.Choice(AXES, case_sensitive=False), help="The axis that is up in the source.")
    @click.option("--from-unit", callback=_unit, metavar="LENGTH", help="What one unit of the source is, as in mm.")
    @functools.wraps(command)
    def wrapper(from_up: Axis | None, from_unit: float | None, **rest: Any) -> None:
        command(source=PartOptions(from_up, from_unit), **rest)

    return wrapper


def part_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --up, --unit, --only and --hide, which the command gets as `parts: PartOptions`."""

    @unit_and_up_options
    @_only_option
    @_hide_option
    @functools.wraps(command)
    def wrapper(parts: PartOptions, only: tuple[str, ...], hide: tuple[str, ...], **rest: Any) -> None:
        command(parts=replace(parts, only=only, hide=hide), **rest)

    return wrapper


def page_part_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --up, --only and --hide, which the command gets as `parts: PartOptions`. A page shows no lengths."""

    @_up_option
    @_only_option
    @_hide_option
    @functools.wraps(command)
    def wrapper(up: Axis | None, only: tuple[str, ...], hide: tuple[str, ...], **rest: Any) -> None:
        command(parts=PartOptions(up, only=only, hide=hide), **rest)

    return wrapper
