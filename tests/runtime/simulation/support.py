from pytest import approx

from tests.support import load
from vrmltool.runtime.simulation import RunOptions, Simulation
from vrmltool.runtime.simulation.options import EPOCH
from vrmltool.runtime.simulation.scripts.interface import ScriptEngine

BOX = "Shape { geometry Box { } }"


class Run(Simulation):
    """A simulation of a text that keeps its events. `scripts` maps DEF names to subclasses of `Code`."""

    def __init__(self, text, *inputs, scripts=None, reading=None, listening=True, **options):
        self.events = []

        def engines(node, browser):
            return scripts[node.name](node, browser)

        world = load(text, reading)
        super().__init__(
            world, RunOptions(inputs=inputs, **options), engines, self.events.append if listening else None
        )

    def at(self, time, name):
        self.advance(time)
        return self.value(name)

    def sent(self, name, until=None):
        """The (time, value) of each event `NAME.event`."""
        if until is not None:
            self.advance(until)
        return [
            (event.time, event.value) for event in self.events if f"{self.names.label(event.node)}.{event.name}" == name
        ]

    def order(self, name):
        return [event.name for event in self.events if self.names.label(event.node) == name]


class Code(ScriptEngine):
    """Calls the method that is named after the eventIn."""

    def __init__(self, node, browser):
        self.node = node
        self.browser = browser

    def receive(self, name, value, timestamp):
        getattr(self, name)(value, timestamp)

    def emit(self, name, value):
        self.browser.emit(self.node, name, value)


def stamp(seconds):
    """A timestamp some seconds after load, give or take the microseconds between cascades."""
    return approx(EPOCH + seconds, abs=2e-5, rel=0)
