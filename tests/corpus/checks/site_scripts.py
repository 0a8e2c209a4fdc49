"""Each entry world of a site runs five seconds with no script error and no unknown node.

One in twenty may have errors that are the world's own. Each is listed with its line, so that it can be traced, and so
is each variable that a VRMLScript program reads without having assigned it.
"""

from tests.corpus.check import SKIPPED, Check, Result
from tests.corpus.sites import entry_worlds
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.model.loading import ReadOptions, load_world
from vrmltool.runtime.scripting import simulate

SECONDS, LEAST_SHARE = 5, 0.95
CLEAN = "runs clean"
FAULTS = {"script-error", "script-syntax", "unknown-browser-property", "unknown-node", "extension-node", "limit"}


def run(path, folder, scratch):
    if not (site := entry_worlds(folder).get(path)):
        return Result(SKIPPED)
    sink = Sink()
    try:
        with simulate(load_world(path, sink, ReadOptions(root=site))) as simulation:
            simulation.advance(SECONDS)
    except WorldError as error:
        return Result("refused", error.diagnostic.message, failed=True)
    lines = [
        f"\n    {each.location.file}:{each.location.line}: {each.message}"
        f"\n        {each.location.excerpt.strip()[:120]!a}"
        for each in sink.diagnostics
        if each.code in FAULTS or each.code == "unassigned-variable"
    ]
    is_clean = FAULTS.isdisjoint(each.code for each in sink.diagnostics)
    return Result(CLEAN if is_clean else "script error or unknown node", "".join(lines))


def conclude(results, report):
    outcomes = [each.outcome for each in results.values() if each.outcome != SKIPPED]
    print(f"{outcomes.count(CLEAN)} of {len(outcomes)} entry worlds run clean; at least {LEAST_SHARE:.0%} must.")
    return outcomes.count(CLEAN) >= LEAST_SHARE * len(outcomes)


CHECK = Check("site, scripts", run, quick=False, conclude=conclude)
