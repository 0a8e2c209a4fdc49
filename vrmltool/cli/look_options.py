"""The LOOK options: from where a scene is seen, and in what light."""

import functools
from collections.abc import Callable
from typing import Any

import click

# These choices are repeated from model/snapshot/options.py, whose package is too heavy to import for `--help`.
# A test compares the two.
STYLES = ("auto", "world", "studio")
SIDES = ("front", "back", "left", "right", "top", "bottom", "iso")


def _angles(_context: click.Context, _option: click.Parameter, text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        azimuth, elevation = map(float, text.split(","))
    except ValueError:
        raise click.BadParameter("write AZIMUTH,ELEVATION in degrees, as in 35,25") from None
    return azimuth, elevation


def look_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --look, --view, --orbit, --zoom and --ortho, which the command gets as `look: LookOptions`."""

    @click.option(
        "--look",
        "style",
        type=click.Choice(STYLES),
        default="auto",
        help="world: the standard's lighting; studio: framed and lit for a catalogue; auto: studio for a part.",
    )
    @click.option("--view", "side", type=click.Choice(SIDES), help="Frame everything from this side.")
    @click.option(
        "--orbit",
        callback=_angles,
        metavar="AZIMUTH,ELEVATION",
        help="Frame everything from this direction: degrees to the right of the front, and upwards.",
    )
    @click.option("--zoom", type=float, default=1.0, metavar="F", help="Magnify the middle of the picture F times.")
    @click.option("--ortho", is_flag=True, help="Draw without perspective.")
    @functools.wraps(command)
    def wrapper(**rest: Any) -> None:
        from vrmltool.model.snapshot.options import LookOptions

        look = LookOptions(**{name: rest.pop(name) for name in ("style", "side", "orbit", "zoom", "ortho")})
        command(look=look, **rest)

    return wrapper
