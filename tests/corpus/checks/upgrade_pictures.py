"""view3dscene's pictures of each VRML 1.0 world and of its upgrade, ranked by how much they differ."""

import subprocess

import numpy as np
from PIL import Image, ImageDraw

from tests.corpus.check import SKIPPED, Check, Result
from tests.corpus.upgrading import is_vrml1, lacking, spell_for_castle, upgrade_in_place_of

WIDTH, HEIGHT = 200, 150
CAPTION = 14
ALIKE = 0.02  # the mean difference of a channel, from 0 to 1
LEAST_ALIKE = 0.85
WORST, COLUMNS = 32, 4


def picture(world, output):
    command = ["view3dscene", world, "--screenshot", "0", output, "--geometry", f"{WIDTH}x{HEIGHT}"]
    subprocess.run(["xvfb-run", "-a", "timeout", "120", *command], capture_output=True, check=False)
    return np.asarray(Image.open(output).convert("RGB")) if output.exists() else None


def run(world, folder, scratch):
    if not is_vrml1(world):
        return Result(SKIPPED)
    before = picture(world, scratch / "before.png")
    if before is None:
        return Result("no picture of the input")
    upgraded = upgrade_in_place_of(world, folder, scratch)
    spell_for_castle(upgraded)
    after = picture(upgraded, scratch / "after.png")
    if after is None:
        return Result("no picture of the output", failed=True)
    difference = float(np.abs(before.astype(int) - after).mean() / 255)
    data = (difference, np.hstack([before, after]))
    return Result("alike", data=data) if difference <= ALIKE else Result("unlike", f"{difference:.3f}", data=data)


def conclude(results, report):
    ranked = sorted(((*each.data, world) for world, each in results.items() if each.data), key=lambda row: -row[0])
    sheet = Image.new("RGB", (COLUMNS * (2 * WIDTH + 8), WORST // COLUMNS * (HEIGHT + CAPTION)), "white")
    for place, (difference, pair, world) in enumerate(ranked[:WORST]):
        x, y = place % COLUMNS * (2 * WIDTH + 8), place // COLUMNS * (HEIGHT + CAPTION)
        ImageDraw.Draw(sheet).text((x, y + 1), f"{difference:.3f} {world.parent.name}/{world.name}"[:70], "black")
        sheet.paste(Image.fromarray(pair), (x, y + CAPTION))
    sheet.save(path := report / "upgrade-worst.png")
    alike = sum(difference <= ALIKE for difference, *_ in ranked)
    print(f"upgrade: {alike} of {len(ranked)} pairs of pictures are alike; the worst, input on the left, are in {path}")
    return alike >= LEAST_ALIKE * len(ranked)


CHECK = Check(
    "upgrade, in pictures", run, quick=False, needs=lambda: lacking("view3dscene", "xvfb-run"), conclude=conclude
)
