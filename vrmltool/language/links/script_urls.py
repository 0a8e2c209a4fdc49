"""The `javascript:` URLs that a world gives to an Anchor or to `loadURL`, which ran in the page around the world.

A player has to know which of them are only links, but has no parser. It gets a pattern of each: the URL's text with a
gap wherever a Script fills something in, or an upgrade may change a file's name. web/frame/script_links.js uses them.
"""

from dataclasses import dataclass

from vrmltool.language.links.script_links import MOST_CHARACTERS, ScriptLink, link_of_script
from vrmltool.language.links.scripts import urls_in_script
from vrmltool.language.syntax.ecmascript import INLINE_SCHEME, Construct, parse_program
from vrmltool.language.syntax.passages import Passage

GAPS = [chr(0xE000 + number) for number in range(16)]  # These characters are for private use.
COMPUTED = "\u2026"  # In the text of a URL, this stands for what a Script fills in.


@dataclass(frozen=True)
class LinkPattern:
    parts: tuple[str, ...]  # The text before, between and after the gaps.
    link: ScriptLink  # Its URL and its target have the characters of `GAPS`, in the order of the gaps.


@dataclass(frozen=True)
class ScriptUrl:
    text: str
    pattern: LinkPattern | None  # This is None if the URL does more than a link can.


def script_url(text: str) -> ScriptUrl:
    text = text.strip()
    return ScriptUrl(text, _pattern_of(text) if len(text) <= MOST_CHARACTERS else None)


def script_urls_in(text: str) -> list[ScriptUrl]:
    """The `javascript:` URLs among the strings of a Script's program."""
    if "script:" not in INLINE_SCHEME.sub("", text, count=1).lower() or "loadURL" not in text:
        return []
    program = parse_program(text)
    values = {literal.construct: literal.value for literal in program.strings if literal.construct.kind == "string"}
    urls = []
    for construct, value in values.items():
        if INLINE_SCHEME.match(value):
            rest = [values.get(operand, COMPUTED) for operand in _joined_to(construct)]
            urls.append(script_url("".join([value, *rest])))
    return urls


def _joined_to(first: Construct) -> list[Construct]:
    """The other operands of `first + a + b`."""
    operands = []
    while first.role == "left" and first.parent and first.parent.operator == "+":
        first = first.parent
        operands.append(first.children[-1])
    return operands


def _pattern_of(text: str) -> LinkPattern | None:
    # 1. Make a gap of each file's name. Gaps that touch become one, since a text could not be shared between them.
    for url in reversed(urls_in_script(Passage.whole(text))):
        start, end = url.span
        text = text[:start] + COMPUTED + text[end:]
    while COMPUTED * 2 in text:
        text = text.replace(COMPUTED * 2, COMPUTED)
    parts = text.split(COMPUTED)
    if len(parts) > len(GAPS):
        return None

    # 2. Read the program with a character of its own in each gap, to see where that ends up.
    marked = parts[0] + "".join(gap + part for gap, part in zip(GAPS, parts[1:], strict=False))
    link = link_of_script(marked)
    return LinkPattern(tuple(parts), link) if link else None
