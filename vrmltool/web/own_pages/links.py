"""The links of a rewritten page, and the notes that a click on one that cannot work brings up."""

from vrmltool.language.links.script_links import link_of_script
from vrmltool.language.syntax.script_schemes import ANY_SCRIPT_SCHEME
from vrmltool.web.own_pages.markup import Element
from vrmltool.web.own_pages.references import Destination, Kind, Role
from vrmltool.web.own_pages.urls import Urls, cleaned

NEEDED_A_SCRIPT = "This link needed the old page's script."
# A note shows while the page's URL names it, which takes no script.
NOTE_STYLE = (
    ".vrmltool-note{display:none}"
    ".vrmltool-note:target{display:block;position:fixed;z-index:2147483647;inset:auto 0 0;padding:10px;"
    "background:#222;color:#fff;font:15px sans-serif;text-align:center;text-decoration:none}"
)


class Links:
    """Each method gives the attributes that make an A or AREA lead somewhere."""

    def __init__(self, urls: Urls, page_scripts: list[str]) -> None:
        self._page_scripts = page_scripts
        self._urls = urls
        self._note_ids: dict[str, str] = {}  # The key is the note's text.
        self.script_links: list[str] = []

    def for_anchor(self, href: str, target: str, onclick: str) -> dict[str, str]:
        """A browser runs the handler first, so where the handler leads wins over `href`."""
        url = cleaned(href)
        if onclick and (link := link_of_script(onclick, page_scripts=self._page_scripts, href=url)):
            return self.for_url(link.url, link.target or "_self")
        if ANY_SCRIPT_SCHEME.match(url):
            return self.for_program(url, target)
        if onclick and url in ("", "#"):
            return self.for_program(onclick, target)
        return self.for_url(url, target)

    def for_program(self, program: str, target: str) -> dict[str, str]:
        if link := link_of_script(program, page_scripts=self._page_scripts):
            return self.for_url(link.url, link.target or target)
        self.script_links.append(program)
        return self.for_note(NEEDED_A_SCRIPT)

    def for_handler(self, onclick: str) -> dict[str, str] | None:
        """The link that the handler of a picture or a cell stands for, if it stands for one."""
        link = link_of_script(onclick, page_scripts=self._page_scripts) if onclick else None
        return self.for_url(link.url, link.target or "_self") if link else None

    def for_url(self, url: str, target: str) -> dict[str, str]:
        if not url or url.startswith("#"):
            return _href_and_target(url, target)
        destination = self._urls.destination(url, Role.LINK)
        if destination is None:
            return self.for_note(self._urls.lacking(url))
        return for_destination(destination, target)

    def for_note(self, text: str) -> dict[str, str]:
        note_id = self._note_ids.setdefault(text, f"vrmltool-note-{len(self._note_ids) + 1}")
        return {"href": f"#{note_id}", "target": "_self", "title": text}

    def notes(self) -> list[Element]:
        """The notes for the end of the page. A click on one closes it."""
        closing = {"class": "vrmltool-note", "href": "#vrmltool-no-note", "target": "_self"}
        return [Element("a", {"id": note_id, **closing}, [text]) for text, note_id in self._note_ids.items()]


def for_destination(destination: Destination, target: str = "") -> dict[str, str]:
    if destination.kind is not Kind.OTHER_HOST:
        return _href_and_target(destination.url, target)
    # The policy of a frameset lets no other host into its frames, so such a link takes a whole window.
    window = "_blank" if target.lower() == "_blank" else "_top"
    return {"href": destination.url, "target": window, "rel": "noreferrer"}


def _href_and_target(href: str, target: str) -> dict[str, str]:
    return {"href": href, "target": target} if target else {"href": href}
