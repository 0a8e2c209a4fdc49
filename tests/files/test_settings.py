import subprocess
import sys

import pytest

from vrmltool.common.diagnostics import CallError, Severity
from vrmltool.files.settings import Settings, SettingsFinder


def found(folder, text, world="a.wrl", call=None):
    (folder / "vrml.toml").write_text(text)
    return SettingsFinder(call).of(folder / world)


def test_each_kind_of_value_is_read(tmp_path):
    text = 'strict = true\nprofile = "kicad"\nbaseline = "ci/old.json"\n[severity]\ndegrees = "error"'
    settings = found(tmp_path, text)
    assert (settings.strict, settings.profile, settings.baseline) == (True, "kicad", tmp_path / "ci/old.json")
    assert dict(settings.severity)["degrees"] is Severity.ERROR


def test_the_call_overrides_only_what_it_gives(tmp_path):
    settings = found(tmp_path, 'strict = true\nprofile = "kicad"', call=Settings(strict=False))
    assert (settings.strict, settings.profile) == (False, "kicad")


@pytest.mark.parametrize(
    ("world", "ignored"),
    [("a.wrl", {"degrees"}), ("old/deep/a.wrl", {"degrees", "header"}), ("old/b.wrz", {"degrees", "header", "syntax"})],
)
def test_codes_are_ignored_for_the_paths_that_match(tmp_path, world, ignored):
    text = 'ignore = ["degrees"]\n[per-file-ignores]\nold = ["header"]\n"*.wrz" = ["syntax"]'
    assert found(tmp_path, text, world).ignore == ignored


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('profile = "cad"', 'profile has to be "kicad"'),
        ("profile = []", 'profile has to be "kicad"'),
        ('[severity]\ndegrees = "fatal"', 'severity has to be a table in which each value is "error" or "warning"'),
        ('per-file-ignores = ["a"]', "per-file-ignores has to be a table"),
        ("per_file_ignores = {}", "did you mean 'per-file-ignores'"),
        ('baseline = "../other.json"', "baseline has to be a file in the folder of the settings"),
        ("baseline = 1", "baseline has to be the name of a file"),
        ('file = "other.toml"', "there is no setting 'file'"),
        ("title = 3", "title has to be a string that is not empty"),
        ('worlds = ["a.wrl"]', 'worlds has to be one table for each pattern, such as [worlds."house.wrl"]'),
        ('[worlds.a.wrl]\ntitle = "A"', 'a pattern with a dot needs quotes, as in [worlds."a.wrl"]'),
        ('[worlds."a.wrl"]\npublish = "no"', '[worlds."a.wrl"]: publish has to be true or false'),
        ('[worlds."a.wrl"]\npublsh = false', "there is no setting 'publsh'; did you mean 'publish'?"),
        ('[worlds."a.wrl"]\nviewpoint = 0', "viewpoint has to be a name, a description, or a number from 1"),
        *((f"[worlds.a]\nspeed = {speed}", "speed has to be a number above 0") for speed in ("0", "inf", "true")),
    ],
)
def test_a_wrong_value_is_named_with_its_file(tmp_path, text, said):
    with pytest.raises(CallError) as raised:
        found(tmp_path, text)
    assert str(raised.value).startswith(f"{tmp_path / 'vrml.toml'}: ")
    assert said in str(raised.value)


def test_reading_settings_imports_nothing_heavy():
    program = "import sys, vrmltool.files.settings\n"
    program += "assert not {'numpy', 'lark', 'vrmltool.tools.lint'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", program], check=True)
