import errno

import pytest

from vrmltool.diagnostics import CallError
from vrmltool.source.writing import refuse_overwriting, replacing, write_bytes


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space left on device"), CallError)],
)
def test_a_write_that_stops_leaves_the_old_file_and_nothing_else(tmp_path, failure, raised):
    path = tmp_path / "world.wrl"
    path.write_text("old")
    with pytest.raises(raised), replacing(path) as scratch:
        scratch.write_text("half")
        raise failure
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_permissions_and_links_are_kept(tmp_path):
    path, link = tmp_path / "world.wrl", tmp_path / "link.wrl"
    path.touch(mode=0o640)
    link.symlink_to(path)
    write_bytes(link, b"new")
    assert (link.is_symlink(), path.read_bytes(), path.stat().st_mode & 0o777) == (True, b"new", 0o640)


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(CallError, match=r"cannot write .*out\.wrl"):
        write_bytes(tmp_path / "file" / "out.wrl", b"")


def test_an_input_is_recognised_under_another_name(tmp_path):
    (tmp_path / "a.wrl").touch()
    (tmp_path / "b.wrl").hardlink_to(tmp_path / "a.wrl")
    with pytest.raises(CallError):
        refuse_overwriting(tmp_path / "b.wrl", tmp_path / "a.wrl")
