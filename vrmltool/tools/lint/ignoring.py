"""`# vrml: ignore[code]` comments, and the text that each of them covers."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import accumulate

from vrmltool.common.diagnostics import Code, Severity, Sink, did_you_mean, quoted
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.printing.comments import Comments, trails_code

BAD_IGNORE = Code(
    "bad-ignore",
    Severity.WARNING,
    "An ignore comment is malformed or names no known code",
    """The forms are `# vrml: ignore[code, code]` and `# vrml: ignore-file[code]`; without brackets they cover
    every code. A comment that is not understood hides nothing.""",
    wrong="Shape { geometry Sphere { } } # vrml: ignore[out-of-rang]",
    right="Shape { geometry Sphere { radius 0 } } # vrml: ignore[out-of-range]",
)

DIRECTIVE = re.compile(r"#[ \t]*vrml:[ \t]*ignore(?P<file>-file)?+(?:[ \t]*\[(?P<codes>[^\[\]]*)\]|(?P<rest>[^#]*))")
EVERY_CODE = "*"
NEXT_LINE = re.compile(r"(?:[\s,]*+\#[^\r\n]*+)*+[\s,]*+[^\r\n]*")


class Ignores:
    """The spans of one file in which each code is ignored.

    A comment after code covers its line and the item that ends or opens there. One on its own line covers the next
    item. The printer keeps comments with the same items, so they still hold after `vrml print`.
    """

    def __init__(self, document: tree.Document, sink: Sink, known_codes: Mapping[str, Code]) -> None:
        self._source = document.source
        self._sink = sink
        self._known_codes = known_codes
        self._codes: dict[str, list[str]] = {}  # The codes that each comment names, by its text.
        spans: dict[str, list[tuple[float, float]]] = defaultdict(list)
        for comment, start, end in self._covered(document):
            for code in self._codes.get(comment, ()):
                spans[code].append((start, end))
        # For each code, `_reach` has the sorted starts of its spans and the furthest end up to each start.
        self._reach: dict[str, tuple[list[float], list[float]]] = {}
        for code, code_spans in spans.items():
            code_spans.sort()
            starts = [start for start, _ in code_spans]
            ends = [end for _, end in code_spans]
            self._reach[code] = starts, list(accumulate(ends, max))

    @classmethod
    def of(cls, document: tree.Document, sink: Sink, known_codes: Mapping[str, Code]) -> "Ignores | None":
        text = document.source.text
        # The search for one character is far faster, and rules out most large files.
        return cls(document, sink, known_codes) if ":" in text and "vrml:" in text else None

    def cover(self, code: str, offset: int) -> bool:
        """Whether a comment hides the code at an offset."""
        for name in self._reach.keys() & {code, EVERY_CODE}:
            starts, ends = self._reach[name]
            index = bisect_right(starts, offset)
            if index and offset < ends[index - 1]:
                return True
        return False

    def _covered(self, document: tree.Document) -> Iterator[tuple[str, float, float]]:
        """The text of each ignore comment, with the start and end of a span that it covers."""
        text = self._source.text
        next_line_end = 0
        for comment in document.comments:
            directive = DIRECTIVE.search(comment.text)
            if not directive:
                continue
            self._codes[comment.text] = self._codes_named(directive, comment)
            if directive["file"]:
                yield comment.text, 0, math.inf
            elif trails_code(text, comment.start):
                yield comment.text, self._source.line_start(comment.start), comment.end
            else:  # Inside a run of numbers there is no next item, so the next line is covered too.
                if comment.start >= next_line_end:
                    following = NEXT_LINE.match(text, comment.start)
                    if following:
                        next_line_end = following.end()
                yield comment.text, comment.start, next_line_end
        if self._codes:
            kept = Comments(document)
            for item, comments in kept.before.items():
                yield from ((comment, *_span(item)) for comment in comments)
            for item, remark in (*kept.after.items(), *kept.opening.items()):
                yield remark, *_span(item)

    def _codes_named(self, directive: re.Match[str], comment: tree.Word) -> list[str]:
        place = self._source.place(comment.start + directive.start(), comment.start + directive.end())
        if directive["codes"] is None and not directive["rest"].strip():
            return [EVERY_CODE]
        names = (directive["codes"] or "").replace(",", " ").split()
        if not names:
            self._sink.report(BAD_IGNORE, place, "this comment hides nothing", hint="write # vrml: ignore[code]")
        for name in names:
            if name not in self._known_codes:
                hint = None if self._sink.is_full(BAD_IGNORE, self._source) else did_you_mean(name, self._known_codes)
                self._sink.report(BAD_IGNORE, place, f"there is no code {quoted(name)}", hint=hint)
        return [name for name in names if name != EVERY_CODE]


def _span(item: tree.Item) -> tuple[int, int]:
    return (0, 0) if item.start == tree.NOWHERE else (item.start, item.end)
