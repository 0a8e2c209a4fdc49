"""Making the VRML97 nodes of a translation, and recording what they cannot express."""

from collections.abc import Sized
from dataclasses import replace
from typing import Any

from vrmltool.common.budget import Budget, Quantity
from vrmltool.common.diagnostics import Place, Sink
from vrmltool.common.diagnostics.catalogue.upgrading import APPROXIMATED
from vrmltool.common.source import Source
from vrmltool.files.world_files import Files
from vrmltool.language.scene import Node, new_node
from vrmltool.language.schema import VRML97


class NodeFactory:
    """Keeps every node that it makes in `nodes`. A warning goes to the sink, and a remark becomes a comment."""

    def __init__(self, file: Source, sink: Sink, budget: Budget, files: Files, to_file: bool) -> None:
        self.files = files
        self.to_file = to_file  # Some things are lost only when the nodes are written as text.
        self.nodes: list[Node] = []
        self.generated = 0
        self.moved: list[tuple[Node, Node, bool]] = []  # Each moving Transform, its source, and whether x is mirrored.
        self.file_remarks: dict[str, None] = {}  # These have no node to stand beside, and go to the top of the file.
        self._file = file
        self._sink = sink
        self._budget = budget
        self._used_lists: dict[int, Sized] = {}  # The lists are kept so that no other object gets the same id.

    def make(
        self, kind: str, source: Node, values: dict[str, Any], name: str | None = None, *, repeated: bool = False
    ) -> Node:
        """A node of the type `kind` that stands for `source`, and has its place in the file.

        A value keeps its spelling and comments if `source` has it in a field of the same name. The writer decodes that
        field again to check, and `repeated` turns this off for the many nodes that are made from one long list.
        """
        syntax = replace(source.syntax, body=[]) if repeated and source.syntax else source.syntax
        node = new_node(VRML97[kind], values, source.file, syntax, name)
        self.nodes.append(node)
        return node

    def make_auxiliary(self, kind: str, values: dict[str, Any]) -> Node:
        """A node that the translation adds, and that stands for no node of the VRML 1.0 file."""
        node = new_node(VRML97[kind], values, self._file)
        self.nodes.append(node)
        return node

    def approximate(self, source: Node, made: Node | None, message: str, field: str | None = None) -> None:
        """Warn at `source`, and say the same in a comment before `made`."""
        self.warn(source, message, field)
        self.remark(made, message)

    def approximate_in_file(self, source: Node, made: Node, message: str) -> None:
        """As `approximate`, for what stays exact in memory: there is a warning only if a file is being written."""
        self.remark(made, message)
        if self.to_file:
            self.warn(source, message)

    def warn(self, source: Node, message: str, field: str | None = None) -> None:
        self._sink.report(APPROXIMATED, source.place(field), message)

    def report_loss(self, source: Node, message: str, place: Place[Source] | None = None) -> None:
        """Say that geometry or behaviour is missing from the result."""
        self._sink.report(APPROXIMATED, place or source.place(), message, lost=True)
        self.remark(None, message)

    def remark(self, made: Node | None, message: str) -> None:
        """Put a comment before `made`, or at the top of the file if that is None."""
        remark = f"upgrade: {message}"
        if made is None:
            self.file_remarks[remark] = None
        elif remark not in made.annotate().remarks:
            made.annotate().remarks.append(remark)

    def count_generated(self, count: int, cause: Node, written: Sized | None = None) -> None:
        """Count the vectors or faces that one shape gets, which USE could ask for without end. Raises WorldError.

        `written` is the list in the file that they come from. The first use of such a list is not counted,
        because the size of the file bounds it.
        """
        if written is not None and id(written) not in self._used_lists:
            self._used_lists[id(written)] = written
        elif count:
            self.generated += count
            self._budget.check(Quantity.UPGRADED_VALUES, self.generated, cause.place())


def copy_origin(made: Node, field: str, source: Node, source_field: str) -> None:
    """Record which field of `source` a value comes from, for diagnostics, comments and the author's spelling."""
    if origin := source.origin(source_field):
        made.annotate().origins[field] = origin
