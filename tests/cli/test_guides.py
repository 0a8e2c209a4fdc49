"""The commands in the README and the guides run, in order, beside a copy of the samples, and print what is shown.

A fenced block with a file's name after its language is saved under that name. `...` stands for any lines of output.
"""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import SAMPLES, vrml

DOCS = SAMPLES.parent / "docs"
GUIDES = [DOCS.parent / "README.md", *sorted((DOCS / "guides").glob("*.md")), DOCS / "parts.md", DOCS / "diff.md"]


def output_of(command):
    if command.startswith("vrml "):
        return vrml(*shlex.split(command)[1:]).output
    return subprocess.run(command, shell=True, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize("guide", GUIDES, ids=lambda path: path.stem)
def test_a_guide(guide, tmp_path, monkeypatch):
    shutil.copytree(SAMPLES, tmp_path / "samples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"(?ms)^```(\w+) ?(\S*)\n(.*?)^```", guide.read_text())
    assert any(language == "console" for language, _, _ in blocks)
    for language, name, text in blocks:
        if name:
            Path(name).write_text(text)
        for entry in re.split(r"(?m)^\$ ", text)[1:] if language == "console" else ():
            command, _, shown = entry.partition("\n")
            printed = output_of(command)
            assert re.fullmatch("(?s:.*)".join(map(re.escape, shown.split("...\n"))), printed), (command, printed)
            if output := re.search(r" -o (\S+)", command):
                assert Path(output[1]).exists(), command
