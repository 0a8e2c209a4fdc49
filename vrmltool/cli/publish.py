"""The `vrml publish` command."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vrmltool.cli.archives import ARCHIVE_FAULTS
from vrmltool.cli.options import PATH_ON_DISK, force_option, jobs_option, player_option, read_options
from vrmltool.cli.output import Console, say, say_passed_over, with_progress
from vrmltool.cli.part_options import page_part_options
from vrmltool.cli.run_options import share_option
from vrmltool.common.diagnostics import WorldError, plural
from vrmltool.common.part_options import PartOptions
from vrmltool.files.options import ReadOptions

if TYPE_CHECKING:
    from vrmltool.web.publishing import Publication
    from vrmltool.web.site import Site

MOST_SUFFIXES = 5
# If the output has more files than this that are no part of the site, whole folders of them are only counted.
MOST_OTHER_FILES = 50


@click.command("publish", short_help="Write a static web site in which the worlds can be visited.")
@click.argument("path", type=PATH_ON_DISK)
@click.option("--output", "-o", type=click.Path(path_type=Path), metavar="SITE", required=True, help="A folder.")
@click.option("--include", multiple=True, metavar="PATTERN", help="Also publish the files that match, such as '*.pdf'.")
@click.option(
    "--report",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write what each page lacks and was made from, as .html or .json, outside the site.",
)
@share_option
@page_part_options
@player_option
@force_option
@jobs_option
@read_options
def command(
    path: Path,
    output: Path,
    include: tuple[str, ...],
    report: Path | None,
    share: tuple[str, ...],
    parts: PartOptions,
    player: Path | None,
    force: bool,
    jobs: int | None,
    reading: ReadOptions,
) -> None:
    """Write a site of static files, with a gallery and a page for each entry world.

    It has the worlds, upgraded, and the images, sounds, movies and scripts that they name. It also
    has the HTML pages around them, without their scripts. Other files stay behind. A second run
    makes only what has changed.

    \b
    Examples:
      vrml publish archive/ -o site/
      vrml publish archive.warc.gz -o site/ --report report.html
      vrml publish museum.wrl -o site/ --include 'labels/*.gif'
      vrml publish board.wrl -o site/ --up z --hide 'U*'
    """
    from vrmltool.web.player import find_player
    from vrmltool.web.publishing import Publication, check_shared
    from vrmltool.web.report import ReportFile
    from vrmltool.web.selection import Selection
    from vrmltool.web.site import Site
    from vrmltool.web.site_settings import check_viewpoints

    if path.is_dir() and output.resolve().is_relative_to(path.resolve()):
        raise click.UsageError("the site has to lie outside the folder, or the next run would publish it again")
    report_file = ReportFile(report, path, output, force=force) if report else None
    console = Console()
    player = find_player(player, say)
    selection = Selection(path, reading, include, output, jobs, with_progress, parts=parts)
    if refusal := selection.inventory.refused.get(path.parent.resolve() / path.name):
        raise WorldError(refusal)
    check_shared(selection.inventory, share)
    check_viewpoints(selection.inventory, selection.settings)
    site = Site(selection, player, share)
    publication = Publication(site, output, force=force)
    if report_file:
        report_file.check(publication)
    console.show(site.inventory.refused.values())
    console.show(selection.own_pages.refused)
    console.show(site.faults_between_files)
    for outcome in publication.write(jobs, with_progress):
        console.report(outcome)
    if report_file:
        archive_faults = click.get_current_context().meta.get(ARCHIVE_FAULTS, ())
        report_file.write(site, publication, archive_faults, jobs, with_progress)

    other_files = publication.other_files()
    _say_what_will_not_work(site, publication)
    say_passed_over([path], site.inventory.roles)
    _say_what_was_taken(site)
    _say_what_is_hidden(site)
    _say_what_is_left_out(site)
    _say_what_stays_behind(site, set(other_files))
    _say_what_else_is_online(site, other_files, output)
    _say_own_pages(site)
    counts = {"written": publication.written, "unchanged": publication.unchanged, "removed": publication.removed}
    files = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    say(f"{plural(len(site.pages) + len(site.own_pages), 'page')} in {output} (files: {files})")
    if report:
        say(f"The report is in {report}")
    console.finish()


def _say_what_will_not_work(site: "Site", publication: "Publication") -> None:
    pages = site.pages.values()
    for page in pages:
        for note in page.notes:
            say(f"{page.file}: {note}")
    incomplete = [page for page in pages if page.missing]
    if incomplete:
        say(f"{plural(len(incomplete), 'world names', 'worlds name')} files that are missing; each page lists its own.")
    if any(page.still in publication.not_made for page in pages):
        say("Some worlds have no still picture; `vrml render` of one of them says why.")


def _say_own_pages(site: "Site") -> None:
    from vrmltool.web.page_selection.links import Cause
    from vrmltool.web.pages import GALLERY

    if count := len(site.own_pages):
        verb = "is published, without its" if count == 1 else "are published, without their"
        say(f"{count:,} of the folder's own pages {verb} scripts.")
    needed: set[Path] = set()
    for page in site.own_pages.values():
        needed.update(link.file for link in page.dead_links if link.file and link.cause is Cause.NEEDS_INCLUDE)
    if needed:
        kinds = _counted_by_suffix(sorted(needed))
        say(f"Their links lead to {plural(len(needed), 'file')} that only --include publishes ({kinds}).")
    if site.front_page:
        say(f"The front page is {site.inventory.relative(site.front_page)}, and the gallery is {GALLERY}.")


def _say_what_was_taken(site: "Site") -> None:
    for path in site.renamed:
        say(f"{site.inventory.shown(path)} is published as {site.names[path]}, because its own name is taken.")
    outside = []
    for path in site.taken_from_outside:
        shown = site.inventory.shown(path)
        outside.append(f"{shown} (a link to {path.resolve()})" if path.is_symlink() else str(shown))
    _say_list(f"{plural(len(outside), 'file is', 'files are')} published from outside the folder:", outside)


def _say_what_is_hidden(site: "Site") -> None:
    hiding = site.selection.hiding
    if entries := hiding.worlds.intersection(site.pages):
        worlds = plural(len(entries), "world is", "worlds are")
        say(f"{worlds} published without the hidden parts, and so without the original.")
    if hiding.files:
        say(f"{plural(len(hiding.files), 'file stays', 'files stay')} behind, which only hidden parts name.")


def _say_what_is_left_out(site: "Site") -> None:
    left_out = site.selection.left_out
    if left_out.worlds:
        parts = left_out.parts.difference(path.resolve() for path in site.names)
        with_parts = f", and {plural(len(parts), 'file')} that nothing else needs" if parts else ""
        say(f"The settings leave out {plural(len(left_out.worlds), 'world')}{with_parts}.")


def _say_what_stays_behind(site: "Site", online_anyway: set[str]) -> None:
    """A file is not said to stay behind if the output has one of its name."""
    relative = site.inventory.relative
    withheld = [relative(path) for path in site.selection.withheld]
    count = plural(len(withheld), "file outside the folder is", "files outside the folder are")
    _say_list(f"{count} named only by scripts, and not published; --include takes these paths:", withheld)

    behind = [path for path in site.left_behind if relative(path) not in online_anyway]
    if behind:
        kinds = _counted_by_suffix(behind)
        say(f"{plural(len(behind), 'file stays', 'files stay')} behind ({kinds}); --include PATTERN publishes more.")


def _counted_by_suffix(files: list[Path]) -> str:
    suffixes = Counter(path.suffix.lower() or "without a suffix" for path in files)
    return ", ".join(f"{count:,} {suffix}" for suffix, count in suffixes.most_common(MOST_SUFFIXES))


def _say_what_else_is_online(site: "Site", other_files: list[str], output: Path) -> None:
    count = plural(len(other_files), "file that is", "files that are")
    if len(other_files) > MOST_OTHER_FILES:
        other_files = _with_folders_counted(other_files, {name.split("/")[0] for name in site.jobs})
    _say_list(f"{output} also has {count} no part of this site, and would go online with it:", other_files)


def _with_folders_counted(names: list[str], our_folders: set[str]) -> list[str]:
    """The names, with one line for each top folder in which the site has nothing."""
    listed = []
    counts: Counter[str] = Counter()
    for name in names:
        folder, slash, _ = name.partition("/")
        if slash and folder not in our_folders:
            counts[folder] += 1
        else:
            listed.append(name)
    return listed + [f"{folder}/ ({plural(count, 'file')})" for folder, count in counts.items()]


def _say_list(heading: str, lines: list[str]) -> None:
    if lines:
        say(heading)
    for line in lines:
        say(f"  {line}")
