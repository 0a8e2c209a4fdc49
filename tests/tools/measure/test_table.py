"""`vrml info --format csv` and `vrmltool.measure`."""

import codecs
import csv
import io
import zipfile

import pytest

import vrmltool
from tests.support import vrml, write_world
from vrmltool.tools.measure.rows import Measurement
from vrmltool.tools.measure.spreadsheet import as_csv

BOX = "Shape { geometry Box { size 1 2 3 } }"
OPEN = "Shape { geometry IndexedFaceSet { coord Coordinate { point [0 0 1, 1 0 1, 0 1 1] } coordIndex [0 1 2] } }"


def rows_of(data):
    assert data.startswith(codecs.BOM_UTF8)
    return {row["file"]: row for row in csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=""))}


def table(path, *options):
    ran = vrml("info", path, "--format", "csv", "--jobs", 1, *options)
    return ran.exit_code, rows_of(ran.stdout_bytes)


def cells(row, names):
    return [row[name] for name in names.split()]


def test_each_world_has_its_nearest_settings_unless_the_call_has_others(tmp_path):
    write_world(tmp_path / "a.wrl", BOX)
    write_world(tmp_path / "deep" / "Größe.wrl", BOX)
    (tmp_path / "deep" / "vrml.toml").write_text('unit = "cm"\nup = "z"')
    status, rows = table(tmp_path)
    columns = "unit size_x size_y size_z height triangles volume"
    assert status == 0
    assert cells(rows["a.wrl"], columns) == ["", "1.0", "2.0", "3.0", "2.0", "12", "6.0"]
    assert cells(rows["deep/Größe.wrl"], columns) == ["mm", "10.0", "20.0", "30.0", "30.0", "12", "6000.0"]
    _, rows = table(tmp_path, "--unit", "2mm", "--up", "y")
    assert cells(rows["deep/Größe.wrl"], "height volume") == ["4.0", "48.0"]


def test_open_incomplete_and_refused_worlds_have_rows_but_no_volume(tmp_path):
    write_world(tmp_path / "open.wrl", OPEN)
    write_world(tmp_path / "partial.wrl", f'{BOX} Inline {{ url "gone.wrl" }}')
    (tmp_path / "refused.wrl").write_bytes(b"\x89PNG\r\n\x1a\n")
    status, rows = table(tmp_path)
    assert status == 1
    assert [row["volume"] for row in rows.values()] == ["", "", ""]
    assert cells(rows["open.wrl"], "area closed problem") == ["0.5", "no", ""]
    assert "gone.wrl" in rows["partial.wrl"]["problem"]
    assert cells(rows["refused.wrl"], "triangles errors") == ["", "1"] and rows["refused.wrl"]["problem"]


def test_the_faults_are_those_of_validate(tmp_path):
    write_world(tmp_path / "a.wrl", f"Transform {{ rotation 0 0 2 1 children {BOX} }} Sound {{ sorce NULL }}")
    assert {"axis-not-unit", "unknown-field"} <= set(table(tmp_path)[1]["a.wrl"]["faults"].split())
    (tmp_path / "vrml.toml").write_text('ignore = ["axis-not-unit"]')
    row = table(tmp_path / "a.wrl")[1]["a.wrl"]
    assert row["errors"] == "1" and "axis-not-unit" not in row["faults"]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@A1", "\t=1", "\r=1", " =1"])
def test_a_name_like_a_formula_stays_text(name):
    (row,) = rows_of(as_csv([Measurement(name, problem=f"a;{name}")])).values()
    assert cells(row, "file problem") == [f"'{name}", f"a;'{name}"]


def test_python_measures_an_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "parts.zip", "w") as archive:
        archive.writestr("=a.wrl", f"#VRML V2.0 utf8\n{BOX}")
        archive.writestr("b.wrl", b"\x89PNG\r\n\x1a\n")
    with pytest.warns(vrmltool.LossWarning, match=r"parts\.zip.b\.wrl"):
        first, second = vrmltool.measure(tmp_path / "parts.zip", unit="cm", csv=tmp_path / "parts.csv")
    assert (first.file, first.volume, second.volume) == ("=a.wrl", 6000, None)
    assert list(rows_of((tmp_path / "parts.csv").read_bytes())) == ["'=a.wrl", "b.wrl"]
