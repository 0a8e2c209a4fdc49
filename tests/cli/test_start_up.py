"""What a command imports decides how soon it starts."""

import subprocess
import sys

import pytest

from vrmltool.language.schema import VRML97
from vrmltool.language.schema.extensions import extension_nodes

PROGRAM = """
import sys
from vrmltool.cli.main import main
from vrmltool.language.schema.x3d import node_types
main(sys.argv[1:], standalone_mode=False)
print(node_types.cache_info().misses, *sys.modules)
"""
UNNEEDED = (".dialects.x3d", ".open_inventor", ".inventor_files", ".vrml1.inventor", ".sounds", ".movies", ".cutter")


@pytest.mark.parametrize("command", [["validate"], ["render", "-o", "ball.png"]], ids=["validate", "render"])
def test_a_standard_world_loads_no_code_or_table_that_it_does_not_need(tmp_path, command):
    (tmp_path / "ball.wrl").write_text("#VRML V2.0 utf8\nShape { geometry Sphere { } }\n")
    arguments = [sys.executable, "-c", PROGRAM, *command, "ball.wrl"]
    output = subprocess.check_output(arguments, text=True, cwd=tmp_path)
    x3d_tables, *modules = output.splitlines()[-1].split()
    assert "vrmltool.language.syntax.parser" in modules
    assert [name for name in modules if any(part in name for part in UNNEEDED)] == []
    assert x3d_tables == "0"


def test_only_a_capitalised_word_that_vrml97_lacks_needs_the_table_of_extension_nodes():
    assert [name for name in extension_nodes() if name in VRML97 or not name[0].isupper()] == []
