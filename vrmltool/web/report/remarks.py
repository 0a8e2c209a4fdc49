"""What the jobs of a publication have found in each source file."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vrmltool.common.diagnostics.catalogue.upgrading import APPROXIMATED
from vrmltool.files.batch import Outcome
from vrmltool.web import media
from vrmltool.web.jobs import Job
from vrmltool.web.pages import OURS
from vrmltool.web.report.origins import Origins
from vrmltool.web.report.rows import Remark, Row
from vrmltool.web.site import Site


class FileRemarks:
    """What each source file has lost, or has had approximated, on its way into the site."""

    def __init__(self, site: Site, outcomes: Mapping[Job, Outcome[Any]], origins: Origins) -> None:
        """`outcomes` has those of all the upgrades, and of each other job that loses something."""
        self._missing: dict[str, list[Remark]] = defaultdict(list)
        self._approximated: dict[str, list[Remark]] = defaultdict(list)
        self._origins = origins
        for name, job in site.jobs.items():
            outcome = outcomes.get(job)
            if outcome and job.sources and name == job.names[0]:
                self._add_outcome(job.sources[0], outcome, has_lines=job.sources[0] in site.inventory.links)
            has_failed = outcome is not None and (outcome.is_incomplete or outcome.failure)
            if name.startswith(f"{OURS}/converted/") and not has_failed:
                self._add_conversion(job.sources[0], name)
        for diagnostic in site.faults_between_files:
            remark = origins.remark(diagnostic)
            self._missing[remark.file or ""].append(remark)

    def add_to(self, row: Row, path: Path) -> None:
        """Add the file to the row's sources, with its remarks."""
        source = self._origins.source(path)
        row.sources.append(source)
        row.missing += self._missing[source.file]
        row.approximated += self._approximated[source.file]

    def _add_outcome(self, path: Path, outcome: Outcome[Any], *, has_lines: bool) -> None:
        name = self._origins.name(path)
        for diagnostic in outcome.diagnostics:
            if diagnostic.lost or diagnostic == outcome.refusal:
                self._missing[name].append(self._origins.remark(diagnostic, has_lines=has_lines))
            elif diagnostic.code == APPROXIMATED.name:
                self._approximated[name].append(self._origins.remark(diagnostic, has_lines=has_lines))
        if outcome.failure:
            self._missing[name].append(Remark(self._origins.without_folders(outcome.failure), name))

    def _add_conversion(self, path: Path, converted_name: str) -> None:
        name = self._origins.name(path)
        original = media.format_of(path)
        result = converted_name.rpartition(".")[2].upper()
        message = f"converted from {original.name if original else 'its own format'} to {result}, for browsers"
        self._approximated[name].append(Remark(message, name))
