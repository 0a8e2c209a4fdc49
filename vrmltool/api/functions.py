"""The commands as functions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from io import TextIOBase
from os import PathLike
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal, TypedDict, Unpack

from vrmltool.api.folders import folder_run
from vrmltool.api.geometry import Part
from vrmltool.api.node import Node
from vrmltool.api.running import Background, Simulation, unwrap_input
from vrmltool.api.world import World, warning_of_losses
from vrmltool.common.diagnostics import CallError, Diagnostic, Sink
from vrmltool.common.limits import Limits
from vrmltool.common.part_options import Axis, PartOptions, parse_unit
from vrmltool.common.progress import no_progress
from vrmltool.common.source import Source
from vrmltool.files.archives import is_archive
from vrmltool.files.folders import is_world_name
from vrmltool.files.outputs import Output, Writer
from vrmltool.files.reading import read_input
from vrmltool.formats.table import FORMATS, PAGE, format_for
from vrmltool.model.loading import ReadOptions, load_world
from vrmltool.model.snapshot.colours import parse_paint
from vrmltool.model.snapshot.cuts import parse_cut
from vrmltool.model.snapshot.options import LookOptions, Style
from vrmltool.runtime.simulation import RunOptions
from vrmltool.runtime.simulation.options import Input, Visitor, frame_times
from vrmltool.tools.diff.changes import Change
from vrmltool.tools.upgrade.text import upgraded_text

if TYPE_CHECKING:
    import trimesh
    from PIL.Image import Image

    from vrmltool.tools.measure.rows import Measurement

PathName = str | PathLike[str]
LOOK_KEYWORDS = ("look", "view", "orbit", "zoom", "ortho", "focus", "cut", "paint", "edges")
PART_KEYWORDS = ("up", "unit", "only", "hide")


class ReadKeywords(TypedDict, total=False):
    """The keywords for reading a world. Each means what the command line's option of that name does."""

    root: PathName
    url_map: Mapping[str, PathName]
    encoding: str
    limits: Limits


class RunKeywords(ReadKeywords, total=False):
    """The keywords for running a world. Each means what the command line's option of that name does.

    `inputs` holds Click, Hover, Drag, Send, Waypoint and Say. The keywords for reading are allowed only with a path.
    """

    size: tuple[int, int]
    viewpoint: str
    camera: Literal["auto", "world", "fit"]
    step: float
    epoch: float
    allow_java: bool
    inputs: Sequence[Input]
    visitors: Sequence[Visitor]
    as_visitor: str
    share: str | Iterable[str]
    look: Style
    view: str
    orbit: tuple[float, float]
    zoom: float
    ortho: bool
    focus: str | Iterable[str]
    cut: str | Iterable[str]
    paint: Mapping[str, str | Sequence[float]]
    edges: bool
    up: Axis
    unit: str
    only: str | Iterable[str]
    hide: str | Iterable[str]


def load(path: PathName, **reading: Unpack[ReadKeywords]) -> World:
    """Read a world in any dialect. Raises WorldError if it is not VRML or is past a limit."""
    return _loaded(Path(path), _read_options(**reading))


def loads(text: str, **reading: Unpack[ReadKeywords]) -> World:
    """Read a world from a text, whose URLs are relative to the current folder. Raises WorldError as `load` does."""
    return _loaded(Source("<text>", text.removeprefix("\ufeff")), _read_options(**reading))


def dumps(world: World) -> str:
    """The world as VRML97."""
    return world.dumps()


def validate(
    world: PathName | World, *, select: Iterable[str] = (), ignore: Iterable[str] = (), **reading: Unpack[ReadKeywords]
) -> list[Diagnostic]:
    """The faults of a file or a folder, or of a World as `dumps` writes it."""
    from vrmltool.tools.lint import run

    if not isinstance(world, World):
        return run.validate(world, select=select, ignore=ignore, reading=_read_options(**reading))
    loaded = world._world
    options = _read_options(**reading) if reading else loaded.files.options
    return run.validate(loaded.source.path, text=world.dumps(), select=select, ignore=ignore, reading=options)


def upgrade(path: PathName, **reading: Unpack[ReadKeywords]) -> str:
    """The file as VRML97, just as `vrml upgrade` writes it."""
    sink = Sink()
    with warning_of_losses(sink):
        return upgraded_text(Path(path), sink, _read_options(**reading))


