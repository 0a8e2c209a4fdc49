"""Reading an old page or style sheet, and writing it again for the site."""

from dataclasses import dataclass

from vrmltool.web.own_pages.markup import text_of
from vrmltool.web.own_pages.parsing import doctype_of, page_text, style_sheet_text, tree_of
from vrmltool.web.own_pages.references import DestinationOf, Reference
from vrmltool.web.own_pages.rewriting import PageRewriter
from vrmltool.web.own_pages.sizes import MOST_PAGE_BYTES, MOST_STYLE_BYTES, check_bytes
from vrmltool.web.own_pages.styles import rewritten_rules
from vrmltool.web.own_pages.urls import Urls


@dataclass(frozen=True)
class Page:
    text: str
    title: str  # This is empty if the page has none.
    references: tuple[Reference, ...]  # Each stands once, in the page's order. `rewritten` asks about no other.
    script_links: tuple[str, ...]  # The program of each link or button that now says that it needed a script.
    left_out: tuple[str, ...]  # What the page had that no longer works, such as "scripts" and "the applet a.class".
    guessed_encoding: str | None  # This is None if the encoding was named, or is UTF-8.

    def rewritten(self, destination_of: DestinationOf) -> bytes:
        """The page in UTF-8. It runs no script, and loads nothing but what `destination_of` places in the site."""
        root = PageRewriter(tree_of(self.text), destination_of).rewritten()
        return (doctype_of(self.text) + text_of(root)).encode(errors="replace")


@dataclass(frozen=True)
class StyleSheet:
    text: str
    references: tuple[Reference, ...]

    def rewritten(self, destination_of: DestinationOf) -> bytes:
        rules = rewritten_rules(self.text, Urls(destination_of))
        return f'@charset "utf-8";\n{rules}'.encode(errors="replace")


def read_page(data: bytes, encoding: str | None = None) -> Page:
    """The references are those that a rewriting asks about when none leads anywhere, so the two cannot differ.

    `encoding` is for a page that names none. Raises WorldError if the page is too large.
    """
    check_bytes(data, MOST_PAGE_BYTES)
    text, guess = page_text(data, encoding)
    tree = tree_of(text)
    references: list[Reference] = []
    rewriter = PageRewriter(tree, references.append)
    rewriter.rewritten()
    title = tree.css_first("title:not(svg title)")
    return Page(
        text,
        title=" ".join(title.text().split()) if title else "",
        references=tuple(dict.fromkeys(references)),
        script_links=tuple(dict.fromkeys(rewriter.links.script_links)),
        left_out=tuple(dict.fromkeys(rewriter.left_out)),
        guessed_encoding=guess,
    )


def read_style_sheet(data: bytes, encoding: str | None = None) -> StyleSheet:
    """Raises WorldError if it is too large."""
    check_bytes(data, MOST_STYLE_BYTES)
    text = style_sheet_text(data, encoding)
    references: list[Reference] = []
    rewritten_rules(text, Urls(references.append))
    return StyleSheet(text, tuple(dict.fromkeys(references)))
