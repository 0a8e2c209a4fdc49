"""Patterns for paths."""

from pathlib import Path

import pytest

from vrmltool.files.patterns import matches_path


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("old", "a/old/b.wrl", True),
        ("old/", "old/b.wrl", True),
        ("old/", "a/old/b.wrl", False),
        ("./old", "a/old/b.wrl", False),
        ("*.wrl", "a/b.wrl", True),
        ("../common/", "../common/a/b.gif", True),
        ("../common/", "../other/common/b.gif", False),
        ("OLD", "old/b.wrl", False),
    ],
)
def test_a_slash_ties_a_pattern_to_the_start_of_the_path(pattern, path, expected):
    assert matches_path(pattern, Path(path)) is expected


def test_case_can_be_ignored():
    assert matches_path("OLD/*.wrl", Path("old/B.WRL"), ignore_case=True)
