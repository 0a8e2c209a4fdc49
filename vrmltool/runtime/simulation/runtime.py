"""Joins the parts of a simulation, and orders their work within one moment (4.10.3).

A moment is a time since load in whole nanoseconds. Several cascades can happen at one moment. Between the moments that
are really run, the caller is shown a sample: the effect of timers and interpolators at the time asked for, which is
undone before the run goes on.
"""

from collections.abc import Callable, Sequence
from typing import Any

from vrmltool.language.scene import Node
from vrmltool.language.schema import Trait, types_with
from vrmltool.model.loading import World
from vrmltool.model.snapshot import Camera, View
from vrmltool.model.snapshot.walk import Figure
from vrmltool.runtime.simulation.events.listening import Listener
from vrmltool.runtime.simulation.events.wiring import Behaviour
from vrmltool.runtime.simulation.input.pointer import Pointer
from vrmltool.runtime.simulation.input.targeting import CLICKABLE
from vrmltool.runtime.simulation.lifecycle.registry import NodeManager
from vrmltool.runtime.simulation.options import RunOptions
from vrmltool.runtime.simulation.scripts.browser import Browser
from vrmltool.runtime.simulation.scripts.browser_node import BROWSER, BrowserNode
from vrmltool.runtime.simulation.scripts.interface import EngineFactory
from vrmltool.runtime.simulation.scripts.manager import ScriptManager
from vrmltool.runtime.simulation.scripts.scene_queries import SCENE
from vrmltool.runtime.simulation.state import RunState
from vrmltool.runtime.simulation.timing.clock import MICROSECOND

MOST_FOLLOW_UPS = 8  # One cascade may cause this many more at its moment. The rest wait for the next tick.


class Runtime(RunState):
    """Adds the Scripts and the pointer to a run's state, and runs its cascades. `Simulation` is its public face."""

    def __init__(
        self, world: World, options: RunOptions, engines: EngineFactory | None, listener: Listener | None
    ) -> None:
        super().__init__(world, options, listener)
        router, clock = self.router, self.clock
        self.browser_node = BrowserNode(self)
        self.browser = Browser(self, self.browser_node, self._emit_from_script)
        self.scripts = ScriptManager(router, clock, self.browser, engines)
        self.pointer = Pointer(router, clock, lambda anchor: self.browser.load_url(anchor, anchor["url"]))
        self.needs_tick = False  # Whether sensors, timers or Scripts have work left for the next tick.

        router.listener = self.reporter.sent if listener else None
        self.timers.every_cycle = listener is not None
        self.timers.every_tick = options.every_tick
        self._stamp = 0  # This cascade's timestamp, as a moment.
        self._next_stamp = 0  # The least that the next cascade's timestamp may be.
        self._sensors_key: tuple[Any, ...] = ()
        self._timers_key: tuple[Any, ...] = ()
        self._framed = False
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
        for type_names, manager, behaviour in parts:
            for name in type_names:
                if manager is not None:
                    self.registry.managers[name] = manager
                if behaviour is not None:
                    self.wiring.behaviours[name] = behaviour
        self.wiring.node_behaviour = self.registry.node_behaviour

    def load(self, viewpoint: Node | None) -> None:
        """Initialize the Scripts, bind the first bindable nodes, and let the sensors find their state."""
        self.registry.load(self.world.scene)
        self.stacks.bind_first(self.world.scene, viewpoint)
        if self.options.camera != "world":
            self.stacks.bind_wrapped(self.world.scene)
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
            # 1. Send the events that were put off, and those that start the cascade.
            self.timers.resume()
            self.scripts.resume()
            if not follow_up:
                start()
            self._deliver()
            # 2. Let the sensors react to what has changed.
            self._refresh_sensors()
            events_before_sensing = self.router.events
            self.environment.sense()
            self.browser_node.sense()
            self._deliver()
            # 3. Go on if work is left. The sensors' own events may have moved what they watch.
            has_deferred = bool(self.timers.deferred or self.scripts.has_deferred)
            self.needs_tick = has_deferred or self.router.events != events_before_sensing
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
            moving_viewer = self.viewer.moved_by() if self.browser_node.follows_viewer else ()
            self.timers.find_observed(self.environment.watched.union(moving_viewer))

    def freeze_framing(self) -> None:
        """Frame the scene as it is at load. That needs every mesh, so it is put off until just before a change."""
        if not self._framed:
            self._framed = True
            self.registry.check_size()
            self.views.freeze_framing(self.stacks.bound)

    def thaw_framing(self) -> None:
        """Let the scene count as loaded in its present state, so that it is framed as it now is."""
        self._framed = False
        self.views.thaw_framing()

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
            if self.new_world is not None:
                self._enter_new_world(self.new_world)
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
        self.new_world = None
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

    def _emit_from_script(self, script: Node, name: str, value: Any) -> None:
        """Pass a Script's event to the manager, which is made after the Browser that calls this."""
        self.scripts.emit(script, name, value)
