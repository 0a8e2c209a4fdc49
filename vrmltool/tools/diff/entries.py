"""What an outline is made of: entries, the links between their nodes, and the context of an entry or a shape."""

from dataclasses import dataclass, field
from typing import NamedTuple

from vrmltool.common.maths import Floats
from vrmltool.language.scene import Node, Route
from vrmltool.tools.diff.changes import Kind
from vrmltool.tools.diff.values import Values

UNKNOWN_FIELDS = "unknown fields"  # The type name of an entry that stands for the fields which a node's type lacks.


@dataclass(frozen=True, eq=False)
class Scope:
    """The entries that act on everything in a group. Most groups share the Scope of the group around them."""

    # The pointing-device sensors and Anchors, level by level from the outside in. The innermost level wins (4.6.7.3).
    sensors: tuple[tuple["Entry", ...], ...] = ()
    others: tuple["Entry", ...] = ()  # The DirectionalLights, and the PROTO instances that have data of their own.


class Context(NamedTuple):
    """Where an entry or a shape stands, once the groups that only place their children are taken away."""

    parent: "Entry | None" = None  # The nearest group that is an entry.
    position: int | None = None  # Which of the parent's choices or levels it is in.
    is_switched_off: bool = False  # Whether a Switch that no event can reach passes over it.
    scope: Scope = Scope()


@dataclass(eq=False)
class Entry:
    """A node in one of its places, with all that it does beyond what the drawn shapes show."""

    kind: Kind
    node: Node
    name: str | None
    type_name: str  # Only entries of the same type are paired.
    values: Values  # The fields that always count. Those of a Viewpoint, a light or a Sound are in world coordinates.
    # The further fields that count because events can reach the node, and those of the nodes in it, such as
    # `geometry.radius`. Only those that both entries of a pair have are compared; the links explain the rest.
    inner_values: Values = field(default_factory=dict)
    context: Context | None = None  # It is None for a node outside the hierarchy, such as one that a Script holds.
    frame: Floats | None = None  # From its own coordinates to the world's, if they matter and are not in `values`.
    children_frame: Floats | None = None  # The same for the children of a group.
    is_passive: bool = False  # Whether it is an entry only because events can reach it or a node in it.
    content: int = 0  # A rough key for the shapes that it holds or acts on. It only guides the pairing.


class Link(NamedTuple):
    """An event's path from one node to another, or a node that is held in a field of another."""

    source: Node
    source_field: str
    target: Node
    target_field: str | None = None  # It is None if the source's field holds or names the target.
    route: Route | None = None
