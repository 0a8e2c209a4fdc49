"""Joins the parts of a simulation, and orders their work within one moment (4.10.3).

A moment is a time since load in whole nanoseconds. Several cascades can happen at one moment. Between the moments that
are really run, the caller is shown a sample: the effect of timers and interpolators at the time asked for, which is
undone before the run goes on.
"""

from collections.abc import Callable, Sequence
from typing import Any

from vrmltool.language.scene import Node
from vrmltool.language.scene.graph import below
from vrmltool.language.scene.node import reachable
from vrmltool.language.schema import Trait, types_with
from vrmltool.model.loading import World
from vrmltool.model.snapshot import Camera, View, ViewBuilder
from vrmltool.model.snapshot.walk import Figure
from vrmltool.runtime.simulation.events.listening import EventReporter, Listener
from vrmltool.runtime.simulation.events.wiring import Behaviour, Wiring
from vrmltool.runtime.simulation.input.pointer import Pointer
from vrmltool.runtime.simulation.input.targeting import CLICKABLE
from vrmltool.runtime.simulation.lifecycle.registry import NodeManager, NodeRegistry, NodeSet
from vrmltool.runtime.simulation.my_avatar import MyAvatar
from vrmltool.runtime.simulation.names import Names
from vrmltool.runtime.simulation.navigation.matrices import WorldMatrices
from vrmltool.runtime.simulation.navigation.sensors import EnvironmentalSensors
from vrmltool.runtime.simulation.navigation.stacks import BindingStacks
from vrmltool.runtime.simulation.navigation.viewer import Viewer
from vrmltool.runtime.simulation.options import RunOptions
from vrmltool.runtime.simulation.scripts.browser import Browser
from vrmltool.runtime.simulation.scripts.browser_node import BROWSER, BrowserNode
from vrmltool.runtime.simulation.scripts.interface import EngineFactory
from vrmltool.runtime.simulation.scripts.manager import ScriptManager
from vrmltool.runtime.simulation.scripts.scene_queries import SCENE
from vrmltool.runtime.simulation.selecting import selection_of
from vrmltool.runtime.simulation.timing.audio import AudioDurations
from vrmltool.runtime.simulation.timing.clock import MICROSECOND, Clock, nanoseconds
from vrmltool.runtime.simulation.timing.nodes import is_movie
from vrmltool.runtime.simulation.timing.scheduler import TimerScheduler

MOST_FOLLOW_UPS = 8  # One cascade may cause this many more at its moment. The rest wait for the next tick.


def viewpoints_of(world: World) -> list[Node]:
    """Return the Viewpoints in the order of the text, with those of Inlines."""
    return [node for node in reachable(world.scene.roots, below) if Trait.VIEWPOINT in node.kind.traits]


