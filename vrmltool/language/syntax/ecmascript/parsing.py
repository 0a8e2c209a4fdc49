"""Parses a program with tree-sitter, and gives its tree as plain objects whose offsets count characters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from vrmltool.language.syntax.script_schemes import INLINE_SCHEME

if TYPE_CHECKING:
    import tree_sitter

MOST_CHARACTERS = 4_000_000
# Some faulty text, such as many comments that are never closed, makes the lexer read the rest again and again.
# The lexer is therefore handed the text in pieces, and gets no more once it has read this many times the whole.
MOST_PASSES = 30
PIECE_BYTES = 1024

NOT_PLAIN_ASCII = re.compile(r"[^\x01-\x7f]")
LONE_CARRIAGE_RETURN = re.compile(r"\r(?!\n)")
LINE_END = re.compile(r"\\?\r?\n")
COMMENTS = frozenset({"comment", "html_comment", "hash_bang_line"})

# Old browsers took `#` for a comment, and let a string run over several lines. The patterns find both, and skip the
# real comments, in which a quote means nothing. An open quote or comment matches too, so that the search is linear.
_COMMENT = r"//[^\n]*+|/\*[\s\S]*?(?:\*/|\Z)|(?P<hash>#[^\n]*+)"
WITH_LONG_STRINGS = re.compile(_COMMENT + r"""|(?P<string>"(?:[^"\\]|\\[\s\S])*+"?|'(?:[^'\\]|\\[\s\S])*+'?)""")
WITH_SHORT_STRINGS = re.compile(_COMMENT + r"""|(?P<string>"(?:[^"\\\n]|\\[\s\S])*+"?|'(?:[^'\\\n]|\\[\s\S])*+'?)""")


@dataclass(eq=False, slots=True)
class Construct:
    """A statement, an expression or a part of one. `kind` and `role` are the names in tree-sitter-javascript."""

    kind: str  # Such as "call_expression".
    role: str | None  # What it is to its parent, such as "left" or "arguments".
    start: int
    end: int
    parent: "Construct | None" = field(repr=False)
    operator: str | None = None  # Such as "+", "+=" or "delete"; in a `for (... in ...)` that declares, the keyword.
    children: list["Construct"] = field(default_factory=list, repr=False)

    def child(self, role: str) -> "Construct | None":
        return next((child for child in self.children if child.role == role), None)

    def walk(self) -> Iterator["Construct"]:
        """Yield this construct and all within it, in the order of the text. No depth is too great."""
        waiting = [self]
        while waiting:
            construct = waiting.pop()
            yield construct
            waiting.extend(reversed(construct.children))

    def with_parentheses(self) -> "Construct":
        """Return the outermost parentheses that hold only this construct, or else the construct itself."""
        outer = self
        while outer.parent is not None and outer.parent.kind == "parenthesized_expression":
            outer = outer.parent
        return outer


def parse(text: str) -> tuple[Construct | None, bool]:
    """Return the tree of a program, or None if it is past the bounds, and whether it is free of syntax errors."""
    if len(text) > MOST_CHARACTERS:
        return None, False
    plain = _as_ascii(text)
    parsed = _parse_ascii(plain)
    for pattern in (WITH_LONG_STRINGS, WITH_SHORT_STRINGS):
        if parsed is not None and parsed.root_node.has_error:
            parsed = _parse_ascii(pattern.sub(_as_standard, plain))
    if parsed is None:
        return None, False
    return _constructs(parsed), not parsed.root_node.has_error


def _as_ascii(text: str) -> str:
    """Return text of the same length and grammar with one byte to a character, and with blanks for the scheme."""
    if scheme := INLINE_SCHEME.match(text):
        text = " " * scheme.end() + text[scheme.end() :]
    text = LONE_CARRIAGE_RETURN.sub("\n", text)
    return NOT_PLAIN_ASCII.sub(lambda found: " " if found[0].isspace() or found[0] == "\ufeff" else "_", text)


def _as_standard(found: re.Match[str]) -> str:
    """Blank out a `#` comment, or the line ends within a string."""
    if found["hash"]:
        return " " * len(found[0])
    if found["string"]:
        return LINE_END.sub(lambda line_end: " " * len(line_end[0]), found[0])
    return found[0]


@cache
def _language() -> "tree_sitter.Language":
    import tree_sitter
    import tree_sitter_javascript

    return tree_sitter.Language(tree_sitter_javascript.language())


def _parse_ascii(text: str) -> "tree_sitter.Tree | None":
    import tree_sitter

    encoded = text.encode("ascii")
    pieces_left = MOST_PASSES * (len(encoded) // PIECE_BYTES + 100)

    def read(offset: int, _: object) -> bytes:
        nonlocal pieces_left
        pieces_left -= 1
        return encoded[offset : offset + PIECE_BYTES] if pieces_left > 0 else b""

    parsed = tree_sitter.Parser(_language()).parse(read)
    return parsed if pieces_left > 0 else None


def _constructs(parsed: "tree_sitter.Tree") -> Construct:
    """Copy the tree without its comments and punctuation. tree-sitter's own nodes find their parents slowly."""
    cursor = parsed.walk()
    root = Construct("program", None, 0, parsed.root_node.end_byte, None)
    if not cursor.goto_first_child():
        return root
    parent = root
    while True:
        # 1. Copy the node under the cursor, and go down into it.
        node = cursor.node
        assert node is not None
        if not node.is_named:
            if cursor.field_name in ("operator", "kind"):
                parent.operator = parent.operator or node.type
        elif node.type not in COMMENTS and not node.is_missing:
            construct = Construct(node.type, cursor.field_name, node.start_byte, node.end_byte, parent)
            parent.children.append(construct)
            if node.type not in ("string", "regex") and cursor.goto_first_child():
                parent = construct
                continue
        # 2. Go on to the next node, which may be further up.
        while not cursor.goto_next_sibling():
            if parent.parent is None:
                return root
            cursor.goto_parent()
            parent = parent.parent
