"""From the bytes of an old page or style sheet to its text and its tree, as a browser would read them."""

import re

import webencodings
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from vrmltool.files.reading import AUTHORS_ENCODINGS, guess_encoding
from vrmltool.web.own_pages.sizes import check_tags

CHARSET_IN_CONTENT_TYPE = re.compile(r"""charset\s*=\s*["']?([^\s;"']+)""", re.IGNORECASE)
WESTERN_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
ALL_ENCODINGS = (*AUTHORS_ENCODINGS, "euc-jp", "koi8-r")
# chardet takes a lone `ü` for Cyrillic, so it may choose another alphabet only where there is a word in one.
WORD_IN_ANOTHER_ALPHABET = re.compile(rb"[\x80-\x9f\xa1-\xff]{3}|(?:[\x81-\x9f].){3}")
SHIFT_TO_JIS = b"\x1b$"  # ISO-2022-JP is all ASCII, and has this before each Japanese word.
CHARSET_RULE = re.compile(rb'@charset "([^"]*)";')
# Only blanks, comments and an XML declaration can come before a doctype, which ends at the first `>`.
DOCTYPE = re.compile(r"(?:[\t\n\f\r ]|<!--(?>-?>|.*?--!?>)|<\?[^>]*+>)*+(<!doctype[^<>]*+>)", re.IGNORECASE | re.DOTALL)


def tree_of(text: str) -> LexborHTMLParser:
    """The tree that a browser without scripts makes, so that NOSCRIPT holds markup."""
    check_tags(text)
    return LexborHTMLParser(text, options=LexborDocumentOptions.WO_EVENTS)


def attribute(node: LexborNode, name: str) -> str:
    return node.attributes.get(name) or ""


def doctype_of(text: str) -> str:
    """The doctype as it was written, since even its faults decide whether the page is laid out in quirks mode."""
    found = DOCTYPE.match(text)
    return found[1] if found else ""


def page_text(data: bytes) -> str:
    """A browser heeds a META wherever it stands, and reads the page again (HTML 13.2.3.4)."""
    labels = []
    for meta in tree_of(data.decode("latin-1")).css("meta"):
        if charset := attribute(meta, "charset"):
            labels.append(charset)
        else:  # Authors often got `http-equiv` wrong.
            labels += CHARSET_IN_CONTENT_TYPE.findall(attribute(meta, "content"))
    return _decoded(data, labels)


def style_sheet_text(data: bytes) -> str:
    rule = CHARSET_RULE.match(data)
    return _decoded(data, [rule[1].decode("latin-1")] if rule else [])


def _decoded(data: bytes, labels: list[str]) -> str:
    """A byte order mark decides, then the first label that the Encoding Standard knows, then the bytes themselves."""
    declared = next(filter(None, map(webencodings.lookup, labels)), None)
    if declared is None and SHIFT_TO_JIS in data and data.isascii():
        declared = webencodings.lookup("iso-2022-jp")
    if declared is None:
        candidates = ALL_ENCODINGS if WORD_IN_ANOTHER_ALPHABET.search(data) else WESTERN_ENCODINGS
        return data.decode(guess_encoding(data, candidates), errors="replace").removeprefix("\ufeff")
    if declared.name.startswith("utf-16"):  # The label could not have been read if that were true.
        declared = webencodings.UTF8
    return str(webencodings.decode(data, declared)[0])
