"""The commands as functions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypedDict, Unpack

from vrmltool.api.running import Simulation
from vrmltool.api.world import World, warning_of_losses
from vrmltool.diagnostics import Diagnostic, Sink
from vrmltool.loading import Loader, ReadOptions
from vrmltool.simulation import RunOptions
from vrmltool.simulation.options import Input, frame_times
from vrmltool.source.limits import Limits
from vrmltool.source.text import Source
from vrmltool.upgrading.text import upgraded_text

if TYPE_CHECKING:
    from PIL.Image import Image

PathName = str | PathLike[str]


class Reading(TypedDict, total=False):
    """As the options of the same names on the command line."""

    root: PathName
    url_map: Mapping[str, PathName]
    encoding: str
    limits: Limits


class Running(TypedDict, total=False):
    """As the options of the same names on the command line. `inputs` holds Click, Send and their kin."""

    size: tuple[int, int]
    viewpoint: str
    camera: Literal["auto", "world", "fit"]
    step: float
    epoch: float
    allow_java: bool
    inputs: Sequence[Input]


def load(path: PathName, **reading: Unpack[Reading]) -> World:
    """Read a world in any dialect. Raises WorldError if it is not VRML or is past a limit."""
    return _loaded(Loader(Path(path), Sink(), _read_options(**reading)), None)


def loads(text: str, **reading: Unpack[Reading]) -> World:
    """The same for a text. Its URLs are relative to the current folder."""
    return _loaded(Loader(None, Sink(), _read_options(**reading)), Source("<text>", text.removeprefix("\ufeff")))


def dumps(world: World) -> str:
    """The world as VRML97."""
    return world.dumps()


def validate(
    world: PathName | World, *, select: Iterable[str] = (), ignore: Iterable[str] = (), **reading: Unpack[Reading]
) -> list[Diagnostic]:
    """The faults of a file or a folder, or of a World as `dumps` writes it."""
    from vrmltool.lint import run

    if not isinstance(world, World):
        return run.validate(world, select=select, ignore=ignore, reading=_read_options(**reading))
    loaded = world._settled()
    options = _read_options(**reading) if reading else loaded.loader.options
    return run.validate(loaded.source.path, text=world.dumps(), select=select, ignore=ignore, reading=options)


def upgrade(path: PathName, **reading: Unpack[Reading]) -> str:
    """The file as VRML97, just as `vrml upgrade` writes it."""
    sink = Sink()
    with warning_of_losses(sink):
        return upgraded_text(Path(path), sink, _read_options(**reading))


def simulate(world: PathName | World, **running: Unpack[Running]) -> Simulation:
    """Start a world at time 0. Its own nodes change as it runs; simulate `world.copy()` to keep them."""
    return Simulation(world if isinstance(world, World) else load(world), _run_options(**running))


def render(
    world: PathName | World, time: float = 0.0, *, background: str | None = None, **running: Unpack[Running]
) -> "Image":
    """The picture at a time. The world itself is left as it is."""
    with Simulation(_own_copy(world), replace(_run_options(**running), times=(time,))) as simulation:
        simulation.advance(time)
        return simulation.render(background)


def export(
    world: PathName | World,
    path: PathName,
    time: float = 0.0,
    *,
    until: float | None = None,
    fps: float = 30.0,
    **running: Unpack[Running],
) -> None:
    """Write .glb, .obj, .stl or .ply; with `until`, a .glb holds the motion too. The world is left as it is."""
    from vrmltool.exporting import exporter

    loaded = _own_copy(world)._settled()
    times = frame_times([(time, until)], fps, loaded.loader.limits)
    with warning_of_losses(loaded.loader.sink):
        exporter.export(loaded, Path(path), replace(_run_options(**running), times=times, fps=fps))


def _loaded(loader: Loader, source: Source | None) -> World:
    with warning_of_losses(loader.sink):
        return World._around(loader.world(source))


def _own_copy(world: PathName | World) -> World:
    return world.copy() if isinstance(world, World) else load(world)


def _read_options(
    root: PathName | None = None,
    url_map: Mapping[str, PathName] | None = None,
    encoding: str | None = None,
    limits: Limits | None = None,
) -> ReadOptions:
    mirrors = {prefix: Path(folder) for prefix, folder in (url_map or {}).items()}
    return ReadOptions(Path(root) if root else None, mirrors, encoding, limits or Limits())


def _run_options(**running: Unpack[Running]) -> RunOptions:
    return RunOptions(**{**running, "inputs": tuple(running.get("inputs", ()))})  # type: ignore[arg-type]
