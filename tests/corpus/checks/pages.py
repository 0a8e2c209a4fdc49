"""The published page of each world shows what `render` shows, and its named nodes have the values that `trace` gives.

Each entry world of a site, and each other world with geometry, is compared at two times, and then after a click on each
of its first four sensors that can be reached. The findings stay in the report folder, under pages/, with sheets of the
pairs that differ. `PAGES=differing` opens only the pages that differed when they were last checked, and `PAGES=new`
only those that have not been checked. The target is then judged on all that is stored.

    python -m tests.corpus ../shared --only pages --match lobby.wrl
"""

import os
import time
from collections import Counter

from playwright.sync_api import Error

from tests.corpus.check import SKIPPED, Check, Result
from tests.corpus.pages.comparing import STEP, Finding, compare
from tests.corpus.pages.hosting import Host, planned_site
from tests.corpus.pages.records import Records
from tests.corpus.sites import ENTRIES
from tests.corpus.upgrading import lacking
from tests.web.controlled import SIZE
from vrmltool.common.diagnostics import CallError, Sink, WorldError
from vrmltool.model.loading import load_world
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions

LEAST_SHARE = 0.97
AGREES = Finding().outcome
PARTS = "parts"  # This folder of the corpus is published as one site.
FOR_OTHER_CHECKS = {"faults", "inventor", "meshes", "x3d"}
FAULTS = {"asks another host", "no answer"}  # One page of these fails the run.

host = Host(STEP)


def published_with(world, folder):
    """The path that `publish` is given: the site that holds the world, or the world itself."""
    for parent in world.parents:
        if parent == folder / PARTS or (parent.parent / ENTRIES).exists():
            return parent
    return world


def is_wanted(stored_outcome):
    wanted = {"": True, "new": stored_outcome is None, "differing": stored_outcome not in (None, AGREES)}
    return wanted[os.environ.get("PAGES", "")]


def run(world, folder, scratch, report):
    name = world.relative_to(folder).as_posix()
    records = Records(report)
    if name.split("/")[0] in FOR_OTHER_CHECKS or not is_wanted(records.outcome_of(name)):
        return Result(SKIPPED)
    started = time.monotonic()
    finding = examine(world, published_with(world, folder))
    if finding is None:
        return Result(SKIPPED)
    records.store(name, finding, time.monotonic() - started)
    return Result(finding.outcome, finding.detail, failed=finding.outcome in FAULTS)


def examine(world, source):
    """None if the world has no page or nothing to show, or if `render` refuses to load it."""
    try:
        site = planned_site(source)
        if world not in site.pages:
            return None
        loaded = load_world(world, Sink(), site.inventory.options)
        with simulate(loaded, RunOptions(size=SIZE, step=STEP)) as simulation:
            if source == world and not len(simulation.view().draws):
                return None
            return visit_page(site, world, simulation)
    except (WorldError, CallError):
        return None


def visit_page(site, world, simulation):
    try:
        with host.visiting(site, world) as visit:
            if visit.state != "ready":
                return Finding("does not start", visit.page.text_content("#reason"))
            finding = compare(simulation, visit)
            return Finding("asks another host", visit.blocked[0]) if visit.blocked else finding
    except (WorldError, CallError) as error:
        return Finding("stops offline", str(error)[:200])
    except Error as error:
        reason = error.message.splitlines()[0]
        # A Script's loadURL leads to another page, while a trace stays in its world.
        return Finding("leaves for another page" if "because of a navigation" in reason else "no answer", reason)


def conclude(results, report):
    host.close()
    records = Records(report)
    stored = records.all()
    records.write_sheets([record for record in stored if record["outcome"] != AGREES])
    if os.environ.get("PAGES"):
        outcomes = Counter(record["outcome"] for record in stored)
    else:
        outcomes = Counter(result.outcome for result in results.values() if result.outcome != SKIPPED)
    print(f"pages: {outcomes[AGREES]} of {outcomes.total()} agree; the sheets of the others are in {records.folder}")
    return outcomes[AGREES] >= LEAST_SHARE * outcomes.total()


def prepare(folder, report):
    Records(report).folder.mkdir(exist_ok=True)
    return True


CHECK = Check("pages", run, quick=False, needs=lambda: lacking("chromium", "npm"), prepare=prepare, conclude=conclude)
