"""The upgrade of each Open Inventor file is valid VRML97, and Coin3D finds the original's area, box and colours in it.

Coin3D measures what it would show: an invisible shape does not count, and one that is drawn as lines or points has a
box but no area. Complexity is passed over, since VRML97 leaves tessellation to the browser. Text and Files are
left out. A difference fails, unless remarks that bear on it account for every measure, or Coin3D's own triangles do.
"""

import json
import re

from tests.corpus.check import SKIPPED, Check, Result, peer_answered
from tests.corpus.checks.upgrade_peers import COIN_SCENE, SYSTEM_PYTHON, UNREAD, has_pivy, run_peer
from tests.corpus.upgrading import dialect_of, upgrade_in_place_of
from tests.support import vrml
from vrmltool.files.folders import files_under
from vrmltool.language.schema import Dialect

COIN_FOLDS = COIN_SCENE.with_name("coin_folds.py")
COLOURS = {"colour", "colour_moment", "transparency"}
BY_AREA = {"area", "centre", *COLOURS}  # These measures are sums over the faces' areas.
MEASURES = {"box", *BY_AREA}
# The measures that each kind of remark accounts for. Any other remark, as about text or lights, accounts for none.
EXPLANATIONS = {
    r"has no form in VRML97|too few points|Coordinate3|this \w+ is left out|SurroundScale|undo a scale": MEASURES,
    r"alternateRep|without its handles|in a File no longer acts|PathSwitch|drawn as their boxes|of size 0": MEASURES,
    r"trim a NURBS surface|perspective part of a matrix": MEASURES,
    r"colour map|coloured by their depth": COLOURS,
}
NO_ANSWER = "Coin3D cannot read the input"
TARGET = 0.95


def run(world, folder, scratch):
    if dialect_of(world) is not Dialect.INVENTOR:
        return Result(SKIPPED)
    upgraded = upgrade_in_place_of(world, folder, scratch)
    upgraded = upgraded.rename(upgraded.with_name(f"{upgraded.name}.wrl"))
    checked = vrml("validate", upgraded)
    if checked.exit_code and not vrml("validate", world).exit_code:
        return Result("the upgrade is not valid", (checked.stdout + checked.stderr)[:300], failed=True)
    compared = run_peer(SYSTEM_PYTHON, COIN_SCENE, "--inventor", world, upgraded)
    if compared.returncode == UNREAD or compared.returncode < 0:
        return Result(NO_ANSWER, f"exit {compared.returncode}")
    if compared.returncode and ": [" not in compared.stdout:
        return Result("Coin3D refuses the output", compared.stderr[-300:], failed=True)
    differences = [part for part in compared.stdout.strip().split("; ") if part.partition(":")[0] in MEASURES]
    if not differences:
        return Result("same")
    detail = "; ".join(differences)[:200]
    measures = {part.partition(":")[0] for part in differences}
    if remarks := remarks_that_explain(measures, upgraded.read_text()):
        return Result("differs, and says what it lacks", f"{detail}. The upgrade says: {'; '.join(remarks)}")
    if measures <= BY_AREA and "area" in measures and differs_by_overlap(world, upgraded):
        return Result("differs by Coin3D's overlapping triangles", detail)
    return Result("differs without saying why", detail, failed=True)


def remarks_that_explain(measures, upgraded_text):
    """The remarks that bear on these measures. There are none unless each measure has one."""
    remarks = {}
    unexplained = set(measures)
    for remark in re.findall(r"# upgrade: (.*)", upgraded_text):
        for pattern, explained in EXPLANATIONS.items():
            if re.search(pattern, remark) and explained & measures:
                remarks[remark] = None
                unexplained -= explained
    return [] if unexplained else list(remarks)


def differs_by_overlap(world, upgraded):
    """Whether the areas agree once the overlap of the triangles that Coin3D makes of the original is subtracted."""
    before, after = (
        json.loads(run_peer(SYSTEM_PYTHON, COIN_SCENE, "--inventor", path).stdout)["area"] for path in (world, upgraded)
    )
    overlap = float(run_peer(SYSTEM_PYTHON, COIN_FOLDS, world).stdout)
    return abs(before - overlap - after) <= 0.001 * after


def conclude(results, report):
    outcomes = [result.outcome for result in results.values() if result.outcome not in (SKIPPED, NO_ANSWER)]
    if not outcomes:
        return peer_answered(results, NO_ANSWER, least_share=0.9)
    share = outcomes.count("same") / len(outcomes)
    print(f"{outcomes.count('same')} of {len(outcomes)} Open Inventor files are as in Coin3D: {share:.1%}")
    return share >= TARGET and peer_answered(results, NO_ANSWER, least_share=0.9)


CHECK = Check(
    "Inventor, by Coin3D",
    run,
    quick=False,
    needs=lambda: None if has_pivy() else "python3-pivy",
    conclude=conclude,
    files=lambda folder: [path for path in files_under(folder) if path.suffix == ".iv"],
)
