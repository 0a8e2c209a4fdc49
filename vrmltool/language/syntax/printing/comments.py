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
from vrmltool.language.syntax import tree

# An anchor is an offset to which a comment can attach. Of several at one offset, the last of these wins.
_KINDS = 4
_CLOSING, _AFTER, _BEFORE, _OPENING = range(_KINDS)
NEWLINE = re.compile(r"[\r\n]")
BLANK_LINE_NEXT = re.compile(r"[ \t]*(?:\r\n?+|\n)[ \t]*[\r\n]")


class Comments:
    """Comments by the place where they are printed. An empty string stands for a blank line."""

    def __init__(self, document: tree.Document) -> None:
        self.before: dict[tree.Item, list[str]] = defaultdict(list)  # These get lines of their own.
        self.closing: dict[tree.Item | None, list[str]] = defaultdict(list)  # These end a container, or the file.
        self.after: dict[tree.Item, str] = {}  # This ends the item's last line.
        self.opening: dict[tree.Item, str] = {}  # This follows a container's opening brace or bracket.
        self._text = document.source.text
        # There are several anchors for each item, so each is one number, its offset and its kind, beside its item.
        self._anchors = array("q")
        self._anchored: list[tree.Item] = []
        self._runs: list[tuple[int, int]] = []  # The runs of numbers that may have a comment inside.
        if document.comments or document.added_comments:
            self._collect(document.items)
            self._runs.sort()
            self._assign(sorted([*document.comments, *document.added_comments], key=attrgetter("start")))
            self._anchors, self._anchored = array("q"), []
        for item, remarks in document.remarks.items():
            self.before[item] += [f"# {printable(remark)}" for remark in remarks]
        self.commented = {*self.before, *self.closing, *self.after, *self.opening}

    def _collect(self, items: list[tree.Item]) -> None:
        """Record the anchors of the items, and the spans of their runs of numbers."""
        text, add_anchor, add_item = self._text, self._anchors.append, self._anchored.append
        for item in items:
            if is_placed := item.text is text if type(item) is tree.Numbers else item.start != tree.NOWHERE:
                add_anchor(item.start * _KINDS + _BEFORE)
                add_item(item)
            if isinstance(item, tree.PROTOTYPES):
                self._enter(item.interface)
            last = (item.value or item) if isinstance(item, tree.HOLDERS) else item
            if type(last) is tree.Numbers:
                if (ends_in_place := last.text is text) and text.find("#", last.start, last.end) >= 0:
                    self._runs.append((last.start, last.end))
            else:
                ends_in_place = last.start != tree.NOWHERE
                if isinstance(last, tree.CONTAINERS):
                    self._enter(last)
            if ends_in_place or is_placed:
                add_anchor((last.end if ends_in_place else item.start + 1) * _KINDS + _AFTER)
                add_item(item)

    def _enter(self, container: tree.Node | tree.List | tree.Proto) -> None:
        if container.start != tree.NOWHERE:
            start = container.interface.end if isinstance(container, tree.Proto) else container.start
            self._anchors.extend((start * _KINDS + _OPENING, (container.end - 1) * _KINDS + _CLOSING))
            self._anchored += container, container
        self._collect(container.items)

    def _assign(self, comments: list[tree.Word]) -> None:
        unsorted = np.frombuffer(self._anchors, np.int64)
        order = unsorted.argsort(kind="stable")
        anchors, ahead = unsorted[order], 0
        indices = anchors.searchsorted([(comment.start + 1) * _KINDS for comment in comments])

        def anchor(index: int) -> tuple[int, int, tree.Item]:
            return *divmod(anchors.item(index), _KINDS), self._anchored[order.item(index)]

        for comment, index in zip(comments, indices.tolist(), strict=True):
            run = bisect_right(self._runs, (comment.start, 0))
            if run and comment.end > comment.start and comment.start < self._runs[run - 1][1]:
                continue  # A comment inside a run of numbers is printed with the run.
            offset, kind, item = anchor(index - 1) if index else (0, _CLOSING, None)
            slot = {_AFTER: self.after, _OPENING: self.opening}.get(kind, {})
            if item and kind in (_BEFORE, _CLOSING):  # The comment stands between the words of one item.
                (self.before if kind == _BEFORE else self.closing)[item].append(comment.text)
            elif item and comment.end > comment.start and item not in slot and self._trails(comment.start, offset):
                slot[item] = comment.text
            else:
                ahead = max(ahead, index)
                while ahead < len(anchors) and anchor(ahead)[1] not in (_BEFORE, _CLOSING):
                    ahead += 1
                if ahead == len(anchors):
                    lines = self.closing[None]
                else:
                    _, kind, item = anchor(ahead)
                    lines = self.before[item] if kind == _BEFORE else self.closing[item]
                lines += [comment.text, ""] if BLANK_LINE_NEXT.match(self._text, comment.end) else [comment.text]

    def _trails(self, start: int, anchor: int) -> bool:
        """Whether the comment at `start` follows code, on the same line as the anchor."""
        return not NEWLINE.search(self._text, anchor, start) and trails_code(self._text, start)


def trails_code(text: str, start: int) -> bool:
    """Whether anything but blanks stands before `start` on its line."""
    while start and text[start - 1] in " \t,":
        start -= 1
    return start > 0 and text[start - 1] not in "\r\n"
