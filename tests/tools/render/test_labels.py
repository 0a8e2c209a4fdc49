"""A shortened label still tells its picture from the others."""

import pytest

from vrmltool.tools.render.files.labels import shortened


def narrow(text):
    return len(text) <= 24


def test_a_label_keeps_where_it_differs_and_its_end():
    labels = [f"student_{number}_assignsubmission_file_/assignment_one.wrl" for number in (1, 2)]
    assert shortened(labels[0], labels, narrow) == "student_1_assi...ne.wrl"


@pytest.mark.parametrize("form", ["{}_{}" + "x" * 40, "x" * 40 + "{}{}", "w" * 20 + "{}" + "x" * 20 + "{}" + "y" * 20])
def test_labels_stay_distinct(form):
    labels = [form.format(first, second) for first in range(12) for second in "ab"]
    shown = {shortened(label, labels, narrow) for label in labels}
    assert len(shown) == len(labels) and all(map(narrow, shown))
