"""What VRML97 allows, and readers of VRML 1.0 stop at."""

from tests.support import vrml, write_world
from tests.tools.lint.worlds import codes, found, marked, old


def test_commas_inside_a_vector_are_reported_and_mended(tmp_path):
    text = old("Translation { translation 1, 2,3 } Cube { }")
    (diagnostic,) = found(text)
    assert diagnostic.code == "inner-comma"
    vrml("validate", "--fix", world := write_world(tmp_path / "a.wrl", text))
    assert "translation 1 2 3 }" in world.read_text()
    assert codes("Transform { translation 1, 2, 3 }") == []


def test_fields_come_before_children():
    (diagnostic,) = found(old("Switch { Cube { } whichChild 0 }"))
    assert (diagnostic.code, marked(diagnostic)) == ("misplaced-statement", "whichChild")


def test_children_have_no_field_name():
    assert codes(old("Group { children [ Cube { } ] }")) == ["misplaced-statement"]
