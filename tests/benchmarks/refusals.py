"""Every command answers every excess within five seconds and one gigabyte."""

import tempfile
from pathlib import Path

from tests.benchmarks.measure import VRML, heading, measure, row, verdict
from tests.excesses import ALL, EXCESSES


def main(folder, runs, match):
    heading("Input", "Slowest command", "s", "Most MB", "Target")
    for excess in (each for each in EXCESSES if match in each.name):
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            world = excess.write(Path(scratch))
            costs = {name: measure([*VRML, *excess.arguments(name, world)], timeout=30) for name in ALL}
        slowest = max(costs, key=costs.get)
        seconds, memory = costs[slowest].seconds, max(cost.megabytes for cost in costs.values())
        clean = all(cost.status <= 2 and "Traceback" not in cost.output for cost in costs.values())
        row(excess.name, slowest, f"{seconds:.1f}", f"{memory:.0f}", verdict(clean and seconds <= 5 and memory <= 1000))
