"""The size, triangles, volume and faults of each world under a folder."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from vrmltool.common.diagnostics import Diagnostic, Severity, Sink
from vrmltool.common.progress import Progress
from vrmltool.common.unpacked import with_known_paths
from vrmltool.files.batch import Outcome, run_each
from vrmltool.files.folders import find_worlds
from vrmltool.files.options import ReadOptions
from vrmltool.files.settings import SettingsFinder
from vrmltool.language.links.linked_worlds import linked_worlds
from vrmltool.model.loading import load_world
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions
from vrmltool.runtime.simulation.output.summary import summarise
from vrmltool.tools.lint.run import faults_of

DIGITS = 7  # VRML's numbers have no more.


@dataclass(frozen=True)
class Measurement:
    """One world of a library. The fields are the table's columns, and are None where they are not known."""

    file: str  # The path from the folder, with forward slashes.
    unit: str | None = None  # This is "mm" if the world's unit is stated. Lengths are otherwise in the file's own.
    size_x: float | None = None
    size_y: float | None = None
    size_z: float | None = None
    height: float | None = None  # The size along the axis that is up.
    triangles: int | None = None
    area: float | None = None
    closed: bool | None = None
    volume: float | None = None  # Only a closed model that was read in full has one.
    errors: int | None = None
    warnings: int | None = None
    faults: str = ""  # The codes of the faults, with blanks between them and the most frequent first.
    problem: str = ""  # Why the world was not measured, or what is missing from its figures.


def measure_worlds(
    path: Path,
    reading: ReadOptions,
    run: RunOptions,
    processes: int | None,
    progress: Progress,
    report: Callable[[Outcome[Any]], None],
) -> list[Measurement]:
    """Measure a world, or each under a folder. `report` gets each world's outcome, in order."""
    worlds = find_worlds([path, *linked_worlds([path], reading)])
    top = path if path.is_dir() else path.parent
    if path.is_dir():
        reading = replace(reading, folder=path)
        run = replace(run, parts=replace(run.parts, must_match=False))
    rows = []
    for world, outcome in run_each(partial(_measure, reading, run), worlds, processes, progress, "Measuring"):
        report(outcome.naming(world))
        if outcome.result is not None:
            columns = outcome.result
        else:
            columns = _fault_columns(outcome.diagnostics) if outcome.refusal else {}
        losses = (diagnostic.message for diagnostic in outcome.diagnostics if diagnostic.lost)
        problem = outcome.refusal.message if outcome.refusal else outcome.failure or next(losses, "")
        rows.append(Measurement(world.relative_to(top).as_posix(), **columns, problem=with_known_paths(problem)))
    return rows


def _measure(reading: ReadOptions, run: RunOptions, path: Path, sink: Sink) -> dict[str, Any]:
    with simulate(load_world(path, sink, reading), run) as simulation:
        summary = summarise(simulation)
        is_z_up = simulation.options.parts.is_z_up
    columns = {name: summary[name] for name in ("unit", "triangles", "closed")}
    columns["area"] = _rounded(summary["area"])
    if box := summary["box"]:
        x, y, z = (_rounded(high - low) for low, high in zip(box[:3], box[3:], strict=True))
        columns |= {"size_x": x, "size_y": y, "size_z": z, "height": z if is_z_up else y}
    if summary["closed"] and not any(diagnostic.lost for diagnostic in sink.diagnostics):
        columns["volume"] = _rounded(summary["volume"])
    return columns | _fault_columns(faults_of(path, SettingsFinder(), reading))


def _rounded(number: float) -> float:
    return float(f"{number:.{DIGITS}g}")


def _fault_columns(faults: list[Diagnostic]) -> dict[str, Any]:
    severities: Counter[Severity] = Counter()
    codes: Counter[str] = Counter()
    for fault in faults:
        severities[fault.severity] += fault.count
        codes[fault.code] += fault.count
    return {
        "errors": severities[Severity.ERROR],
        "warnings": severities[Severity.WARNING],
        "faults": " ".join(code for code, _ in codes.most_common()),
    }
