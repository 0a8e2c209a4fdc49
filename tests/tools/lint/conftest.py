import pytest


@pytest.fixture
def work_tree(tmp_path, monkeypatch):
    """An empty git work tree as the current folder, so that no settings above it count."""
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path
