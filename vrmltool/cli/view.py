"""The `vrml view` command."""

import threading
from pathlib import Path

import click

from vrmltool.cli.options import PATH_ON_DISK, player_option, port_option, read_options
from vrmltool.cli.output import announce_server, say
from vrmltool.cli.part_options import page_part_options
from vrmltool.common.part_options import PartOptions
from vrmltool.files.options import ReadOptions


@click.command("view", short_help="Visit a world in your web browser, and see it change as you edit it.")
@click.argument("path", type=PATH_ON_DISK)
@port_option(0, "[default: any that is free]")
@click.option("--no-open", is_flag=True, help="Only print the address.")
@click.option("--until-input-ends", is_flag=True, help="Stop when standard input ends. This is for editors.")
@page_part_options
@player_option
@read_options
def command(
    path: Path,
    port: int,
    no_open: bool,
    until_input_ends: bool,
    parts: PartOptions,
    player: Path | None,
    reading: ReadOptions,
) -> None:
    """Serve a world, or the gallery of a folder, to this machine alone, and open it in a browser.

    When a file is saved, the page shows the change and its diagnostics. Ctrl-C ends it.

    \b
    Examples:
      vrml view door.wrl
      vrml view detector.wrl --up z --hide World
      vrml view archive/ --port 8000 --no-open
    """
    import webbrowser

    from vrmltool.files.parallel import stop_when_input_ends
    from vrmltool.web.player import find_player
    from vrmltool.web.server import run_server
    from vrmltool.web.viewing import Viewing

    def started(url: str) -> None:
        announce_server(url)
        if not no_open:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    if until_input_ends:
        stop_when_input_ends()
    viewing = Viewing(path, reading, find_player(player, say), parts)
    run_server(viewing.application(), "127.0.0.1", port, started)
