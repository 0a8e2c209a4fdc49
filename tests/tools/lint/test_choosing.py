"""Ignore comments, settings, the exit status and --fix."""

import gzip
from pathlib import Path

import pytest

from tests.support import SAMPLES, VRML97, vrml
from tests.tools.lint.worlds import BOX, codes, faces, found, outcome, reported, shape, world

BAD = shape("Sphere { radius -1 }")
ODD = "Transform { rotation 0 0 0 1 }"
SLIP = shape("Sphere { radus 2 }")
LONG = faces("coordIndex [ " + "0 1 2 -1 " * 40 + "0 1 9 ]")
IGNORE = "# vrml: ignore[out-of-range, bad-index]"


pytestmark = pytest.mark.usefixtures("work_tree")


@pytest.mark.parametrize(
    "text",
    [
        f"{BAD} {IGNORE}",
        f"{LONG} {IGNORE}",
        f"{IGNORE}\n{LONG}",
        f"{IGNORE}\n# and why\n\nGroup {{\n children [\n{BAD}\n{LONG}\n] }}",
        f"Group {{ {IGNORE}\n children [\n{BAD}\n] }}",
        shape(f"Sphere {{\n radius -1 {IGNORE}\n}}"),
        shape(f"Sphere {{\n {IGNORE}\n radius -1\n}}"),
        faces(f"coordIndex [\n0 1 2 -1\n0 1 9 -1 {IGNORE}\n0 1 2 -1 ]"),
        faces(f"coordIndex [\n0 1 2 -1\n{IGNORE}\n0 1 9 -1\n0 1 2 -1 ]"),
        faces(f"coordIndex [ {IGNORE}\n0 1 2 -1\n0 1 9 -1 ]"),
        f"{BAD} # as exported  # vrml: ignore",
    ],
)
def test_a_comment_hides_its_item_alone_also_after_printing(text):
    path = world(f"{BAD}\n{text}\n{BAD}")
    assert outcome(path) == (1, ["out-of-range"] * 2)
    assert vrml("print", "--write", path).exit_code == 0
    assert outcome(path) == (1, ["out-of-range"] * 2)


def test_a_comment_hides_only_the_codes_that_it_names():
    assert codes(f"Transform {{ rotation 0 0 0 1 scale 0 0 0 }} {IGNORE}") == ["zero-axis"]


def test_a_comment_for_the_whole_file():
    assert codes(f"{BAD}\n{ODD}\n# vrml: ignore-file[out-of-range]\n{BAD}") == ["zero-axis"]


def test_a_string_is_no_comment():
    assert codes(f'{BAD} WorldInfo {{ title "{IGNORE}" }}') == ["out-of-range"]


@pytest.mark.parametrize("comment", ["ignore[out-of-range", "ignore out-of-range", "ignore[]", "ignore[*]"])
def test_a_malformed_comment_hides_nothing(comment):
    assert codes(f"{BAD} # vrml: {comment}") == ["out-of-range", "bad-ignore"]


def test_ignored_faults_do_not_use_up_the_number_that_is_shown():
    [diagnostic] = found(f"{SLIP} # vrml: ignore[unknown-field]\n" * 300 + SLIP)
    assert (diagnostic.location.line, diagnostic.hint) == (302, "did you mean 'radius'?")
    assert "more of this kind" not in diagnostic.message
    assert outcome(world(f"{BAD} {IGNORE}\n" * 300)) == (0, [])


def test_the_first_two_hundred_of_a_kind_are_shown_and_the_rest_counted():
    diagnostics = found(f"{ODD}\n" * 250 + BAD)
    assert [each.location.line for each in diagnostics] == [*range(2, 202), 252]
    assert "and 50 more" in diagnostics[199].message


def test_warnings_fail_only_under_strict():
    path = world(ODD)
    assert outcome(path) == (0, ["zero-axis"])
    assert outcome(path, "--strict") == (1, ["zero-axis"])


def test_select_and_ignore():
    path = world(f"{BAD}\n{ODD}\n{SLIP}")
    assert outcome(path, "--select", "zero-axis") == (0, ["zero-axis"])
    assert outcome(path, "--ignore", "out-of-range,zero-axis", "--ignore", "unknown-field") == (0, [])
    assert codes(f"{BAD}\n{ODD}", ignore=["zero-axis"]) == ["out-of-range"]
    assert vrml("validate", path, "--ignore", "zero-axes").exit_code == 2


def test_a_file_that_was_not_checked_fails_whatever_is_selected():
    Path("a.wrl").write_text("<html></html>")
    assert outcome("a.wrl", "--select", "zero-axis") == (1, ["not-vrml"])
    assert outcome("a.wrl", "--ignore", "not-vrml") == (1, ["not-vrml"])


@pytest.mark.parametrize(("name", "table"), [("vrml.toml", ""), ("pyproject.toml", "[tool.vrml]\n")])
def test_settings_are_read_and_the_call_overrides_them(name, table):
    Path(name).write_text(table + 'ignore = ["out-of-range"]\nstrict = true')
    path = world(f"{BAD}\n{ODD}", "deep/down/a.wrl")
    Path("deep/pyproject.toml").write_text("[tool.other]")
    assert outcome(path) == (1, ["zero-axis"])
    assert outcome(path, "--no-strict") == (0, ["zero-axis"])
    assert outcome(path, "--select", "out-of-range") == (1, ["out-of-range"])


