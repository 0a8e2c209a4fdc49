"""Finds the text that was lost in reading a world, in which a change could pass unseen."""

import re
from collections.abc import Hashable, Iterable

from vrmltool.common.diagnostics import WorldError
from vrmltool.common.diagnostics.catalogue.reading import MISSING_FILE, UNREADABLE_FILE, UNUSABLE_FILE
from vrmltool.common.diagnostics.catalogue.scene import EXTENSION_NODE, UNKNOWN_FIELD, UNKNOWN_NODE
from vrmltool.common.diagnostics.sink import Finding
from vrmltool.common.source import Source

# What these faults lose is compared in another way: a file by its URL, and an unknown node or field by its spelling.
COMPARED_LOSSES = (MISSING_FILE, UNREADABLE_FILE, UNUSABLE_FILE, EXTENSION_NODE, UNKNOWN_NODE, UNKNOWN_FIELD)
# The lexer is of no use here, since the text in question may be the very text that it drops.
TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|#[^\r\n]*|[][{}]|[^][{}\s,#"]+', re.DOTALL)


def lost_text_errors(old_losses: Iterable[Finding], new_losses: Iterable[Finding]) -> list[WorldError]:
    """Return an error for each file of the new world that has lost text, unless the old world has the same file.

    Text that only the old world has lost does not count, since that is how a repaired copy differs from its original.
    """
    old_files = {_spelling(file) for file in _first_losses(old_losses)}
    errors = []
    for file, loss in _first_losses(new_losses).items():
        if _spelling(file) not in old_files:
            message = "the file has changed, and the change may be in text that could not be read, such as this"
            errors.append(WorldError.at(UNREADABLE_FILE, loss.place, message))
    return errors


def _first_losses(losses: Iterable[Finding]) -> dict[Source, Finding]:
    first: dict[Source, Finding] = {}
    for loss in losses:
        if loss.code not in COMPARED_LOSSES and isinstance(loss.place.file, Source):
            first.setdefault(loss.place.file, loss)
    return first


def _spelling(file: Source) -> Hashable:
    """Return a key for a file's text, whatever its layout and its comments."""
    text = "\n".join(file.text.splitlines())  # A string of several lines holds the file's own line endings.
    return hash(tuple(token for token in TOKEN.findall(text) if not token.startswith("#")))
