"""The examples in docs/python.md run, in order, in a copy of the samples. They assert their own results."""

import re
import shutil

from PIL import Image

from tests.support import SAMPLES
from vrmltool.language.scene import added_types

EXAMPLES = re.findall(r"(?s)```python\n(.*?)```", (SAMPLES.parent / "docs" / "python.md").read_text())


def test_every_example(tmp_path, monkeypatch):
    shutil.copytree(SAMPLES, tmp_path / "samples")
    monkeypatch.chdir(tmp_path)
    try:
        for example in EXAMPLES:
            exec(compile(example, "docs/python.md", "exec"), {})
    finally:
        added_types.ADDED.clear()
    assert len(EXAMPLES[0].strip().split("\n")) < 15
    assert Image.open("room.png").size == (640, 480)
    assert (tmp_path / "room97.wrl").read_text().startswith("#VRML V2.0 utf8")
