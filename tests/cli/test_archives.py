import json
import os
import signal
import subprocess
import sys
import tempfile

import pytest

import vrmltool
from tests.archives import files_of, response, warc_of, write_warc, write_zip, zip_of
from tests.support import vrml, with_header, write_world

BOX = with_header("Shape { geometry Box { } }")
FAULTY = with_header("Shape{geometry Box{siz 1 1 1}}")


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    """The folder for temporary files lies in the current one, and has to be empty after each test."""
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.chdir(tmp_path)
    yield folder
    assert not list(folder.glob("vrmltool-*"))


@pytest.fixture
def site(tmp_path):
    return write_zip(tmp_path / "site.zip", {"dir/a.wrl": FAULTY, "b.wrl": with_header('Inline { url "dir/a.wrl" }')})


@pytest.mark.parametrize(
    "call",
    [
        "validate",
        "validate --format json",
        "validate --format sarif",
        "validate --format github",
        "validate --format gitlab",
        "print --diff",
        "print --check",
        "print --json",
        "print --tree",
        "upgrade -o out",
        "export -o out --format stl",
    ],
)
def test_files_are_named_by_way_of_the_archive(site, call):
    ran = vrml(*call.split(), "site.zip", "--jobs", 1)
    assert "site.zip/dir/a.wrl" in ran.output
    assert "temporary" not in ran.output


@pytest.mark.parametrize("call", ["validate", "info", "trace", "upgrade", "print --tree", "diff site.zip/b.wrl"])
def test_a_world_can_be_given_as_messages_name_it(site, call):
    ran = vrml(*call.split(), "site.zip/dir/a.wrl")
    assert "site.zip/dir/a.wrl:2:" in ran.output or "site.zip/dir/a.wrl (VRML97)" in ran.output
    assert "temporary" not in ran.output


def test_a_named_entry_reads_the_rest_of_its_archive(site):
    assert json.loads(vrml("info", "site.zip/b.wrl", "--format", "json").stdout)["triangles"] == 12


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("info site.zip/c.wrl", "there is no site.zip/c.wrl"),
        ("info site.zip/../../../site.zip", "there is no"),
        ("trace site.zip/dir", "is a folder"),
        ("print --write site.zip/b.wrl", "unpack it first"),
    ],
)
def test_an_entry_that_cannot_be_used_is_refused(site, call, message):
    ran = vrml(*call.split())
    assert ran.exit_code == 2
    assert message in ran.stderr


@pytest.mark.parametrize("call", ["upgrade site.zip/dir/a.wrl -o out/a.wrl", "upgrade site.zip/dir -o out"])
def test_no_link_is_pointed_at_the_unpacked_copy(site, tmp_path, call):
    write_zip(site, {"dir/a.wrl": with_header('Inline { url "../b.wrl" }'), "b.wrl": BOX})
    ran = vrml(*call.split())
    assert ran.exit_code == 1
    assert "missing from the result: '../b.wrl'" in ran.stderr
    assert 'url "../b.wrl"' in (tmp_path / "out/a.wrl").read_text()


def test_the_python_function_takes_an_archive(site):
    assert [fault.location.file for fault in vrmltool.validate("site.zip")] == ["site.zip/dir/a.wrl"]


@pytest.mark.parametrize(
    "call",
    [
        "validate --fix",
        "print --write",
        "upgrade -o site.zip",
        "render --sheet --format png -o site.zip",
        "validate --force --write-baseline site.zip",
    ],
)
def test_the_archive_is_never_changed(site, call):
    before = site.read_bytes()
    ran = vrml(*call.split(), "site.zip")
    assert ran.exit_code == 2
    assert "unpack it first" in ran.stderr or "is an input" in ran.stderr
    assert site.read_bytes() == before


def test_a_baseline_holds_for_the_next_run_and_outlives_runs_on_other_files(site, tmp_path):
    vrml("validate", "site.zip", "--write-baseline", "known.json")
    vrml("validate", write_world(tmp_path / "c.wrl", "Shape { geometry Box { } }"), "--write-baseline", "known.json")
    assert list(json.loads((tmp_path / "known.json").read_text())["files"]) == ["site.zip/dir/a.wrl"]
    assert vrml("validate", "site.zip", "--baseline", "known.json").exit_code == 0
    write_zip(site, {"b.wrl": BOX})
    vrml("validate", "site.zip", "--write-baseline", "known.json")
    assert json.loads((tmp_path / "known.json").read_text())["files"] == {}


@pytest.mark.parametrize("pattern", ["site.zip/dir/*", "dir/a.wrl"])
def test_settings_beside_the_archive_apply(site, tmp_path, pattern):
    (tmp_path / "vrml.toml").write_text(f'exclude = ["{pattern}"]')
    assert vrml("validate", "site.zip").exit_code == 0


