"""Values from Python that would be misread, or fail only later."""

import pytest

from vrmltool.language.schema import Image
from vrmltool.nodes import Group, IndexedFaceSet, PixelTexture


@pytest.mark.parametrize("parts", [(2, 2, 3, [0xFF0000]), (1, 1, 5, [0]), (1, 1, 1, [256]), (1, 1, 1, [0.5])])
def test_an_image_has_to_match_its_size(parts):
    with pytest.raises(ValueError, match="pixel"):
        PixelTexture(image=Image(*parts))


def test_pixels_may_be_a_list():
    assert PixelTexture(image=Image(1, 1, 3, [0x010203])).image.unpacked().tolist() == [[[1, 2, 3]]]


def test_rows_of_indices_do_not_run_together():
    with pytest.raises(ValueError, match="end each row with -1"):
        IndexedFaceSet(coordIndex=[[0, 1, 2], [2, 3, 0]])
    assert IndexedFaceSet(coordIndex=[[0, 1, 2, -1], [2, 3, 0, -1]]).coordIndex.tolist() == [0, 1, 2, -1, 2, 3, 0, -1]


def test_children_are_not_taken_for_a_name():
    with pytest.raises(TypeError, match="DEF name"):
        Group([Group()])
