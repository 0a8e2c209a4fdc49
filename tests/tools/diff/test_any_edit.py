"""`diff` reports any one edit of a generated world. The corpus check `diff_generated` tries many more."""

import pytest

import vrmltool
from tests.tools.diff.generated import KINDS_OF_EDIT, World, changes_from_print, field_edits, missed_edits
from vrmltool.language.schema import VRML97

pytestmark = pytest.mark.filterwarnings("ignore::vrmltool.LossWarning")


def test_the_worlds_have_every_node_type_and_no_error(tmp_path):
    world = World(1)
    assert {node.type for node in world.nodes()} >= set(VRML97)
    assert [found.message for found in vrmltool.validate(world.save(tmp_path)) if found.severity == "error"] == []


def test_any_one_edit_is_reported(tmp_path):
    assert missed_edits(1, tmp_path, dict.fromkeys(KINDS_OF_EDIT, 2) | {field_edits: 10}) == (18, [])


def test_a_world_and_its_print_are_the_same(tmp_path):
    assert changes_from_print(2, tmp_path) == []