def simulate(world: PathName | World, **running: Unpack[RunKeywords]) -> Simulation:
    """Start a world at time 0. Its own nodes change as it runs; simulate `world.copy()` to keep them."""
    return Simulation(*_prepared(world, running, copying=False))


def render(
    world: PathName | World, time: float | None = None, *, background: Background = None, **running: Unpack[RunKeywords]
) -> "Image":
    """The picture at a time, which by default is that of the last input. The world itself is left as it is."""
    with _copy_at(world, time, running) as simulation:
        return simulation.render(background)


def parts(world: PathName | World, time: float | None = None, **running: Unpack[RunKeywords]) -> list[Part]:
    """Each part that is drawn at a time, as arrays in world coordinates, or in millimetres given a unit."""
    _refuse_styling(running)
    with _copy_at(world, time, running) as simulation:
        return simulation.parts()


def to_trimesh(world: PathName | World, time: float | None = None, **running: Unpack[RunKeywords]) -> "trimesh.Scene":
    """What is drawn at a time, with a geometry for each part. It is in millimetres if a unit is stated."""
    _refuse_styling(running)
    with _copy_at(world, time, running) as simulation:
        return simulation.to_trimesh()


def export(
    world: PathName | World,
    path: PathName | IO[Any],
    time: float | None = None,
    *,
    format: str | None = None,
    until: float | None = None,
    fps: float = 30.0,
    force: bool = False,
    **running: Unpack[RunKeywords],
) -> None:
    """Write .x3d, .glb, .obj, .stl, .ply or .3mf; with `until`, a .glb holds the motion too. The world is unchanged.

    A name in .urdf gives a robot, with its meshes in a folder beside it. It needs a `unit`.

    A name in .html gives one page that plays the world. It takes the keywords for reading, for parts and for the view.

    `path` may be an open file, which gets no files of materials or textures beside it. `format` takes the place of the
    suffix, and is "glb" for a file with no name.

    The time is by default that of the last input, or 0 with `until`. `force` replaces another program's .mtl file.
    """
    from vrmltool.tools.export import exporter

    kind = format_for(_name_of(path), format)
    if kind == PAGE:
        _export_page(world, path, {"time": time, "until": until, **running})
        return
    if isinstance(path, TextIOBase) and not FORMATS[kind].is_text:
        raise TypeError(f"{kind.upper()} is binary, so the file has to be opened with 'wb'")
    if FORMATS[kind].is_translation:
        _export_translation(kind, world, path, {"time": time, "until": until, **running})
        return
    _refuse_styling(running)
    own, options = _prepared(world, running, copying=True)
    loaded = own._synchronised()
    if time is None:
        time = options.end if until is None else 0.0
    options = replace(options, times=frame_times([(time, until)], fps, loaded.limits), fps=fps)
    with warning_of_losses(loaded.sink):
        if isinstance(path, str | PathLike):
            exporter.export(loaded, Path(path), options, kind, force=force)
        else:
            _write_to(path, exporter.exported(loaded, kind, options))


def import_mesh(
    mesh: PathName,
    path: PathName | IO[Any],
    *,
    up: Axis | None = None,
    unit: str | None = None,
    from_up: Axis | None = None,
    from_unit: str | None = None,
    force: bool = False,
    jobs: int = 1,
    **reading: Unpack[ReadKeywords],
) -> None:
    """Write an STL, OBJ, PLY or glTF file as VRML97. Raises WorldError if it is damaged or is past a limit.

    `up` and `unit` describe the file to be written, and `from_up` and `from_unit` the source. Textures go beside the
    file, or inside it if `path` is an open file.

    For a folder or an archive, `path` is a folder. A file that is refused then gives a LossWarning, and the rest go on.
    """
    from vrmltool.tools.import_mesh.folders import import_into_folder
    from vrmltool.tools.import_mesh.importer import ImportOptions, import_file, imported

    options = ImportOptions(_read_options(**reading), _part_options(up, unit), _part_options(from_up, from_unit), force)
    if Path(mesh).is_dir() or is_archive(Path(mesh)):
        if not isinstance(path, str | PathLike):
            raise TypeError("a folder of meshes needs a folder to be written into, not an open file")
        with folder_run(Path(mesh), options.reading.limits) as (folder, report):
            import_into_folder(folder, Path(path), options, jobs, no_progress, report)
        return
    sink = Sink()
    with warning_of_losses(sink):
        if isinstance(path, str | PathLike):
            import_file(Path(mesh), Path(path), sink, options)
        else:
            _write_to(path, imported(Path(mesh), sink, options))


