"""The URLs and the programs in an HTML page, with the places where they are written."""

import html
import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from vrmltool.language.links.scripts import urls_in_string
from vrmltool.language.syntax.passages import Passage
from vrmltool.language.syntax.script_schemes import ANY_SCRIPT_SCHEME

PAGE_SUFFIXES = (".html", ".htm", ".shtml", ".xhtml")
URL_ATTRIBUTES = {"href", "src", "background", "data"}
# These hold words for people, or the names of elements. Any other attribute may hold a URL for some plug-in.
TEXT_ATTRIBUTES = {"alt", "title", "name", "id", "class", "target", "download", "style"}

# HTMLParser finds the tags, but does not say where in a tag an attribute stands.
TAG_NAME = re.compile(r"<[^\s/>]*")
ATTRIBUTE = re.compile(r"""([^\s/>=]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]*+)))?""")
CHARACTER_REFERENCE = re.compile(r"&(?:#[0-9]{1,7};?|#[xX][0-9a-fA-F]{1,6};?|\w{2,32};)")
# The seconds and the URL in the content of a META refresh. The word `url` and the quotes are optional (HTML 4.2.5.3).
REFRESH = re.compile(r"""\s*+([\d.]++)[\s;,]*+(?:url\s*+=\s*+)?["']?([^"']*)""", re.IGNORECASE)


@dataclass
class PageParts:
    urls: list[Passage] = field(default_factory=list)  # Those in attributes.
    programs: list[Passage] = field(default_factory=list)  # SCRIPT elements, event handlers and `javascript:` URLs.
    base: str = ""  # What the BASE element says that the URLs are relative to.


def parts_of_page(text: str) -> PageParts:
    parser = _PageParser(text)
    parser.feed(text.replace("<![", "<! "))  # Older Pythons raise at a stray `<![`.
    parser.close()
    return parser.parts


class _PageParser(HTMLParser):
    # Newer Pythons also pass over what NOFRAMES and NOEMBED hold, whose links old browsers showed.
    CDATA_CONTENT_ELEMENTS = ("script", "style")  # type: ignore[misc]

    def __init__(self, text: str) -> None:
        super().__init__()
        self.parts = PageParts()
        self._page = Passage.whole(text)
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", text))]
        self._is_in_script = False

    def _here(self, length: int) -> Passage:
        line, column = self.getpos()
        start = self._line_starts[line - 1] + column
        return self._page.part(start, start + length)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_in_script = tag == "script"
        if tag == "meta" and (dict(attrs).get("http-equiv") or "").lower() != "refresh":
            return
        written = self._here(len(self.get_starttag_text() or ""))
        tag_name = TAG_NAME.match(written.text)
        for found in ATTRIBUTE.finditer(written.text, tag_name.end() if tag_name else 0):
            if found.lastindex and found.lastindex > 1:
                value = written.part(*found.span(found.lastindex))
                value = value.unescaped(CHARACTER_REFERENCE, lambda reference: html.unescape(reference[0]))
                self._attribute(tag, found[1].lower(), value.stripped())

    def _attribute(self, tag: str, name: str, value: Passage) -> None:
        if not value.text or name in TEXT_ATTRIBUTES:
            return
        if name.startswith("on") or ANY_SCRIPT_SCHEME.match(value.text):
            self.parts.programs.append(value)
        elif (tag, name) == ("base", "href"):
            self.parts.base = self.parts.base or value.text
        elif tag == "meta":
            refresh = REFRESH.match(value.text)
            if name == "content" and refresh and refresh[2]:
                self.parts.urls.append(value.part(*refresh.span(2)).stripped())
        elif name in URL_ATTRIBUTES and '"' not in value.text:  # X_ITE's canvas takes a list of quoted URLs.
            self.parts.urls.append(value)
        else:
            self.parts.urls += urls_in_string(value)

    def handle_endtag(self, _tag: str) -> None:
        self._is_in_script = False

    def handle_data(self, data: str) -> None:
        if self._is_in_script:
            self.parts.programs.append(self._here(len(data)))
