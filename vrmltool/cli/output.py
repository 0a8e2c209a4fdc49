"""The commands' output and exit status. Results go to stdout, and everything else to stderr."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from vrmltool.common.diagnostics import Diagnostic, Sink, WorldError, printable
from vrmltool.common.progress import Item
from vrmltool.files.outputs import write_stream
from vrmltool.files.passed_over import passed_over, passed_over_lines
from vrmltool.files.settings import SettingsFinder
from vrmltool.tools.lint.reports.text import as_text, losses_in

if TYPE_CHECKING:
    from vrmltool.files.batch import Outcome

QUIET = "vrmltool.quiet"  # the key of --quiet in the context's `meta`


def is_quiet() -> bool:
    return bool(click.get_current_context().meta.get(QUIET))


class Console:
    """Shows a command's diagnostics, less the ones that --quiet or the settings leave out, and ends the command."""

    def __init__(self) -> None:
        self._losses: list[Diagnostic] = []
        self._failed = False
        self._settings = SettingsFinder()

    def show(self, diagnostics: Iterable[Diagnostic]) -> None:
        for diagnostic in diagnostics:
            if diagnostic.lost:
                self._losses.append(diagnostic)
            elif is_quiet():
                continue
            settings = self._settings.of(Path(diagnostic.location.file))
            if diagnostic.code not in settings.ignore:
                click.echo(as_text(diagnostic), err=True)

    def report(self, outcome: "Outcome[Any]") -> None:
        """Show what became of one file of a folder run."""
        self.show(outcome.diagnostics)
        if outcome.failure:
            self.fail(outcome.failure)

    def fail(self, message: str) -> None:
        """Say that the call or the machine failed for one file. The command goes on, and will exit 2."""
        self._failed = True
        show_error(message)

    def finish(self, verdict: str = "missing from the result") -> None:
        """Exit 2 after a failure, or 1 if anything was lost. The last line then says what was lost."""
        if self._losses:
            click.echo(f"{verdict}: {losses_in(self._losses)}", err=True)
        if self._failed or self._losses:
            raise click.exceptions.Exit(2 if self._failed else 1)

    def refuse(self, error: WorldError) -> NoReturn:
        """Show why the world could not be worked on at all, and exit 1."""
        self._losses.clear()
        self.show([error.diagnostic])
        self.finish("no result")
        raise AssertionError("a WorldError is a loss")


def say(line: str) -> None:
    click.echo(printable(line), err=True)


def say_passed_over(paths: Iterable[Path], taken: Iterable[Path] = (), *, only_vrml: bool = False) -> None:
    """Name what a run over these folders has not read, though it may hold worlds. See `passed_over`."""
    for line in passed_over_lines(passed_over(paths, taken, only_vrml=only_vrml)):
        click.echo(line, err=True)


def announce_server(address: str) -> None:
    click.echo(address)
    if not is_quiet():
        say("Ctrl-C stops the server.")


def show_error(message: str) -> None:
    click.echo("error: " + "\n  ".join(map(printable, message.split("\n"))), err=True)


@contextmanager
def reporting() -> Iterator[Sink]:
    """A sink for the work on one world. Afterwards it is shown, and the exit status is 1 if anything was lost."""
    sink = Sink()
    console = Console()
    try:
        try:
            yield sink
        finally:
            console.show(sink.diagnostics)
    except WorldError as error:
        console.refuse(error)
    console.finish()


def emit(text: str) -> None:
    """Write a world's text: exact UTF-8 to a file or a pipe, and no control characters to a terminal."""
    sys.stdout.flush()
    write_stream(sys.stdout.buffer, text.encode(errors="backslashreplace"), is_text=True)


def with_progress(items: Iterable[Item], length: int, label: str) -> Iterator[Item]:
    """The items, with a bar on stderr if that is a terminal and there are several."""
    hidden = length < 2 or not sys.stderr.isatty() or is_quiet()
    with click.progressbar(items, length=length, label=label, show_pos=True, file=sys.stderr, hidden=hidden) as bar:
        yield from bar
