"""What the writer of a format is given, and how it reports what the format cannot hold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from vrmltool.common.diagnostics import WorldError
from vrmltool.common.diagnostics.catalogue.output import NOT_EXPORTED
from vrmltool.common.part_options import PartOptions
from vrmltool.common.progress import Progress
from vrmltool.language.scene import Node
from vrmltool.model.snapshot import View
from vrmltool.runtime.simulation import Simulation


class UnsuitableWorldError(WorldError):
    """The world is not of the kind that the format is for. A run over a folder passes over it."""


@dataclass
class ExportJob:
    kind: str  # A key of FORMATS.
    simulation: Simulation  # It is at the first of the times, and already closed unless the format holds motion.
    times: Sequence[float]
    view: View  # The snapshot at the first of the times.
    progress: Progress
    name: str | None  # The output's file name, or None if no other file can stand beside it.
    names: Mapping[Node, str]  # The names of parts that are not their own DEF names.
    is_one_part: bool = False  # Whether the file is to hold the view's draws, and nothing else of the world.
    folder: Path | None = None  # The folder where the file will end up, if it is a file.
    side_files: dict[str, bytes] = field(default_factory=dict)  # A writer adds those that go beside it, by path.
    _reported: set[str] = field(default_factory=set)

    @property
    def parts(self) -> PartOptions:
        return self.simulation.options.parts

    def omit(
        self, node: Node, message: str, field: str | None = None, hint: str | None = None, *, lost: bool = False
    ) -> None:
        """Report something that is left out. Each message is given once, at the first node that it is true of."""
        if message not in self._reported:
            self._reported.add(message)
            self.simulation.world.sink.report(NOT_EXPORTED, node.place(field), message, hint=hint, lost=lost)
