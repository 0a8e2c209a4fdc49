"""Takes a loaded world and RunOptions, and gives a `Simulation`: the world at any later time, and views of it.

A run is deterministic. The clock is simulated, events follow the cascade rules of 4.10, and the state at a time does
not depend on where the caller stopped on the way. Ticks that nothing in the world could observe are skipped. A run
changes the world's own nodes, and raises WorldError when it goes past a limit.

state.py and runtime.py join the sub-packages, and runtime.py orders their work within a moment. No Script language is
implemented here: `vrmltool.runtime.scripting.simulate` supplies them through scripts/interface.py.
"""

from vrmltool.runtime.simulation.events.listening import Listener
from vrmltool.runtime.simulation.options import Click, Drag, Hover, RunOptions, Say, Send, Visitor, Waypoint
from vrmltool.runtime.simulation.simulation import Simulation

__all__ = ["Click", "Drag", "Hover", "Listener", "RunOptions", "Say", "Send", "Simulation", "Visitor", "Waypoint"]
