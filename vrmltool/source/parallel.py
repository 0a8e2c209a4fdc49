"""One job for each file, over all cores."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from vrmltool.diagnostics import CallError

Job = TypeVar("Job")
Result = TypeVar("Result")

LARGEST_BATCH = 16
BATCHES_PER_PROCESS = 8


def each_in_parallel(
    work: Callable[[Job], Result], jobs: Sequence[Job], processes: int | None = None
) -> Iterator[Result]:
    """The results in the order of the jobs. `work`, the jobs and the results have to pickle."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    processes = min(processes or cores, len(jobs))
    if processes <= 1:
        yield from map(work, jobs)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    batch = max(1, min(LARGEST_BATCH, len(jobs) // (processes * BATCHES_PER_PROCESS)))
    # Ctrl-C is the parent's to handle: a worker finishes its file, and so leaves nothing half written.
    pool = ProcessPoolExecutor(processes, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN))
    try:
        yield from pool.map(work, jobs, chunksize=batch)
    except BrokenProcessPool:
        raise CallError("a worker process died, perhaps for lack of memory; try --jobs 1") from None
    finally:
        pool.shutdown(cancel_futures=True)
