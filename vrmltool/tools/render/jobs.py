"""Does what `vrml render` does with one world."""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from vrmltool.common.diagnostics import CallError, Sink
from vrmltool.common.progress import Progress, no_progress
from vrmltool.files.outputs import Writer
from vrmltool.files.writing import is_stream
from vrmltool.model.loading import ReadOptions, World, load_world
from vrmltool.model.loading.inputs import inputs_of
from vrmltool.model.snapshot.colours import parse_colour
from vrmltool.model.snapshot.looks import Colour
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions
from vrmltool.runtime.simulation.options import check_frames
from vrmltool.runtime.simulation.state import viewpoints_of
from vrmltool.tools.render.files.animations import FrameSequence
from vrmltool.tools.render.files.destination import (
    COUNTER,
    STDOUT,
    Destination,
    check_format,
    format_of,
    is_our_picture,
)
from vrmltool.tools.render.files.sheets import Cell, Sheets
from vrmltool.tools.render.frames import Picture, frames, shot_count, shots_of
from vrmltool.tools.render.options import RenderOptions
from vrmltool.tools.render.pictures import check_size

ALL_VIEWPOINTS = "all"


class Job:
    """The options of one call, checked before any world is read. It can be pickled for worker processes."""

    def __init__(self, reading: ReadOptions, run: RunOptions, options: RenderOptions) -> None:
        if options.turntable:
            heeds_viewpoint = run.viewpoint is not None or run.camera == "world"
            run = replace(run, turntable=True, camera=run.camera if heeds_viewpoint else "fit")
        if run.viewpoint is not None and run.camera == "fit":
            raise CallError("--viewpoint cannot go with --camera fit, which places the camera itself")
        check_frames(shot_count(run, options), reading.limits, "the turntable's frames are")
        check_size(run.size, reading.limits)
        self.shows_all_viewpoints = run.viewpoint == ALL_VIEWPOINTS
        if self.shows_all_viewpoints and shot_count(run, options) > 1:
            raise CallError("--viewpoint all shows each viewpoint at one time, with no turntable")
        self.reading = reading
        self.run = run
        self.options = options
        self.shots = shots_of(run, options)
        self.background: Colour | None = None if options.background is None else parse_colour(options.background)
        self.form = options.form or ("gif" if options.turntable and not options.sheet else "png")
        self.first_number = 1 if self.shows_all_viewpoints and not options.sheet else 0

    def destination(self, name: str) -> Destination:
        """Return where one result goes. It is called `name` unless the user has named a file."""
        output = self.options.output
        if output is None or self.options.into_folder:
            return self.destination_in(output or Path(), f"{name}.{self.form}")
        if output == STDOUT or is_stream(output):
            return Destination(output, self.form)
        form = self.options.form or format_of(output)
        return Destination(output, form, counted=bool(COUNTER.search(output.name)), first_number=self.first_number)

    def destination_in(self, folder: Path, name: str | Path) -> Destination:
        """Return where a result goes whose name we choose."""
        return Destination(folder / name, self.form, chosen_in=folder, first_number=self.first_number)

    def check(self, form: str, sheets: Sheets | None) -> None:
        if sheets:
            check_size(sheets.size, self.reading.limits, "contact sheet")
        transparent = self.background is not None and self.background[3] < 1 and not sheets
        check_format(form, sheets.size if sheets else self.run.size, transparent)

    def writer(self, inputs: Callable[[], Iterable[Path]]) -> Writer:
        return Writer(inputs, force=self.options.force, is_ours=is_our_picture)

    def sheets(self, cells: int, *, label_lines: int = 1) -> Sheets | None:
        return Sheets(cells, self.run.size, label_lines) if self.options.sheet else None

    def count(self, world: World) -> int:
        """Return how many pictures a world gives."""
        return len(self.shots) * len(self._runs(world))

    def pictures(self, world: World) -> Generator[Picture, None, None]:
        """Run a world and yield its pictures. Each viewpoint gets a run of its own, in which it is bound at load."""
        runs = self._runs(world)
        for viewpoint, run in runs:
            with simulate(world.copy() if len(runs) > 1 else world, run) as simulation:
                for picture in frames(simulation, self.shots, self.background):
                    yield picture._replace(viewpoint=viewpoint)

    def _runs(self, world: World) -> list[tuple[str, RunOptions]]:
        """Return the options of each run, with the label of its viewpoint if all viewpoints are wanted."""
        if not self.shows_all_viewpoints:
            return [("", self.run)]
        viewpoints = viewpoints_of(world)
        check_frames(len(viewpoints), self.reading.limits, "the number of viewpoints is")
        if not viewpoints:
            return [("", replace(self.run, viewpoint=None))]
        runs = []
        for number, node in enumerate(viewpoints, 1):
            title = node["description"] or node.name or ""
            runs.append((f"{number}  {title}".strip(), replace(self.run, viewpoint=number)))
        return runs

    def render(self, path: Path, destination: Destination, sink: Sink, progress: Progress = no_progress) -> None:
        """Load and run a world, and write its pictures. Raises WorldError and CallError."""
        self.check(destination.form, self.sheets(len(self.shots)))
        world = load_world(path, sink, self.reading)
        count = self.count(world)
        with closing(self.pictures(world)) as drawn:
            pictures = progress(drawn, count, "Rendering")
            if sheets := self.sheets(count):
                self.check(destination.form, sheets)
                cells = (Cell((picture.viewpoint or picture.shot.label,), picture.image) for picture in pictures)
                sequence = FrameSequence(sheets.of(cells), sheets.count, sheets.size, 1)
            else:
                fps = 1 if self.shows_all_viewpoints else self.run.fps
                sequence = FrameSequence((picture.image for picture in pictures), count, self.run.size, fps)
            destination.write(sequence, self.writer(inputs_of(world)))
