"""Reporting what the page lacks."""

from collections.abc import Collection
from pathlib import Path

from vrmltool.common.diagnostics import Sink, plural, quoted
from vrmltool.common.diagnostics.catalogue.output import NOT_EXPORTED
from vrmltool.common.diagnostics.catalogue.reading import MISSING_FILE
from vrmltool.common.diagnostics.sink import Finding
from vrmltool.common.source import Source
from vrmltool.web.site import Site

MOST_LINKS_NAMED = 3


class RunSink(Sink):
    """Passes on the faults of the world's run. A run does without a missing image or sound, but a page has lost it."""

    def __init__(self, sink: Sink, missing_urls: Collection[str]) -> None:
        super().__init__()
        self._sink = sink
        self._missing = [quoted(url) for url in missing_urls]

    def record(self, finding: Finding) -> None:
        if finding.code is MISSING_FILE and any(url in finding.message for url in self._missing):
            finding = finding._replace(lost=True)
        super().record(finding)
        self._sink.record(finding)


def add_new_losses(job_sink: Sink, sink: Sink) -> None:
    """An upgrade meets the faults that loading the world has met, and those are not told twice."""
    told = {(loss.code, loss.message) for loss in sink.losses}
    for loss in job_sink.losses:
        if (loss.code, loss.message) not in told:
            sink.record(loss)


def report_what_is_lacking(site: Site, world: Path, destinations: Collection[Path], sink: Sink) -> None:
    """`destinations` are the real paths of the files that the world only leads to."""
    page = site.pages[world]
    shown = str(site.inventory.shown(world))

    def report(message: str, *, lost: bool) -> None:
        sink.report(NOT_EXPORTED, Source(shown).place(), message, lost=lost)

    for url in page.missing:
        if not any(quoted(url) in loss.message for loss in sink.losses):
            report(f"{quoted(url)} is not in the page, as it leads to no file that may be read", lost=True)
    for note in page.notes:
        report(note.removesuffix("."), lost=True)
    for file in site.selection.withheld:
        report(f"{site.inventory.relative(file)} is left out: only a script names it, outside the folder", lost=True)
    if destinations:
        names = sorted(file.name for file in destinations)
        listed = ", ".join(names[:MOST_LINKS_NAMED]) + (", ..." if len(names) > MOST_LINKS_NAMED else "")
        report(
            f"the page holds one world, and not the {plural(len(names), 'file')} that it links to: {listed}", lost=False
        )
