"""Finding where a brace is missing or extra, and putting the tree right.

Both faults show only later, when the marks no longer pair. By then the items are in the
wrong nodes. Two kinds of evidence say where they belong: which fields a node has, and how
the author indented.
"""

import re
from itertools import pairwise
from typing import TypeAlias

from vrmltool.language.syntax import tree

Braced: TypeAlias = tree.Node | tree.Proto

INDENT = re.compile(r"[ \t]*")
BLANK_NEXT_LINE = re.compile(r"[ \t,]*(?:#[^\r\n]*)?(?:\r\n?|\n)[ \t]*+(?=[\r\n#]|,[ \t]*[\r\n#]|\Z)")


def last_node(items: list[tree.Item]) -> Braced | None:
    """The node whose closing brace is the last mark of these items."""
    return _node_of(items[-1]) if items else None


def _node_of(item: tree.Item) -> Braced | None:
    value = item.value if isinstance(item, tree.Field | tree.Declaration) else item
    return value if isinstance(value, tree.Node | tree.Proto) else None


class BraceFinder:
    def __init__(self, document: tree.Document, prototypes: dict[str, tree.Proto | tree.ExternProto]) -> None:
        self._prototypes = prototypes
        self._source = document.source
        self._vrml1 = document.dialect.is_like_vrml1
        self._types = document.dialect.node_types
        self._last_extra = 0  # This is the offset of the brace that revealed the previous extra one.

    def missing(self, unclosed: Braced, outer: object) -> tuple[Braced, int, list[tree.Item]] | None:
        """Close `unclosed` where the evidence says that a brace is missing, in it or below it.

        Returns the node that lacks the brace, the offset for the brace, and the items that
        belong after `unclosed`; or None, with nothing changed, if there is no evidence.
        """
        # 1. Collect the nodes that end where `unclosed` ends. Any of them may have taken the brace of its parent.
        chain = [unclosed]
        while inner := last_node(chain[-1].items):
            chain.append(inner)
        outers = [outer, *chain]

        # 2. Look for an item that the schema allows only one level further out.
        depth = 0
        split = None
        for index, node in enumerate(chain):
            split = self._first_misplaced(node, outers[index])
            if split is not None:
                depth = index
                break

        # 3. If there is no such item, go by the indentation.
        if split is None:
            while depth + 1 < len(chain) and self._closer_shift(chain[depth + 1]) < 0:
                depth += 1
            split = self._first_outdented(chain[depth], outers[depth])
            if split is None and depth == 0:
                return None

        # 4. End the node before that item, and hand each closing brace on to the next node outwards.
        culprit = chain[depth]
        if split is None:
            split = len(culprit.items)
        moved = culprit.items[split:]
        del culprit.items[split:]
        for upper, lower in pairwise(chain[: depth + 1]):
            upper.end = lower.end
        culprit.end = self.end_of_content(culprit)
        offset = self.offset_for_closer(culprit)

        # 5. With the moved items gone, it may turn out that a node further inside is the one that lacks its brace.
        deeper = self.missing(culprit, outers[depth]) if moved else None
        if deeper:
            culprit, offset, moved_from_deeper = deeper
            moved = moved_from_deeper + moved

        # 6. Give the moved items to the parent. The parent of `unclosed` is known only to the caller.
        if depth == 0:
            return culprit, offset, moved
        chain[depth - 1].items += moved
        return culprit, offset, []

    def extra(self, items: list[tree.Item], closer: int) -> int | None:
        """Move items back into the nodes that an extra brace closed early. Returns that brace's offset.

        `closer` is the offset of the brace that follows the items.
        """
        found = None
        moves = []
        searched = self._last_extra
        self._last_extra = closer
        while (index := self._closed_early(items, closer, searched)) is not None:
            node = _node_of(items[index])
            if node is None:
                break
            moves.append((items, index, node))
            found = closer = node.end - 1
            items = node.items
        for outer, index, node in reversed(moves):
            node.items += outer[index + 1 :]
            del outer[index + 1 :]
            node.end = max(node.end, self.end_of_content(node))
        return found

    def end_of_content(self, container: Braced | tree.List) -> int:
        """The offset after a container's last item, or after its opening mark if it is empty."""
        text = self._source.text
        if not container.items:
            mark = text.find("[" if isinstance(container, tree.List) else "{", container.start)
            return max(mark, container.start) + 1
        end = container.items[-1].end
        while end > container.start and text[end - 1] in " \t\r\n,":
            end -= 1
        return end

    def offset_for_closer(self, container: Braced | tree.List) -> int:
        """Where to report a missing closing mark: after the content, or on a blank line below that has its indent."""
        end = position = self.end_of_content(container)
        level = self._indent(container.start)
        offsets = []
        while blank := BLANK_NEXT_LINE.match(self._source.text, position):
            position = blank.end()
            offsets.append(position)
        if container.items and self._source.line_start(end) <= container.start:
            return end
        return min(offsets, key=lambda offset: abs(self._indent(offset) - level), default=end)

    def _holds(self, node: object, item: tree.Item) -> bool | None:
        """Whether `item` may stand directly in `node`; None if the schema cannot say."""
        if not isinstance(node, tree.Node):
            return not isinstance(item, tree.Field | tree.Declaration)
        if isinstance(item, tree.Node | tree.Use) and not self._vrml1:
            return False
        if isinstance(item, tree.Field) and node.type in self._prototypes:
            names = tree.declarations(self._prototypes[node.type].interface.items)
            return item.name.removeprefix("set_").removesuffix("_changed") in names or item.name in names
        kind = self._types.get(node.type)
        if kind is None:
            return None
        if isinstance(item, tree.Field):
            return kind.has_member(item.name)
        return "children" in kind.fields if isinstance(item, tree.Node | tree.Use) else None

    def _first_misplaced(self, node: Braced, outer: object) -> int | None:
        """The index of the first item that cannot stand in `node`, but can in `outer`."""
        for index, item in enumerate(node.items):
            if self._holds(node, item) is False and self._holds(outer, item) is not False:
                while index and isinstance(node.items[index - 1], tree.STATEMENTS):
                    index -= 1
                return index
        return None

    def _first_outdented(self, node: Braced, outer: object) -> int | None:
        """The index of the first item that is indented no deeper than `node` itself, and can stand in `outer`."""
        level = self._indent(node.start)
        for index, item in enumerate(node.items):
            if (
                self._starts_line(item.start)
                and self._indent(item.start) <= level
                and self._holds(outer, item) is not False
            ):
                return index or None  # If the first item is outdented, the author simply does not indent.
        return None

    def _closed_early(self, items: list[tree.Item], closer: int, searched: int) -> int | None:
        """The index of a node that was closed too early, so that all the items after it belong in it.

        The search stops at the first item before the offset `searched`, because an earlier call has examined the rest.
        """
        least_indent: int | None = None  # The least indent among the items after the current item.
        doubled = None  # The index of a node that seems to have two closing braces, which is weaker evidence.
        for index in range(len(items) - 1, -1, -1):
            if node := _node_of(items[index]):
                following = items[index + 1] if index + 1 < len(items) else None
                if following is None:
                    if self._closer_shift(node) > 0 or self._lines_up(closer, node):
                        return index
                elif self._holds(node, following) is not False:
                    by_field = isinstance(following, tree.Field) and self._holds(node, following)
                    if by_field or (least_indent is not None and least_indent > self._indent(node.start)):
                        return index
                    if doubled is None and self._lines_up(closer, node):
                        doubled = index
            start = items[index].start
            if start < searched:
                break
            if self._starts_line(start):
                indent = self._indent(start)
                least_indent = indent if least_indent is None else min(least_indent, indent)
        return doubled

    def _lines_up(self, closer: int, node: Braced) -> bool:
        """Whether the brace at `closer` lines up with a node of several lines whose own brace starts no line."""
        several_lines = self._source.line_start(node.end - 1) > node.start
        out_of_place = several_lines and not self._starts_line(node.end - 1)
        return out_of_place and self._starts_line(closer) and self._indent(closer) == self._indent(node.start)

    def _closer_shift(self, node: Braced) -> int:
        """How much deeper than its opening line a node's closing brace stands, if it starts a line."""
        return self._indent(node.end - 1) - self._indent(node.start) if self._starts_line(node.end - 1) else 0

    def _leading(self, offset: int) -> re.Match[str]:
        match = INDENT.match(self._source.text, self._source.line_start(offset))
        assert match
        return match

    def _indent(self, offset: int) -> int:
        return len(self._leading(offset).group().expandtabs())

    def _starts_line(self, offset: int) -> bool:
        return self._leading(offset).end() == offset
