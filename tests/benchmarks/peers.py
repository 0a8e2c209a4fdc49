"""Our time and memory as ratios to those of Coin3D, tovrmlx3d, view3dscene and assimp, in the same run."""

import shutil
import sys
from functools import cache
from itertools import chain

from tests.benchmarks.measure import VRML, heading, measure, row, verdict
from tests.benchmarks.meshes import MESHES, make_mesh
from tests.benchmarks.worlds import make_world, make_x3d_mesh
from tests.support import SAMPLES

COIN_READS = (
    "import sys; from pivy import coin; i = coin.SoInput(); i.openFile(sys.argv[1]); assert coin.SoDB.readAll(i)"
)
PEERS = {
    "Coin3D": lambda world: ("/usr/bin/python3", "-c", COIN_READS, world),
    "tovrmlx3d": lambda world: ("tovrmlx3d", world),
    "a loop over tovrmlx3d": lambda folder: ("sh", "-c", 'for f in "$0"/*.wrl; do tovrmlx3d "$f"; done', folder),
}
VIEW3DSCENE = ("xvfb-run", "-a", "view3dscene", "--geometry", "640x480")
BALL = "#VRML V2.0 utf8\nShape { appearance Appearance { material Material { } } geometry Sphere { } }\n"
SLOW = 20  # seconds; a run that takes longer is not repeated
BY_PROCESSOR_TIME = ", processor time"
SIZES = {"mesh": 1_000_000, "cad": 3000, "nodes": 50_000}
IMPORTED_TRIANGLES = 1_300_000


def main(folder, runs, match):
    if not all(map(shutil.which, ("tovrmlx3d", "view3dscene", "xvfb-run", "assimp"))):
        sys.exit("the peers are missing: run `make peers`")

    @cache
    def cost(*command):
        result = measure(command)
        if result.seconds < SLOW:
            result = min(result, measure(command, runs=runs - 1)) if runs > 1 else result
        if result.status:
            sys.exit(f"{command} failed:\n{result.output}")
        return result

    heading("Work", "Peer", "Ours, s", "Peer, s", "Ratio", "Target", "Time", "Ours, MB", "Peer, MB", "Memory")
    for name, arguments, peer, peer_command, target, most_memory in chain(cases(folder), imports(folder, match)):
        if match in name:
            ours, theirs = cost(*VRML, *arguments), cost(*peer_command)
            if name.endswith(BY_PROCESSOR_TIME):
                ours, theirs = (run._replace(seconds=run.processor_seconds) for run in (ours, theirs))
            ratio = ours.seconds / theirs.seconds
            memory = verdict(ours.megabytes < most_memory(theirs)) if most_memory else ""
            times = f"{ours.seconds:.2f}", f"{theirs.seconds:.2f}", f"{ratio:.2f}", target, verdict(ratio <= target)
            row(name, peer, *times, f"{ours.megabytes:.0f}", f"{theirs.megabytes:.0f}", memory)


def peers_memory(theirs):
    return theirs.megabytes


def cases(folder):
    """Each is: a name, our arguments, the peer, its command, the target ratio, and the memory allowed."""

    def reading(name, command, world, peer, target, most_memory=None):
        return name, (command, world), peer, PEERS[peer](world), target, most_memory

    def drawing(name, world, target, most_memory=None):
        ours = ("render", world, "--size", "640x480", "-o", folder / "ours.png")
        theirs = (*VIEW3DSCENE, world, "--screenshot", 0, folder / "theirs.png")
        return name, ours, "view3dscene", theirs, target, most_memory

    mesh = make_x3d_mesh(folder, SIZES["mesh"])
    for command in ("validate", "info"):
        yield reading(f"{command} mesh, X3D in XML{BY_PROCESSOR_TIME}", command, mesh, "tovrmlx3d", 1.0)

    for vrml, label in ((97, "VRML97"), (1, "VRML 1.0")):
        worlds = {kind: make_world(folder, kind, size, vrml) for kind, size in SIZES.items()}
        for kind, target in (("mesh", 1.0), ("cad", 2.0), ("nodes", 4)):
            by_size = 5 * worlds[kind].stat().st_size / 1e6 + 100
            most = peers_memory if kind == "nodes" else lambda _, by_size=by_size: by_size
            yield reading(f"validate {kind}, {label}", "validate", worlds[kind], "Coin3D", target, most)
        yield reading(f"validate cad, {label}", "validate", worlds["cad"], "tovrmlx3d", 0.25)
        for command in ("print", "upgrade"):
            for kind, world in worlds.items():
                yield reading(f"{command} {kind}, {label}", command, world, "tovrmlx3d", 0.5)
        for kind, world in worlds.items():
            ours, theirs = ("export", world, "-o", folder / "ours.x3d"), ("tovrmlx3d", world, "--encoding", "xml")
            yield f"export {kind} as X3D, {label}", ours, "tovrmlx3d", theirs, 1.0, None
        small = [make_world(folder / f"small-{vrml}", "nodes", 10, vrml, seed) for seed in range(1000)]
        yield reading(f"validate 1,000 worlds, {label}", "validate", small[0].parent, "a loop over tovrmlx3d", 0.1)

        worlds["nodes"] = make_world(folder, "nodes", 10_000, vrml)
        for kind, target in (("mesh", 0.3), ("cad", 0.6), ("nodes", 0.1)):
            yield drawing(f"render {kind}, {label}", worlds[kind], target, peers_memory)
        glass = make_world(folder, "glass", SIZES["cad"], vrml)
        yield drawing(f"render glass, {label}{BY_PROCESSOR_TIME}", glass, 1.0)
        yield drawing(f"render a small world, {label}", SAMPLES / ("room.wrl" if vrml == 1 else "door.wrl"), 1.4)

    # On next to nothing, the peer is at its quickest and all of our time is start-up.
    (ball := folder / "ball.wrl").write_text(BALL)
    yield drawing("render a small world, one sphere", ball, 1.7)

    orrery, frames = SAMPLES / "orrery.wrl", folder / "frames"
    frames.mkdir(exist_ok=True)
    ours = ("render", orrery, "--size", "640x480", "--time", "0:4", "--fps", 30, "-o", frames / "ours.png")
    theirs = (*VIEW3DSCENE, orrery, "--screenshot-range", 0, 1 / 30, 120, frames / "theirs@counter(4).png")
    yield "render 120 frames", ours, "view3dscene", theirs, 1.0, None


def imports(folder, match):
    """The cases of `import`. Their files are large, so only those that match are written."""
    for kind in MESHES:
        name = f"import {kind}{BY_PROCESSOR_TIME}"
        if match in name:
            mesh = make_mesh(folder, kind, IMPORTED_TRIANGLES)
            ours = ("import", mesh, "-o", folder / "ours.wrl")
            yield name, ours, "assimp", ("assimp", "export", mesh, folder / "theirs.x3d"), 1.0, None
