"""The pages and style sheets among a site's files."""

import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import TypeAlias

from vrmltool.common.budget import Budget, Quantity
from vrmltool.common.diagnostics import WorldError
from vrmltool.common.diagnostics.catalogue.reading import UNREADABLE_FILE, UNUSABLE_FILE
from vrmltool.common.limits import Limits
from vrmltool.common.source import Source
from vrmltool.files.options import ReadOptions
from vrmltool.files.reading import GZIP_MAGIC, unpack
from vrmltool.language.links.pages import PAGE_SUFFIXES
from vrmltool.web.names import PROGRAM_SUFFIX
from vrmltool.web.own_pages.pages import Page, StyleSheet, read_page, read_style_sheet

Document: TypeAlias = Page | StyleSheet

QUERY_IN_NAME = re.compile(r"[?@].*")  # wget keeps a URL's query in the file's name.
STARTS_AS_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[!?a-z]", re.IGNORECASE)
# PHP, ASP, JSP or ColdFusion. Visitors never saw this code, and it may hold passwords.
SERVER_CODE = re.compile(rb"<\?(?!xml)|<%|<cf[a-z]|runat\s*=", re.IGNORECASE)
# A file with a page's name seldom has such code, so a stray `<?` or `<%` and Word's `<?import` do not count there.
SERVER_CODE_IN_PAGE = re.compile(
    r"<\?(?!xml|import\s)[\s=$/a-z]|<%[\s=@!'a-z]|<%--|<cf[a-z]{2}|<script\b[^<>]*\brunat\s*=", re.IGNORECASE
)
SIGNATURE_BYTES = 512
KEPT_DOCUMENTS = 4096  # A live site is planned again at each save, and most of its pages are then as they were.

_page_of = lru_cache(KEPT_DOCUMENTS)(read_page)
_style_sheet_of = lru_cache(KEPT_DOCUMENTS)(read_style_sheet)


def may_be_page(path: Path) -> bool:
    """Whether a page may have the name, as `a.htm`, `a.php`, `show.cgi@id=2` and `about` but not `a.htm.bak` do."""
    suffix = _suffix_before_query(path)
    return _has_page_suffix(path) or not suffix or bool(PROGRAM_SUFFIX.match(suffix))


def read_document(path: Path, options: ReadOptions) -> Document | None:
    """None if the file is neither a page nor a style sheet. Raises WorldError if it is one that cannot be used."""
    place = Source(str(path)).place()
    try:
        if _has_page_suffix(path):
            page = _page_of(_bytes_of(path, options.limits), options.encoding)
            _check_for_server_code(page)
            return page
        if ".css" in (path.suffix.lower(), _suffix_before_query(path)):
            return _style_sheet_of(_bytes_of(path, options.limits), options.encoding)
        if may_be_page(path) and _starts_as_html(path):
            data = _bytes_of(path, options.limits)
            return None if SERVER_CODE.search(data) else _page_of(data, options.encoding)
    except OSError as error:
        raise WorldError.at(UNREADABLE_FILE, place, f"cannot read the file: {error.strerror}") from None
    except WorldError as error:
        raise WorldError(replace(error.diagnostic, location=place.locate())) from None
    return None


def _check_for_server_code(page: Page) -> None:
    """Raises WorldError, which does not quote the code."""
    if code := SERVER_CODE_IN_PAGE.search(page.text):
        source = Source("", page.text)
        message = f"the page stays behind, because line {source.line_number(code.start())} has a server's code"
        hint = "such code may hold passwords; take it out, or publish the page as it is with --include"
        raise WorldError.at(UNUSABLE_FILE, source.place(), message, hint)


def _has_page_suffix(path: Path) -> bool:
    return path.suffix.lower() in PAGE_SUFFIXES or _suffix_before_query(path) in PAGE_SUFFIXES


def _suffix_before_query(path: Path) -> str:
    return PurePosixPath(QUERY_IN_NAME.sub("", path.name)).suffix.lower()


def _starts_as_html(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(STARTS_AS_HTML.match(file.read(SIGNATURE_BYTES)))


def _bytes_of(path: Path, limits: Limits) -> bytes:
    """Raises WorldError past a limit."""
    source = Source(str(path))
    budget = Budget(limits)
    budget.check(Quantity.TEXT, path.stat().st_size, source.place())
    data = path.read_bytes()
    if data.startswith(GZIP_MAGIC):
        data, _ = unpack(data, source, budget)
    return data
