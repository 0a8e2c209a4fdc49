"""The `vrml lsp` command."""

import click

from vrmltool.cli.options import read_options
from vrmltool.cli.output import is_quiet
from vrmltool.files.options import ReadOptions


@click.command("lsp", short_help="Run the language server, for an editor.")
@click.option("--stdio", is_flag=True, expose_value=False, hidden=True)  # Some editors always pass it.
@read_options
def command(reading: ReadOptions) -> None:
    """Run the language server on standard input and output. An editor starts it.

    It gives diagnostics and quick fixes while you type, completion, hover, navigation, renaming, an outline and
    formatting. It runs no script and writes no file.

    \b
    Examples:
      vrml lsp
      vrml lsp --url-map http://example.com/=mirror
    """
    from vrmltool.lsp.server import serve

    raise click.exceptions.Exit(serve(reading, quiet=is_quiet()))
