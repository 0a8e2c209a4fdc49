"""The steps in which a world becomes one page."""

import gzip
import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from vrmltool.common.diagnostics import CallError, Sink
from vrmltool.common.source import Source
from vrmltool.files.folders import STDIN
from vrmltool.files.options import ReadOptions
from vrmltool.files.outputs import Output, Writer
from vrmltool.files.writing import packed
from vrmltool.language.links.inputs import files_read_by
from vrmltool.model.loading import load_world
from vrmltool.model.snapshot.options import LookOptions
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions
from vrmltool.web import jobs, pages
from vrmltool.web.one_file.losses import RunSink, add_new_losses, report_what_is_lacking
from vrmltool.web.one_file.player_parts import needed_parts
from vrmltool.web.one_file.selection import selection_of
from vrmltool.web.site import Site
from vrmltool.web.site.job_list import COMPRESSED
from vrmltool.web.site.plan import LOADED_SUFFIXES
from vrmltool.web.start import start_of


def check_look(look: LookOptions) -> None:
    """Raises CallError for what the player cannot show."""
    asked = {"--ortho": look.ortho, "--edges": look.edges, "--cut": look.cuts, "--paint": look.paints}
    for option, value in asked.items():
        if value:
            raise CallError(f"a page cannot show {option}; `vrml render` draws a picture with it")


def export_page(
    path: Path, output: Path, sink: Sink, reading: ReadOptions, run: RunOptions, player: Path
) -> list[Path]:
    """Write the page, and return the files that it was made from. Raises WorldError and CallError."""
    data, inputs = _page_and_inputs(path, sink, reading, run, player)
    Writer(lambda: [*inputs, *files_read_by([path], reading)]).write(Output(output), data, is_text=True)
    return inputs


def exported_page(path: Path, sink: Sink, reading: ReadOptions, run: RunOptions, player: Path) -> bytes:
    """The page's bytes. Of `run`, the parts and the view count. `player` is the folder of X_ITE."""
    return _page_and_inputs(path, sink, reading, run, player)[0]


def _page_and_inputs(
    path: Path, sink: Sink, reading: ReadOptions, run: RunOptions, player: Path
) -> tuple[bytes, list[Path]]:
    if path == STDIN:
        raise CallError("a page is made from a file, whose folder has what the world needs, and not from stdin")

    # 1. Plan a site for this world alone.
    selection, destinations = selection_of(path, reading, run.parts)
    site = Site(selection, player)
    [world] = selection.inventory.named
    page = site.pages[world]
    assert page.manifest
    assert page.start

    # 2. Make the world's files, with its start and its still.
    start, still = _start_and_still(site, world, run, RunSink(sink, page.missing))
    world_files = _made_within_limit(site, world, page.manifest.files.values(), sink)
    report_what_is_lacking(site, world, destinations, sink)

    # 3. Add the parts of the player that those files need.
    texts = [gzip.decompress(data).decode() for name, data in world_files.items() if name.endswith(COMPRESSED)]
    player_files = {}
    licences = {}
    for name, data in needed_parts(player, texts).items():
        if name.endswith(LOADED_SUFFIXES):
            player_files[name] = packed(data)
        else:
            licences[name] = data.decode(errors="replace")

    # 4. Write the page. It has no original, and its only link is to itself.
    files = {**world_files, page.start: start}
    manifest = page.manifest._replace(links={page.manifest.world: page.name})
    page = replace(page, manifest=manifest, original=None, still=None, site_list=None)
    inputs = [*site.files_of(world), *destinations]
    return pages.page_with_files(page, site.player_folder, player_files, licences, files, still), inputs


def _start_and_still(site: Site, world: Path, run: RunOptions, sink: Sink) -> tuple[bytes, bytes | None]:
    """This is the one run of the world, so it reports the faults that other exports do."""
    inventory = site.inventory
    settings = site.selection.settings.of(world)
    has_own_view = run.viewpoint is not None or run.camera != "auto" or run.look.angles is not None or run.look.focus
    viewpoint = run.viewpoint if has_own_view else settings.viewpoint
    run = replace(run, size=jobs.STILL_SIZE, viewpoint=viewpoint)
    # As in a site, the still is drawn from the whole worlds, and shows no file that the page cannot load.
    readable = [*site.jobs[site.pages[world].start or ""].sources, *site.files_of(world)]
    options = replace(inventory.options, only_files={file.resolve() for file in readable}, texts={})
    with simulate(load_world(inventory.shown(world), sink, options), run) as simulation:
        view = jobs.view_at_start(simulation)
        if run.look.zoom != 1 and not view.camera.framed:
            raise CallError("a page zooms only a view that is framed; add --view, --orbit, --focus or --camera fit")
        start = start_of(simulation, view, settings.speed)
        still = jobs.still_of(view, options)
    return json.dumps(start).encode(), still


def _made_within_limit(site: Site, world: Path, names: Iterable[str], sink: Sink) -> dict[str, bytes]:
    """The bytes of the site's files with these names. Raises WorldError if a page cannot hold them all."""
    place = Source(str(site.inventory.shown(world))).place()
    files = {}
    total = 0
    for name in dict.fromkeys(names):
        content = _made(site, name, sink)
        total += content.stat().st_size if isinstance(content, Path) else len(content)
        site.inventory.options.limits.check("page_bytes", total, place, "the size of the files in one page")
        files[name] = content.read_bytes() if isinstance(content, Path) else content
    return files


def _made(site: Site, name: str, sink: Sink) -> bytes | Path:
    job_sink = Sink()
    [content] = site.jobs[name].make(job_sink)
    add_new_losses(job_sink, sink)
    assert content is not None
    return content
