"""Attaching each comment to the item that it is printed with.

Comments are matched to items by offsets, so they follow their items even when `upgrade` has reordered those.
"""

import re
from array import array
from bisect import bisect_right
from collections import defaultdict
from operator import attrgetter

import numpy as np

from vrmltool.common.diagnostics import printable
from vrmltool.language.schema import Dialect
from vrmltool.language.syntax import tree

# An anchor is an offset to which a comment can attach. Of several anchors at one offset, the highest kind wins.
_KINDS = 4
_CLOSING, _AFTER, _BEFORE, _OPENING = range(_KINDS)
NEWLINE = re.compile(r"[\r\n]")
BLANK_LINE_NEXT = re.compile(r"[ \t]*(?:\r\n?+|\n)[ \t]*[\r\n]")


class Comments:
    """Comments by the place where they are printed. An empty string stands for a blank line."""

    def __init__(self, document: tree.Document, start: int = 0) -> None:
        """Attach the comments from the offset `start` on."""
        # The comments that get lines of their own: before an item, and at the end of a container or (None) the file.
        self.before: dict[tree.Item, list[str]] = defaultdict(list)
        self.closing: dict[tree.Item | None, list[str]] = defaultdict(list)
        self.after: dict[tree.Item, str] = {}  # The comment that ends an item's last line.
        self.opening: dict[tree.Item, str] = {}  # The comment after a container's opening brace or bracket.
        self._text = document.plain_text
        # An item has several anchors. To save memory, an anchor's offset and kind are packed into one number, and
        # the anchor's item stands at the same index of `_anchored`.
        self._anchors = array("q")
        self._anchored: list[tree.Item] = []
        self._runs: list[tuple[int, int]] = []  # The runs of numbers that may have a comment inside.
        if document.comments or document.added_comments:
            self._collect(document.items)
            self._runs.sort()
            comments = [comment for comment in document.comments if comment.start >= start]
            if document.x3d and document.dialect is not Dialect.X3D:
                comments = [line for comment in comments for line in _as_line_comments(comment)]
            self._assign(sorted([*comments, *document.added_comments], key=attrgetter("start")))
            self._anchors = array("q")
            self._anchored = []
        for item, remarks in document.remarks.items():
            self.before[item] += [f"# {printable(remark)}" for remark in remarks]
        self.commented = {*self.before, *self.closing, *self.after, *self.opening}

    def _collect(self, items: list[tree.Item]) -> None:
        """Record the anchors of the items, and the spans of their runs of numbers."""
        # The loop runs for every item, so it keeps what it calls in local variables.
        text = self._text
        add_anchor = self._anchors.append
        add_item = self._anchored.append
        for item in items:
            is_placed = item.text is text if type(item) is tree.Numbers else item.start != tree.NOWHERE
            if is_placed:
                add_anchor(item.start * _KINDS + _BEFORE)
                add_item(item)
            if isinstance(item, tree.PROTOTYPES):
                self._enter(item.interface)
            last = (item.value or item) if isinstance(item, tree.HOLDERS) else item
            if type(last) is tree.Numbers:
                ends_in_place = last.text is text
                if ends_in_place and text.find("#", last.start, last.end) >= 0:
                    self._runs.append((last.start, last.end))
            else:
                ends_in_place = last.start != tree.NOWHERE
                if isinstance(last, tree.CONTAINERS):
                    self._enter(last)
            if ends_in_place or is_placed:
                end = last.end if ends_in_place else item.start + 1
                add_anchor(end * _KINDS + _AFTER)
                add_item(item)

    def _enter(self, container: tree.Node | tree.List | tree.Proto) -> None:
        if container.start != tree.NOWHERE:
            start = container.interface.end if isinstance(container, tree.Proto) else container.start
            self._anchors.extend((start * _KINDS + _OPENING, (container.end - 1) * _KINDS + _CLOSING))
            self._anchored += container, container
        self._collect(container.items)

    def _assign(self, comments: list[tree.Word]) -> None:
        """Attach each comment to an item. The comments come in the order of the text."""
        unsorted = np.frombuffer(self._anchors, np.int64)
        order = unsorted.argsort(kind="stable")
        anchors = unsorted[order]
        next_anchors = anchors.searchsorted([(comment.start + 1) * _KINDS for comment in comments])

        def anchor(index: int) -> tuple[int, int, tree.Item]:
            offset, kind = divmod(anchors.item(index), _KINDS)
            return offset, kind, self._anchored[order.item(index)]

        ahead = 0
        for comment, index in zip(comments, next_anchors.tolist(), strict=True):
            is_from_file = comment.end > comment.start  # An added comment has no width.

            # 1. A comment inside a run of numbers is printed with the run.
            run = bisect_right(self._runs, (comment.start, 0))
            if run and is_from_file and comment.start < self._runs[run - 1][1] and self._text[comment.start] == "#":
                continue

            # 2. A comment between the words of one item goes with that item.
            offset, kind, item = anchor(index - 1) if index else (0, _CLOSING, None)
            if item and kind in (_BEFORE, _CLOSING):
                lines = self.before[item] if kind == _BEFORE else self.closing[item]
                lines.append(comment.text)
                continue

            # 3. A comment on the line of an item's end, or of its opening mark, stays on that line.
            trailing = self.after if kind == _AFTER else self.opening
            if item and is_from_file and item not in trailing and self._trails(comment.start, offset):
                trailing[item] = comment.text
                continue

            # 4. Any other comment gets a line before the next item, the next closing mark or the end of the file.
            ahead = max(ahead, index)
            while ahead < len(anchors) and anchor(ahead)[1] not in (_BEFORE, _CLOSING):
                ahead += 1
            if ahead == len(anchors):
                lines = self.closing[None]
            else:
                _, kind, item = anchor(ahead)
                lines = self.before[item] if kind == _BEFORE else self.closing[item]
            lines.append(comment.text)
            if BLANK_LINE_NEXT.match(self._text, comment.end):
                lines.append("")

    def _trails(self, start: int, anchor: int) -> bool:
        """Whether the comment at `start` follows code, on the same line as the anchor."""
        return not NEWLINE.search(self._text, anchor, start) and trails_code(self._text, start)


def _as_line_comments(comment: tree.Word) -> list[tree.Word]:
    """A comment of X3D as VRML97 can have it, with a `#` on each line."""
    first, *others = comment.text.split("\n")
    return [tree.Word(text, comment.start, comment.end) for text in (first, *(f"# {line}".rstrip() for line in others))]


def trails_code(text: str, start: int) -> bool:
    """Whether anything but blanks stands before `start` on its line, not counting the mark that opens XML's comment."""
    start = _after_code(text, start)
    if text.endswith("<!--", 0, start):
        start = _after_code(text, start - len("<!--"))
    return start > 0 and text[start - 1] not in "\r\n"


def _after_code(text: str, start: int) -> int:
    """The offset at which the blanks before `start` begin."""
    while start and text[start - 1] in " \t,":
        start -= 1
    return start
