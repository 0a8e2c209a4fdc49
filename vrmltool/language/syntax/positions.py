"""From an offset to the items of the tree there, and from an item to the place of its name."""

import re
from bisect import bisect_right
from operator import attrgetter

from vrmltool.language.syntax import tree
from vrmltool.language.syntax.patterns import GAP, NAME_CHAR

Span = tuple[int, int]

START = attrgetter("start")
AFTER_DEF = re.compile(f"DEF{GAP}")
WORD = re.compile(f"{NAME_CHAR}*+")


def enclosing(items: list[tree.Item], offset: int) -> list[tree.Item]:
    """The items that hold the offset, outermost first. The offset just after an item counts as inside it."""
    found = []
    while index := bisect_right(items, offset, key=START):
        item = items[index - 1]
        if offset > item.end:
            break
        found.append(item)
        items = tree.parts(item)
    return found


def def_name_span(node: tree.Node, text: str) -> Span:
    """Where the name after a node's DEF stands."""
    keyword = AFTER_DEF.match(text, node.start)
    start = keyword.end() if keyword else node.start
    return start, start + len(node.name or "")


def word_span(start: int, text: str) -> Span:
    """The word that starts at an offset, as it is written. The tree may hold the word under its VRML97 spelling."""
    word = WORD.match(text, start)
    return start, word.end() if word else start
