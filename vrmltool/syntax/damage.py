"""What the lexer and the parser's recovery share about a faulty text."""

from functools import cached_property

from vrmltool.diagnostics import Code, Severity, Sink
from vrmltool.source.text import LINE_END
from vrmltool.syntax.tree import STRING_OR_COMMENT, Document

SYNTAX = Code(
    "syntax",
    Severity.ERROR,
    "The text does not follow the grammar",
    """A word, a value or a mark stands where the grammar (annex A) has no place for it, or is missing.
    Reading goes on after it. `print --write` and `--fix` leave such a file alone.""",
    wrong="Shape { geometry Sphere { radius } }",
    right="Shape { geometry Sphere { radius 2 } }",
)
UNBALANCED = Code(
    "unbalanced",
    Severity.ERROR,
    "A brace, a bracket or a quote has no partner",
    """A missing or extra mark shows only much later in the text. The place reported is worked out
    from the indentation and from which fields belong to which node.""",
    wrong="Shape {\n  appearance Appearance {\n    material Material { }\n  geometry Box { }\n}",
    right="Shape {\n  appearance Appearance {\n    material Material { }\n  }\n  geometry Box { }\n}",
)

ECHO_DISTANCE = 60  # an error this soon after another, on its line, is taken for a consequence of it


class Damage:
    def __init__(self, document: Document, sink: Sink) -> None:
        self.document = document
        self.sink = sink
        self._quiet = range(0)

    @cached_property
    def _bare_text(self) -> str:
        """Without strings and comments. Costly, so made only once something has gone wrong."""
        text, pieces, position = self.document.source.text, [], 0
        for stop, resume in [*self.document.odd_spans, (len(text), len(text))]:
            pieces.append(STRING_OR_COMMENT.sub("", text[position:stop]))
            position = resume
        return "".join(pieces)

    @cached_property
    def unclosed_braces(self) -> int:
        """Opening less closing ones in the whole file. Each repair brings it nearer to zero."""
        return self._bare_text.count("{") - self._bare_text.count("}")

    @cached_property
    def unclosed_brackets(self) -> int:
        return self._bare_text.count("[") - self._bare_text.count("]")

    @cached_property
    def lone_quote(self) -> bool:
        return '"' in self._bare_text

    def recount(self) -> None:
        """After a quote was found to be unpaired, which turned all later strings inside out."""
        for name in ("_bare_text", "unclosed_braces", "unclosed_brackets"):
            self.__dict__.pop(name, None)
        self.lone_quote = False

    def keep_quiet(self, start: int, end: int) -> None:
        self._quiet = range(start, end)

    def report(
        self,
        code: Code,
        start: int,
        end: int,
        message: str,
        *,
        hint: str | None = None,
        related: tuple[int, str] | None = None,
        lost: bool = False,
    ) -> None:
        source = self.document.source
        self.document.intact = False
        self.sink.lost |= lost
        if start in self._quiet:
            return
        line_end = LINE_END.search(source.text, start, start + ECHO_DISTANCE)
        self.keep_quiet(start, line_end.start() if line_end else start + ECHO_DISTANCE)
        second = (source.place(related[0]), related[1]) if related else None
        self.sink.report(code, source.place(start, end), message, hint=hint, related=second, lost=lost)
