"""What vrml.toml says of a site and its worlds."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.support import vrml, write_world
from tests.web.support import Visit, image, listed, names_in, publish, running, stored, stored_names, textured, unpacked
from vrmltool.files.options import ReadOptions
from vrmltool.web.live.planning import Planner
from vrmltool.web.selection import Selection
from vrmltool.web.site import Site

BOX = "Shape { geometry Box {} }\n"
TWO_SIDES = """
NavigationInfo { type "FLY" speed 7 }
DEF Front Viewpoint { position 0 0 5 description "The front" }
Transform { translation 100 0 0 children Viewpoint { position 0 0 4 description "The shed" } }
Shape { geometry Box {} appearance Appearance { material Material { diffuseColor 1 0 0 } } }
Transform { translation 100 0 0 children
  Shape { geometry Box {} appearance Appearance { material Material { diffuseColor 0 1 0 } } } }
"""

pytestmark = pytest.mark.usefixtures("quickly_in_an_empty_folder")


def world(name, text=BOX):
    Path("archive", name).parent.mkdir(parents=True, exist_ok=True)
    write_world(Path("archive", name), text)


def settings(text, folder="archive"):
    Path(folder, "vrml.toml").write_text(text)


def run(*options):
    return publish("archive", "site", "--player", "player", *options)


def refusal(source="archive"):
    ran = vrml("publish", source, "-o", "site", "--player", "player")
    assert ran.exit_code == 2
    assert not Path("site").exists()
    return ran.stderr


def titles():
    site = Site(Selection(Path("archive"), ReadOptions(), processes=1), Path("player"))
    return {page.file: page.title for page in site.pages.values()}


def test_a_title_comes_from_the_first_place_that_has_one():
    for name in ("set.wrl", "own/index.wrl"):
        world(name, 'WorldInfo { title "Own" }' + BOX)
    for name in ("Harbour/INDEX.WRL", "index.wrl", "plain.wrl", "a/b/vrml/index.wrl", "a/c/vrml/index.wrl"):
        world(name)
    settings('title = "The site"\n[worlds."set.wrl"]\ntitle = "Set"')
    assert titles() == {
        "set.wrl": "Set",
        "own/index.wrl": "Own",
        "Harbour/INDEX.WRL": "Harbour",
        "index.wrl": "The site",
        "plain.wrl": "plain.wrl",
        "a/b/vrml/index.wrl": "b/vrml",
        "a/c/vrml/index.wrl": "c/vrml",
    }


def test_a_later_table_outranks_an_earlier_one_and_an_outer_file_an_inner_one():
    for name in ("a.wrl", "in/b.wrl", "in/c.wrl", "in/d.wrl"):
        world(name)
    settings('[worlds."[ab].wrl"]\ntitle = "1"\n[worlds."a.*"]\ntitle = "2"\n[worlds."d.wrl"]\npublish = false')
    settings('[worlds."*"]\ntitle = "3"\npublish = true', "archive/in")
    assert titles() == {"a.wrl": "2", "in/b.wrl": "1", "in/c.wrl": "3"}


def test_exclude_is_for_validate_alone():
    world("a.wrl")
    settings('exclude = ["a.wrl"]')
    assert list(titles()) == ["a.wrl"]


def test_titles_and_descriptions_stay_text():
    world("a.wrl")
    settings('title = "<i>Site"\n[worlds."a.wrl"]\ntitle = "<i>A"\ndescription = \'"<i>Old\'')
    run()
    gallery, page = Path("site/index.html").read_text(), Path("site/a.wrl.html").read_text()
    assert "<h1>&lt;i&gt;Site</h1>" in gallery
    for html in (gallery, page):
        assert "&#34;&lt;i&gt;Old" in html
        assert "<i>" not in html


def test_a_world_that_is_left_out_is_withdrawn_with_all_that_only_it_needs():
    image("archive/own.png")
    image("archive/both.png")
    world("part.wrl", textured("own.png") + "# confidential")
    world("next.wrl")
    world("secret.wrl", textured("both.png") + 'Inline { url "part.wrl" } Anchor { url "next.wrl" } # confidential')
    world("hall.wrl", textured("both.png") + 'Anchor { url "secret.wrl#Door" }')
    run()
    assert {"secret.wrl", "part.wrl", "own.png"} <= stored_names()

    settings('[worlds."secret.wrl"]\npublish = false')
    ran = run("--include", "*.wrl", "--include", "own.png")
    assert ran.exit_code == 0
    assert "The settings leave out 1 world, and 2 files that nothing else needs." in ran.stderr
    assert stored_names() == {"hall.wrl", "next.wrl", "both.png"}
    for file in filter(Path.is_file, Path("site").rglob("*")):
        assert not file.name.startswith(("secret", "part", "own"))
        assert b"confidential" not in unpacked(file)
    assert listed("hall.wrl.html")["leftOut"] == ["secret.wrl#Door"]


def test_a_world_that_inlines_one_that_is_left_out_goes_without_it_and_says_so():
    world("secret.wrl")
    world("hall.wrl", 'Viewpoint {} Inline { url "secret.wrl" }')
    settings('[worlds."secret.wrl"]\npublish = false')
    assert "hall.wrl: secret.wrl has been left out of this site." in run().stderr
    assert json.loads(stored("hall.json", "previews").read_text())["box"] == []  # The still shows nothing of it.


def test_a_page_does_not_bring_back_a_world_that_is_left_out():
    image("archive/logo.png")
    world("secret.wrl", textured("logo.png") + "# confidential")
    world("hall.wrl")
    page = '<title>Hall</title><embed src="hall.wrl"><embed src="secret.wrl"><a href="secret.wrl">a</a>'
    Path("archive/index.html").write_text(page + '<img src="logo.png">')
    Path("archive/only.html").write_text('<embed src="secret.wrl">')
    settings('[worlds."secret.wrl"]\npublish = false')
    run()
    assert names_in(Path("site")) == {"index.html", "hall.wrl.html"}
    assert stored_names() == {"hall.wrl", "logo.png"}  # The page needs the picture too.
    assert not any(b"confidential" in unpacked(file) for file in Path("site").rglob("*") if file.is_file())
    html = Path("site/index.html").read_text()
    assert "<span>secret.wrl has been left out of this site.</span>" in html
    assert 'title="secret.wrl has been left out of this site."' in html
    assert titles() == {"hall.wrl": "Hall"}


def test_a_script_cannot_ask_for_a_world_that_is_left_out():
    world("secret.wrl")
    program = "function initialize() { Browser.createVrmlFromURL(new MFString('sec' + ['ret'][0] + '.wrl'), g, 'addChildren') }"  # noqa: E501
    world("hall.wrl", f'DEF G Group {{}} Script {{ field SFNode g USE G url "javascript: {program}" }}')
    publish("archive/hall.wrl", "site", "--player", "player")
    assert stored_names() == {"hall.wrl", "secret.wrl"}
    settings('[worlds."secret.wrl"]\npublish = false')
    publish("archive/hall.wrl", "site", "--player", "player")
    assert stored_names() == {"hall.wrl"}


def test_a_pattern_that_matches_no_world_stops_the_run():
    world("secret.wrl")
    settings('[worlds."secert.wrl"]\npublish = false')
    assert """[worlds."secert.wrl"] matches no world; did you mean 'secret.wrl'?""" in refusal()


def test_a_pattern_may_be_for_another_site():
    world("a.wrl")
    write_world(Path("other.wrl"), BOX)
    settings('[worlds."other.wrl"]\npublish = false', ".")
    assert list(titles()) == ["a.wrl"]


def test_a_site_with_no_world_left_is_refused():
    world("a.wrl")
    settings('[worlds."a.wrl"]\npublish = false')
    assert "the settings leave every world out" in refusal("archive/a.wrl")


def test_an_unknown_viewpoint_stops_the_run():
    world("a.wrl", TWO_SIDES)
    settings('[worlds."a.wrl"]\nviewpoint = "Garden"')
    said = refusal()
    assert "a.wrl cannot start where the settings say: there is no viewpoint 'Garden'" in said
    assert "The shed" in said


def test_the_still_is_taken_from_the_starting_viewpoint_whatever_a_script_binds():
    program = "javascript: function initialize() { front.set_bind = true }"
    world("a.wrl", TWO_SIDES + f'Script {{ field SFNode front USE Front directOutput TRUE url "{program}" }}')
    for text, channel in (("", 0), ('[worlds."a.wrl"]\nviewpoint = "The shed"', 1)):
        settings(text)
        run()
        with Image.open(stored("a.jpg", "previews")) as still:
            assert np.argmax(still.getpixel((32, 24))) == channel


@pytest.mark.thorough
def test_view_obeys_the_settings(browser):
    world("secret.wrl")
    link = (
        'Transform { translation 100 0 2 children Anchor { url "SECRET.wrl" children Shape { geometry Sphere {} } } }'
    )
    world("sides.wrl", TWO_SIDES + link)
    world("a.wrl", 'Viewpoint { description "Outside" } Inline { url "sides.wrl" }')
    settings('[worlds."a.wrl"]\nviewpoint = "The shed"\nspeed = 2.5\n[worlds."secret.wrl"]\npublish = false')
    with running("view", "archive", "--no-open") as address, Visit(browser, f"{address}a.wrl.html") as visit:
        visit.ready()
        assert visit.position == pytest.approx([100, 0, 4], abs=0.01)
        assert visit.ask("browser.getActiveLayer().getNavigationInfo()._speed.getValue()") == 2.5
        visit.click()
        visit.page.wait_for_selector("#notice:has-text('left out of this site')")
        visit.page.select_option("#viewpoints", label="The front")
        while visit.position[0] > 1:
            visit.page.wait_for_timeout(50)
        visit.page.click("#start")
        visit.page.wait_for_selector("#viewpoints option:checked:has-text('The shed')", state="attached")


def test_view_follows_an_edit_of_the_settings():
    world("a.wrl")
    world("secret.wrl")
    planner = Planner(Path("archive"), ReadOptions(), Path("player"), None)
    planner.keep_page("secret.wrl.html")
    settings('[worlds."a.wrl"]\ntitle = "New"\n[worlds."secret.wrl"]\npublish = false')
    assert planner.notice_changes()
    planner.plan_again()
    assert [page.title for page in planner.site.pages.values()] == ["New"]
    assert not any("secret" in name for name in planner.site.jobs)


def test_settings_beside_a_folder_count_although_it_has_its_own():
    world("a.wrl")
    world("secret.wrl")
    settings('title = "Own"\n[worlds."*"]\npublish = true')
    settings('title = "Outer"\n[worlds."archive/secret.wrl"]\npublish = false', ".")
    run()
    assert stored_names() == {"a.wrl"}
    assert "<h1>Own</h1>" in Path("site/index.html").read_text()


def test_a_world_outside_the_folder_is_left_out_by_the_settings_beside_it():
    world("hall/a.wrl", BOX + 'Anchor { url "../drafts/secret.wrl" }')
    world("drafts/secret.wrl")
    settings('[worlds."*"]\npublish = false', "archive/drafts")
    publish("archive/hall", "site", "--player", "player", "--root", "archive")
    assert stored_names() == {"a.wrl"}


def test_a_world_that_only_one_that_is_left_out_loads_can_be_kept():
    world("a.wrl")
    world("hall.wrl")
    world("draft.wrl", 'Inline { url "hall.wrl" }')
    settings('[worlds."draft.wrl"]\npublish = false\n[worlds."hall.wrl"]\npublish = true')
    assert list(titles()) == ["a.wrl", "hall.wrl"]


def test_a_world_that_no_link_names_is_left_out_by_the_settings_beside_it():
    world("drafts/secret.wrl")
    settings('[worlds."*"]\npublish = false', "archive/drafts")
    program = "function initialize() { Browser.createVrmlFromURL(new MFString('drafts/' + ['secret'][0] + '.wrl'), g, 'addChildren') }"  # noqa: E501
    world("hall.wrl", f'DEF G Group {{}} Script {{ field SFNode g USE G url "javascript: {program}" }}')
    publish("archive/hall.wrl", "site", "--player", "player")
    assert stored_names() == {"hall.wrl"}
