import pytest

from vrmltool.language.links.pages import parts_of_page


@pytest.mark.parametrize(
    ("attributes", "urls"),
    [
        ("""HTTP-EQUIV=Refresh CONTENT="5; URL='a.wrl'" """, ["a.wrl"]),
        ('content="0;a.wrl" http-equiv=refresh', ["a.wrl"]),
        ("http-equiv=refresh content=30", []),
        ('name=description content="3 worlds"', []),
    ],
)
def test_only_a_refresh_with_a_url_is_a_link(attributes, urls):
    assert [url.text for url in parts_of_page(f"<meta {attributes}>").urls] == urls
