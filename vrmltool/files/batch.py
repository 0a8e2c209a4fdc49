"""A folder run: the same work for each of many files, over all cores, going on past one that fails."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Generic

from vrmltool.common.diagnostics import CallError, Diagnostic, SetupError, Sink, WorldError
from vrmltool.common.progress import Progress, no_progress
from vrmltool.files.parallel import Job, Result, each_in_parallel


@dataclass(frozen=True)
class Outcome(Generic[Result]):
    """What became of one file. There is no result if it was refused or the work failed."""

    result: Result | None
    diagnostics: list[Diagnostic]
    refusal: Diagnostic | None = None  # The world is not VRML, or is past a limit. It is among the diagnostics too.
    failure: str | None = None  # The call does not fit this world, or its output cannot be written.

    @property
    def is_incomplete(self) -> bool:
        return any(diagnostic.lost for diagnostic in self.diagnostics)

    def naming(self, file: Path) -> "Outcome[Result]":
        """The outcome with the file's path before its failure, which unlike a diagnostic has no location."""
        return replace(self, failure=f"{file}: {self.failure}") if self.failure else self


def run_each(
    work: Callable[[Job, Sink], Result],
    jobs: Sequence[Job],
    processes: int | None = None,
    progress: Progress = no_progress,
    label: str = "",
) -> Iterator[tuple[Job, Outcome[Result]]]:
    """Each job with its outcome, in order. `work`, the jobs and the results have to pickle."""
    outcomes = each_in_parallel(partial(_attempt, work), jobs, processes)
    return zip(jobs, progress(outcomes, len(jobs), label), strict=True)


def _attempt(work: Callable[[Job, Sink], Result], job: Job) -> Outcome[Result]:
    sink = Sink()
    try:
        result = work(job, sink)
    except SetupError:
        raise
    except WorldError as error:
        sink.add(error.diagnostic)
        return Outcome(None, sink.diagnostics, refusal=error.diagnostic)
    except (CallError, MemoryError) as error:
        return Outcome(None, sink.diagnostics, failure=str(error) or "out of memory")
    return Outcome(result, sink.diagnostics)
