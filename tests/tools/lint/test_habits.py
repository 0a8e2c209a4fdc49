import pytest

from tests.tools.lint.worlds import faces, found, shape
from vrmltool.tools.lint.catalogue import all_codes
from vrmltool.tools.lint.habits import HABITS


def counts(lines):
    return [(each.location.line, each.count) for each in found("\n".join(lines))]


@pytest.mark.parametrize(
    "line",
    [
        lambda n: f"Transform {{ rotation 0 {n + 2} 0 1 }}",
        lambda n: f"DEF Pin.{n} Group {{ }}",
        lambda n: faces("", "0 0 0, " * (n + 1)),
        lambda n: shape(f"Sphere {{ radius -{n + 1} }}"),
        lambda n: f"Group {{ children [ DEF T{n} TimeSensor {{ loop TRUE }} ROUTE T{n}.time TO T{n}.stopTime ] }}",
    ],
)
def test_a_habit_is_one_diagnostic_with_its_whole_count(line):
    assert counts(map(line, range(3))) == [(2, 1), (3, 1), (4, 1)]
    [first] = found("\n".join(map(line, range(250))))
    assert (first.location.line, first.count) == (2, 250)
    assert first.message.endswith("(and 249 more of this kind in the file)")
    assert [each.line for each in first.repeats[:3]] == [3, 4, 5]


def test_another_fault_of_the_same_code_is_not_hidden_in_a_habit():
    lines = [shape("Sphere { radius -1 }")] * 300 + [shape("Cone { height -1 }")]
    assert counts(lines) == [(2, 300), (302, 1)]


def test_faults_that_each_have_their_own_cause_are_not_grouped():
    assert len(counts(["USE Absent"] * 10)) == 10


def test_an_ignored_fault_is_not_counted():
    line = shape("Sphere { radius -1 }")
    assert counts([f"{line} # vrml: ignore", *[line] * 5]) == [(3, 5)]


def test_every_habit_is_a_code():
    assert HABITS.keys() <= all_codes().keys()
