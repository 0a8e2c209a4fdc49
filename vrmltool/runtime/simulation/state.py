"""The parts of a simulation that know nothing of Scripts. The Browser works on them, and runtime.py adds the rest."""

from collections.abc import Sequence

from vrmltool.language.scene import Node
from vrmltool.language.scene.graph import below
from vrmltool.language.scene.node import reachable
from vrmltool.language.schema import Trait
from vrmltool.model.loading import World
from vrmltool.model.snapshot import ViewBuilder
from vrmltool.runtime.simulation.events.listening import EventReporter, Listener
from vrmltool.runtime.simulation.events.wiring import Wiring
from vrmltool.runtime.simulation.lifecycle.registry import NodeRegistry, NodeSet
from vrmltool.runtime.simulation.my_avatar import MyAvatar
from vrmltool.runtime.simulation.names import Names
from vrmltool.runtime.simulation.navigation.matrices import WorldMatrices
from vrmltool.runtime.simulation.navigation.sensors import EnvironmentalSensors
from vrmltool.runtime.simulation.navigation.stacks import BindingStacks
from vrmltool.runtime.simulation.navigation.viewer import Viewer
from vrmltool.runtime.simulation.options import RunOptions
from vrmltool.runtime.simulation.selecting import focus_of, paints_of, selection_of
from vrmltool.runtime.simulation.timing.audio import AudioDurations
from vrmltool.runtime.simulation.timing.clock import Clock, nanoseconds
from vrmltool.runtime.simulation.timing.nodes import is_movie
from vrmltool.runtime.simulation.timing.scheduler import TimerScheduler


def viewpoints_of(world: World) -> list[Node]:
    """Return the Viewpoints in the order of the text, with those of Inlines."""
    return [node for node in reachable(world.scene.roots, below) if Trait.VIEWPOINT in node.kind.traits]


class RunState:
    """Holds the world, the clock, the routes, the viewer, the sensors and the timers of one run."""

    def __init__(self, world: World, options: RunOptions, listener: Listener | None) -> None:
        self.world = world
        self.options = options
        self.visitor = MyAvatar(options.visitor.name)
        self.names = Names(world.scene)
        selection = selection_of(options.parts, world.scene, self.names)
        focus = focus_of(options.look, options.parts.must_match, world.scene, self.names)
        paints = paints_of(options.look, options.parts.must_match, world.scene, self.names)
        request = options.camera_request
        self.views = ViewBuilder(world, request, lambda: self.timers.movie_times(), selection, focus, paints)
        self.clock = clock = Clock(options.epoch, options.step, nanoseconds(options.visitor.join))
        self.wiring = Wiring(world.limits)
        self.router = router = self.wiring.router
        self.registry = NodeRegistry(world, self.wiring, self.names)
        self.reporter = EventReporter(clock, self.registry, listener)
        self.matrices = WorldMatrices(self.views.hierarchy, self.registry, world.limits)
        self.stacks = BindingStacks(router, clock)
        self.viewer = Viewer(options.size, self.stacks, self.matrices, clock)
        self.environment = EnvironmentalSensors(self.views, router, clock, self.viewer)
        self.timers = TimerScheduler(router, clock, self._duration)
        self.pointing = NodeSet()  # The pointing-device sensors and the Anchors.
        self.new_world: Sequence[Node] | None = None  # These root nodes replace the world's when the cascade ends.
        self._audio = AudioDurations(world)

    @property
    def world_url(self) -> str:
        """The file's name alone, so that a run does not depend on where the world lies, and cannot learn it."""
        source = self.world.source
        return source.path.name if source.path else source.name

    def viewpoints(self) -> list[Node]:
        return viewpoints_of(self.world)

    def _duration(self, clip: Node) -> float:
        if is_movie(clip):
            return self.views.textures.duration(clip)
        return self._audio.duration(clip)
