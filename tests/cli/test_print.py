import gzip
import json

from tests.support import SAMPLES, VRML97, vrml, write_world

UNTIDY = 'WorldInfo{title "Le café à côté"}'
TIDY = VRML97 + '\nWorldInfo { title "Le café à côté" }\n'


def test_standard_input_to_standard_output():
    assert vrml("print", "-", stdin=VRML97 + UNTIDY).stdout == TIDY


def test_check_and_diff_say_what_would_change_and_change_nothing(tmp_path):
    untidy = write_world(tmp_path / "untidy.wrl", UNTIDY)
    write_world(tmp_path / "tidy.wrl", TIDY)
    checked, diffed = vrml("print", "--check", tmp_path), vrml("print", "--diff", tmp_path)
    assert (checked.exit_code, checked.stdout) == (1, f"{untidy}\n")
    assert (diffed.exit_code, f"\n-{UNTIDY}\n" in diffed.stdout) == (1, True)
    assert untidy.read_text() == VRML97 + UNTIDY


def test_write_keeps_gzip_encoding_line_ends_and_permissions(tmp_path):
    def stored(text):
        return text.replace("\n", "\r\n").encode("cp1252")

    path = tmp_path / "old.wrl"
    path.write_bytes(gzip.compress(stored(VRML97 + UNTIDY)))
    path.chmod(0o600)
    assert vrml("print", "--write", path).exit_code == 0
    assert (gzip.decompress(path.read_bytes()), path.stat().st_mode & 0o777) == (stored(TIDY), 0o600)
    assert vrml("print", "--check", path).exit_code == 0


def test_a_syntax_error_prints_what_was_recovered_and_is_never_written(tmp_path):
    path = write_world(tmp_path / "open.wrl", "Group{")
    shown = vrml("print", path)
    assert (shown.exit_code, shown.stdout.endswith("Group { }\n"), "unbalanced" in shown.stderr) == (1, True, True)
    assert (vrml("print", "--write", path).exit_code, path.read_text()) == (1, VRML97 + "Group{")


def test_tree_and_json():
    text = VRML97 + "DEF A Sphere { radius 0x10 other [ 1.0 2.5 nan 4 5 ] } # c"
    outline = "<stdin> (VRML97)\n  DEF A Sphere\n    radius 0x10\n    other [ 5 numbers ]\n"
    assert vrml("print", "--tree", "-", stdin=text).stdout == outline
    data = json.loads(vrml("print", "--json", "-", stdin=text).stdout)
    radius, other = data["items"][0]["items"]
    assert (radius["value"]["values"], other["value"]["items"][0]["values"]) == ([16], [1, 2.5, "nan", 4, 5])
    assert data["comments"] == [{"line": 2, "text": "# c"}]


def test_two_modes_are_a_wrong_call():
    assert vrml("print", "--check", "--write", SAMPLES).exit_code == 2
