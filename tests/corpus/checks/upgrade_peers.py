"""Coin3D and tovrmlx3d read the upgrade of each VRML 1.0 world, and Coin3D finds the same geometry and colour."""

import re
import subprocess
from pathlib import Path

from tests.corpus.check import SKIPPED, Check, Result
from tests.corpus.upgrading import is_vrml1, lacking, spell_for_castle, upgrade_in_place_of

SYSTEM_PYTHON = "/usr/bin/python3"  # the one that Debian's python3-pivy is for
COIN_SCENE = Path(__file__).parent.parent / "coin_scene.py"
UNREAD = 3
LEAST_SAME = 0.98
ABOUT_ANOTHER_FILE = re.compile(r"(?i)cannot (load|open)|unable to open|when loading|exception|url|texture|inline")


def run_peer(*command):
    return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=600, check=False)


def castle_complaints(world):
    lines = run_peer("tovrmlx3d", world).stderr.splitlines()
    return [line for line in lines if "Error when reading" in line or not ABOUT_ANOTHER_FILE.search(line)]


def run(world, folder, scratch):
    if not is_vrml1(world):
        return Result(SKIPPED)
    upgraded = upgrade_in_place_of(world, folder, scratch)
    compared = run_peer(SYSTEM_PYTHON, COIN_SCENE, world, upgraded)
    if compared.returncode != 0 and (alone := run_peer(SYSTEM_PYTHON, COIN_SCENE, upgraded)).returncode != 0:
        return Result("Coin3D refuses the output", alone.stderr[-300:], failed=True)
    spell_for_castle(upgraded)
    if complaints := castle_complaints(upgraded):
        return Result("tovrmlx3d complains", complaints[0], failed=True)
    if compared.returncode == UNREAD or compared.returncode < 0:
        return Result("Coin3D cannot read the input")
    return Result("same") if compared.returncode == 0 else Result("different", compared.stdout.strip()[:200])


def conclude(results, report):
    outcomes = [each.outcome for each in results.values()]
    same, read = outcomes.count("same"), outcomes.count("same") + outcomes.count("different")
    holds = same >= LEAST_SAME * read
    if read:
        print(
            f"upgrade: Coin3D finds the same in {same} of the {read} VRML 1.0 worlds that it reads, {same / read:.1%};",
            f"the target of {LEAST_SAME:.0%} {'holds' if holds else 'is missed'}",
        )
    return holds


def needs():
    has_pivy = not lacking(SYSTEM_PYTHON) and run_peer(SYSTEM_PYTHON, "-c", "import pivy").returncode == 0
    return lacking("tovrmlx3d") if has_pivy else "python3-pivy"


CHECK = Check("upgrade, by peers", run, quick=False, needs=needs, conclude=conclude)
