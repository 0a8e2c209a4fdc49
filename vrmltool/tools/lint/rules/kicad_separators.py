"""The commas and comments at which KiCad's reader gives up, although VRML counts both as blank space.

`EatSpace` in wrlproc.cpp does not skip a comma, so one gets by only where a reader takes it on purpose:

- directly after a number, TRUE or FALSE (`ReadGlob`);
- once more after each number of a vector or a colour (`ReadSFVec3f`);
- once more after each value of a field with several (`ReadMFInt`, `readChildren` and the like), but not after the `]`.

`ReadGlob` also reads on through a `#`, so a comment that touches a number spoils the number.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from vrmltool.language.schema import Element, FieldType, NodeType
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.positions import word_span

COMMENT = r"\#[^\r\n]*+"
COMMA_OR_COMMENT = re.compile(f",|{COMMENT}")
READ_AS_GLOBS = (Element.BOOL, Element.INT, Element.FLOAT)


def refused_at_root(document: tree.Document) -> Iterator[int]:
    """The offsets of the commas around the statements of a file, where KiCad takes none."""
    text = document.source.text
    position = document.header.end
    for item in document.items:
        yield from _surplus_comma(text, position, item.start)
        position = item.end
        if isinstance(item, tree.Route) and text.startswith(",", position):  # A ROUTE is read with `ReadGlob`.
            position += 1
    yield from _surplus_comma(text, position, len(text))


def refused_in(node: tree.Node, kind: NodeType, text: str) -> Iterator[int]:
    """The offsets of the commas and comments that KiCad refuses in a node, apart from those in the nodes below it."""
    starts = [*(item.start for item in node.items), node.end]
    yield from _surplus_comma(text, node.start, starts[0])
    for item, following in zip(node.items, starts[1:], strict=True):
        if isinstance(item, tree.Node | tree.Use):  # This is a child of a VRML 1.0 group.
            yield from _surplus_comma(text, item.end, following, allowed=1)
        elif isinstance(item, tree.Field) and item.value and item.name in kind.fields:
            yield from _surplus_comma(text, word_span(item.start, text)[1], item.value.start)
            yield from _refused_in_value(item.value, kind.fields[item.name].type, text, following)


def _refused_in_value(value: tree.Value, field_type: FieldType, text: str, following: int) -> Iterator[int]:
    """Look from the start of a value to the offset `following`, where the next field starts."""
    entries = tree.entries(value)
    end = following
    if isinstance(value, tree.List):
        end = value.end
        yield from _surplus_comma(text, value.start, entries[0].start if entries else end)
        yield from _surplus_comma(text, end, following)
    if not entries:
        return
    if field_type.element in READ_AS_GLOBS:
        allowed = 0
        if field_type.width == 3:  # `ReadSFVec3f` takes a comma after each number.
            allowed += 1
        if field_type.many:  # The reader of a list takes one more after each value.
            allowed += 1
        yield from _refused_among_numbers(text, entries[0].start, end, allowed)
    else:
        starts = [*(entry.start for entry in entries[1:]), end]
        for entry, next_start in zip(entries, starts, strict=True):
            yield from _surplus_comma(text, entry.end, next_start, allowed=int(field_type.many))


def _surplus_comma(text: str, start: int, end: int, allowed: int = 0) -> Iterator[int]:
    """The offset of the first comma after those that are allowed, in a span that has no strings."""
    commas = (match.start() for match in COMMA_OR_COMMENT.finditer(text, start, end) if match[0] == ",")
    return islice(commas, allowed, allowed + 1)


def _refused_among_numbers(text: str, start: int, end: int, allowed: int) -> Iterator[int]:
    """The offset of the first refused mark. After each number, so many commas are `allowed` that do not touch it."""
    for match in _pattern_for_numbers(allowed).finditer(text, start, end):
        if match.lastgroup == "refused":
            yield match.end() - 1
            return


@cache
def _pattern_for_numbers(allowed: int) -> re.Pattern[str]:
    touching_comment = r"\#(?<![\s,]\#)"
    surplus_comma = rf",(?<=[\s,],)(?:(?:\s|{COMMENT})*+,){{{allowed}}}"
    return re.compile(f"(?P<refused>{touching_comment}|{surplus_comma})|{COMMENT}")
