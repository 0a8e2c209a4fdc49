"""The `vrml explain` command."""

import click


@click.command("explain")
@click.argument("code", required=False)
@click.option("--markdown", is_flag=True, help="Every code, as a Markdown page.")
def command(code: str | None, markdown: bool) -> None:
    """Say what a diagnostic's code means, with a wrong and a right example.

    \b
    Examples:
      vrml explain bad-index
      vrml explain             list every code
    """
    from vrmltool.tools.lint import explanations
    from vrmltool.tools.lint.catalogue import code_named

    if code and markdown:
        raise click.UsageError("--markdown covers every code, and takes none")
    if code:
        click.echo(explanations.explanation(code_named(code)))
    else:
        click.echo(explanations.markdown() if markdown else explanations.overview())
