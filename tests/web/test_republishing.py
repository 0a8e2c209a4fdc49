"""Publishing again gives what publishing afresh gives, whatever was edited and wherever a run was killed."""

import hashlib
import json
import os
import random
import shutil
from pathlib import Path

import pytest

from tests.support import vrml, write_world
from tests.web.support import image, names_in, publish, stored, stored_text, textured
from vrmltool.files.record import JOURNAL_NAME, RECORD_NAME
from vrmltool.web import jobs, software

TOWER = "Shape { geometry Box { size 1 2 6 } appearance Appearance { texture ImageTexture { url %s } } }\n"

pytestmark = pytest.mark.usefixtures("quickly_in_an_empty_folder")


def world(name, text):
    return write_world(Path("archive", name), text)


def run(site="site", *options):
    return publish("archive", site, "--player", "player", *options)


def contents(site):
    """The checksum of every file, hidden ones too, and None for every folder."""
    found = {}
    for path in Path(site).rglob("*"):
        found[path.relative_to(site).as_posix()] = (
            hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None
        )
    return found


def assert_as_afresh(*options):
    shutil.rmtree("fresh", ignore_errors=True)
    assert run("site", *options).exit_code == run("fresh", *options).exit_code
    assert contents("site") == contents("fresh")


def clear(name):
    """Make room in the archive for a file of this name."""
    path = Path("archive", name)
    for parent in path.parents:
        if parent.is_file():
            parent.unlink()
    shutil.rmtree(path, ignore_errors=True)
    path.unlink(missing_ok=True)
    return path


def edit(chance, options):
    """One random change to the archive, its settings or the command's options."""
    pictures = ["wall.png", "Wall.PNG", "art/a.png", "art/a.png/b.png", "a.rgb"]
    url = chance.choice([*pictures, "http://old.test/m.png", "../shelf/s.png"])
    colour = chance.choice(["red", "green", "blue"])
    match chance.randrange(8):
        case 0 | 1:
            name = chance.choice(pictures)
            image(clear(name), "SGI" if name.endswith("rgb") else "PNG", colour)
        case 2:
            clear(chance.choice([*pictures, "part.wrl", "vrml.toml"]))
        case 3:
            world("main.wrl", TOWER % f'[ "{url}" "wall.png" ]' + chance.choice(["", 'Inline { url "PART.wrl" }']))
        case 4:
            world("part.wrl", f"Transform {{ translation 2 0 0 children {TOWER % json.dumps(url)} }}")
        case 5:
            Path("archive/vrml.toml").write_text(chance.choice(['up = "z"', 'up = "y"', 'share = ["A.b"]']))
        case 6:
            image(chance.choice(["one/m.png", "two/m.png", "shelf/s.png"]), colour=colour)
        case 7:
            mirror = f"http://old.test/={chance.choice(['one', 'two'])}"
            options[:] = chance.choice([[], ["--url-map", mirror], ["--root", "."], ["--include", "*.png"]])


@pytest.mark.parametrize("seed", range(int(os.environ.get("REPUBLISHING_SEEDS", "3"))))
def test_after_any_edits_the_site_is_as_if_published_afresh(seed):
    chance, options = random.Random(seed), []
    image("one/m.png", colour="yellow")
    image("two/m.png", colour="purple")
    world("main.wrl", TOWER % '[ "http://old.test/m.png" "wall.png" ]' + 'Inline { url "part.wrl" }')
    for _ in range(6):
        for _ in range(3):
            edit(chance, options)
        assert_as_afresh(*options)


def test_a_still_follows_the_settings():
    world("a.wrl", TOWER % "[ ]")
    run()
    before = stored("a.jpg", "previews").read_bytes()
    Path("archive/vrml.toml").write_text('up = "z"')
    assert_as_afresh()
    assert stored("a.jpg", "previews").read_bytes() != before


def test_a_file_and_a_folder_can_take_each_others_place():
    for name in ("a.png", "a.png/b.png", "a.png"):
        image(clear(name))
        world("a.wrl", textured(name))
        assert_as_afresh()


