"""The syntax errors of one attempt at parsing a text, and the counts of braces and brackets that repairs go by."""

import re
from functools import cached_property

from vrmltool.common.diagnostics import Code, Severity, Sink
from vrmltool.common.diagnostics.sink import Finding
from vrmltool.common.source import LINE_END
from vrmltool.language.syntax.recovery.quotes import MissingQuote
from vrmltool.language.syntax.tree import STRING_OR_COMMENT, Document, ExternProto, Proto

VACANT_NEXT_LINE = re.compile(r"(?:[ \t]*+(?:\r\n?+|\n)[ \t]++|\r\n?+|\n)(?=[\r\n])")
FOLLOW_ON_DISTANCE = 60  # An error this soon after another, on its line, is taken for a consequence of it.


class _Collecting(Sink):
    """A sink that only adds to a list of findings."""

    def __init__(self, findings: list[Finding]) -> None:
        super().__init__()
        self._findings = findings

    def record(self, finding: Finding) -> None:
        self._findings.append(finding)


class SyntaxErrors:
    """Collects diagnostics without reporting them, because another attempt at the text may have fewer."""

    def __init__(self, document: Document, missing_quote: MissingQuote | None = None) -> None:
        self.document = document
        self.missing_quote = missing_quote
        self.text = missing_quote.repaired(document.plain_text) if missing_quote else document.plain_text
        self.prototypes: dict[str, Proto | ExternProto] = {}  # The PROTOs that have been read so far.
        self.findings: list[Finding] = []
        self.count = 0  # This includes the errors that are taken for consequences.
        self.sink = _Collecting(self.findings)  # This takes the faults that leave the tree intact.
        self._suppressed = range(0)

    @cached_property
    def _bare_text(self) -> str:
        """The text without strings and comments. It is costly, so it is made only after an error."""
        return STRING_OR_COMMENT.sub("", self.text)

    @cached_property
    def unclosed_braces(self) -> int:
        """The number of `{` less the number of `}` in the whole file. Each repair brings it nearer to zero."""
        return self._bare_text.count("{") - self._bare_text.count("}")

    @cached_property
    def unclosed_brackets(self) -> int:
        return self._bare_text.count("[") - self._bare_text.count("]")

    def offset_for_opener(self, after: int) -> int:
        """Where to report a missing `{` or `[`: on the next line if that is blank, as the mark may have stood there."""
        vacant = VACANT_NEXT_LINE.match(self.text, after)
        return vacant.end() if vacant else after

    def suppress(self, start: int, end: int) -> None:
        self._suppressed = range(start, end)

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
        if code.severity is Severity.ERROR:
            self.count += 1
        if start in self._suppressed:
            self.findings[-1] = self.findings[-1]._replace(lost=self.findings[-1].lost or lost)
            return
        line_end = LINE_END.search(source.text, start, start + FOLLOW_ON_DISTANCE)
        self.suppress(start, line_end.start() if line_end else start + FOLLOW_ON_DISTANCE)
        place = source.place(start, end)
        second = (source.place(related[0]), related[1]) if related else None
        self.findings.append(Finding(code, place, message, hint, second, lost=lost))
