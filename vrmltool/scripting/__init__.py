"""ECMAScript and Java behind the one interface that the simulation defines.

Each language runs in a child process (process.py) that speaks in one encoding of values (wire.py)
to one set of services (bridge.py).
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vrmltool.loading import World
    from vrmltool.simulation import Listener, RunOptions, Simulation


def simulate(world: "World", options: "RunOptions | None" = None, listener: "Listener | None" = None) -> "Simulation":
    """The world's simulation, with its Scripts running. Close it, or use it in a `with` block."""
    # Imported here, because lint uses this package too and has no use for the simulation.
    from vrmltool.scripting.engines import Engines
    from vrmltool.simulation import Simulation

    return Simulation(world, options, Engines(), listener)
