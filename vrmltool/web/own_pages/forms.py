"""The forms of a rewritten page. They look as they did, and none is sent."""

from selectolax.lexbor import LexborNode

from vrmltool.web.own_pages.links import Links
from vrmltool.web.own_pages.markup import Element
from vrmltool.web.own_pages.parsing import attribute

NEEDED_A_SERVER = "This form needed the old site's server."
SUBMITTING_TYPES = ("submit", "image")


class Forms:
    def __init__(self, links: Links) -> None:
        self._links = links
        # A form between the rows of a table is empty in the tree, so a button belongs to the last form before it.
        self._last_form: LexborNode | None = None
        self._last_form_is_a_link = False

    def form(self, node: LexborNode, attributes: dict[str, str]) -> Element:
        """Outside a dialog, a form with this method is sent nowhere."""
        self._last_form = node
        self._last_form_is_a_link = is_only_a_link(node)
        return Element("form", attributes | {"method": "dialog"})

    def link_of_button(self, node: LexborNode) -> dict[str, str] | None:
        """The attributes of the link that is to hold an INPUT or a BUTTON, or None if a click on it led nowhere."""
        control_type = attribute(node, "type").lower() or ("submit" if node.tag == "button" else "text")
        onclick = attribute(node, "onclick")
        if onclick and control_type in ("button", *SUBMITTING_TYPES):
            return self._links.for_program(onclick, "_self")
        form = self._last_form
        if form is None or control_type not in SUBMITTING_TYPES:
            return None
        if self._last_form_is_a_link:
            return self._links.for_url(attribute(form, "action"), attribute(form, "target"))
        return self._links.for_note(NEEDED_A_SERVER)


def is_only_a_link(form: LexborNode) -> bool:
    """Authors made a link look like a button by a form with nothing to fill in."""
    fields = form.css("select, textarea, input[name]:not([type=submit]):not([type=image])")
    return bool(attribute(form, "action")) and attribute(form, "method").lower() != "post" and not fields
