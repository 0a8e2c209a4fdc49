"""What the programs of the 1990s wrote, beside what the standard says."""

import pytest

from tests.language.dialects.support import Upgrade
from tests.support import VRML1
from vrmltool.common.diagnostics import Sink
from vrmltool.files.options import ReadOptions
from vrmltool.tools.upgrade.text import upgraded_text

ELEVEN_POINTS = "Coordinate3 { point [ " + ", ".join(f"{x} {x * x} 0" for x in range(11)) + " ] }"


def faults(upgrade):
    return [diagnostic.code for diagnostic in upgrade.sink.diagnostics]


@pytest.mark.parametrize(
    ("written", "read", "reported"),
    [("007, 009, 010", [7, 9, 10], ["bad-number"]), ("006, 007, 010", [6, 7, 8], [])],
)
def test_leading_zeros_mean_octal_unless_a_number_shows_otherwise(written, read, reported):
    upgrade = Upgrade(f"{ELEVEN_POINTS} IndexedFaceSet {{ coordIndex [ {written} ] }}")
    assert (upgrade.one("IndexedFaceSet")["coordIndex"].tolist(), faults(upgrade)) == (read, reported)


@pytest.mark.parametrize("spelling", ["-1.#IND00", "1.#QNAN0", "1.#INF", "1.#INFe+000", "-1.#IND00e+000"])
def test_microsofts_nan_does_not_hide_the_rest_of_its_line(spelling):
    upgrade = Upgrade(f"Coordinate3 {{ point [ 1 {spelling} 3, 4 5 6 ] }} PointSet {{ }}")
    assert upgrade.one("Coordinate")["point"].tolist() == [[1, 0, 3], [4, 5, 6]]
    assert faults(upgrade) == ["bad-number"]
    assert f"# upgrade: '{spelling}' is not a finite number" in upgrade.words


def test_a_comment_that_only_looks_like_it_stays_one():
    upgrade = Upgrade("Sphere { radius 21.#INFO 3\n}")
    assert (upgrade.one("Sphere")["radius"], faults(upgrade)) == (21, [])


def test_a_quoted_name_is_read_as_that_name():
    upgrade = Upgrade('Cone { parts "BOTTOM" }')
    assert (upgrade.one("Cone")["side"], upgrade.sink.lost) == (False, False)


def test_the_output_names_the_encoding_that_its_strings_were_read_in(tmp_path):
    (path := tmp_path / "old.wrl").write_bytes(f'{VRML1}Info {{ string "Дом" }}'.encode("cp1251"))
    text = upgraded_text(path, Sink(), ReadOptions(encoding="cp1251"))
    assert "# upgrade: the original's text was read as cp1251" in text
    assert '"Дом"' in text


@pytest.mark.parametrize(
    "text",
    [
        "Odd { children Cube { } }",
        "Cube { fields [ SFFloat children ] children 1 }",
        "Odd { fields [ SFNode children ] children Cube { } }",
    ],
)
def test_a_field_named_children_loses_no_shape(text):
    assert len(Upgrade(text).all("Box")) == 1
