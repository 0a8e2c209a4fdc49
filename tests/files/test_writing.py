import errno
import os

import pytest

from vrmltool.common.diagnostics import CallError
from vrmltool.files.outputs import Output, Writer, rewrite_input


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space left on device"), CallError)],
)
def test_a_write_that_stops_leaves_the_old_file_and_nothing_else(tmp_path, failure, raised):
    path = tmp_path / "world.wrl"
    path.write_text("old")
    with pytest.raises(raised), Writer().writing(Output(path)) as scratch:
        scratch.write_text("half")
        raise failure
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_permissions_and_links_are_kept(tmp_path):
    path, link = tmp_path / "world.wrl", tmp_path / "link.wrl"
    path.touch(mode=0o640)
    link.symlink_to(path)
    Writer().write(Output(link), b"new")
    assert (link.is_symlink(), path.read_bytes(), path.stat().st_mode & 0o777) == (True, b"new", 0o640)


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(CallError, match=r"cannot write .*out\.wrl"):
        Writer().write(Output(tmp_path / "file" / "out.wrl"), b"")


def test_an_input_is_recognised_under_another_name(tmp_path):
    (tmp_path / "a.wrl").touch()
    (tmp_path / "b.wrl").hardlink_to(tmp_path / "a.wrl")
    with pytest.raises(CallError):
        Writer(lambda: [tmp_path / "a.wrl"], force=True).write(Output(tmp_path / "b.wrl"), b"")


@pytest.mark.parametrize("force", [False, True])
def test_a_name_that_we_chose_is_never_written_through_a_link(tmp_path, force):
    out, elsewhere = tmp_path / "out", tmp_path / "elsewhere"
    out.mkdir()
    elsewhere.mkdir()
    (out / "sub").symlink_to(elsewhere)
    (out / "a.png").symlink_to(elsewhere / "absent.png")
    with pytest.raises(CallError, match="sub is a link"):
        Writer(force=force).write(Output(out / "sub" / "a.png", out), b"new")
    if force:
        Writer(force=True).write(Output(out / "a.png", out), b"new")
    else:
        with pytest.raises(CallError, match="is a link"):
            Writer().write(Output(out / "a.png", out), b"new")
    assert (list(elsewhere.iterdir()), (out / "a.png").is_symlink()) == ([], not force)


def test_a_name_that_we_chose_replaces_only_the_same_bytes(tmp_path):
    output = Output(tmp_path / "a", tmp_path)
    output.path.write_bytes(b"theirs")
    Writer().write(output, b"theirs")
    with pytest.raises(CallError, match="--force"):
        Writer().write(output, b"ours")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"theirs"]


def test_rewriting_keeps_hard_links_and_the_owner(tmp_path):
    alone, first, second = (tmp_path / name for name in "abc")
    owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    for path in (alone, first):
        path.write_text("a long old text")
        os.chown(path, *owner)
    second.hardlink_to(first)
    for path in (alone, first):
        rewrite_input(path, b"new")
    assert {(each.read_bytes(), each.stat().st_uid, each.stat().st_gid) for each in tmp_path.iterdir()} == {
        (b"new", *owner)
    }
    assert first.samefile(second)
