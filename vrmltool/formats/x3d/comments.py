"""Handing out a world's comments, each once, for the elements that they belong to."""

from vrmltool.common.source import LINE_END
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.numbers import COMMENT
from vrmltool.language.syntax.printing.comments import Comments

OWN_ELEMENTS = (tree.Node, tree.Use, *tree.STATEMENTS)


class PendingComments:
    """The comments that have not been written yet. Each method takes some away, and returns them without the `#`."""

    def __init__(self, document: tree.Document) -> None:
        self._text = document.source.text
        self._comments = Comments(document)
        self._has_any = bool(document.comments or self._comments.commented)

    def around(self, item: tree.Item | None) -> list[str]:
        """The comments of an item: before it, after its opening brace, and after its end."""
        comments = self._comments
        if item is None or item not in comments.commented:
            return []
        return _bare([*comments.before.pop(item, ()), comments.opening.pop(item, ""), comments.after.pop(item, "")])

    def closing(self, container: tree.Item | None) -> list[str]:
        """The comments before a closing brace or bracket, or with None the comments at the end of the file."""
        return _bare(self._comments.closing.pop(container, []))

    def of_attribute(self, field: tree.Field | tree.Declaration) -> list[str]:
        """The comments of a field that holds no nodes. A comment beside or inside the value gets the field's name."""
        if not self._has_any:
            return []
        before = _bare(self._comments.before.pop(field, []))
        return [*before, *(f"{field.name}: {text}" for text in self.within(field))]

    def within(self, item: tree.Item) -> list[str]:
        """The comments that are left on an item and its parts, except on parts that are nodes or statements."""
        if not self._has_any:
            return []
        found = self.around(item)
        if isinstance(item, tree.Numbers) and item.text.find("#", item.start, item.end) >= 0:
            found += _bare(COMMENT.findall(item.text, item.start, item.end))
        for part in tree.parts(item):
            if not isinstance(part, OWN_ELEMENTS):
                found += self.within(part)
        return found + self.closing(item)

    def left_out(self, item: tree.Item) -> list[str]:
        """An item that X3D cannot hold, as the lines of its original text."""
        found = self.around(item)
        if item.start == tree.NOWHERE or item.end <= item.start:
            return found
        for part in tree.walk([item]):
            # The original text holds the comments of its parts, so they must not be written again.
            self.around(part)
            self.closing(part)
        return [*found, "export: this is left out", *LINE_END.split(self._text[item.start : item.end].rstrip())]

    def rest(self) -> list[str]:
        """The comments that no element has taken, in the order of the file."""
        comments = self._comments
        items = [*comments.before, *comments.opening, *comments.after, *filter(None, comments.closing)]
        items.sort(key=lambda item: item.start)
        texts = []
        for item in items:
            texts += self.around(item)
            texts += self.closing(item)
        return texts + self.closing(None)


def _bare(comments: list[str]) -> list[str]:
    return [text.removeprefix("#").strip() for text in comments if text]
