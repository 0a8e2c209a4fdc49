"""What the functions that take a folder share: its archive, and what became of each file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vrmltool.api.world import warning_of_losses
from vrmltool.common.diagnostics import CallError, Sink
from vrmltool.common.limits import Limits
from vrmltool.common.unpacked import with_known_paths
from vrmltool.files.archives import as_folder
from vrmltool.files.archives.naming import with_known_files
from vrmltool.files.batch import Outcome
from vrmltool.files.outputs import refuse


@contextmanager
def folder_run(path: Path, limits: Limits) -> Iterator[tuple[Path, Callable[[Outcome[Any]], None]]]:
    """Yield the path, unpacked if it is an archive, and a function that takes each file's outcome.

    Afterwards each loss gives a LossWarning, and one CallError names the files for which the call itself failed.
    """
    sink = Sink()
    failures = []

    def report(outcome: Outcome[Any]) -> None:
        for diagnostic in outcome.diagnostics:
            if diagnostic.lost:
                sink.add(with_known_files(diagnostic))
        if outcome.failure:
            failures.append(with_known_paths(outcome.failure))

    if not path.exists():
        raise CallError(f"there is no {path}")
    with warning_of_losses(sink), as_folder(path, limits, sink) as folder:
        yield folder, report
    refuse(failures)
