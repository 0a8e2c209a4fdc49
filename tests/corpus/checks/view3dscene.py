"""Our picture beside view3dscene's, for each world that binds a Viewpoint. Writes a gallery, the worst first.

A world's agreement is the share of its pixels in which no channel differs by more than TOLERANCE, at half size.
Pixels that show only the background in both pictures are not counted.
"""

import hashlib
import html
import io
import shutil
import statistics
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image

from tests.corpus.check import SKIPPED, Check, Result, peer_answered
from tests.support import load
from vrmltool.common.diagnostics import WorldError, printable
from vrmltool.model.loading import ReadOptions
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions
from vrmltool.tools.render.pictures import picture_of

SIZE = (320, 240)
TOLERANCE = 32
AGREES = 0.9
LEAST_MEDIAN = 0.9  # the run fails below this
LEAST_ANSWERED = 0.5
NO_PICTURE = "the peer gave no picture"
PEER_BACKGROUND = "#1a1a1a"  # where the world has none
CACHE = Path("build/peer-pictures")


def peer_picture(world):
    """None if view3dscene gives none."""
    cached = CACHE / (hashlib.sha256(bytes(world) + world.read_bytes()).hexdigest()[:24] + ".png")
    if not cached.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        screenshot = ["view3dscene", world, "--screenshot", "0", cached, "--geometry", "{}x{}".format(*SIZE)]
        subprocess.run(["xvfb-run", "-a", "timeout", "60", *screenshot], capture_output=True, check=False)
    return Image.open(cached).convert("RGB") if cached.exists() and cached.stat().st_size else None


def agreement(ours, theirs, cover):
    first, second = (np.asarray(each.reduce(2), int) for each in (ours, theirs))
    differs = np.abs(first - second).max(axis=2) > TOLERANCE
    counted = differs | (np.asarray(cover.reduce(2)) > 0)
    return 1 - differs.sum() / max(counted.sum(), 1)


def run(world, folder, scratch):
    try:
        with simulate(load(world, ReadOptions(root=folder)), RunOptions(size=SIZE)) as simulation:
            if simulation.bound.viewpoint is None:
                return Result(SKIPPED)
            ours = picture_of(simulation, None if simulation.bound.background else PEER_BACKGROUND)
            cover = picture_of(simulation, "transparent").getchannel("A")
    except WorldError:
        return Result(SKIPPED)
    theirs = peer_picture(world)
    if theirs is None:
        return Result(NO_PICTURE)
    pair = Image.new("RGB", (2 * SIZE[0] + 4, SIZE[1]), "white")
    pair.paste(ours)
    pair.paste(theirs, (SIZE[0] + 4, 0))
    pair.save(data := io.BytesIO(), "PNG")
    share = agreement(ours, theirs, cover)
    return Result(
        "agrees" if share >= AGREES else "differs", data=(share, str(world.relative_to(folder)), data.getvalue())
    )


def conclude(results, report):
    rows = sorted(result.data for result in results.values() if result.data)
    answered = peer_answered(results, NO_PICTURE, LEAST_ANSWERED)
    if not rows:
        return answered
    gallery = report / "view3dscene"
    shutil.rmtree(gallery, ignore_errors=True)
    gallery.mkdir()
    median = statistics.median(share for share, _, _ in rows)
    summary = (
        f"median agreement {median:.1%}; {sum(row[0] >= AGREES for row in rows)} of {len(rows)} at {AGREES:.0%} or more"
    )
    page = ["<!doctype html><meta charset=utf-8><title>vrmltool and view3dscene</title>"]
    page.append(f"<h1>vrmltool (left) and view3dscene (right)</h1><p>{summary}")
    for rank, (share, name, png) in enumerate(rows):
        (gallery / f"{rank:03}.png").write_bytes(png)
        caption = f"{share:.1%} {html.escape(printable(name))}"
        page.append(f"<figure><img src={rank:03}.png loading=lazy alt=''><figcaption>{caption}</figcaption></figure>")
    (gallery / "index.html").write_text("\n".join(page), "utf-8")
    print(f"view3dscene: {summary}; see {gallery / 'index.html'}")
    return answered and median >= LEAST_MEDIAN


def needs():
    return next((program for program in ("view3dscene", "xvfb-run") if not shutil.which(program)), None)


CHECK = Check("view3dscene", run, quick=False, needs=needs, conclude=conclude)
