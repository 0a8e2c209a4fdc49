"""The group of commands, and how each of them ends."""

import atexit
import gc
import importlib
import io
import os
import signal
import sys
import threading
from typing import Any

import click

from vrmltool.cli.output import Console, say_passed_over, show_error
from vrmltool.common.diagnostics import CallError, WorldError
from vrmltool.files.folders import NoWorld
from vrmltool.files.parallel import exit_at_once, stop_workers

# A subcommand is `command` in the module of its name, which is imported on use so that start-up stays short.
COMMANDS = (
    "validate",
    "explain",
    "print",
    "upgrade",
    "render",
    "trace",
    "info",
    "export",
    "import",
    "diff",
    "view",
    "publish",
    "serve",
    "lsp",
)
INTERRUPTED = 130
SECONDS_TO_UNWIND = 3
STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")
OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"vrmltool.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except WorldError as error:
            Console().refuse(error)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            raise  # click ends quietly on this.
        except NoWorld as error:
            say_passed_over(error.folders, only_vrml=True)
            show_error(str(error))
            ctx.exit(2)
        except (CallError, OSError, MemoryError) as error:
            show_error(str(error) or "out of memory")
            ctx.exit(2)


def _show_version(context: click.Context, _option: click.Parameter, is_wanted: bool) -> None:
    if not is_wanted or context.resilient_parsing:
        return
    import importlib.metadata
    import platform

    click.echo(f"vrml, version {importlib.metadata.version('vrmltool')}")
    if context.params["verbose"]:
        from vrmltool.tools.render.opengl.context import description

        click.echo(f"Python {platform.python_version()} on {platform.platform()}")
        try:
            click.echo(f"OpenGL {description()}")
        except CallError as error:
            click.echo(f"No OpenGL: {error}")
    context.exit()


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--version", is_flag=True, expose_value=False, callback=_show_version, help="Show the version and exit.")
@click.option("--verbose", is_flag=True, is_eager=True, help="With --version, also name Python and the OpenGL driver.")
def main(verbose: bool) -> None:
    """Validate, upgrade, simulate, render, export and publish worlds in VRML, X3D and Open Inventor.

    \b
    Examples:
      vrml validate models/
      vrml upgrade old.wrl -o new.wrl
      vrml render door.wrl --click Handle@0 --time 1.5 -o open.png

    Exit status: 0 done; 1 the input has an error; 2 the call is wrong or the machine lacks something.
    """
    if verbose:
        raise click.UsageError("--verbose goes only with --version")


def _stop(number: int, _frame: object) -> None:
    """Handle a signal by unwinding as after an exception, so that scratch files and child processes are removed."""
    signal.signal(number, exit_at_once)
    stop_workers()
    # A library's bare `except`, or a finalizer, may swallow the exception.
    fallback = threading.Timer(SECONDS_TO_UNWIND, exit_at_once, [number])
    fallback.daemon = True
    fallback.start()
    sys.exit(128 + number)


def run() -> None:
    """The entry point: `main`, in a process tuned to load one large graph of objects and then end."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Our matrices are small, and idle threads slow start-up.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # Otherwise the whole scene is searched for garbage once more at exit.
    for name in STOP_SIGNALS:
        number = getattr(signal, name, None)  # Windows has no SIGHUP.
        if number and signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _stop)
    if isinstance(sys.stdout, io.TextIOWrapper) and isinstance(sys.stdout.buffer, io.RawIOBase):
        # Under PYTHONUNBUFFERED a write may take only part of its bytes and say nothing. A buffer writes all or raises.
        sys.stdout = open(sys.stdout.fileno(), "w", encoding=sys.stdout.encoding, closefd=False)  # noqa: SIM115
    stdout = sys.stdout  # After a broken pipe, click puts a wrapper in its place that hides a failed flush.
    try:
        # click would also expand the patterns of options, such as --include "*.gif". `Paths` expands the arguments.
        main(prog_name="vrml", windows_expand_args=False)
    finally:
        try:
            if stdout:
                stdout.flush()
        except OSError:
            # The failure has been reported. Python would try the rest of the buffer again at exit, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stdout.fileno())
