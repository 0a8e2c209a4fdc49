"""What Chromium makes of rewritten pages."""

import pytest

from tests.chromium import only_loopback, web_server
from tests.web.own_pages.support import hostile_pages, rewritten

pytestmark = pytest.mark.thorough


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 800, "height": 600})
    only_loopback(page)
    yield page
    page.close()


@pytest.fixture
def show(page, tmp_path):
    """Opens a text as a page of a site."""
    with web_server(tmp_path) as site:

        def show(text):
            name = f"{len(site.asked)}.html"
            (tmp_path / name).write_text(text, encoding="utf-8")
            page.goto(f"{site.url}/{name}")

        yield show


def test_hostile_pages_reach_no_other_host_even_without_the_policy(page, show, tmp_path):
    with web_server(tmp_path) as other:
        pages = hostile_pages(other.url)
        for text in pages:
            show(rewritten(text))
            show(rewritten(text).replace("Content-Security-Policy", "nothing"))
            for button in page.locator("button").all():
                button.click()
            page.wait_for_timeout(50)
        assert other.asked == []
        show(pages[0])
        assert "/a.js" in other.asked  # The page as it was does reach it.


@pytest.mark.parametrize(
    ("markup", "size"),
    [
        ("<body style=margin:0><center><embed src=a.wrl width=100% height=50%></center>", (800, 300)),
        ("<!doctype html><embed src=a.wrl width=400 height=100%>", (400, 300)),
        ("<!doctype html><style>x3d-canvas{width:50vw;height:100vh}</style><x3d-canvas src=a.wrl>", (400, 600)),
        ("<embed src=a.wrl width=200 height=500>", (200, 500)),
        ("<embed src=a.wrl>", (640, 480)),
    ],
)
def test_a_world_has_the_size_that_the_page_gave(page, show, markup, size):
    show(rewritten(markup))
    box = page.locator("iframe").bounding_box()
    assert (box["width"], box["height"]) == size


def test_a_click_on_a_script_brings_up_a_note(page, show):
    show(rewritten("<base target=view><a href=javascript:score()>Score</a>"))
    note = page.get_by_text("needed the old page's script")
    assert not note.is_visible()
    page.get_by_text("Score").click()
    assert note.is_visible()


@pytest.mark.parametrize(
    "markup",
    ["<form action=b.html><input type=submit></form>", """<form><button onclick="location='b.html'">b</button>"""],
)
def test_a_button_leads_to_its_page(page, show, markup):
    show(rewritten(markup))
    page.get_by_role("button").click()
    page.wait_for_url("**/b.html")
