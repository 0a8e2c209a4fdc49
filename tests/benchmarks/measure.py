"""The wall time, processor time and peak memory of a whole process."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

VRML = [sys.executable, "-m", "vrmltool"]
VERDICTS = []


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    status: int
    output: str  # the end of stderr, and of stdout if that was kept
    processor_seconds: float = 0


def measure(command, *, runs=1, timeout=600, keep_stdout=False):
    """The best of several runs."""
    return min(_once([str(word) for word in command], timeout, keep_stdout) for _ in range(runs))


def _once(command, timeout, keep_stdout):
    # GNU time is a small parent: a child forked from this process would start with this process's peak.
    with tempfile.TemporaryDirectory() as folder:
        peak = Path(folder, "peak")
        started = time.perf_counter()
        ran = subprocess.run(
            ["/usr/bin/time", "-q", "-f", "%M %U %S", "-o", peak, "timeout", str(timeout), *command],
            stdout=subprocess.PIPE if keep_stdout else subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        seconds = time.perf_counter() - started
        output = ((ran.stdout or b"")[-2000:] + ran.stderr[-2000:]).decode(errors="replace")
        kilobytes, user, system = map(float, peak.read_text().split())
        return Cost(seconds, kilobytes / 1000, ran.returncode, output, user + system)


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells):
    print()
    row(*cells)
    print("|" + "---|" * len(cells))


def verdict(holds):
    """The cell for a target. A miss also makes the benchmark exit 1."""
    VERDICTS.append(bool(holds))
    return "holds" if holds else "**missed**"
