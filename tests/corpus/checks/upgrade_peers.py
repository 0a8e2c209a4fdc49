"""Coin3D and tovrmlx3d read the upgrade of each VRML 1.0 world, and Coin3D finds the same geometry and colour."""

import re
import subprocess
from pathlib import Path

import vrmltool
from tests.corpus.check import SKIPPED, Check, Result, peer_answered
from tests.corpus.upgrading import is_vrml1, lacking, spell_for_castle, upgrade_in_place_of
from vrmltool.common.diagnostics import Sink
from vrmltool.common.limits import Limits
from vrmltool.files.options import ReadOptions
from vrmltool.files.reading import read_input
from vrmltool.language.scene.builder import build
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.reading import parse_file

SYSTEM_PYTHON = "/usr/bin/python3"  # the one that Debian's python3-pivy is for
COIN_SCENE = Path(__file__).parent.parent / "coin_scene.py"
UNREAD = 3
COLOUR = {"colour", "colour_moment", "transparency"}
EVERYTHING = COLOUR | {"area", "length", "points", "box", "centre"}
ABOUT_ANOTHER_FILE = re.compile(r"(?i)cannot (load|open)|unable to open|when loading|exception|url|texture|inline")


def run_peer(*command):
    return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=600, check=False)


def castle_complaints(world):
    lines = run_peer("tovrmlx3d", world).stderr.splitlines()
    return [line for line in lines if "Error when reading" in line or not ABOUT_ANOTHER_FILE.search(line)]


def faults_of_coin(world):
    """Coin3D's known faults that this world sets off, each with the measures that it can change."""
    found = vrmltool.validate(world)
    document = parse_file(read_input(world, ReadOptions()), Sink(), Limits())
    nodes = build(document, Sink(), Limits()).nodes
    types = {node.kind.name for node in nodes}
    if any(isinstance(item, tree.Field) and item.name == "isA" for item in tree.walk(document.items)):
        yield "ignores isA", COLOUR
    if any(each.code == "wrong-count" and "materialIndex" in each.message for each in found):
        yield "reads past the end of a list", COLOUR
    if any(each.code == "bad-index" and "coordIndex" in each.message for each in found):
        yield "reads past the end of a list", EVERYTHING
    if any(node.kind.name == "Material" and not len(node["diffuseColor"]) for node in nodes):
        yield "counts an emissive colour as diffuse", COLOUR
    if "LOD" in types and types & {"PerspectiveCamera", "OrthographicCamera"}:
        yield "chooses an LOD level only by a VRML 1.0 camera", EVERYTHING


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
    if compared.returncode == 0:
        return Result("same")
    differing = {part.partition(":")[0] for part in compared.stdout.strip().split("; ")}
    if cause := next((cause for cause, measures in faults_of_coin(world) if differing <= measures), None):
        return Result("differs by Coin3D's fault", f"Coin3D {cause}")
    return Result("different", compared.stdout.strip()[:200], failed=True)


def conclude(results, report):
    return peer_answered(results, "Coin3D cannot read the input", least_share=0.5)


def has_pivy():
    return not lacking(SYSTEM_PYTHON) and run_peer(SYSTEM_PYTHON, "-c", "import pivy").returncode == 0


def needs():
    return lacking("tovrmlx3d") if has_pivy() else "python3-pivy"


CHECK = Check("upgrade, by peers", run, quick=False, needs=needs, conclude=conclude)
