"""The `vrml` command: options in, a library call, a report out."""

from vrmltool.cli.main import main, run

__all__ = ["main", "run"]
