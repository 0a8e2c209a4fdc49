"""`vrml upgrade` on files and on archives."""

import gzip

import pytest

from tests.support import VRML1, VRML97, vrml, write_world
from vrmltool.files.record import RECORD_NAME

CUBE = VRML1 + "Cube { }"


def textured(*urls):
    return VRML1 + "Separator { " + " ".join(f'Texture2 {{ filename "{url}" }} Cube {{ }}' for url in urls) + " }"


def files_under(folder):
    return sorted(
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file() and path.name != RECORD_NAME
    )


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old" / "maps").mkdir(parents=True)
    return tmp_path / "old"


def test_standard_input_to_standard_output_in_utf8():
    ran = vrml("upgrade", "-", "--encoding", "cp1252", stdin=f'{VRML1}Info {{ string "café" }}'.encode("cp1252"))
    assert ran.exit_code == 0
    remark = "# upgrade: the original's text was read as cp1252"
    assert ran.stdout_bytes.decode().split() == f'{VRML97} {remark} WorldInfo {{ info "café" }}'.split()


def test_a_file_is_packed_if_its_name_says_so(tmp_path):
    assert vrml("upgrade", write_world(tmp_path / "a.wrl", CUBE), "-o", tmp_path / "b.wrz").exit_code == 0
    assert b"Box" in gzip.decompress((tmp_path / "b.wrz").read_bytes())


def test_a_warning_names_the_line_and_leaves_the_exit_status(tmp_path):
    ran = vrml("upgrade", write_world(tmp_path / "a.wrl", VRML1 + "\nOrthographicCamera { }"))
    assert ran.exit_code == 0
    assert "a.wrl:3:1: warning[approximated]" in ran.stderr


def test_what_is_missing_from_the_result_gives_exit_1(tmp_path):
    ran = vrml("upgrade", write_world(tmp_path / "a.wrl", VRML1 + "Separator { Cube { } USE Gone }"))
    assert (ran.exit_code, "Box" in ran.stdout) == (1, True)


def test_the_input_is_never_written_over(old, tmp_path):
    world = write_world(old / "a.wrl", CUBE)
    inner = write_world(old / "old" / "a.wrl", CUBE)
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked" / "a.wrl").symlink_to(world)
    for path, output in [
        (world, world),
        (world, old),
        (old, old),
        (old, old / "old"),
        (old, tmp_path),
        (old, tmp_path / "linked"),
    ]:
        assert vrml("upgrade", path, "-o", output, "-j", 1).exit_code == 2
    assert world.read_text() == inner.read_text() == CUBE


def test_an_archive_keeps_its_layout_its_packing_and_the_files_that_it_uses(old, tmp_path):
    write_world(old / "rooms" / "hall.wrl", textured("../maps/wood.png"))
    (old / "packed.wrl").write_bytes(gzip.compress(f'{VRML1}WWWInline {{ name "part.dat" }}'.encode()))
    write_world(old / "part.dat", textured("maps/STONE.png"))
    write_world(old / "new.wrl", 'PROTO P [ field MFString u "maps/sky.png" ] { Script { url "Run.class" } }')
    for name in ("maps/wood.png", "maps/stone.png", "maps/sky.png", "maps/unused.png", "Run.class", "Run$1.class"):
        (old / name).write_text(name)
    ran = vrml("upgrade", old, "-o", new := tmp_path / "new", "-j", 2)
    assert ran.exit_code == 0
    assert files_under(new) == files_under(old)
    assert gzip.decompress((new / "packed.wrl").read_bytes()).startswith(VRML97.encode())
    assert (new / "part.dat").read_text().startswith(VRML97)
    assert (new / "maps" / "wood.png").read_text() == "maps/wood.png"
    assert "4 of 4 worlds upgraded (3 from VRML 1.0, 1 from VRML97); 6 other files copied" in ran.stderr


def test_copying_stays_inside_the_folder_and_leaves_hidden_files(old, tmp_path):
    (outside := tmp_path / "outside.png").write_text("private")
    (old / ".hidden").mkdir()
    for name in (".key", ".hidden/a.png"):
        (old / name).write_text("private")
    (old / "out.png").symlink_to(outside)
    (old / "up").symlink_to(tmp_path)
    (old / "key.png").symlink_to(old / ".key")
    urls = ["../outside.png", outside, f"file://{outside}", "%2e%2e/outside.png", "out.png", "up/outside.png"]
    write_world(old / "a.wrl", textured(*urls, ".key", ".hidden/a.png", "key.png"))
    ran = vrml("upgrade", old, "-o", tmp_path / "new", "--root", tmp_path)
    assert files_under(tmp_path / "new") == ["a.wrl"]
    assert ran.stderr.count("warning[not-copied]") == 9


def test_an_archive_goes_on_past_a_bad_file(old, tmp_path):
    (old / "a.wrl").write_text("<html>")
    write_world(old / "b.wrl", CUBE)
    ran = vrml("upgrade", old, "-o", tmp_path / "new", "-j", 1)
    assert (ran.exit_code, files_under(tmp_path / "new")) == (1, ["a.wrl", "b.wrl"])
    assert f"not upgraded: {old / 'a.wrl'}" in ran.stderr


def test_a_folder_needs_an_output_folder(old):
    assert vrml("upgrade", old).exit_code == 2
