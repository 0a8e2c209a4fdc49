"""Running a small world with its Scripts."""

from dataclasses import dataclass

from tests.support import load
from vrmltool.common.limits import Limits
from vrmltool.model.loading import ReadOptions
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import Click, RunOptions, Simulation


@dataclass
class Run:
    simulation: Simulation
    events: list

    def __getitem__(self, name):
        return self.simulation.value(name)

    def sent(self, name):
        return [event.value for event in self.events if event.name == name]

    @property
    def printed(self):
        return self.sent("print")

    @property
    def sink(self):
        return self.simulation.world.sink

    @property
    def diagnostics(self):
        return self.sink.diagnostics

    @property
    def codes(self):
        return [diagnostic.code for diagnostic in self.diagnostics]


def run(world, until=0, *, clicks=(), limits=None, **options):
    """`world` is a text or a Path, and each click a (time, target)."""
    events = []
    loaded = load(world, ReadOptions(limits=Limits(**limits or {})))
    inputs = (*options.pop("inputs", ()), *(Click(*click) for click in clicks))
    with simulate(loaded, RunOptions(times=(until,), inputs=inputs, **options), events.append) as simulation:
        simulation.advance(until)
    return Run(simulation, events)


def script(code, interface="", name="S"):
    return f'DEF {name} Script {{ {interface} url "javascript: {code}" }}\n'


def initializing(code, interface="", before="", **options):
    """The run of a Script whose initialize() is `code`."""
    return run(before + "\n" + script(f"function initialize() {{ {code} }}", interface), **options)
