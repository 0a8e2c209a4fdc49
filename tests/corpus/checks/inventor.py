"""The upgrade of each Open Inventor file is valid VRML97, and Coin3D finds the original's area, box and colours in it.

Coin3D measures what it would show: an invisible shape does not count, and one that is drawn as lines or points has a
box but no area. Complexity is passed over, since VRML97 leaves tessellation to the browser. Text is left out.
"""

import re

from tests.corpus.check import SKIPPED, Check, Result, peer_answered
from tests.corpus.checks.upgrade_peers import COIN_SCENE, SYSTEM_PYTHON, UNREAD, has_pivy, run_peer
from tests.corpus.upgrading import dialect_of, upgrade_in_place_of
from tests.support import vrml
from vrmltool.files.folders import files_under
from vrmltool.language.schema import Dialect

MEASURES = {"area", "box", "centre", "colour", "colour_moment", "transparency"}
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
    remarks = dict.fromkeys(re.findall(r"# upgrade: (.*)", upgraded.read_text()))
    detail = "; ".join(differences)[:200]
    if not remarks:
        return Result("differs without a word", detail, failed=True)
    return Result("differs, with remarks", f"{detail}. The upgrade says: {'; '.join(remarks)}")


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
