"""A CADLayer's `visible` is a list before version 4 of X3D, and one value from then on."""

import re

import pytest

from tests.support import vrml

CHILDREN = "<Shape DEF='B'><Box/></Shape><Shape USE='B'/><Shape USE='B'/>"


@pytest.mark.parametrize(
    ("version", "visible", "boxes"),
    [("3.3", "false true false", 1), ("3.3", "false", 2), ("3.3", "true", 3), ("4.0", "false", 0)],
)
def test_hidden_children_are_not_drawn(tmp_path, version, visible, boxes):
    scene = f"<Shape><Box/></Shape><CADLayer visible='{visible}'>{CHILDREN}</CADLayer>"
    (tmp_path / "a.x3d").write_text(f"<X3D version='{version}' profile='Full'><Scene>{scene}</Scene></X3D>")
    assert vrml("upgrade", tmp_path / "a.x3d", "-o", tmp_path / "a.wrl").exit_code == 0
    for name in ("a.x3d", "a.wrl"):
        triangles = re.search(r"triangles +(\d+)", vrml("info", tmp_path / name).stdout)
        assert int(triangles[1]) == 12 * (1 + boxes)
