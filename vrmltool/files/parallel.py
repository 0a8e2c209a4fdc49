"""Running one job for each file in worker processes, one for each core."""

import io
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from vrmltool.common.diagnostics import CallError
from vrmltool.common.unpacked import Unpacked, adopt_archives, open_archives
from vrmltool.files.writing import abandon_writes

Job = TypeVar("Job")
Result = TypeVar("Result")

LARGEST_BATCH = 16
BATCHES_PER_PROCESS = 8
MOST_PROCESSES = 61 if sys.platform == "win32" else sys.maxsize  # ProcessPoolExecutor refuses more on Windows.


def each_in_parallel(
    work: Callable[[Job], Result], jobs: Sequence[Job], processes: int | None = None
) -> Iterator[Result]:
    """The result of `work` for each job, in order. `work`, the jobs and the results have to pickle."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    processes = min(processes or cores, len(jobs), MOST_PROCESSES)
    if processes <= 1:
        yield from map(work, jobs)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    size = max(1, min(LARGEST_BATCH, len(jobs) // (processes * BATCHES_PER_PROCESS)))
    batches = [jobs[start : start + size] for start in range(0, len(jobs), size)]
    pool = ProcessPoolExecutor(processes, initializer=start_worker, initargs=(open_archives(),))
    try:
        # `pool.map` cancels its futures from this thread when a signal unwinds it. That races with the pool's own
        # thread, which then prints a traceback under Python 3.11. `shutdown` leaves the cancelling to that thread.
        futures = deque(pool.submit(_do_batch, work, batch) for batch in batches)
        while futures:
            yield from futures.popleft().result()
    except BrokenProcessPool:
        raise CallError("a worker process died, perhaps for lack of memory; try --jobs 1") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _do_batch(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    return [work(job) for job in jobs]


def stop_workers() -> None:
    """End every worker of this process. Each removes the file that it was writing."""
    if multiprocessing := sys.modules.get("multiprocessing"):
        for worker in multiprocessing.active_children():
            worker.terminate()


def start_worker(archives: Sequence[Unpacked] = ()) -> None:
    adopt_archives(archives)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C, and then stops its workers.
    signal.signal(signal.SIGTERM, exit_at_once)
    threading.Thread(target=_stop_with_parent, daemon=True).start()


def exit_at_once(number: int, _frame: object = None) -> None:
    """End this process as the signal would, but with no half-written file left."""
    abandon_writes()
    os._exit(128 + number)


def _stop_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        _stop_this_process()


def take_standard_input() -> int:
    """Move standard input to a new descriptor, which is returned, and leave an empty one for the workers to inherit.

    On Windows a worker would hang at start-up if it inherited a pipe that we are blocked on (CPython gh-78961).
    """
    if sys.stdin is None:
        raise CallError("standard input is closed")
    descriptor = os.dup(sys.stdin.fileno())
    with Path(os.devnull).open("rb") as empty:
        os.dup2(empty.fileno(), sys.stdin.fileno())
    return descriptor


def stop_when_input_ends() -> None:
    """Stop this process at the end of standard input, which comes at the latest when the program that feeds it ends."""
    descriptor = take_standard_input()

    def wait() -> None:
        while os.read(descriptor, io.DEFAULT_BUFFER_SIZE):
            pass
        _stop_this_process()

    threading.Thread(target=wait, daemon=True).start()


def _stop_this_process() -> None:
    if sys.platform == "win32":  # There, the signal would give no chance to remove a half-written file.
        exit_at_once(signal.SIGTERM)
    os.kill(os.getpid(), signal.SIGTERM)
