"""The URLs in a script's strings. The script is parsed, so a comment names nothing."""

import re
from collections.abc import Iterator

from vrmltool.language.syntax.ecmascript import StringLiteral, parse_program
from vrmltool.language.syntax.ecmascript.strings import ESCAPE, character_of
from vrmltool.language.syntax.passages import Passage

SCRIPT_SUFFIXES = (".js", ".es", ".vs")
# A program in which nothing looks like a fragment or the end of a file's name need not be parsed.
MAY_HOLD_A_URL = re.compile(r"""#|\\[xu]|\.\w{2,5}(?:\s*+[\\"'`?>]| ++\w)""")
# A file's name or its end, a fragment, or both.
URL = re.compile(r"(?:[^#?\r\n]{0,300}\.\w{2,5}(?:\?[^#\s]{0,300})?)?(?:#[^\\\r\n]{1,200})?")
# A string may hold VRML or HTML, whose own strings may begin or end in another literal. So every run of text
# between quotes counts, except a line that is a comment in VRML.
BETWEEN_QUOTES = re.compile(r"""^[ \t]*+#[ \t][^\r\n]*+|(?P<text>(?:[^"'\\\r\n]|\\++(?!["']))++)|\\++""", re.MULTILINE)
# HTML that a script writes often has no quotes, as in `<embed src=a.wrl width=200>`, and may begin in another literal.
WITHIN_TAG = re.compile(r"(?<!\S)\w++\s*+=|>(?:<|$)")
UNQUOTED_VALUE = re.compile(r"(?:(?<!\S)\w++\s*+=\s*+|^)([^\s<>]++)")


def urls_in_script(program: Passage) -> list[Passage]:
    """The strings, and the strings within strings, that look like URLs, in the order of the text."""
    if not MAY_HOLD_A_URL.search(program.text):
        return []
    urls: list[Passage] = []
    for literal in parse_program(program.text).strings:
        urls += urls_in_string(value_of(literal, program))
    return urls


def value_of(literal: StringLiteral, program: Passage) -> Passage:
    return program.part(literal.start, literal.end).unescaped(ESCAPE, character_of)


def urls_in_string(value: Passage) -> Iterator[Passage]:
    for piece in pieces_of(value):
        if piece.text and URL.fullmatch(piece.text):
            yield piece


def pieces_of(value: Passage) -> Iterator[Passage]:
    """The parts of a string's value that may each be a URL, or a part of one."""
    whole = value.stripped()
    # An apostrophe may belong to a file's name. As a quote, it would be one of two or follow a mark.
    if whole.text.count("'") == 1 and re.fullmatch(r"[\w ./-]*\w'[\w ./#-]+", whole.text):
        yield whole
        return
    for found in BETWEEN_QUOTES.finditer(value.text):
        if not found["text"]:
            continue
        piece = value.part(*found.span()).stripped()
        if WITHIN_TAG.search(piece.text):
            yield from (piece.part(*unquoted.span(1)) for unquoted in UNQUOTED_VALUE.finditer(piece.text))
        else:
            yield piece
