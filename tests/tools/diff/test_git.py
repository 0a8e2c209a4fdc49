"""The difftool commands and the CI job of docs/diff.md work in a real repository."""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from tests.support import SAMPLES, write_world

PAGE = (SAMPLES.parent / "docs" / "diff.md").read_text()
ARM = 'DEF Arm Transform {{ translation {} 0 0 children Inline {{ url "hand.wrl" }} }}'
BOX = "DEF {} Shape {{ geometry Box {{ }} }}"

pytestmark = pytest.mark.skipif(not (shutil.which("git") and shutil.which("bash")), reason="needs git and bash")


@pytest.fixture
def shell(tmp_path):
    """Runs a script in a repository whose work tree has a moved model and a new one, both staged."""
    repository = tmp_path / "repository"
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
    }

    def run(script):
        command = ["bash", "-eo", "pipefail", "-c", script]
        return subprocess.run(
            command, cwd=repository, env=environment, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    write_world(repository / "models" / "hand.wrl", BOX.format("Hand"))
    write_world(repository / "models" / "left arm.wrl", ARM.format(0))
    run("git init -q; git config user.name test; git config user.email test@example.org; git add .; git commit -qm old")
    write_world(repository / "models" / "left arm.wrl", ARM.format(2))
    write_world(repository / "models" / "nut.wrl", BOX.format("Nut"))
    run("git add .")
    return run


def test_as_a_difftool(shell):
    printed = shell(re.search(r"(?s)```sh\n(.*?)```", PAGE)[1])
    assert "moved       Hand: by 2 0 0, with Arm" in printed
    assert "added       Nut: 2" in printed


def test_the_ci_job(shell, tmp_path):
    shell("git commit -qm new\n" + textwrap.dedent(re.search(r"run: \|\n((?: {10}.*\n)+)", PAGE)[1]))
    summary = (tmp_path / "summary.md").read_text()
    assert ("moved       Hand: by 2 0 0" in summary, "added       Nut" in summary) == (True, True)
    assert sorted(path.name for path in (tmp_path / "changes" / "models").iterdir()) == [
        "left arm.wrl.png",
        "nut.wrl.png",
    ]