def test_each_world_has_the_nearest_settings_unless_a_file_is_named():
    world(BAD, "new/a.wrl")
    world(BAD, "old/a.wrl")
    Path("old/vrml.toml").write_text('ignore = ["out-of-range"]')
    assert outcome(".") == (1, ["out-of-range"])
    assert outcome(".", "--config", "old/vrml.toml") == (0, [])


def test_excluded_files_are_checked_only_if_named():
    Path("vrml.toml").write_text('exclude = ["vendor", "drafts/*.wrl"]')
    world(BAD, "parts/vendor/a.wrl")
    world(BAD, "drafts/a.wrl")
    world('Inline { url "parts/vendor/a.wrl" }')
    assert outcome(".") == (0, [])
    assert outcome("drafts/a.wrl") == (1, ["out-of-range"])


@pytest.mark.parametrize("text", ["ignore = [", 'ignore = "a"', 'ignore = ["nope"]', "strict = 1", 'root = "/"'])
def test_wrong_settings_are_a_wrong_call(text):
    Path("vrml.toml").write_text(text)
    ran = vrml("validate", world(BOX))
    assert ran.exit_code == 2
    assert "vrml.toml" in ran.stderr


@pytest.mark.parametrize(
    ("encoding", "pack"), [("utf-8", bytes), ("cp1252", bytes), ("utf-16", bytes), ("utf-8", gzip.compress)]
)
def test_fix_changes_no_other_byte(encoding, pack):
    text = '#VRML V2.0 utf8\r\nWorldInfo{title "Café crème"}\t# é\r\nFog {fogType %s}  Shape{geometry %s{ %s 2.50 }}'
    path = Path("a.wrl")
    path.write_bytes(pack((text % ('"linear"', "Spere", "radius")).encode(encoding)))
    path.chmod(0o640)
    assert "2 fixed" in vrml("validate", path, "--fix").stdout
    unpack = gzip.decompress if pack is gzip.compress else bytes
    assert unpack(path.read_bytes()) == (text % ('"LINEAR"', "Sphere", "radius")).encode(encoding)
    assert path.stat().st_mode & 0o777 == 0o640


def test_fix_normalizes_an_axis():
    path = world("Transform { rotation 0 -3 4 1.50 }")
    vrml("validate", path, "--fix")
    assert path.read_text() == VRML97 + "Transform { rotation 0 -0.6 0.8 1.50 }"


def test_fix_mends_more_than_are_shown_and_reports_what_is_left():
    path = world(f"{SLIP}\n" * 500 + BAD)
    assert outcome(path, "--fix") == (1, ["out-of-range"])
    assert path.read_text().count("radius 2") == 500


def test_fix_leaves_what_is_ignored_or_not_selected():
    path = world(f"{SLIP} # vrml: ignore\n{shape('Spere { }')}")
    before = path.read_bytes()
    assert outcome(path, "--fix", "--ignore", "unknown-node") == (0, [])
    assert path.read_bytes() == before


def test_fix_leaves_a_file_that_was_not_read_whole():
    path = world(f"{SLIP}\nGroup {{")
    before = path.read_bytes()
    ran = vrml("validate", path, "--fix")
    assert (ran.exit_code, path.read_bytes()) == (1, before)
    assert "--fix mends" not in ran.stdout


def test_fix_leaves_files_that_were_only_inlined():
    part = world(SLIP, "part.wrl")
    assert outcome(world('Inline { url "part.wrl" }'), "--fix") == (1, ["unknown-field"])
    assert "radus" in part.read_text()


def test_the_samples_are_clean():
    worlds = [each for each in SAMPLES.rglob("*.wrl") if each.name != "mistakes.wrl"]
    assert outcome(*worlds, "--strict") == (0, [])


def test_settings_ignore_codes_by_path_and_set_severities():
    world(f"{BAD} {ODD}", "old/a.wrl"), world(f"{BAD} {ODD}", "new.wrl")
    Path("vrml.toml").write_text('[per-file-ignores]\nold = ["zero-axis"]\n[severity]\nout-of-range = "warning"')
    status, diagnostics = reported(".")
    assert status == 0
    assert [(each["file"], each["code"], each["severity"]) for each in diagnostics] == [
        ("new.wrl", "out-of-range", "warning"),
        ("new.wrl", "zero-axis", "warning"),
        ("old/a.wrl", "out-of-range", "warning"),
    ]


@pytest.mark.parametrize("table", ['[per-file-ignores]\nold = ["degres"]', '[severity]\ndegres = "error"'])
def test_an_unknown_code_in_a_table_of_the_settings_is_named(table):
    Path("vrml.toml").write_text(table)
    ran = vrml("validate", world(BOX))
    assert (ran.exit_code, "vrml.toml: there is no code 'degres'" in ran.stderr) == (2, True)
