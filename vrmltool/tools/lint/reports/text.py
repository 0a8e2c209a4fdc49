"""Diagnostics for people: the source line with a caret under the fault."""

import unicodedata

import click

from vrmltool.common.diagnostics import Change, Diagnostic, Location, Severity, plural, printable

COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow"}
MOST_KINDS_NAMED = 3
MOST_LINES_NAMED = 10


def as_text(diagnostic: Diagnostic) -> str:
    """The lines for one diagnostic, with colour codes that `click.echo` drops unless it writes to a terminal."""
    colour = COLOURS[diagnostic.severity]
    label = click.style(f"{diagnostic.severity}[{diagnostic.code}]", fg=colour, bold=True)
    lines = [f"{printable(diagnostic.location.position)}: {label}: {printable(diagnostic.message)}"]
    lines += _excerpt(diagnostic.location, colour)
    if diagnostic.related:
        location, what = diagnostic.related
        lines += [f"  {printable(location.position)}: {printable(what)}", *_excerpt(location, "blue")]
    if repeats := repeated_lines(diagnostic):
        lines.append(f"  {repeats}")
    if diagnostic.hint:
        lines.append(f"  {click.style('hint', fg='cyan')}: {printable(diagnostic.hint)}")
    return "\n".join(lines)


def repeated_lines(diagnostic: Diagnostic) -> str | None:
    """Where the next faults are that the diagnostic stands for."""
    numbers = list(dict.fromkeys(str(repeat.line) for repeat in diagnostic.repeats))
    if not numbers:
        return None
    is_all = len(numbers) <= MOST_LINES_NAMED and len(diagnostic.repeats) + 1 == diagnostic.count
    listed = ", ".join(numbers[:MOST_LINES_NAMED])
    if not is_all:
        listed += ", ..."
    return f"also on {'line' if len(numbers) == 1 else 'lines'} {listed}"


def losses_in(losses: list[Diagnostic]) -> str:
    """One line for the faults that cost a result something: the first of each kind, with a count of the others."""
    kinds: dict[str, list[Diagnostic]] = {}
    for loss in losses:
        kinds.setdefault(loss.code, []).append(loss)
    named = list(kinds.values())[:MOST_KINDS_NAMED]
    parts = []
    for first, *others in named:
        where = f"{printable(first.location.file)}:{first.location.line}"
        if others:
            where += f", and {len(others):,} more of the kind"
        parts.append(f"{printable(first.message)} ({where})")
    if rest := len(losses) - sum(map(len, named)):
        parts.append(f"and {plural(rest, 'other fault')}")
    return "; ".join(parts)


def as_change(change: Change) -> str:
    """What `--fix` did about one fault."""
    label = click.style(f"fixed[{change.code}]", fg="green", bold=True)
    return f"{printable(change.location.position)}: {label}: {printable(change.description)}"


def _excerpt(location: Location, colour: str) -> list[str]:
    if not location.excerpt.strip():
        return []
    start = location.column - location.excerpt_column
    line = location.excerpt.replace("\t", " ")
    before = printable(line[:start])
    marked = printable(line[start : start + location.width])
    caret = " " * _columns(before) + click.style("^" * max(1, _columns(marked)), fg=colour, bold=True)
    return [f"{location.line:>6} | {printable(line).rstrip()}", f"{'':>6} | {caret}"]


def _columns(text: str) -> int:
    """The width of a text in a terminal."""
    width = 0
    for char in text:
        if unicodedata.east_asian_width(char) in "WF":
            width += 2
        elif not unicodedata.combining(char):
            width += 1
    return width
