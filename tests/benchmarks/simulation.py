"""An hour against a second, and a thousand animated Transforms against real time."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.measure import VRML, heading, measure, row, verdict
from tests.support import load, write_world
from vrmltool.runtime.simulation import RunOptions, Simulation

PARTS, SECONDS = 1000, 5


def animated(parts):
    """Each Transform has a timer of its own, and moves and turns."""
    return "".join(
        f"""DEF X{n} Transform {{ children Shape {{ geometry Box {{ }} }} }}
DEF T{n} TimeSensor {{ loop TRUE cycleInterval {1 + n / 100} }}
DEF P{n} PositionInterpolator {{ key [ 0 0.5 1 ] keyValue [ {n} 0 0, {n} 2 0, {n} 0 0 ] }}
DEF O{n} OrientationInterpolator {{ key [ 0 0.5 1 ] keyValue [ 0 1 0 1, 1 0 0 2, 0 1 0 1 ] }}
ROUTE T{n}.fraction_changed TO P{n}.set_fraction  ROUTE P{n}.value_changed TO X{n}.set_translation
ROUTE T{n}.fraction_changed TO O{n}.set_fraction  ROUTE O{n}.value_changed TO X{n}.set_rotation
"""
        for n in range(parts)
    )


def hour_against_second(folder, runs):
    world = write_world(folder / "animated.wrl", animated(PARTS))
    command = [*VRML, "trace", world, "--watch", "X7.translation", "--time"]
    second, hour = (measure([*command, seconds], runs=runs) for seconds in (1, 3600))
    assert second.status == hour.status == 0, hour.output
    return hour.seconds / second.seconds


def against_real_time():
    """With every tick forced, for this world would need none."""
    simulation = Simulation(load(animated(PARTS)), RunOptions(every_tick=True, camera="world"))
    started = time.process_time()
    simulation.advance(SECONDS)
    return (time.process_time() - started) / SECONDS


def main(folder, runs=3, match=""):
    heading("Simulation", "Ratio", "At most", "")
    for name, ratio, most in (
        ("--time 3600 against --time 1", lambda: hour_against_second(folder, runs), 2),
        (f"{PARTS:,} animated Transforms against real time", lambda: min(against_real_time() for _ in range(runs)), 1),
    ):
        if match in name:
            found = ratio()
            row(name, f"{found:.2f}", most, verdict(found <= most))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