def measure(
    path: PathName,
    *,
    csv: PathName | None = None,
    up: Axis | None = None,
    unit: str | None = None,
    only: str | Iterable[str] = (),
    hide: str | Iterable[str] = (),
    jobs: int = 1,
    **reading: Unpack[ReadKeywords],
) -> list["Measurement"]:
    """The rows of `vrml info --format csv` for a world, a folder or an archive. `csv` names a file to get them too."""
    from vrmltool.tools.measure.rows import measure_worlds
    from vrmltool.tools.measure.spreadsheet import as_csv

    if csv is not None and (is_world_name(Path(csv).name) or is_archive(Path(csv))):
        raise CallError(f"a table is not written to {csv}; give it the suffix .csv")
    options = _read_options(**reading)
    run = RunOptions(parts=_part_options(up, unit, only, hide))
    with folder_run(Path(path), options.limits) as (folder, report):
        rows = measure_worlds(folder, options, run, jobs, no_progress, report)
    if csv is not None:
        Writer(lambda: [Path(path)]).write(Output(Path(csv)), as_csv(rows), is_text=True)
    return rows


def _name_of(file: PathName | IO[Any]) -> Path | None:
    """The name whose suffix says a file's format. An open file counts as nameless if its name has no suffix."""
    if isinstance(file, str | PathLike):
        return Path(file) if file else None
    name = getattr(file, "name", None)
    if isinstance(name, str) and Path(name).suffix:
        return Path(name)
    return None


def _write_to(file: IO[Any], data: bytes) -> None:
    file.write(data.decode() if isinstance(file, TextIOBase) else data)


def _export_page(world: PathName | World, path: PathName | IO[Any], keywords: dict[str, Any]) -> None:
    from vrmltool.web.one_file import check_look, export_page, exported_page
    from vrmltool.web.player import find_player

    if isinstance(world, World):
        raise TypeError("a page is made from a world's file, so save the World first and give its path")
    keywords = {name: value for name, value in keywords.items() if value is not None}
    reading = _read_options(**_take(keywords, ReadKeywords.__annotations__))
    parts = _part_options(**_take(keywords, PART_KEYWORDS))
    look = _look_options(**_take(keywords, LOOK_KEYWORDS))
    run = RunOptions(**_take(keywords, ("viewpoint", "camera")), look=look, parts=parts)
    if keywords:
        raise TypeError(f"a page plays the whole world from its start, so {min(keywords)} does not apply")
    check_look(look)
    player = find_player(None)
    sink = Sink()
    with warning_of_losses(sink):
        if isinstance(path, str | PathLike):
            export_page(Path(world), Path(path), sink, reading, run, player)
        else:
            _write_to(path, exported_page(Path(world), sink, reading, run, player))


def _export_translation(kind: str, world: PathName | World, path: PathName | IO[Any], keywords: dict[str, Any]) -> None:
    from vrmltool.tools.export.translations import encoding_for
    from vrmltool.tools.upgrade.archive import upgrade_file, upgraded_bytes

    encoding = encoding_for(kind)
    reading = {name: value for name, value in keywords.items() if value is not None}
    allowed = () if isinstance(world, World) else ReadKeywords.__annotations__
    if extra := sorted(reading.keys() - allowed):
        raise TypeError(f"{kind.upper()} holds the whole world as it is written, so {extra[0]} does not apply")
    options = world._world.files.options if isinstance(world, World) else _read_options(**reading)
    sink = Sink()

    def translated(text: str) -> bytes:
        place = Path(path).absolute() if isinstance(path, str | PathLike) else None
        return upgraded_bytes(Source("<world>", text, place), sink, options, encoding)

    with warning_of_losses(sink):
        if isinstance(path, str | PathLike):
            if isinstance(world, World):
                world._write(Path(path), False, translated)
            else:
                upgrade_file(Path(world), Path(path), sink, options, encoding=encoding)
        elif isinstance(world, World):
            _write_to(path, translated(world.dumps()))
        else:
            _write_to(path, upgraded_bytes(read_input(Path(world), options), sink, options, encoding))


def diff(
    old: PathName | World, new: PathName | World, *, tolerance: str | float = 0.0, **running: Unpack[RunKeywords]
) -> list[Change]:
    """What has changed from one world to the other, as `vrml diff` lists it. Both are left as they are.

    Raises WorldError if a file of either is there but cannot be read.
    """
    from vrmltool.tools.diff.differences import Comparison

    _refuse_styling(running)
    before, _ = _prepared(old, running, copying=True)
    after, options = _prepared(new, running, copying=True)
    first = before._synchronised()
    second = after._synchronised()
    with warning_of_losses(first.sink), warning_of_losses(second.sink):
        comparison = Comparison(first, second, options, tolerance)
    if comparison.unread:
        raise comparison.unread[0]
    return comparison.changes


