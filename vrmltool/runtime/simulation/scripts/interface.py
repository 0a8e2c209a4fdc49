"""The one interface between the simulation and the code of a Script, whatever its language.

Values are finite, and in the forms that language/schema/fields.py gives. The simulation trusts an engine's values,
while `scene.coercion.coerce` checks a value that comes from elsewhere.
"""

from collections.abc import Callable, Container, Sequence
from typing import Any, Protocol

from vrmltool.language.scene import Node
from vrmltool.language.schema import VRML97, FieldSpec, NodeType
from vrmltool.runtime.simulation.scripts.browser import Browser


class NodeHolder(Protocol):
    """The holder of some Scripts' variables, such as a language's process, which the garbage collector consults."""

    def held_nodes(self) -> list[Node] | None:
        """Return the nodes that the Scripts' variables refer to, or None if that cannot be found out."""

    def keep_only(self, nodes: Container[Node]) -> None:
        """Forget all other nodes. No Script will meet them again."""


class ScriptEngine:
    """The running code of one Script node. A subclass overrides what it needs.

    No method is called while another, of any Script, is running. A fault in the script is reported to the
    sink and not raised; only WorldError passes, and ends the run.
    """

    node_holder: NodeHolder | None = None  # While an engine without a holder runs, no node is freed.
    wants_events_processed = True  # If this is false, `events_processed` is not called.

    def initialize(self, timestamp: float) -> None:
        """Called once, before any event."""

    def receive(self, name: str, value: Any, timestamp: float) -> None:
        """Handle an event for the eventIn that is declared as `name`."""

    def can_batch(self, name: str) -> bool:
        """Whether an event to this eventIn can change only the Script's own plain fields, and reads nothing else.

        Such events may be held back, and come together to `receive_batch` before anything could tell the difference.
        """
        return False

    def receive_batch(self, events: Sequence[tuple[str, Any, float]]) -> None:
        """Handle events that were held back, each given as the arguments of `receive`."""
        for event in events:
            self.receive(*event)

    def events_processed(self, timestamp: float) -> None:
        """Called after a cascade in which the Script received events."""

    def sync(self, timestamp: float) -> None:
        """Pick up any of the Script's fields that a program has changed from outside."""

    def shutdown(self, timestamp: float) -> None:
        """Called last, when the Script has a new url or has left the world, or the simulation is closed."""


# Makes the engine for a Script node from its present url, or reports why it cannot and returns None.
# It runs none of the script: that begins with `initialize`.
EngineFactory = Callable[[Node, Browser], ScriptEngine | None]


class ScriptType(NodeType):
    """The interface of a Script whose code is Python, and not at its url."""

    def __init__(self, engine: EngineFactory, *fields: FieldSpec) -> None:
        script = VRML97["Script"]
        super().__init__(script.name, script.role, *script.fields.values(), *fields, traits=script.traits)
        self.engine = engine
