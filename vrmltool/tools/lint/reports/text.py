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
    if not (numbers := list(dict.fromkeys(str(each.line) for each in diagnostic.repeats))):
        return None
    is_all = len(numbers) <= MOST_LINES_NAMED and len(diagnostic.repeats) + 1 == diagnostic.count
    listed = ", ".join([*numbers[:MOST_LINES_NAMED], *["..."] * (not is_all)])
    return f"also on {'line' if len(numbers) == 1 else 'lines'} {listed}"


def losses_in(losses: list[Diagnostic]) -> str:
    """One line for the faults that cost a result something: the first of each kind, with a count of the others."""
    kinds: dict[str, list[Diagnostic]] = {}
    for each in losses:
        kinds.setdefault(each.code, []).append(each)
    named = list(kinds.values())[:MOST_KINDS_NAMED]
    parts = [
        f"{printable(first.message)} ({printable(first.location.file)}:{first.location.line}"
        + (f", and {len(others):,} more of the kind)" if others else ")")
        for first, *others in named
    ]
    rest = len(losses) - sum(map(len, named))
    return "; ".join([*parts, f"and {plural(rest, 'other fault')}"] if rest else parts)


def as_change(change: Change) -> str:
    """What `--fix` did about one fault."""
    label = click.style(f"fixed[{change.code}]", fg="green", bold=True)
    return f"{printable(change.location.position)}: {label}: {printable(change.description)}"


def _excerpt(location: Location, colour: str) -> list[str]:
    if not location.excerpt.strip():
        return []
    start = location.column - location.excerpt_column
    line = location.excerpt.replace("\t", " ")
    before, marked = printable(line[:start]), printable(line[start : start + location.width])
    caret = " " * _columns(before) + click.style("^" * max(1, _columns(marked)), fg=colour, bold=True)
    return [f"{location.line:>6} | {printable(line).rstrip()}", f"{'':>6} | {caret}"]


def _columns(text: str) -> int:
    """The width of a text in a terminal."""
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else not unicodedata.combining(char) for char in text)
