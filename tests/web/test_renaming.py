"""The links of a site follow the names that its upgrades change."""

from pathlib import Path

import pytest

from tests.support import write_world
from tests.web.support import publish, stored_text

VIEWS = "Viewpoint {} DEF 2nd Viewpoint {} PROTO 3d.Thing [] { Group {} }"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_world(Path("in/b.wrl"), VIEWS)


def test_worlds_scripts_and_included_pages_follow_on_every_run():
    write_world(Path("in/a.wrl"), 'EXTERNPROTO T [] "b.wrl#3d.Thing" T {} Script { url "go.js" }')
    Path("in/go.js").write_text("function go() { load('b.wrl#2nd') }")
    Path("in/about.html").write_text("<A HREF=b.wrl#2nd>")
    publish("in", "site", "--include", "about.html")
    assert '"b.wrl#_3d_Thing"' in stored_text("a.wrl")
    assert stored_text("go.js") == "function go() { load('b.wrl#_2nd') }"
    assert Path("site/about.html").read_text() == "<A HREF=b.wrl.html#_2nd>"

    # The first choices of new names are now taken, though only b.wrl has changed.
    write_world(Path("in/b.wrl"), VIEWS + " DEF _2nd Group {} PROTO _3d_Thing [] { Group {} }")
    publish("in", "site", "--include", "about.html")
    assert '"b.wrl#_3d_Thing_2"' in stored_text("a.wrl")
    assert "#_2nd_2" in stored_text("go.js")
    assert "#_2nd_2" in Path("site/about.html").read_text()


def test_the_summary_says_what_cannot_follow_and_what_was_passed_over():
    write_world(Path("in/b.wrl"), VIEWS + """ Script { url "javascript: function go(n) { load('#' + n) }" }""")
    Path("in/work.zip").touch()
    ran = publish("in", "site")
    assert ran.exit_code == 1 and "name-not-followed" in ran.stderr
    assert f"may hold a world:\n  {Path('in/work.zip')}" in ran.stderr
