"""The tree of a rewritten page, and its text.

Every text and every attribute is escaped, and the only content that is not, that of STYLE, holds no tag. So whatever
tree a browser makes of the text, it has no element and no attribute that was not written here.
"""

from dataclasses import dataclass, field
from html import escape

from vrmltool.web.own_pages.allowed import VOID_ELEMENTS


@dataclass
class Element:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Element | str"] = field(default_factory=list)


def text_of(root: Element) -> str:
    written = []
    pending: list[Element | str] = [root]  # A string here is finished markup.
    while pending:
        element = pending.pop()
        if isinstance(element, str):
            written.append(element)
            continue
        attributes = "".join(f' {name}="{escape(value)}"' for name, value in element.attributes.items())
        written.append(f"<{element.tag}{attributes}>")
        if element.tag in ("pre", "textarea"):
            written.append("\n")  # A parser drops the first newline in these.
        if element.tag not in VOID_ELEMENTS:
            pending.append(f"</{element.tag}>")
        for child in reversed(element.children):
            needs_escaping = isinstance(child, str) and element.tag != "style"
            pending.append(escape(str(child), quote=False) if needs_escaping else child)
    return "".join(written)
