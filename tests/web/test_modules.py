"""What the frame's loader and our patches of X_ITE rely on."""

import json
import posixpath
import re
from graphlib import TopologicalSorter
from pathlib import Path

from vrmltool.web.pages import frame_modules
from vrmltool.web.player import PACKAGE, X_ITE_PROGRAMS, find_player

# Change this only after comparing each file of vrmltool/web/frame/patches with the source of the new version.
PATCHES_CHECKED_AGAINST = "x_ite@15.0.1"


def test_the_player_is_the_version_that_the_patches_and_the_types_were_checked_against():
    package = json.loads((Path(__file__).parents[2] / "package.json").read_text())
    assert PACKAGE == PATCHES_CHECKED_AGAINST
    assert f"x_ite@{package['devDependencies']['x_ite']}" == PATCHES_CHECKED_AGAINST


def test_the_player_has_each_method_that_is_overridden_by_name():
    player = "".join((find_player(None) / name).read_text(encoding="utf-8") for name in X_ITE_PROGRAMS)
    ours = "".join(frame_modules().values())
    methods = re.findall(r'override\((?:X3D\.[\w.]+|browser), "(\w+)"', ours)
    assert methods
    assert [method for method in methods if not re.search(rf"\b{method}\(", player)] == []


def test_imports_run_one_way_and_reach_every_module():
    imports = {}
    for name, source in frame_modules().items():
        specifiers = re.findall(r'\b(?:from|import) "(\.[^"]+)"', source)
        folder = posixpath.dirname(name)
        imports[name] = {posixpath.normpath(posixpath.join(folder, specifier)) for specifier in specifiers}
    TopologicalSorter(imports).prepare()  # This raises CycleError for a circle, which blobs cannot form.
    assert set().union(*imports.values()) == set(imports) - {"main.js"}
