"""Comments in an upgrade that say where a value of the original was dropped or guessed."""

from bisect import bisect_right

from vrmltool.common.diagnostics import Sink
from vrmltool.common.diagnostics.catalogue.reading import UNREADABLE_FILE
from vrmltool.common.diagnostics.catalogue.scene import BAD_DECLARATION, EXTENSION_NODE, UNKNOWN_FIELD, UNKNOWN_NODE
from vrmltool.common.diagnostics.catalogue.syntax import BAD_NUMBER, IMAGE_SIZE, SYNTAX, UNBALANCED, WRONG_VALUE
from vrmltool.common.diagnostics.catalogue.upgrading import APPROXIMATED
from vrmltool.language.schema import Dialect
from vrmltool.language.syntax import tree

# Only these faults change the text of a VRML97 file. The text of any other is kept, so nothing is lost.
CHANGING_TEXT = (SYNTAX, UNBALANCED, WRONG_VALUE, BAD_NUMBER, IMAGE_SIZE, BAD_DECLARATION, UNREADABLE_FILE)
ALREADY_REMARKED = (APPROXIMATED, EXTENSION_NODE, UNKNOWN_FIELD, UNKNOWN_NODE)  # The VRML 1.0 translation does it.


def remark_on_losses(document: tree.Document, dialect: Dialect, sink: Sink) -> None:
    """Put a comment with the original's text before each item that lost something. `dialect` is the original's."""
    source = document.source
    losses = [
        loss
        for loss in sink.losses
        if loss.place.file is source
        and (loss.code not in ALREADY_REMARKED if dialect is Dialect.VRML1 else loss.code in CHANGING_TEXT)
    ]
    if not losses:
        return
    if not document.items:
        document.items.append(tree.Node("WorldInfo", None, []))
    containers = [document, *(each for each in tree.walk(document.items) if isinstance(each, tree.CONTAINERS))]
    items = [item for each in containers for item in each.items if item.start >= 0 and type(item) is not tree.Numbers]
    items.sort(key=lambda item: item.start)
    earlier = {comment.text.partition(" (line ")[0] for comment in document.comments}
    for _, place, message, *_ in losses:
        if f"# upgrade: {message}" not in earlier:
            index = bisect_right(items, place.start, key=lambda item: item.start)
            location = place.locate()
            remark = f"upgrade: {message} (line {location.line} was: {location.excerpt.strip()})"
            document.remarks.setdefault(items[index - 1] if index else document.items[0], []).append(remark)