@pytest.mark.parametrize("setting", ['root = "/"', "limit = 1", 'baseline = "../known.json"'])
def test_settings_in_the_archive_widen_nothing(site, setting):
    ran = vrml("validate", write_zip(site, {"a.wrl": BOX, "vrml.toml": setting}))
    assert ran.exit_code == 2
    assert "site.zip/vrml.toml: " in ran.stderr


def test_a_world_reads_nothing_outside_its_archive(site, tmp_path):
    private = write_world(tmp_path / "private.wrl", "")
    write_zip(site, {"a.wrl": with_header(f'Inline {{ url ["../../../private.wrl" "{private}"] }}')})
    assert "leads out of" in vrml("validate", "site.zip").stdout


def test_a_lost_entry_fails_the_command(site):
    ran = vrml("info", write_zip(site, {"a.wrl": BOX, "../b.wrl": BOX}))
    assert ran.exit_code == 1
    assert "a.wrl" in ran.stdout
    assert "leads out of the archive" in ran.stderr
    ran = vrml("validate", site, "--format", "json")
    assert ran.exit_code == 1
    assert [fault["code"] for fault in json.loads(ran.stdout)["diagnostics"]] == ["unreadable-file"]


def test_the_upgrade_of_a_warc_has_links_that_work_without_it(tmp_path):
    urls = ["http://old.example/w/b.wrl", "/w/b.wrl", "moved.wrl"]
    records = [
        response("http://old.example/w/a.wrl", with_header("".join(f'Inline {{ url "{url}" }}' for url in urls))),
        response("http://old.example/w/b.wrl", BOX),
        response("http://old.example/w/moved.wrl", "", "301 Moved", Location="b.wrl"),
    ]
    assert vrml("upgrade", write_warc(tmp_path / "site.warc", records), "-o", "out", "--jobs", 1).exit_code == 0
    assert (tmp_path / "out/a.wrl").read_text().count('url "b.wrl"') == 3


def test_an_archive_is_published_as_its_folder_is(tmp_path):
    write_world(tmp_path / "tea/room.wrl", 'Anchor { url "notes/kettle.html" children Inline { url "parts/pot.wrl" } }')
    write_world(tmp_path / "tea/parts/pot.wrl", "Shape { geometry Box { } }")
    (tmp_path / "tea/notes").mkdir()
    (tmp_path / "tea/notes/kettle.html").write_text("<p>Kettle")
    assert vrml("publish", "tea", "-o", "out", "--jobs", 1).exit_code == 0
    published = files_of(tmp_path / "out")
    for archive in (zip_of(tmp_path / "tea", tmp_path / "a.zip"), warc_of(tmp_path / "tea", tmp_path / "b.warc.gz")):
        ran = vrml("publish", archive, "-o", "out", "--jobs", 1)
        assert "unchanged" in ran.stderr
        assert "written" not in ran.stderr
        assert files_of(tmp_path / "out") == published


@pytest.mark.parametrize("name", ["broken.zip", "broken.warc", "broken.wrl"])
def test_nothing_is_published_of_a_file_that_is_refused(tmp_path, name):
    (tmp_path / name).write_text("<html>Not found")
    ran = vrml("publish", name, "-o", "out")
    assert ran.exit_code == 1
    assert not (tmp_path / "out").exists()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_temporary_files(site, temporary, number):
    # The command has unpacked the archive by the time that it reports the entry, and then waits for its input.
    write_zip(site, {"a.wrl": BOX, "../b.wrl": BOX})
    command = [sys.executable, "-m", "vrmltool", "print", "--check", "site.zip", "-"]
    environment = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen(
        command,
        env=environment,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # A shell's background job ignores SIGINT.
    ) as process:
        process.stderr.readline()
        assert list(temporary.iterdir())
        process.send_signal(number)
        assert process.wait(30) == 128 + number


def test_settings_beside_an_archive_outrank_its_own_in_a_site(site, tmp_path):
    inner = '[worlds."a.wrl"]\npublish = true\n[worlds."b.wrl"]\npublish = false'
    write_zip(site, {"a.wrl": BOX, "b.wrl": BOX, "c.wrl": BOX, "vrml.toml": inner})
    write_zip(tmp_path / "other.zip", {"d.wrl": BOX})
    (tmp_path / "vrml.toml").write_text('[worlds."a.wrl"]\npublish = false\n[worlds."other.zip/d.wrl"]\ntitle = "D"')
    assert vrml("publish", "site.zip", "-o", "out", "--jobs", 1).exit_code == 0
    assert [page.name for page in (tmp_path / "out").glob("*.wrl.html")] == ["c.wrl.html"]
