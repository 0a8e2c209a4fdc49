"""Diagnostics as workflow commands, which GitHub Actions shows as annotations on the lines."""

import os
from collections import Counter
from collections.abc import Iterator

from vrmltool.common.diagnostics import Diagnostic, plural, printable
from vrmltool.tools.lint.reports.text import repeated_lines

IN_PROPERTIES = str.maketrans({":": "%3A", ",": "%2C"})
MOST_SHOWN = 10  # GitHub shows so many errors of a step as annotations, and as many warnings. The log has them all.


def as_annotations(diagnostics: list[Diagnostic]) -> Iterator[str]:
    """A line for each diagnostic, and a notice if a pull request will not show them all."""
    yield from map(as_annotation, diagnostics)
    counts = Counter(diagnostic.severity for diagnostic in diagnostics)
    if hidden := [plural(count, severity) for severity, count in sorted(counts.items()) if count > MOST_SHOWN]:
        message = (
            f"GitHub shows only the first {MOST_SHOWN} of {' and of '.join(hidden)}; this step's log lists them all"
        )
        yield f"::notice title=vrml validate::{message}"


def as_annotation(diagnostic: Diagnostic) -> str:
    location = diagnostic.location
    path = location.file.replace(os.sep, "/")  # GitHub matches the path against git's, also on Windows.
    properties = {
        "file": _escaped(path).translate(IN_PROPERTIES),
        "line": location.line,
        "col": location.column,
        "endColumn": location.column + location.width,
        "title": diagnostic.code,
    }
    # The log shows the message alone, so it repeats the place.
    lines = [f"{location.position}: {diagnostic.message}"]
    if diagnostic.related:
        other, what = diagnostic.related
        lines.append(f"{other.position}: {what}")
    if repeats := repeated_lines(diagnostic):
        lines.append(repeats)
    if diagnostic.hint:
        lines.append(f"hint: {diagnostic.hint}")
    listed = ",".join(f"{name}={value}" for name, value in properties.items())
    return f"::{diagnostic.severity} {listed}::{'%0A'.join(map(_escaped, lines))}"


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25")
