"""A published site has each link that was alive in the original, asks no other host, and starts its embedded worlds.

A link may be dead only if it leads to a file that needs `--include`, and the report has to list it. Links that need a
page's script are not followed. The sites stay in the report folder, under crawl/, so a second run is quicker.

    python -m tests.corpus ../shared/sites --only site_crawl
"""

from tests.corpus.check import SKIPPED, Check, Result
from tests.corpus.crawling.links import Crawl
from tests.corpus.crawling.originals import Original
from tests.corpus.crawling.visits import visit_pages
from tests.corpus.sites import site_started_by
from tests.corpus.upgrading import lacking
from tests.support import vrml


def run(world, folder, scratch, report):
    source = site_started_by(world)
    if source is None:
        return Result(SKIPPED)
    site = report.resolve() / "crawl" / source.name
    site_report = site.with_name(f"{site.name}.json")
    published = vrml("publish", source, "-o", site, "--report", site_report, "--quiet", "--jobs", 1)
    if published.exit_code > 1:
        return Result("not published", published.stderr.strip()[-300:], failed=True)
    found = Crawl(Original(source), site, site_report).run()
    ready, faults = visit_pages(site, found.own_pages)
    faults = [*found.faults, *faults]
    figures = (
        f"{len(found.own_pages)} own pages, {found.world_pages} pages of worlds, "
        f"{found.links_followed} links followed, "
        f"{found.alive_in_original} alive in the original, of which {found.needing_include} need --include, "
        f"{ready} of {sum(found.own_pages.values())} embedded worlds ready"
    )
    return Result("faults" if faults else "whole", "\n  ".join([figures, *faults]), failed=bool(faults))


def prepare(folder, report):
    (report / "crawl").mkdir(exist_ok=True)
    return True


CHECK = Check("site, crawled", run, quick=False, needs=lambda: lacking("chromium", "npm"), prepare=prepare)
