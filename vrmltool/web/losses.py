"""What a file of a site has lost on its way there, written as a comment at its end. frame/failures.js reads it.

Losses are known only once a job has run, which is after the pages have been planned. In the file itself they stay as
current as the file is, and reach every page that loads it, also under a name that a script puts together.
"""

import json
from collections.abc import Iterable
from pathlib import Path

from vrmltool.common.diagnostics import Diagnostic, plural

MARK = "# vrmltool losses 1: "  # The number is the version of this format.
MOST_LOSSES = 20
LONGEST_MESSAGE = 300


def losses_comment(path: Path, diagnostics: Iterable[Diagnostic], *, has_lines: bool = True) -> str:
    """The comment for the faults that the file at `path` has lost something by. It is empty if there are none."""
    losses = [diagnostic for diagnostic in diagnostics if diagnostic.lost]
    if not losses:
        return ""
    # The end of a file comes last, and is kept, since a file that is cut off has lost more than any other fault tells.
    left_out = losses[MOST_LOSSES - 1 : -1]
    listed = [*losses[:-1][: MOST_LOSSES - 1], losses[-1]]
    entries = []
    for loss in listed:
        line = loss.location.line if has_lines else None
        entries.append({"line": line, "message": _without_folder(loss.message, path)[:LONGEST_MESSAGE]})
    if left_out:
        entries.append(
            {"line": None, "message": f"{plural(len(left_out), 'more fault is', 'more faults are')} not listed"}
        )
    # JSON escapes every character that could end the comment.
    return f"\n{MARK}{json.dumps(entries)}\n"


def _without_folder(message: str, path: Path) -> str:
    """A library's message may have the file's path on this machine, which must not go online."""
    for spelling in (path.resolve(), path.absolute(), path):
        message = message.replace(str(spelling), path.name)
    return message
