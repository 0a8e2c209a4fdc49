import re
import subprocess
import sys

import pytest
from click.shell_completion import BashComplete

from tests.support import SAMPLES, vrml
from vrmltool.cli import main
from vrmltool.cli.main import COMMANDS


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_has_examples(command):
    assert f"Examples:\n    vrml {command}" in vrml(*filter(None, [command]), "--help").stdout


def test_version_and_completion():
    assert vrml("--version").stdout.startswith("vrml, version ")
    completer = BashComplete(main, {}, "vrml", "_VRML_COMPLETE")
    assert [offer.value for offer in completer.get_completions([], "ex")] == ["explain", "export"]
    assert [offer.value for offer in completer.get_completions(["render"], "--cli")] == ["--click"]


def test_validate_never_imports_the_renderer():
    command = [sys.executable, "-X", "importtime", "-m", "vrmltool", "validate", "--jobs", "1", SAMPLES / "toggle.wrl"]
    imported = subprocess.run(command, cwd=SAMPLES.parent, capture_output=True, text=True).stderr
    assert "vrmltool.tools.lint" in imported
    assert not any(
        name in imported
        for name in ("vrmltool.tools.render", "vrmltool.model.snapshot", "OpenGL", "pyrender", "trimesh")
    )


@pytest.mark.parametrize(
    "arguments", [["--help"], *([name, SAMPLES / "door.wrl"] for name in ("validate", "print", "info"))]
)
def test_a_small_command_imports_nothing_of_the_larger_ones(arguments):
    ran = subprocess.run([sys.executable, "-v", "-m", "vrmltool", *arguments], capture_output=True, text=True)
    imported = set(re.findall(r"^import '([\w.]+)'", ran.stderr, re.MULTILINE))
    ours = {
        f"vrmltool.{name}"
        for name in ("tools.diff", "tools.import_mesh", "lsp", "tools.render", "tools.inventory", "web")
    }
    assert "vrmltool.cli" in imported
    assert not imported & {*ours, "vrmltool.formats.x3d", "OpenGL", "asyncio", "http.server", "pygls", "trimesh"}


@pytest.mark.parametrize(
    "options", [("--encoding", "rot13"), ("--url-map", "nothing"), ("--root", "absent"), ("--limit", "depth=x")]
)
def test_a_wrong_option_is_exit_2(options):
    assert vrml("print", SAMPLES / "door.wrl", *options).exit_code == 2
