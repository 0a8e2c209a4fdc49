"""Renders a folder: each world on its own, over all cores, going on past a world that fails."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from vrmltool.common.diagnostics import CallError, Sink
from vrmltool.common.progress import Progress
from vrmltool.files.batch import Outcome, run_each
from vrmltool.files.folders import converted_names, find_worlds
from vrmltool.files.planning import OutputPlan
from vrmltool.files.settings import SettingsFinder
from vrmltool.language.links.inputs import files_read_by
from vrmltool.language.links.linked_worlds import linked_worlds
from vrmltool.model.loading import load_world
from vrmltool.tools.render.files.animations import FrameSequence
from vrmltool.tools.render.files.destination import FORMATS, STDOUT, Destination
from vrmltool.tools.render.files.sheets import Cell
from vrmltool.tools.render.jobs import Job
from vrmltool.tools.render.opengl import context


def render_folder(
    folder: Path, job: Job, processes: int | None, progress: Progress, report: Callable[[Outcome[Any]], None]
) -> None:
    """Write a tree of pictures like the tree of worlds, or contact sheets. `report` gets each outcome in order."""
    worlds = find_worlds([folder, *linked_worlds([folder], job.reading)])
    job.reading = replace(job.reading, folder=folder)
    writer = job.writer(cache(lambda: files_read_by(worlds, job.reading)))

    def render_all(work: Callable[[Any, Sink], Any], tasks: Sequence[Any]) -> Iterator[tuple[Path, Outcome[Any]]]:
        """Do the work for each world's task, and report and yield each outcome."""
        workers = 1 if context.is_started() else processes  # An OpenGL context does not survive a fork.
        outcomes = run_each(work, tasks, workers, progress, "Rendering")
        for world, (_, outcome) in zip(worlds, outcomes, strict=True):
            failure = f"{world}: {outcome.failure.splitlines()[0]}" if outcome.failure else outcome.failure
            report(replace(outcome, failure=failure))
            yield world, outcome

    if job.options.sheet and len(job.shots) > 1:
        raise CallError("a contact sheet of a folder shows each world at one time, with no turntable")
    job.check(job.form, None)
    counts = [len(job.shots)] * len(worlds)
    if job.shows_all_viewpoints:  # The files and the sheets are planned first, so each world has to be read twice.
        outcomes = run_each(partial(_count, job), worlds, processes, progress, "Reading")
        counts = [outcome.result or 1 for _, outcome in outcomes]
    if sheets := job.sheets(sum(counts), label_lines=_label_lines(worlds, job)):
        destination = job.destination(folder.resolve().name or "worlds")
        job.check(destination.form, sheets)
        cells = _labelled(folder, render_all(partial(_cells, job), worlds), counts)
        destination.write(FrameSequence(sheets.of(cells), sheets.count, sheets.size, 1), writer)
    else:
        destinations = _destinations(folder, worlds, job)
        plan = OutputPlan(writer)
        for destination, count in zip(destinations, counts, strict=True):
            for output in destination.outputs(count):
                plan.add(output)
        plan.check()
        for _ in render_all(partial(_files, job), list(zip(worlds, destinations, strict=True))):
            pass


def _destinations(folder: Path, worlds: list[Path], job: Job) -> list[Destination]:
    output = job.options.output or Path()
    if output == STDOUT or (not job.options.into_folder and output.suffix[1:].lower() in FORMATS):
        raise CallError("a folder of worlds needs a folder after -o, or --sheet to put them all in one picture")
    names = converted_names([world.relative_to(folder) for world in worlds], f".{job.form}")
    return [job.destination_in(output, world.with_name(name)) for world, name in names.items()]


def _label_lines(worlds: list[Path], job: Job) -> int:
    """Return 2 if any label on a sheet has a viewpoint or a size below the file's name, and else 1."""
    if not job.options.sheet:
        return 1
    settings = SettingsFinder()
    units = (settings.of(world).completing(job.run.parts).unit for world in worlds)
    return 2 if job.shows_all_viewpoints or any(units) else 1


def _labelled(folder: Path, outcomes: Iterable[tuple[Path, Outcome[Any]]], counts: list[int]) -> Iterator[Cell]:
    """Yield each world's cells under its name. A world that could not be drawn gets blank ones."""
    for (world, outcome), count in zip(outcomes, counts, strict=True):
        for cell in outcome.result or [Cell((), None)] * count:
            yield cell._replace(label=(str(world.relative_to(folder)), *cell.label))


def _count(job: Job, path: Path, sink: Sink) -> int:
    return job.count(load_world(path, sink, job.reading))


def _files(job: Job, task: tuple[Path, Destination], sink: Sink) -> None:
    job.render(*task, sink)


def _cells(job: Job, path: Path, sink: Sink) -> list[Cell]:
    pictures = job.pictures(load_world(path, sink, job.reading))
    cells = []
    for picture in pictures:
        label = f"{picture.viewpoint}  {picture.true_size}".strip()
        cells.append(Cell((label,), picture.image))
    return cells