def test_an_upgrade_is_made_again_when_our_code_changes(monkeypatch):
    world("a.wrl", "")
    Path("package").mkdir()
    monkeypatch.setattr(software, "PACKAGE_FOLDER", Path("package"))
    monkeypatch.setattr("vrmltool.web.site.job_list.software_digest", software.software_digest.__wrapped__)
    Path("package/upgrade.py").write_text("faulty")
    with monkeypatch.context() as faulty:
        faulty.setattr(jobs, "format_document", lambda *_: "faulty")
        run()
    run()
    assert stored_text("a.wrl") == "faulty"
    Path("package/upgrade.py").write_text("mended")
    run()
    assert stored_text("a.wrl").startswith("#VRML V2.0")


def test_a_run_that_is_killed_at_any_step_leaves_nothing_online_for_good(monkeypatch):
    """A copy of the site at each change to the file system is what a kill at that moment would leave."""
    monkeypatch.setattr(jobs, "still_of", lambda *_, **_options: b"still")
    world("kept.wrl", "")
    world("old/gone.wrl", "")
    run()
    shutil.rmtree("archive/old")
    world("kept.wrl", textured("new/secret.png"))
    image("archive/new/secret.png")

    moments = []

    def copying_the_site(change):
        def changed(*arguments, **keywords):
            moments.append(shutil.copytree("site", f"killed/{len(moments)}"))
            return change(*arguments, **keywords)

        return changed

    with monkeypatch.context() as watched:
        for method in ("replace", "unlink", "rmdir"):
            watched.setattr(Path, method, copying_the_site(getattr(Path, method)))
        run()
    assert any(any(Path(moment).rglob("secret.*")) and Path(moment, JOURNAL_NAME).exists() for moment in moments)

    world("kept.wrl", "# The picture is withdrawn.")
    run("fresh")
    for moment in moments:
        run(moment)
        assert contents(moment) == contents("fresh")


def test_a_line_of_the_journal_that_was_cut_off_is_passed_over():
    world("a.wrl", "")
    run()
    Path("site", JOURNAL_NAME).write_text('\n{"version": 1, "na')
    assert_as_afresh()
    Path("site", JOURNAL_NAME).write_text('\n{"version": 2}')
    assert vrml("publish", "archive", "-o", "site", "--player", "player").exit_code == 2


def test_a_site_with_a_record_of_the_first_release_is_taken_over():
    world("a.wrl", "")
    old = {"a.wrl": b"old upgrade", "vrmltool/outside/home/b.png": b"old picture"}
    for name, data in old.items():
        Path("site", name).parent.mkdir(parents=True, exist_ok=True)
        Path("site", name).write_bytes(data)
    checksums = {name: hashlib.sha256(data).hexdigest() for name, data in old.items()}
    record = {"version": 1, "sha256": checksums, "made_from": dict.fromkeys(old, "0" * 64)}
    Path("site", RECORD_NAME).write_text(json.dumps(record))
    assert_as_afresh()


@pytest.mark.parametrize("options", [[], ["--root", "."], ["--force"]])
def test_a_file_of_the_site_that_a_world_names_is_never_removed(options):
    image("archive/wall.png")
    world("a.wrl", textured("wall.png"))
    run()
    Path("archive/wall.png").unlink()
    published = stored("wall.png")
    world("a.wrl", textured(f"../{published.as_posix()}"))
    assert f"would go online with it:\n  vrmltool/files/{published.name}\n" in run("site", *options).stderr
    world("a.wrl", "")
    run("site", *options)
    assert published.is_file()


def test_files_that_are_not_ours_are_named_and_not_said_to_stay_behind():
    world("a.wrl", "")
    for folder in ("archive", "site"):
        image(f"{folder}/holiday.png")
    for number in range(60):
        image(f"site/blog/{number}.png")
    said = run().stderr
    assert "61 files that are no part of this site" in said
    assert "  holiday.png\n  blog/ (60 files)\n" in said
    assert "behind" not in said
    assert "holiday.png" in names_in(Path("site"))
