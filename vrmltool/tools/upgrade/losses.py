"""Comments in an upgrade that say where a value of the original was dropped or guessed."""

from bisect import bisect_right

from vrmltool.common.diagnostics import Sink
from vrmltool.common.diagnostics.catalogue.reading import UNREADABLE_FILE
from vrmltool.common.diagnostics.catalogue.scene import BAD_DECLARATION, EXTENSION_NODE, UNKNOWN_FIELD, UNKNOWN_NODE
from vrmltool.common.diagnostics.catalogue.syntax import BAD_NUMBER, IMAGE_SIZE, SYNTAX, UNBALANCED, WRONG_VALUE
from vrmltool.common.diagnostics.catalogue.upgrading import APPROXIMATED
from vrmltool.language.schema import Dialect
from vrmltool.language.syntax import tree

# Only these faults change the text of a VRML97 file. With any other fault the text is kept, so nothing is lost.
CHANGING_TEXT = (SYNTAX, UNBALANCED, WRONG_VALUE, BAD_NUMBER, IMAGE_SIZE, BAD_DECLARATION, UNREADABLE_FILE)
# The VRML 1.0 translation writes its own comments for these faults.
ALREADY_REMARKED = (APPROXIMATED, EXTENSION_NODE, UNKNOWN_FIELD, UNKNOWN_NODE)


def remark_on_losses(document: tree.Document, dialect: Dialect, sink: Sink) -> None:
    """Put a comment with the original's text before each item that lost something. `dialect` is the original's."""
    source = document.source
    losses = [loss for loss in sink.losses if loss.place.file is source]
    if dialect.is_like_vrml1:
        losses = [loss for loss in losses if loss.code not in ALREADY_REMARKED]
    else:
        losses = [loss for loss in losses if loss.code in CHANGING_TEXT]
    if not losses:
        return
    if not document.items:
        document.items.append(tree.Node("WorldInfo", None, []))
    items = _items_in_text_order(document)
    earlier = {comment.text.partition(" (line ")[0] for comment in document.comments}
    for _, place, message, *_ in losses:
        if f"# upgrade: {message}" not in earlier:
            index = bisect_right(items, place.start, key=lambda item: item.start)
            location = place.locate()
            remark = f"upgrade: {message} (line {location.line} was: {location.excerpt.strip()})"
            commented = items[index - 1] if index else document.items[0]
            document.remarks.setdefault(commented, []).append(remark)


def _items_in_text_order(document: tree.Document) -> list[tree.Item]:
    """Return the items that come from the original's text, and that a comment can stand before."""
    containers = [item for item in tree.walk(document.items) if isinstance(item, tree.CONTAINERS)]
    items = list(document.items)
    for container in containers:
        items += container.items
    placed = [item for item in items if item.start >= 0 and type(item) is not tree.Numbers]
    return sorted(placed, key=lambda item: item.start)
