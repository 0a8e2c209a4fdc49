"""A large file is checked without keeping its whole tree. That must not show."""

import pytest

from tests.fuzz.mutations import mutated
from vrmltool.lint import one_file
from vrmltool.lint.run import validate


@pytest.mark.parametrize("first", [0, 200])
def test_the_diagnostics_are_the_same(first, monkeypatch):
    texts = [mutated(seed) for seed in range(first, first + 200)]
    kept = [validate(text=text) for text in texts]
    monkeypatch.setattr(one_file, "LARGE_TEXT", 0)
    assert [validate(text=text) for text in texts] == kept