class Runtime:
    """The shared state of a simulation's parts. `Simulation` is its public face."""

    def __init__(
        self, world: World, options: RunOptions, engines: EngineFactory | None, listener: Listener | None
    ) -> None:
        self.world = world
        self.options = options
        self.visitor = MyAvatar(options.visitor.name)
        self.names = Names(world.scene)
        selection = selection_of(options.parts, world.scene, self.names)
        self.views = ViewBuilder(world, options.camera_request, lambda: self.timers.movie_times(), selection)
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
        self.browser = Browser(self)
        self.scripts = ScriptManager(router, clock, self.browser, engines)
        self.pointer = Pointer(router, clock, lambda anchor: self.browser.load_url(anchor, anchor["url"]))
        self.pointing = NodeSet()
        self.browser_node = BrowserNode(self)
        self.needs_tick = False  # Whether sensors, timers or Scripts have work left for the next tick.

        router.listener = self.reporter.sent if listener else None
        self.timers.every_cycle = listener is not None
        self.timers.every_tick = options.every_tick
        self._audio = AudioDurations(world)
        self._stamp = 0  # This cascade's timestamp, as a moment.
        self._next_stamp = 0  # The least that the next cascade's timestamp may be.
        self._sensors_key: tuple[Any, ...] = ()
        self._timers_key: tuple[Any, ...] = ()
        self._framed = False
        self._new_world: Sequence[Node] | None = None
        self._assign_types()

    def _assign_types(self) -> None:
        """Fill the one table that says which part manages the nodes of a type, and which handles their eventIns."""
        parts: list[tuple[Sequence[str], NodeManager | None, Behaviour | None]] = [
            (types_with(Trait.TIME_DEPENDENT), self.timers, self.timers.behaviour),
            (types_with(Trait.BINDABLE), self.stacks, self.stacks.behaviour),
            (types_with(*CLICKABLE), self.pointing, self.pointer.behaviour),
            (types_with(Trait.REGION_SENSOR), self.environment.regions, None),
            (["Collision"], self.environment.collisions, None),
            (types_with(Trait.SCRIPT), self.scripts, self.scripts.behaviour),
            (["Sound"], self.reporter.sounds, None),
            (types_with(Trait.INLINE), None, self.registry.inline_behaviour),
            ([BROWSER.name], None, self.browser_node.behaviour),
            ([SCENE.name], None, self.browser.queries.behaviour),
        ]
        self.registry.managers = {name: manager for names, manager, _ in parts for name in names if manager is not None}
        self.wiring.behaviours = {name: behaviour for names, _, behaviour in parts for name in names if behaviour}
        self.wiring.node_behaviour = self.registry.node_behaviour

    def load(self, viewpoint: Node | None) -> None:
        """Initialize the Scripts, bind the first bindable nodes, and let the sensors find their state."""
        self.registry.load(self.world.scene)
        self.stacks.bind_first(self.world.scene, viewpoint)
        for _ in range(1 + MOST_FOLLOW_UPS):
            self._begin_cascade()
            self.scripts.resume()
            self._deliver(timers=False)
            if not self.scripts.has_deferred:
                break
        self.cascade(self.stacks.announce)

    def wake(self, moment: int, *, observed_now: bool) -> None:
        """Begin a moment with the events of the timers that are due, or of all if the scene may be observed."""
        self.freeze_framing()
        self.clock.now = moment
        if not observed_now and (self.scripts.all or self.environment.has_sensors or self.stacks.routed):
            moving = self.viewer.heading is not None or self.browser_node.needs_ticks
            observed_now = self.needs_tick or moving or self.timers.is_observable()
        self.cascade(lambda: self.timers.wake(everything=observed_now))

    def cascade(self, start: Callable[[], None]) -> None:
        """Run the events that `start` sends, and then any cascades that those call for at the same moment."""
        for follow_up in range(1 + MOST_FOLLOW_UPS):
            self._begin_cascade()
            self.timers.resume()
            self.scripts.resume()
            if not follow_up:
                start()
            self._deliver()
            self._refresh_sensors()
            sensed = self.router.events
            self.environment.sense()
            self.browser_node.sense()
            self._deliver()
            # The sensors' own events may have moved what they watch.
            self.needs_tick = bool(self.timers.deferred or self.scripts.has_deferred) or self.router.events != sensed
            if not self.needs_tick:
                break
        self.plan()

    def sample(self, moment: int) -> None:
        """Show the timers and interpolators at a moment, until `router.undo_sample`."""
        if moment > self.clock.now and self.timers.running:
            self.freeze_framing()
        self.clock.now = moment
        self.clock.timestamp = self.clock.absolute(max(moment, self._next_stamp - MICROSECOND))
        self.router.begin_cascade()
        self.router.begin_sample()
        self.timers.sample()
        self.router.drain()
        if self.timers.ticking or self.viewer.heading:
            self.environment.sense(sampling=True)
            self.browser_node.sense(sampling=True)
            self.router.drain()

    def plan(self) -> None:
        """Work out again which ticks can be skipped, if anything that decides it has changed."""
        self._refresh_sensors()
        state = self._sensors_key, self.timers.revision
        if state != self._timers_key:
            self._timers_key = state
            followed = self.viewer.moved_by() if self.browser_node.follows_viewer else ()
            self.timers.find_observed(self.environment.watched.union(followed))

    def replace_world(self, nodes: Sequence[Node]) -> None:
        self._new_world = list(nodes)

    def freeze_framing(self) -> None:
        """Frame the scene as it is at load. That needs every mesh, so it is put off until just before a change."""
        if not self._framed:
            self._framed = True
            self.registry.check_size()
            self.views.freeze_framing(self.stacks.bound)

    def viewpoints(self) -> list[Node]:
        return viewpoints_of(self.world)

    def camera(self) -> Camera:
        self.freeze_framing()
        return self.views.camera(self.stacks.bound, self.viewer.eye() if self.viewer.has_moved else None)

    def view(self, camera: Camera, avatars: Sequence[Figure] = ()) -> View:
        self.registry.check_size()
        return self.views.view(self.stacks.bound._replace(navigation=self.stacks.navigation_info), camera, avatars)

    def _begin_cascade(self) -> None:
        self._stamp = max(self.clock.now, self._next_stamp)
        self.clock.timestamp = self.clock.absolute(self._stamp)
        self.router.begin_cascade()

    def _deliver(self, *, timers: bool = True) -> None:
        """Repeat the steps of 4.10.3 until none of them has anything left to do."""
        router, scripts = self.router, self.scripts
        while True:
            router.drain()
            if timers and self.timers.update_state():
                continue
            if self._new_world is not None:
                self._enter_new_world(self._new_world)
            elif not (scripts.waiting or self.registry.waiting):
                break
            self.registry.finish_cascade()
            scripts.shut_down()
            scripts.events_processed()
            scripts.initialize()
            # These calls come after the cascade, so their own events already take the routes that they have changed.
            self.registry.apply_route_changes()
        if router.events:
            self._next_stamp = self._stamp + MICROSECOND

    def _enter_new_world(self, nodes: Sequence[Node]) -> None:
        self._new_world = None
        self.registry.replace_roots(nodes)
        self.registry.finish_cascade()
        self.stacks.bind_among(nodes)
        self.stacks.announce()

    def _refresh_sensors(self) -> None:
        """Tell the environmental sensors if the hierarchy, the routes or the bound Viewpoint have changed."""
        environment = self.environment
        hierarchy = self.registry.revision, environment.regions.revision, environment.collisions.revision
        state = hierarchy, self.router.revision, self.stacks.top("Viewpoint"), self.viewer.has_moved
        if state != self._sensors_key:
            self._sensors_key = state
            if environment.collisions:
                self.registry.check_size()
            environment.refresh()
            self.browser_node.refresh()

    def _duration(self, clip: Node) -> float:
        return (self.views.textures if is_movie(clip) else self._audio).duration(clip)
