"""From the bytes of an old page or style sheet to its text and its tree, as a browser would read them."""

import re

import webencodings
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from vrmltool.files.reading import AUTHORS_ENCODINGS
from vrmltool.web.own_pages.sizes import check_tags

CHARSET_IN_CONTENT_TYPE = re.compile(r"""charset\s*=\s*["']?([^\s;"']+)""", re.IGNORECASE)
# Pages were also saved in these encodings of Unix and of mail.
PAGE_ENCODINGS = (*AUTHORS_ENCODINGS, "euc-jp", "iso2022_jp_2", "koi8-r")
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
    if declared is None:
        import chardet  # This takes a tenth of a second, which a site without pages is spared.

        guess = chardet.detect(data, include_encodings=PAGE_ENCODINGS, max_bytes=len(data) + 1)
        return data.decode(guess["encoding"] or "utf-8", errors="replace")
    if declared.name.startswith("utf-16"):  # The label could not have been read if that were true.
        declared = webencodings.UTF8
    return str(webencodings.decode(data, declared)[0])
