"""The colours that a user writes, for a background or for --paint."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import NamedTuple

from vrmltool.common.diagnostics import CallError, quoted


class Paint(NamedTuple):
    """What --paint gives the parts that a name or a pattern stands for."""

    pattern: str
    colour: tuple[float, ...] | None  # None leaves the parts their own colours.
    opacity: float


def parse_colour(text: str) -> tuple[float, ...]:
    """Return the red, green, blue and alpha of a CSS colour or of "transparent". Raises CallError."""
    from PIL import ImageColor

    try:
        channels = (0, 0, 0, 0) if text.lower() == "transparent" else ImageColor.getcolor(text, "RGBA")
    except ValueError:
        raise CallError(f"{quoted(text)} is not a colour; write a name, #rrggbb or transparent") from None
    assert isinstance(channels, tuple)
    return tuple(min(channel / 255, 1.0) for channel in channels)


def parse_paint(pattern: str, text: str | Sequence[float]) -> Paint:
    """Read COLOUR, COLOUR:ALPHA, :ALPHA for the parts' own colours, or three or four numbers. Raises CallError."""
    if not isinstance(text, str):
        return _paint_of_numbers(pattern, text)
    name, colon, alpha = text.strip().partition(":")
    if not colon:
        *colour, opacity = parse_colour(name)
        return Paint(pattern, tuple(colour), opacity)
    try:
        opacity = float(alpha)
    except ValueError:
        opacity = -1
    if not 0 <= opacity <= 1:
        raise CallError(f"the alpha in {quoted(text)} must be a number from 0 to 1, as in red:0.3")
    return Paint(pattern, parse_colour(name.strip())[:3] if name else None, opacity)


def _paint_of_numbers(pattern: str, colour: object) -> Paint:
    numbers = tuple(colour) if isinstance(colour, Iterable) else ()
    if len(numbers) not in (3, 4) or not all(
        isinstance(number, Real) and 0 <= float(number) <= 1 for number in numbers
    ):
        raise CallError(f"a colour must be a text, or three or four numbers from 0 to 1, not {colour!r}")
    channels = tuple(map(float, numbers))
    return Paint(pattern, channels[:3], channels[3] if len(channels) == 4 else 1.0)
