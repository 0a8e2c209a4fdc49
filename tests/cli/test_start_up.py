"""What a command imports decides how soon it starts."""

import subprocess
import sys

from tests.support import SAMPLES

PROGRAM = """
import sys
from vrmltool.cli.main import main
from vrmltool.language.schema.x3d_types import x3d_node_types
main(["validate", sys.argv[1]], standalone_mode=False)
print(x3d_node_types.cache_info().misses, *sys.modules)
"""


def test_validating_vrml97_loads_no_translator_of_x3d_or_inventor():
    output = subprocess.check_output([sys.executable, "-c", PROGRAM, SAMPLES / "door.wrl"], text=True)
    x3d_tables, *modules = output.splitlines()[-1].split()
    assert "vrmltool.language.syntax.parser" in modules
    assert [name for name in modules if ".dialects.x3d" in name or ".open_inventor" in name] == []
    assert x3d_tables == "0"
