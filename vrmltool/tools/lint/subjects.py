"""What a fault is about, in words that stay the same when lines move and when the file is laid out anew.

Baselines store subjects, so their form is part of that file format: change it only with `baseline.VERSION`.
"""

import re

from vrmltool.common.diagnostics import printable
from vrmltool.language.scene.writer import legal_name
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.patterns import COMMENT, STRING
from vrmltool.language.syntax.positions import enclosing

LONGEST_PART = 100
LONGEST_TEXT = 2000  # No more of the faulty text is looked at.
# A comment, a comma or a run of blanks is one space. A string stays, for its `#`.
STRING_OR_GAP = re.compile(rf"({STRING})|(?:{COMMENT}|[\s,])+")


def subject_at(document: tree.Document, start: int, end: int) -> str:
    """Such as `PROTO Lamp > DEF Bulb > PointLight.intensity > 2`.

    The parts are the nearest PROTO and the nearest DEF around the place, its node and field, and the text there.
    Names are given as `--fix` would write them, so that mending one does not make the faults under it new.
    """
    parts = subject_parts(document, enclosing(document.items, start), start, min(end, start + LONGEST_TEXT))
    return " > ".join(printable(part[:LONGEST_PART]) for part in parts)


def subject_parts(document: tree.Document, path: list[tree.Item], start: int, end: int) -> list[str]:
    """The parts of a subject at their full length. `path` has the items around the place."""
    proto = definition = field = ""
    for item in path:
        if isinstance(item, tree.PROTOTYPES):
            proto = f"PROTO {legal_name(item.name)}"
            definition = field = ""
        elif isinstance(item, tree.Node):
            if item.name:
                definition = f"DEF {legal_name(item.name)}"
            field = legal_name(item.type)
        elif isinstance(item, tree.LABELLED):
            field = f"{field}.{item.name}".lstrip(".")
    parts = (proto, definition, field, _text_at(document.source.text[start:end], path))
    return [part for part in parts if part]


def _text_at(marked: str, path: list[tree.Item]) -> str:
    match path[-2:]:
        case [*_, tree.Route() as route]:
            ends = ((route.from_node, route.from_event), (route.to_node, route.to_event))
            return "ROUTE " + " TO ".join(f"{legal_name(node.text)}.{event.text}" for node, event in ends)
        case [*_, tree.Use() as use]:
            return f"USE {legal_name(use.name)}"
        case [*_, tree.String() | tree.Word() | tree.Is()] | [tree.Field() | tree.Declaration(), tree.Numbers()] | []:
            return " ".join(STRING_OR_GAP.sub(lambda found: found[1] or " ", marked).split())
    # A list's fault is reported at the first bad value, which changes as others are mended. The rest is in the path.
    return ""
