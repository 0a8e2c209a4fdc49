from pathlib import Path

import pytest

from tests.chromium import chromium
from vrmltool.web import jobs
from vrmltool.web.player import CORE


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def quickly_in_an_empty_folder(tmp_path, monkeypatch):
    """The stills are small, and the player is one empty file."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(jobs, "STILL_SIZE", (64, 48))
    Path("archive").mkdir()
    Path("player").mkdir()
    Path("player", CORE).touch()
