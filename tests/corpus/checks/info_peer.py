"""`vrml info` and Coin3D find the same area and box, in still worlds that both read whole.

Differences are listed for reading, because Coin3D has habits of its own. The check fails if they are many.
"""

import json
import math

from tests.corpus.check import SKIPPED, Check, Result, peer_answered
from tests.corpus.checks.upgrade_peers import COIN_SCENE, SYSTEM_PYTHON, needs, run_peer
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.model.loading import ReadOptions, load_world
from vrmltool.runtime.simulation import Simulation
from vrmltool.runtime.simulation.output.summary import summarise

NOT_COMPARABLE = {"Text", "Inline", "Billboard", "LOD", "Script"}  # left out there, or dependent on a viewer or code
MOST_TRIANGLES = 20_000  # Coin3D calls into Python for each
LEAST_SAME = 0.9
LEAST_ANSWERED = 0.5
UNREAD = "Coin3D cannot read it"


def run(path, folder, scratch):
    sink = Sink()
    try:
        world = load_world(path, sink, ReadOptions(root=folder))
    except WorldError:
        return Result(SKIPPED)
    scopes = world.scene.scopes()
    if sink.lost or any(scope.routes or {node.kind.name for node in scope.nodes} & NOT_COMPARABLE for scope in scopes):
        return Result(SKIPPED)
    ours = summarise(Simulation(world))
    if not 0 < ours["triangles"] <= MOST_TRIANGLES:
        return Result(SKIPPED)
    ran = run_peer(SYSTEM_PYTHON, COIN_SCENE, path)
    if ran.returncode:
        return Result(UNREAD)
    coin = json.loads(ran.stdout.splitlines()[-1])
    size = math.dist(ours["box"][:3], ours["box"][3:])
    if math.isclose(ours["area"], coin["area"], rel_tol=0.02) and math.dist(ours["box"], coin["box"]) <= 0.02 * size:
        return Result("same")
    figures = [f"area {each['area']:.5g} box {' '.join(f'{x:.4g}' for x in each['box'])}" for each in (ours, coin)]
    return Result("different", " against ".join(figures))


def conclude(results, report):
    same, different = (sum(each.outcome == name for each in results.values()) for name in ("same", "different"))
    return peer_answered(results, UNREAD, LEAST_ANSWERED) and same >= LEAST_SAME * (same + different)


CHECK = Check("info, by Coin3D", run, quick=False, needs=needs, conclude=conclude)
