"""The group of commands, and how each of them ends."""

import atexit
import gc
import importlib
import io
import os
import sys
from typing import Any

import click

from vrmltool.cli.output import show
from vrmltool.diagnostics import CallError, WorldError, printable

# Each is `command` in the module of its name, imported on use so that start-up stays short.
COMMANDS = ("validate", "explain", "print", "upgrade", "render", "trace", "info", "export")
INTERRUPTED = 130
OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return importlib.import_module(f"vrmltool.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except WorldError as error:
            show([error.diagnostic])
            ctx.exit(1)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            raise  # click ends quietly
        except (CallError, OSError, MemoryError) as error:
            lines = (str(error) or "out of memory").split("\n")
            click.echo("error: " + "\n  ".join(map(printable, lines)), err=True)
            ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="vrmltool", prog_name="vrml")
def main() -> None:
    """Validate, print, upgrade, simulate, render and export VRML 1.0 and VRML97 worlds.

    \b
    Examples:
      vrml validate models/
      vrml upgrade old.wrl -o new.wrl
      vrml render door.wrl --click Handle@0 --time 1.5 -o open.png

    Exit status: 0 done; 1 the input has an error; 2 the call is wrong or the machine lacks something.
    """


def run() -> None:
    """The entry point: `main`, in a process tuned to load one large graph of objects and then end."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small, and idle threads cost start-up time
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or the whole scene is searched for garbage once more
    main(prog_name="vrml")
