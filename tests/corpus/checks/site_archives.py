"""A zip file and a WARC file of a site give the site that its folder gives: the same files, and the same pages."""

import os
from pathlib import Path

from tests.archives import warc_of, zip_of
from tests.corpus.check import SKIPPED, Check, Result
from tests.corpus.sites import site_started_by
from vrmltool.common.diagnostics import Sink
from vrmltool.files.archives import as_folder
from vrmltool.files.folders import files_under
from vrmltool.files.options import ReadOptions
from vrmltool.web.player import find_player
from vrmltool.web.selection import Selection
from vrmltool.web.site import Site

PAGES = (".html", ".htm", ".css")


def planned(path):
    """For each file of the site, a digest of what it is made from, and the bytes too if it is a page."""
    options = ReadOptions()
    sink = Sink()
    with as_folder(path, options.limits, sink) as folder:
        site = Site(Selection(folder, options, processes=1), find_player(None, print))
        files = {}
        for name, job in site.jobs.items():
            content = job.make(Sink())[job.names.index(name)] if name.lower().endswith(PAGES) else None
            files[name] = site.digest_of(job), content.read_bytes() if hasattr(content, "read_bytes") else content
    return files, sink.diagnostics


def run(world, folder, scratch):
    site = site_started_by(world)
    if site is None:
        return Result(SKIPPED)
    # URLs do not tell where a site starts, so a WARC stands for the deepest folder that holds all the files.
    site = Path(os.path.commonpath([file.parent for file in files_under(site)]))
    expected, _ = planned(site)
    for archive in (zip_of(site, scratch / "site.zip"), warc_of(site, scratch / "site.warc.gz")):
        found, faults = planned(archive)
        differing = sorted(name for name in expected.keys() | found.keys() if expected.get(name) != found.get(name))
        if faults or differing:
            detail = str(faults[0]) if faults else f"{len(differing)} files, such as {', '.join(differing[:3])}"
            return Result(f"{archive.name} differs", detail, failed=True)
    pages = sum(content is not None for _, content in expected.values())
    return Result("the same site", f"{len(expected)} files, of which {pages} are pages")


CHECK = Check("site, as a zip and a WARC", run, quick=False)
