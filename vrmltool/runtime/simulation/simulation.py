"""The Simulation, through which a caller runs a world, gives it input and reads its state."""

import heapq
import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import numpy as np

from vrmltool.common.diagnostics import CallError, quoted
from vrmltool.files.settings import SettingsFinder
from vrmltool.language.scene import Node
from vrmltool.language.scene.coercion import coerce
from vrmltool.language.schema import Trait
from vrmltool.model.loading import World
from vrmltool.model.snapshot import BoundNodes, Camera, View
from vrmltool.model.snapshot.walk import Figure
from vrmltool.runtime.room import Message
from vrmltool.runtime.simulation.events.listening import Listener
from vrmltool.runtime.simulation.input.player import InputPlayer, Playback
from vrmltool.runtime.simulation.lifecycle.collector import GarbageCollector
from vrmltool.runtime.simulation.names import wrong_name
from vrmltool.runtime.simulation.options import Click, Input, RunOptions, Say, Target, Waypoint, check_time
from vrmltool.runtime.simulation.runtime import Runtime
from vrmltool.runtime.simulation.scripts.browser import event_in
from vrmltool.runtime.simulation.scripts.interface import EngineFactory
from vrmltool.runtime.simulation.sharing.offline import OfflineRoom
from vrmltool.runtime.simulation.sharing.presence import Presence
from vrmltool.runtime.simulation.timing.clock import SECOND, nanoseconds


