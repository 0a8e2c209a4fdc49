"""What an export cannot carry over."""

from vrmltool.diagnostics import Code, Severity, Sink
from vrmltool.scene import Node

NOT_EXPORTED = Code(
    "not-exported",
    Severity.WARNING,
    "The export format has no place for something in the world",
    """glTF has no backgrounds, fog, sound, links or interaction, and its lights follow other laws.
    STL, OBJ and PLY hold triangles at one moment. Each kind of difference is reported once, at its first node;
    docs/export.md lists them. The exit status is 1 only if a shape is missing from the file.""",
)


class Omissions:
    """Says each thing once, however many nodes it is true of."""

    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._said: set[str] = set()

    def note(
        self, node: Node, message: str, field: str | None = None, hint: str | None = None, *, lost: bool = False
    ) -> None:
        if message not in self._said:
            self._said.add(message)
            self._sink.report(NOT_EXPORTED, node.place(field), message, hint=hint, lost=lost)
