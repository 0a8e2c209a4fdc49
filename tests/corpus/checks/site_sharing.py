"""In a multi-user site, a click or a drag on a shared control works for a lone visitor, and reaches a second one."""

from functools import partial

from tests.corpus.check import SKIPPED, Check, Result
from tests.corpus.sites import entry_worlds
from tests.support import load
from vrmltool.common.diagnostics import CallError
from vrmltool.files.options import ReadOptions
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import Click, Drag, RunOptions, Visitor
from vrmltool.runtime.simulation.events.listening import RoomEvent
from vrmltool.runtime.simulation.sharing.zone import ZONE_NAME

LEAST_WORLDS = 3
MOST_CLICKS = 60
PAUSE = 0.05  # seconds, which is enough for an event to go round
WORKS = "a shared control works"


def effective(world, site, visitors):
    """The names of the shared events that the first visitor's clicks cause, and that the last one's world acts on."""
    events, names = [], set()
    options = RunOptions(camera="world", visitors=visitors, as_visitor=visitors[-1].name if visitors else None)
    with simulate(load(world, ReadOptions(site)), options, events.append) as shown:
        shown.advance(1)
        for sensor in shown.clickable()[:MOST_CLICKS]:
            events.clear()
            act = partial(Drag, move=(0.5, 0.5)) if sensor.kind.name == "PlaneSensor" else Click
            try:
                shown.perform(
                    act(shown.time, shown.names.label(sensor), visitor=visitors[0].name if visitors else None)
                )
            except CallError:
                continue  # An earlier click has taken it away.
            shown.step(PAUSE)
            for cause in (each for each in events if isinstance(each, RoomEvent) and each.kind == "shared"):
                effects = [each for each in events if each.timestamp == cause.timestamp and each is not cause]
                arrival = [shown.names.label(each.node) for each in effects if each.name.endswith("FromServer")]
                if arrival and any(not shown.names.label(each.node).startswith(arrival[0]) for each in effects):
                    names.add(cause.name)
    return names


def run(world, folder, scratch):
    site = entry_worlds(folder).get(world)
    if not site or ZONE_NAME not in load(world, ReadOptions(site)).scene.names:
        return Result(SKIPPED)
    alone, together = effective(world, site, ()), effective(world, site, (Visitor("ann"), Visitor("ben")))
    return Result(WORKS, ", ".join(sorted(both))) if (both := alone & together) else Result("no click is shared")


def conclude(results, report):
    outcomes = [each.outcome for each in results.values() if each.outcome != SKIPPED]
    if outcomes and outcomes.count(WORKS) < min(LEAST_WORLDS, len(outcomes)):
        print(f"FAILED: a shared control works in only {outcomes.count(WORKS)} worlds")
        return False
    return True


CHECK = Check("site, shared", run, quick=False, conclude=conclude)
