"""Every world runs for ten seconds, with each of its sensors clicked or dragged once and its events traced."""

import json

from tests.corpus.check import Check, Result
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.model.loading import ReadOptions, load_world
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import Click, Drag, RunOptions
from vrmltool.runtime.simulation.output.tracing import plain

SECONDS = 10
DRAGS = {"PlaneSensor": {"move": (0.5, 0.25)}, "CylinderSensor": {"turn": 1.0}, "SphereSensor": {"turn": (1, 1, 0, 1)}}


def exercise(world):
    """The number of sensors, and of events."""
    events = 0

    def listen(event):
        nonlocal events
        events += 1
        if isinstance(event.value, float | tuple):
            json.dumps(plain(event.value, repr), allow_nan=False)

    with simulate(world, RunOptions(camera="world"), listen) as simulation:
        sensors = simulation.clickable()
        pause = SECONDS / 2 / max(len(sensors), 1)
        for number, sensor in enumerate(sensors):
            assert simulation.names.find(simulation.names.label(sensor)) is sensor
            drag = DRAGS.get(sensor.kind.name)
            time = number * pause
            simulation.schedule(Drag(time, sensor, pause / 2, **drag) if drag else Click(time, sensor))
        simulation.advance(SECONDS)
    return len(sensors), events


def run(path, folder, scratch):
    sink = Sink()
    try:
        world = load_world(path, sink, ReadOptions(root=folder))
    except WorldError:
        return Result("refused at load")
    try:
        sensors, events = exercise(world)
    except WorldError as error:
        return Result("past a limit", str(error.diagnostic))
    if any(each.code == "script-error" for each in sink.diagnostics):
        return Result("with script errors")  # the check of scripts lists them
    return Result("clicked" if sensors else "with events" if events else "still")


CHECK = Check("simulation", run)
