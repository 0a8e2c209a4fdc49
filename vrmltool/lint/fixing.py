"""Applying the fixes that come with diagnostics."""

from collections.abc import Iterable

from vrmltool.diagnostics import Edit


def apply_fixes(text: str, fixes: Iterable[tuple[Edit, ...]]) -> tuple[str, int]:
    """The new text, and how many fixes went into it. One that touches an earlier one waits for the next pass."""
    pieces, position, applied = [], 0, 0
    for edits in sorted(sorted(fix) for fix in fixes):
        if applied and edits[0].start <= position:
            continue
        for edit in edits:
            pieces += [text[position : edit.start], edit.text]
            position = edit.end
        applied += 1
    return "".join([*pieces, text[position:]]), applied
