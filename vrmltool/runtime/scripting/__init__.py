"""Takes a Script node's URLs and gives an engine that runs its ECMAScript or Java. `simulate` is the way in.

Each language runs in a child process (process.py), with one encoding of values (codec.py) and one set of services
(bridge.py). ECMAScript can reach nothing but those services, and gives the same results on every run. Java is native
code, and runs only when the user allows it. A Script that fails, or goes past the limits on time and memory, is
reported and stopped, and the world goes on.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vrmltool.model.loading import World
    from vrmltool.runtime.simulation import Listener, RunOptions, Simulation


def simulate(
    world: "World",
    options: "RunOptions | None" = None,
    listener: "Listener | None" = None,
) -> "Simulation":
    """Start a simulation of the world with its Scripts running. Close it, or use it in a `with` block."""
    # Imported here, because lint uses this package too and has no use for the simulation.
    from vrmltool.runtime.scripting.engines import Engines
    from vrmltool.runtime.simulation.sharing.starting import start

    return start(world, options, Engines, listener)
