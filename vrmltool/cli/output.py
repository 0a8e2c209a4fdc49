"""Results go to stdout, everything else to stderr."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import click

from vrmltool.diagnostics import Diagnostic, Sink, WorldError, printable
from vrmltool.reports.text import as_text
from vrmltool.source.progress import Item


def show(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        click.echo(as_text(diagnostic), err=True)


@contextmanager
def reporting() -> Iterator[Sink]:
    """A sink for a command's work. Afterwards it is shown, and the exit status is 1 if anything was lost."""
    sink = Sink()
    try:
        yield sink
    except WorldError as error:
        sink.add(error.diagnostic)
    finally:
        show(sink.diagnostics)
    if sink.lost:
        raise click.exceptions.Exit(1)


def emit(text: str) -> None:
    """Write a world's text: exact UTF-8 to a file or a pipe, and no control characters to a terminal."""
    if sys.stdout.isatty():
        text = "\n".join("\t".join(map(printable, line.split("\t"))) for line in text.split("\n"))
    click.echo(text.encode(errors="backslashreplace"), nl=False)


def with_progress(items: Iterable[Item], length: int, label: str) -> Iterator[Item]:
    """The items, with a bar on stderr if that is a terminal and there are several."""
    hidden = length < 2 or not sys.stderr.isatty()
    with click.progressbar(items, length=length, label=label, show_pos=True, file=sys.stderr, hidden=hidden) as bar:
        yield from bar