class Simulation:
    """A running world. It loads at time 0, only goes forward, and changes the world's own nodes.

    Use it in a `with`, or call `close`, to shut its Scripts down. Methods raise CallError for a wrong name, and
    WorldError where the world goes past a limit. `options.parts` has the unit and the axis of the world's settings
    file, unless the caller stated others.
    """

    def __init__(
        self,
        world: World,
        options: RunOptions | None = None,
        engines: EngineFactory | None = None,
        listener: Listener | None = None,
        room: OfflineRoom | None = None,
    ) -> None:
        """With a `room` that it shares, the caller advances to time 0 once all its simulations are loaded."""
        self.world = world
        options = options or RunOptions()
        settings = SettingsFinder().of(world.source.path or Path(world.source.name))
        self.options = options = replace(options, parts=settings.completing(options.parts))
        self._runtime = runtime = Runtime(world, options, engines, listener)
        self.cleanup = runtime.browser.cleanup  # This stack is closed with the simulation.
        self.room = room or OfflineRoom()
        self.views = runtime.views
        self.names = runtime.names
        self._clock = runtime.clock
        self.tick_after: Callable[[int], int] = runtime.clock.tick_after
        self._inputs = InputPlayer(runtime)
        self._queue: list[tuple[int, int, Playback]] = []  # A heap of scheduled inputs.
        self._order = itertools.count()
        self._moments = 0
        last_asked = max(options.times, default=0)
        try:
            self.presence = Presence(runtime, partial(self.room.send, self), settings.share)
            self.room.add(self, options.visitor, is_expected=self.presence.has_use)
            with np.errstate(all="ignore"):
                runtime.load(None if options.viewpoint is None else self.find_viewpoint(options.viewpoint))
            self._collector = GarbageCollector(runtime)
            for entry in options.own_inputs:
                # A Script may yet make the node that an input names.
                self.schedule(entry, check=not runtime.scripts.all or entry.time > last_asked)
            if room is None:
                self.advance(0)
        except BaseException:
            self.cleanup.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        if error is None:
            self.close()
        else:
            self.cleanup.close()

    def close(self) -> None:
        """Shut the Scripts down. The events that they send meanwhile are not delivered."""
        with self.cleanup:
            self._runtime.scripts.close()

    def while_scripts_run(self, work: Callable[[float], None]) -> None:
        """Have `work` fill the waits for Scripts. It gets the seconds that it may use, and must leave the run alone."""
        self._runtime.browser.put_off_work = work

    @property
    def time(self) -> float:
        """Seconds since load."""
        return self.room.now / SECOND

    @property
    def timestamp(self) -> float:
        """The time as the world has it: seconds since 1970."""
        return self._clock.absolute(self._clock.now)

    @property
    def bound(self) -> BoundNodes:
        return self._runtime.stacks.bound

    @property
    def structure_revision(self) -> int:
        """A number that grows when any node gains or loses children."""
        return self._runtime.registry.revision

    def advance(self, time: float) -> None:
        """Run to a time, in seconds since load. Stops on the way make no difference to what follows."""
        check_time(time)
        self.room.advance(nanoseconds(time))

    def step(self, seconds: float | None = None) -> None:
        """Advance by some seconds, or to the next tick."""
        if seconds is None:
            self.advance(self._clock.tick_after(self.room.now) / SECOND)
        else:
            self.advance(self.time + seconds)

    def camera(self) -> Camera:
        with np.errstate(all="ignore"):
            return self._runtime.camera()

    def camera_at(self, viewpoint: Node) -> Camera:
        """Return the camera of a Viewpoint, whether or not it is bound."""
        with np.errstate(all="ignore"):
            return self._runtime.viewer.at(viewpoint)

    def view(self, camera: Camera | None = None) -> View:
        """Take a snapshot of this moment, through the run's own camera unless another is given."""
        with self.views.unchanging():
            camera = camera or self.camera()
            return self._runtime.view(camera, self.avatars(camera))

    def avatars(self, camera: Camera) -> list[Figure]:
        """Return what this visitor sees of the others."""
        return self.room.figures_for(self, camera)

    def value(self, name: str) -> Any:
        """Return the value of `NAME.field`, or the latest event of an eventOut."""
        node, spec = self.names.field(name)
        return self.read(node, spec.name)

    def read(self, node: Node, name: str) -> Any:
        return self._runtime.browser.read(node, name)

    def clickable(self) -> list[Node]:
        """Return the pointing-device sensors and the Anchors."""
        return self._inputs.clickable()

    def viewpoints(self) -> list[Node]:
        """Return the Viewpoints in the order of the text, with those of Inlines. Options number them from 1."""
        return self._runtime.viewpoints()

    def schedule(self, entry: Input, *, check: bool = True) -> None:
        """Plan an input for now or later. It happens in `advance`."""
        if entry.visitor not in (None, self.options.visitor.name):
            self.room.simulation_of(str(entry.visitor)).schedule(entry, check=check)
            return
        check_time(entry.time)
        if nanoseconds(entry.time) < self._clock.now:
            raise CallError(f"the simulation is at time {self.time:g}, so nothing can happen at {entry.time:g}")
        if isinstance(entry, Say):
            self.room.expect(self)
            playback = self.presence.saying(entry.text)
        else:
            playback = self._inputs.perform(entry)
            if check:
                self._inputs.check(entry)
        if isinstance(entry, Waypoint):
            self._runtime.viewer.plan(entry)
        heapq.heappush(self._queue, (nanoseconds(entry.time), next(self._order), playback))

    def pose(self) -> Message:
        """Return the viewer's position and heading, as a room's messages hold them."""
        return self.presence.pose()

    def expect_message(self, moment: int, message: Message) -> None:
        """Plan the arrival of a message from the room."""
        if self.presence.wants(message):
            heapq.heappush(self._queue, (moment, next(self._order), self.presence.playback(message)))

    def perform(self, entry: Input) -> None:
        """Plan an input, and run what is due now."""
        self.schedule(entry)
        self.advance(self.time)

    def click(self, target: Target) -> None:
        """Click now on a node, a name or a pixel."""
        self.perform(Click(self.time, target))

    def send(self, node: Node | str, event: str, value: Any) -> None:
        """Send a Python value to an eventIn, now. Raises TypeError or ValueError if it does not fit."""
        checked = coerce(value, event_in(self._node(node), event))

        def post() -> None:
            if isinstance(node, str):
                self._inputs.unshare(node)
            self._runtime.browser.post(self._node(node), event, checked)

        self._cascade_now(post)

    def sync(self) -> None:
        """Pick up the nodes, routes, and fields of timers and Scripts that a program has changed without events.

        This takes a walk of the scene. If nothing has changed, the call makes no difference to the run.
        """
        runtime = self._runtime
        runtime.stacks.exclude_new()
        runtime.registry.sync()
        runtime.stacks.bind_first(self.world.scene)
        self.sync_values()

    def sync_values(self) -> None:
        """Do as `sync`, without its walk, if only fields that hold no nodes have changed."""
        runtime = self._runtime
        runtime.scripts.sync()
        if runtime.timers.sync() or runtime.scripts.waiting or runtime.registry.waiting or runtime.stacks.waiting:
            self._cascade_now(runtime.stacks.announce)
        runtime.plan()
        runtime.needs_tick |= runtime.environment.has_sensors or runtime.browser_node.follows_viewer

    def _node(self, node: Node | str) -> Node:
        return self.names.node(node) if isinstance(node, str) else node

    def _cascade_now(self, start: Callable[[], None]) -> None:
        with self.without_sample(self._clock.now):
            self._runtime.wake(self._clock.now, observed_now=True)
            self._runtime.cascade(start)

    @contextmanager
    def without_sample(self, goal: int) -> Iterator[None]:
        """Undo the sample that the caller was shown, run the block, and then sample the moment `goal`."""
        self._runtime.router.undo_sample()
        with np.errstate(all="ignore"):  # A flat or huge coordinate system gives numbers that the sensors drop.
            yield
            self._runtime.scripts.catch_up()
            self._runtime.sample(max(goal, self._clock.start))

    def next_moment(self) -> int | None:
        """Return the next moment at which anything observable happens, or None if nothing ever will."""
        runtime = self._runtime
        environment = runtime.environment
        moments = [runtime.timers.next_moment(), self._queue[0][0] if self._queue else None, environment.crossing]
        senses_motion = (environment.has_sensors and runtime.viewer.heading) or runtime.browser_node.needs_ticks
        if runtime.timers.ticking or runtime.needs_tick or senses_motion:
            moments.append(self._clock.tick_after(self._clock.now))
        return min((moment for moment in moments if moment is not None), default=None)

    def run(self, moment: int) -> None:
        """Do what is due at the next moment. Only the room calls this, inside `without_sample`."""
        self._moments += 1
        self.world.limits.check("ticks", self._moments, self.world.source.place(), "the number of ticks")
        runtime, queue = self._runtime, self._queue
        has_input = bool(queue) and queue[0][0] <= moment
        runtime.wake(moment, observed_now=runtime.timers.every_tick or has_input)
        while queue and queue[0][0] <= moment:
            _, order, playback = heapq.heappop(queue)
            later = next(playback, None)
            if later is not None:
                heapq.heappush(queue, (later, order, playback))
        self._collector.collect_if_needed()

    def find_viewpoint(self, wanted: str | int) -> Node:
        """Find a Viewpoint by its name, its description or its number. Raises CallError."""
        viewpoints = self.viewpoints()
        if isinstance(wanted, int) and 1 <= wanted <= len(viewpoints):
            return viewpoints[wanted - 1]
        wanted = str(wanted)
        named = self.names.find(wanted)
        if named and named.standard and Trait.VIEWPOINT in named.standard.kind.traits:
            return named.standard
        for spelling in (str, str.casefold):
            for node in viewpoints:
                if wanted and spelling(node["description"]) == spelling(wanted):
                    return node
        if wanted.isdecimal() and len(wanted) < 10 and 1 <= int(wanted) <= len(viewpoints):
            return viewpoints[int(wanted) - 1]
        choices = []
        for node in viewpoints:
            is_known_by_description = not node.name and node["description"]
            choices.append(node["description"] if is_known_by_description else self.names.label(node))
        raise wrong_name(f"there is no viewpoint {quoted(wanted)}", wanted, choices, "the viewpoints are")
