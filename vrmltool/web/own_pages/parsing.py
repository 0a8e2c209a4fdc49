"""From the bytes of an old page or style sheet to its text and its tree, as a browser would read them."""

import codecs
import re
from typing import NamedTuple

import webencodings
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from vrmltool.files.reading import AUTHORS_ENCODINGS, guess_encoding
from vrmltool.web.own_pages.sizes import check_tags

CHARSET_IN_CONTENT_TYPE = re.compile(r"""charset\s*=\s*["']?([^\s;"']+)""", re.IGNORECASE)
# Pages were also saved in these encodings of Unix and of mail.
PAGE_ENCODINGS = (*AUTHORS_ENCODINGS, "euc-jp", "koi8-r")
SHIFT_TO_KANJI = b"\x1b$"  # ISO-2022-JP uses only the bytes of ASCII, so this escape is its one sign.
CHARSET_RULE = re.compile(rb'@charset "([^"]*)";')
# Only blanks, comments and an XML declaration can come before a doctype, which ends at the first `>`.
DOCTYPE = re.compile(r"(?:[\t\n\f\r ]|<!--(?>-?>|.*?--!?>)|<\?[^>]*+>)*+(<!doctype[^<>]*+>)", re.IGNORECASE | re.DOTALL)


class Decoded(NamedTuple):
    text: str
    guess: str | None = None  # The encoding, if nothing named it and it is not UTF-8.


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


def page_text(data: bytes, encoding: str | None) -> Decoded:
    """A browser heeds a META wherever it stands, and reads the page again (HTML 13.2.3.4)."""
    labels = []
    for meta in tree_of(data.decode("latin-1")).css("meta"):
        if charset := attribute(meta, "charset"):
            labels.append(charset)
        else:  # Authors often got `http-equiv` wrong.
            labels += CHARSET_IN_CONTENT_TYPE.findall(attribute(meta, "content"))
    return _decoded(data, labels, encoding)


def style_sheet_text(data: bytes, encoding: str | None) -> str:
    rule = CHARSET_RULE.match(data)
    return _decoded(data, [rule[1].decode("latin-1")] if rule else [], encoding).text


def _decoded(data: bytes, labels: list[str], encoding: str | None) -> Decoded:
    """A byte order mark decides, then the first label that the Encoding Standard knows, then the user's `encoding`."""
    if declared := next(filter(None, map(webencodings.lookup, labels)), None):
        if declared.name.startswith("utf-16"):  # The label could not have been read if that were true.
            declared = webencodings.UTF8
        return Decoded(webencodings.decode(data, declared)[0])
    codec = codecs.lookup(encoding or _guess(data))
    fallback = webencodings.Encoding(codec.name, codec)
    text, used = webencodings.decode(data, fallback)
    is_guessed = used is fallback and not encoding and codec.name != "utf-8"
    return Decoded(text, codec.name if is_guessed else None)


def _guess(data: bytes) -> str:
    if data.isascii() and SHIFT_TO_KANJI in data:
        return "iso2022_jp_2"
    return guess_encoding(data, PAGE_ENCODINGS)
