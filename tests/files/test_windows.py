"""What Windows does differently, each by a mock that follows its documents."""

import ntpath
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import vrml, write_world
from vrmltool.files.folders import find_worlds
from vrmltool.files.outputs import Output, Writer, rewrite_input
from vrmltool.files.urls import Resolver, UrlStatus
from vrmltool.tools.lint.reports import github

BOX = "Shape { geometry Box { } }"


@pytest.mark.parametrize(
    "url",
    [
        "%5C%5Chost%5Cs%5Ca.png",
        "%2F%2Fhost/s/a.png",
        "/%5Chost/s/a.png",
        "\\%2fhost/s/a.png",
        "file:%5C%5Chost%5Cs%5Ca.png",
        "file:///%5Chost/s/a.png",
        "%5C%5C%3F%5CUNC%5Chost%5Cs%5Ca.png",
        "http://mirrored.example/%5C%5Chost%5Cs%5Ca.png",
    ],
)
def test_a_network_path_is_refused_before_the_file_system_sees_it(tmp_path, monkeypatch, url):
    resolver = Resolver([tmp_path], {"http://mirrored.example/": tmp_path}, site=tmp_path)
    seen = []
    with monkeypatch.context() as patch:
        patch.setattr(Path, "resolve", lambda path: seen.append(path) or path)
        status = resolver.resolve(url, tmp_path / "a.wrl").status
    assert (status, seen) == (UrlStatus.REMOTE, [])


def is_read_only(path):
    return os.path.exists(path) and not os.stat(path).st_mode & stat.S_IWUSR  # noqa: PTH110, PTH116


@pytest.fixture
def strict_read_only(monkeypatch):
    """A read-only file cannot be replaced, removed or opened for writing, whoever asks."""
    replace, unlink, open_path = Path.replace, Path.unlink, Path.open

    def check(path):
        if is_read_only(path):
            raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "access", lambda path, _mode: not is_read_only(path))
    monkeypatch.setattr(Path, "replace", lambda path, target: check(target) or replace(path, target))
    monkeypatch.setattr(Path, "unlink", lambda path, **options: check(path) or unlink(path, **options))

    def checked_open(path, mode="r", *arguments, **options):
        if mode not in ("r", "rb"):
            check(path)
        return open_path(path, mode, *arguments, **options)

    monkeypatch.setattr(Path, "open", checked_open)


@pytest.mark.usefixtures("strict_read_only")
@pytest.mark.parametrize("way", ["output", "input", "input with two names"])
def test_force_changes_a_read_only_file_and_leaves_it_read_only(tmp_path, way):
    path = tmp_path / "a.wrl"
    path.write_text("old")
    if way == "input with two names":
        (tmp_path / "b.wrl").hardlink_to(path)
    path.chmod(0o444)
    if way == "output":
        Writer(force=True).write(Output(path, tmp_path), b"new")
    else:
        rewrite_input(path, b"new", force=True)
    assert {(file.name[1:], file.read_text(), is_read_only(file)) for file in tmp_path.iterdir()} == {
        (".wrl", "new", True)
    }


def test_files_without_a_number_are_told_apart_by_their_paths(tmp_path, monkeypatch):
    first, second = (write_world(tmp_path / name, BOX) for name in ("a.wrl", "b.wrl"))
    real_stat = os.stat

    def stat_without_number(path, **options):
        mode, _number, *rest = real_stat(path, **options)
        return os.stat_result([mode, 0, *rest])

    monkeypatch.setattr(os, "stat", stat_without_number)
    assert find_worlds([first, second], distinct=True) == [first, second]
    writer = Writer(lambda: [first])
    assert "is an input" in writer.conflict(Output(tmp_path / ".." / tmp_path.name / "a.wrl"))
    assert writer.conflict(Output(second)) is None


def test_exports_do_not_pass_through_a_private_folder(tmp_path, monkeypatch):
    """On Windows the mode 0o700 gives a folder an access list that its files keep when they are moved."""
    write_world(tmp_path / "in" / "a.wrl", BOX)
    modes, mkdir = [], os.mkdir
    monkeypatch.setattr(os, "mkdir", lambda path, mode=0o777: modes.append(mode) or mkdir(path, mode))
    assert vrml("export", tmp_path / "in", "--format", "stl", "-o", tmp_path / "out").exit_code == 0
    assert set(modes) == {0o777}


def test_wildcards_are_expanded_in_paths_and_not_in_options(tmp_path, monkeypatch):
    write_world(tmp_path / "good[1].wrl", BOX)
    write_world(tmp_path / "bad.wrl", "Shap { }")
    monkeypatch.chdir(tmp_path)
    assert vrml("validate", "good[1].wrl").exit_code == 0  # This also imports all that must not see the mock.
    assert vrml("validate", "*.wrl").exit_code == 2
    monkeypatch.setattr(sys.modules["vrmltool.cli.options"], "sys", type("Windows", (), {"platform": "win32"}))
    assert vrml("validate", "b*.wrl").exit_code == 1
    assert vrml("validate", "good[1].wrl").exit_code == 0
    program = (
        "import click, vrmltool.cli\n"
        "click.Command.main = lambda self, **options: print(options['windows_expand_args'])\n"
        "vrmltool.cli.run()"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


def test_an_annotation_names_its_file_with_forward_slashes(tmp_path, monkeypatch):
    write_world(tmp_path / "parts\\a.wrl", "Shap { }")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(github, "os", ntpath)
    assert "::error file=parts/a.wrl," in vrml("validate", "parts\\a.wrl", "--format", "github").stdout


def test_a_child_of_the_language_server_does_not_inherit_the_protocol():
    program = (
        "import subprocess, sys\n"
        "from vrmltool.lsp import server\n"
        "def start_io(self, requests, output):\n"
        "    child = subprocess.check_output([sys.executable, '-c', 'import sys; print(len(sys.stdin.read()))'])\n"
        "    output.write(child + requests.read())\n"
        "    output.flush()\n"
        "server.Server.start_io = start_io\n"
        "server.serve(server.ReadOptions())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], input=b"request") == b"0\nrequest"