@contextmanager
def _copy_at(world: PathName | World, time: float | None, running: RunKeywords) -> Iterator[Simulation]:
    """A run of a copy of the world, advanced to a time, or else to that of the last input."""
    own, options = _prepared(world, running, copying=True)
    time = options.end if time is None else time
    with Simulation(own, replace(options, times=(time,))) as simulation:
        simulation.advance(time)
        yield simulation


def _refuse_styling(running: RunKeywords) -> None:
    """Raise TypeError for a keyword that styles a picture, since a caller could take it to change the model."""
    for name in ("cut", "paint", "edges"):
        if running.get(name):
            raise TypeError(f"{name} is only for pictures, which render() draws")


def _loaded(file: Path | Source, options: ReadOptions) -> World:
    sink = Sink()
    with warning_of_losses(sink):
        loaded = load_world(file, sink, options)
        _ = loaded.files.resolver  # The root is fixed now, as the program may change its current folder later.
        return World._from_loaded(loaded)


def _prepared(world: PathName | World, running: RunKeywords, *, copying: bool) -> tuple[World, RunOptions]:
    """The World to run and its options. A World that the program holds is copied first if `copying`."""
    # 1. Sort the keywords into the ones for reading, for parts, for the look and for running.
    keywords: dict[str, Any] = dict(running)
    if unknown := sorted(keywords.keys() - RunKeywords.__optional_keys__):
        raise TypeError(f"there is no option {unknown[0]!r}; the options are {', '.join(RunKeywords.__annotations__)}")
    reading = _take(keywords, ReadKeywords.__annotations__)
    parts = _part_options(**_take(keywords, PART_KEYWORDS))
    look = _look_options(**_take(keywords, LOOK_KEYWORDS))
    inputs = tuple(map(unwrap_input, keywords.pop("inputs", ())))
    visitors = tuple(keywords.pop("visitors", ()))
    share = _as_names(keywords.pop("share", ()))
    options = RunOptions(**keywords, look=look, parts=parts, inputs=inputs, visitors=visitors, share=share)

    # 2. Read the world, unless the program has done so.
    if isinstance(world, Node):
        raise TypeError("a World is needed, not a node; make one with World([node])")
    if not isinstance(world, World):
        return load(world, **reading), options
    if reading:
        raise TypeError(f"{next(iter(reading))} is for reading a path; give it to load()")
    if copying:
        world = world.copy()
    return world, options


def _take(keywords: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Remove the keywords that have one of these names, and return them."""
    return {name: keywords.pop(name) for name in names if name in keywords}


def _as_names(names: str | Iterable[str]) -> tuple[str, ...]:
    """One name may stand in place of a list of names."""
    return (names,) if isinstance(names, str) else tuple(names)


def _look_options(
    look: Style = "auto",
    view: str | None = None,
    focus: str | Iterable[str] = (),
    cut: str | Iterable[str] = (),
    paint: Mapping[str, str | Sequence[float]] | None = None,
    **same_names: Any,
) -> LookOptions:
    if not isinstance(paint, Mapping | None):
        raise TypeError("paint maps names to colours, as in {'Lid': 'red'}")
    cuts = tuple(map(parse_cut, _as_names(cut)))
    paints = tuple(parse_paint(pattern, colour) for pattern, colour in (paint or {}).items())
    return LookOptions(look, view, focus=_as_names(focus), cuts=cuts, paints=paints, **same_names)


def _part_options(
    up: Axis | None = None, unit: str | None = None, only: str | Iterable[str] = (), hide: str | Iterable[str] = ()
) -> PartOptions:
    unit_length = None if unit is None else parse_unit(unit)
    return PartOptions(up, unit_length, _as_names(only), _as_names(hide))


def _read_options(
    root: PathName | None = None,
    url_map: Mapping[str, PathName] | None = None,
    encoding: str | None = None,
    limits: Limits | None = None,
) -> ReadOptions:
    mirrors = {prefix: Path(folder).absolute() for prefix, folder in (url_map or {}).items()}
    return ReadOptions(Path(root).absolute() if root else None, mirrors, encoding, limits or Limits())
