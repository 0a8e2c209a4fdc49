"""What is to be taken out of which file. Several worlds may use one file, so they fill in one plan together."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from vrmltool.common.diagnostics import CallError, Place
from vrmltool.common.source import Source

# The holder of a root node, and of every node of VRML 1.0, whose groups are not those of the loaded world.
NO_FIELD = -1


class Written(NamedTuple):
    """A node, a field or a PROTO in a file's text. All the copies that instances and Inlines make of it share this."""

    file: Path
    start: int


class Slot(NamedTuple):
    """One place of a node among the children of a group. A node has another for each USE."""

    file: Path
    field_start: int
    node_start: int


@dataclass
class Plan:
    hiding: set[Slot] = field(default_factory=set)  # These lead to a hidden Shape.
    needed: set[Slot] = field(default_factory=set)  # These lead to a Shape that stays, or to a node that must work on.
    used_before: set[Written] = field(default_factory=set)
    used_after: set[Written] = field(default_factory=set)

    def cuts(self, slot: Slot | None) -> bool:
        return slot in self.hiding and slot not in self.needed

    def drops(self, written: Written | None) -> bool:
        """Whether only hidden parts have a use for it."""
        return written in self.used_before and written not in self.used_after

    def changed_files(self) -> set[Path]:
        with_cuts = {slot.file for slot in self.hiding - self.needed}
        return with_cuts | {written.file for written in self.used_before - self.used_after}


def refusal(place: Place[Source], cause: str) -> CallError:
    return CallError(f"{place.locate().position}: the hidden parts cannot be taken out exactly, because {cause}")
