"""Records what a program changes in its nodes, so that a running simulation need not search the scene for it.

A node does not know which worlds hold it, so each open simulation hears of every change to any node.
"""

from dataclasses import dataclass, field
from weakref import WeakSet

from vrmltool.language.scene import Node


@dataclass(eq=False)
class Edits:
    """The changes since their owner last took them in."""

    structure: bool = True  # Whether nodes, routes or names may have come, gone or moved.
    values: bool = False  # Whether any other field was assigned.
    # The program holds an array of each of these nodes, and may change that array at any time.
    exposed_arrays: set[Node] = field(default_factory=set)


# The edits of every open simulation. The loops below say `OPEN or ()` because starting to iterate over a WeakSet is
# slow, and most assignments happen while no simulation is open.
OPEN: WeakSet[Edits] = WeakSet()


def note_structure() -> None:
    for edits in OPEN or ():
        edits.structure = True


def note_value() -> None:
    for edits in OPEN or ():
        edits.values = True


def note_exposed_array(node: Node) -> None:
    for edits in OPEN or ():
        edits.exposed_arrays.add(node)
