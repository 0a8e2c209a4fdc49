"""Writing a site's report as HTML or JSON."""

import importlib.metadata
import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import jinja2

from vrmltool.common.diagnostics import CallError, Diagnostic, Sink, printable
from vrmltool.common.progress import Progress
from vrmltool.common.unpacked import open_archives
from vrmltool.files.batch import Outcome, run_each
from vrmltool.files.outputs import Output, Writer
from vrmltool.tools.render.opengl import context
from vrmltool.web.jobs import Job
from vrmltool.web.publishing import Publication
from vrmltool.web.report.origins import Origins
from vrmltool.web.report.own_pages import row_of_own_page, rows_of_included_pages
from vrmltool.web.report.remarks import FileRemarks
from vrmltool.web.report.rows import Remark, Row
from vrmltool.web.report.worlds import WorldRows
from vrmltool.web.site import Site

FORMAT = "vrmltool-site-report"
VERSION = 1
SUFFIXES = (".html", ".htm", ".json")
# A report of ours starts in one of these ways.
BEGINNINGS = (f'{{\n  "format": "{FORMAT}",', f"<!doctype html>\n<!-- {FORMAT} ")


class ReportFile:
    """The file that `--report` names."""

    def __init__(self, path: Path, source: Path, site_folder: Path, *, force: bool = False) -> None:
        """`source` is what is published. Raises CallError if the report may not be written there."""
        self._path = path
        self._site_folder = site_folder
        self._force = force
        name = printable(str(path))
        if path.suffix.lower() not in SUFFIXES:
            raise CallError(f"the name of the report has to end in .html or .json, and {name} does not")
        if _lies_in(path, site_folder):
            raise CallError(f"{name} lies in the site, and would go online with it; choose a place outside")
        if source.is_dir() and _lies_in(path, source):
            raise CallError(f"{name} lies in the folder that is published; choose a place outside")

    def check(self, publication: Publication) -> None:
        """Raises CallError if the report would replace an input, or a file that is no report."""
        self._writer(publication).check([Output(self._path)])
        if self._path.is_file() and not (self._force or _is_report(self._path)):
            name = printable(str(self._path))
            raise CallError(f"{name} is no report of vrmltool's and is not overwritten; --force replaces it")

    def write(
        self,
        site: Site,
        publication: Publication,
        archive_faults: Sequence[Diagnostic],
        processes: int | None,
        progress: Progress,
    ) -> None:
        """Write the report of a site that has been published. Raises CallError."""
        origins = Origins(site)
        remarks = FileRemarks(site, _all_outcomes(site, publication, processes, progress), origins)
        worlds = WorldRows(site, self._site_folder, remarks, origins)
        world_rows = {page.name: worlds.row_of(world, page) for world, page in site.pages.items()}
        rows = [row_of_own_page(page, site, remarks, world_rows) for page in site.own_pages.values()]
        rows += rows_of_included_pages(site, remarks)
        rows += world_rows.values()
        rows.sort(key=lambda row: (row.page.casefold(), row.page))
        encode = _as_json if self._path.suffix.lower() == ".json" else _as_html
        self._writer(publication).write(Output(self._path), encode(_heading(site, origins, archive_faults), rows))

    def _writer(self, publication: Publication) -> Writer:
        return Writer(lambda: [*publication.inputs, *(archive.file for archive in open_archives())])


def _lies_in(path: Path, folder: Path) -> bool:
    """A link counts both where it is and where it leads."""
    places = (path.resolve(), path.parent.resolve() / path.name)
    return any(place.is_relative_to(folder.resolve()) for place in places)


def _is_report(path: Path) -> bool:
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(max(map(len, BEGINNINGS))).startswith(BEGINNINGS)


def _all_outcomes(
    site: Site, publication: Publication, processes: int | None, progress: Progress
) -> dict[Job, Outcome[Any]]:
    """A job that loses something runs in every publication. An upgrade that only approximates has to be run again."""
    outcomes: dict[Job, Outcome[Any]] = dict(publication.outcomes)
    upgrades = [site.jobs[site.names[world]] for world in site.inventory.worlds]
    not_run = [job for job in upgrades if job not in outcomes]
    if context.is_started():
        processes = 1  # An OpenGL context does not survive a fork.
    outcomes.update(run_each(_run, not_run, processes, progress, "Reporting"))
    return outcomes


def _run(job: Job, sink: Sink) -> None:
    job.make(sink)


def _heading(site: Site, origins: Origins, archive_faults: Sequence[Diagnostic]) -> dict[str, Any]:
    """What the report says of the whole site."""
    unread = [_lost_entry(fault) for fault in archive_faults if fault.lost]
    unread += [origins.remark(fault, has_lines=False) for fault in site.selection.own_pages.refused]
    return {
        "format": FORMAT,
        "version": VERSION,
        "vrmltool": importlib.metadata.version("vrmltool"),
        "title": site.selection.settings.title,
        "left_out": sorted(map(origins.name, site.selection.left_out.worlds)),
        "unread": list(map(asdict, unread)),
    }


def _lost_entry(fault: Diagnostic) -> Remark:
    """An entry is named as `site.zip/dir/a.wrl`, without the folders in which the archive lies."""
    [archive] = open_archives()
    entry = fault.location.file.removeprefix(str(archive.file))
    return Remark(fault.message, archive.file.name + entry.replace(os.sep, "/"))


def _as_json(heading: dict[str, Any], rows: Iterable[Row]) -> bytes:
    return (json.dumps({**heading, "pages": list(map(asdict, rows))}, indent=2) + "\n").encode()


def _as_html(heading: dict[str, Any], rows: list[Row]) -> bytes:
    loader = jinja2.PackageLoader("vrmltool.web")
    templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return templates.get_template("report.html").render(**heading, rows=rows, printable=printable).encode()
