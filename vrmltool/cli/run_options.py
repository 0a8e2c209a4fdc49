"""The options of the commands that run a world."""

import functools
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

PIXEL = re.compile(r"(-?\d+(?:\.\d*)?), *(-?\d+(?:\.\d*)?)")


def _seconds(text: str, form: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise click.BadParameter(f"write {form}") from None


def _spans(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> list[Any]:
    form = "seconds, or START:STOP"
    spans: list[tuple[float, float | None]] = []
    for text in texts:
        start, colon, stop = text.partition(":")
        if colon:
            spans.append((_seconds(start, form), _seconds(stop, form)))
        else:
            spans.append((_seconds(start, form), None))
    return spans


def _size(_context: click.Context, _option: click.Parameter, text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,18})[xX](\d{1,18})", text)
    if match is None:
        raise click.BadParameter("write WIDTHxHEIGHT, as in 640x480")
    return int(match[1]), int(match[2])


def _timed(text: str, form: str) -> tuple[float, str]:
    """The time and the rest of an argument of the form WHAT@T. `form` describes it for an error message."""
    what, _, time = text.rpartition("@")
    if not what:
        raise click.BadParameter(f"write {form}")
    return _seconds(time, form), what


def _clicks(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> list[Any]:
    clicks: list[Any] = []
    for text in texts:
        time, target = _timed(text, "NAME@T or X,Y@T, as in Door@0.5")
        if pixel := PIXEL.fullmatch(target):
            clicks.append((time, (float(pixel[1]), float(pixel[2]))))
        else:
            clicks.append((time, target))
    return clicks


def _sends(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> list[Any]:
    form = "NAME.field=VALUE@T, as in Lamp.on=FALSE@2"
    sends = []
    for text in texts:
        time, assignment = _timed(text, form)
        target, equals, value = assignment.partition("=")
        if not equals:
            raise click.BadParameter(f"write {form}")
        sends.append((time, target, value))
    return sends


size_option = click.option(
    "--size", default="640x480", callback=_size, metavar="WxH", help="In pixels.  [default: 640x480]"
)
send_option = click.option(
    "--send", "sends", multiple=True, callback=_sends, metavar="NAME.field=VALUE@T", help="Send an event."
)
share_option = click.option(
    "--share", multiple=True, metavar="NAME.field", help="Keep this field the same for all visitors; repeatable."
)

_OPTIONS = [
    click.option(
        "--time",
        "spans",
        multiple=True,
        callback=_spans,
        metavar="T|START:STOP",
        help="Seconds since load; repeatable. A span leaves out STOP.  [default: that of the last input, or 0]",
    ),
    click.option("--fps", type=float, default=30.0, metavar="N", help="Times a second in a span.  [default: 30]"),
    click.option(
        "--click",
        "clicks",
        multiple=True,
        callback=_clicks,
        metavar="NAME@T|X,Y@T",
        help="Click a sensor, an Anchor, a watched node or a pixel.",
    ),
    send_option,
    click.option(
        "--input",
        "input_file",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        metavar="FILE",
        help="Clicks, drags, the viewer's path and other visitors, in TOML.",
    ),
    click.option(
        "--as", "as_visitor", metavar="VISITOR", help="Show the world as this visitor of the --input file has it."
    ),
    share_option,
    size_option,
    click.option("--viewpoint", metavar="NAME", help="Start at this viewpoint: a name, description or number."),
    click.option(
        "--camera",
        type=click.Choice(["auto", "world", "fit"]),
        default="auto",
        help="world: the world's own view; fit: frame everything; auto: fit if the world has no good view.",
    ),
    click.option("--step", type=float, metavar="S", help="Seconds between ticks.  [default: 1/60]"),
    click.option(
        "--epoch", type=float, metavar="S", help="The time of loading, in seconds since 1970.  [default: 1e9]"
    ),
    click.option("--allow-java", is_flag=True, help="Run Java Scripts, which can do all that you can."),
]
_PLAIN_OPTIONS = ("fps", "size", "viewpoint", "camera", "step", "epoch", "allow_java", "as_visitor", "share")


def run_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that say how a world is run. The command gets them as `run: RunOptions`.

    The command must have `read_options` too, whose limits bound the number of times.
    """

    @functools.wraps(command)
    def wrapper(spans: list[Any], clicks: list[Any], sends: list[Any], input_file: Path | None, **rest: Any) -> None:
        from vrmltool.runtime.simulation.input.file import read_inputs
        from vrmltool.runtime.simulation.options import Click, RunOptions, Send, frame_times

        plain = {name: rest.pop(name) for name in _PLAIN_OPTIONS}
        limits = click.get_current_context().params["limit"]
        option_inputs: list[Send | Click] = [Send(*arguments) for arguments in sends]
        option_inputs += [Click(*arguments) for arguments in clicks]
        file_inputs, visitors = read_inputs(input_file) if input_file else ([], [])
        chosen = {name: value for name, value in plain.items() if value is not None}
        run = RunOptions(inputs=(*option_inputs, *file_inputs), visitors=tuple(visitors), **chosen)
        run = replace(run, times=frame_times(spans or [(run.end, None)], plain["fps"], limits))
        # A span's STOP is no frame, but an input before it still belongs to the span.
        last = max((stop or start for start, stop in spans), default=run.times[-1])
        late_inputs = [entry for entry in option_inputs if entry.time > last]
        for late in late_inputs:
            option = "--click" if isinstance(late, Click) else "--send"
            click.echo(f"warning: {option} at {late.time:g} does nothing, as the last --time is {last:g}", err=True)
        command(run=run, **rest)

    for option in reversed(_OPTIONS):
        wrapper = option(wrapper)
    return wrapper
