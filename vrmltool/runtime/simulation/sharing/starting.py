"""Starting a run, with a copy of the world for each of its visitors."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from vrmltool.model.loading import World, load_world
from vrmltool.runtime.simulation.events.listening import Listener
from vrmltool.runtime.simulation.options import RunOptions
from vrmltool.runtime.simulation.scripts.interface import EngineFactory
from vrmltool.runtime.simulation.sharing.offline import OfflineRoom
from vrmltool.runtime.simulation.simulation import Simulation


def start(
    world: World, options: RunOptions | None, new_engines: Callable[[], EngineFactory], listener: Listener | None
) -> Simulation:
    """The simulation of `options.visitor`, which runs `world` itself. The others advance and close with it."""
    if options is None or len(options.visitors) < 2:
        return Simulation(world, options, new_engines(), listener)

    # Most runs have one visitor, so this import is late to keep their start quick.
    from vrmltool.runtime.simulation.sharing.avatars import Avatar

    def simulate_avatar(file: Path) -> Simulation:
        own = RunOptions(step=options.step, epoch=options.epoch, camera="world", allow_java=options.allow_java)
        return Simulation(load_world(file, world.sink, world.files.options), own, new_engines())

    room = OfflineRoom(lambda name: Avatar(name, simulate_avatar))
    copies = {visitor.name: world.copy() for visitor in options.visitors if visitor is not options.visitor}
    with ExitStack() as others, ExitStack() as on_failure:
        others.callback(room.close_avatars)
        for name in (visitor.name for visitor in options.visitors):
            if name in copies:
                theirs = replace(options, as_visitor=name, viewpoint=None)
                others.enter_context(Simulation(copies[name], theirs, new_engines(), None, room))
            else:
                shown = on_failure.enter_context(Simulation(world, options, new_engines(), listener, room))
        shown.advance(0)
        on_failure.pop_all()
        shown.cleanup.enter_context(others.pop_all())
    return shown
