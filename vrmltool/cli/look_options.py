"""The LOOK options: from where a scene is seen, and in what light."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from vrmltool.model.snapshot.options import LookOptions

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


def _paints(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> list[tuple[str, str]]:
    paints = []
    for text in texts:
        pattern, _, colour = text.rpartition("=")
        if not (pattern and colour):
            raise click.BadParameter("write NAME=COLOUR, as in Lid=red, Lid=red:0.3 or Lid=:0.3")
        paints.append((pattern, colour))
    return paints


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


def figure_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options of `look_options`, and --focus, --cut, --paint and --edges, which go into the same `look`."""

    @look_options
    @click.option(
        "--focus", multiple=True, metavar="NAME", help="Frame this part, and still draw the rest. Repeatable."
    )
    @click.option(
        "--cut", "cuts", multiple=True, metavar="'z>1'", help="Take away what satisfies this, to see in. Repeatable."
    )
    @click.option(
        "--paint",
        "paints",
        multiple=True,
        callback=_paints,
        metavar="NAME=COLOUR",
        help="Colour a part: red, #rrggbbaa, red:0.3 with an alpha, or :0.3 for the alpha alone. Repeatable.",
    )
    @click.option("--edges", is_flag=True, help="Draw creases and outlines.")
    @functools.wraps(command)
    def wrapper(
        look: "LookOptions",
        focus: tuple[str, ...],
        cuts: tuple[str, ...],
        paints: list[tuple[str, str]],
        edges: bool,
        **rest: Any,
    ) -> None:
        from vrmltool.model.snapshot.colours import parse_paint
        from vrmltool.model.snapshot.cuts import parse_cut

        read_cuts = tuple(map(parse_cut, cuts))
        read_paints = tuple(parse_paint(pattern, colour) for pattern, colour in paints)
        command(look=replace(look, focus=focus, cuts=read_cuts, paints=read_paints, edges=edges), **rest)

    return wrapper
