import pytest


@pytest.fixture(scope="session")
def java_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def _own_cache(java_cache, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(java_cache))
    monkeypatch.delenv("CLASSPATH", raising=False)
