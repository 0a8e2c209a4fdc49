"""A page starts its world once the files have arrived or failed, and waits for none without end."""

import pytest

from tests.chromium import web_server
from tests.support import write_world
from tests.web.support import Visit, eventually, image, publish, textured

SIZE = (160, 120)


def saying(words):
    return f"""Script {{ url "javascript: function initialize() {{ print('{words}'); }}" }}"""


def listening(*events):
    """A Script that prints the events that it gets, each given as (type, `NODE.eventOut`)."""
    declarations, functions, routes = [], [], []
    for kind, source in events:
        name = source.replace(".", "_")
        declarations.append(f"eventIn {kind} {name}")
        functions.append(f"function {name}(value) {{ print('{source} ' + value); }}")
        routes.append(f"ROUTE {source} TO Ear.{name}")
    return f'DEF Ear Script {{ {" ".join(declarations)} url "javascript: {" ".join(functions)}" }} {" ".join(routes)}'


BALL = 'EXTERNPROTO Ball [ ] [ "http://gone.example/ball.wrl" "gone.wrl" "ball.wrl" ] Ball { }'
FILES = {
    "top.wrl": f"""
        Viewpoint {{ position 0 0 40 }} Inline {{ url "yard.wrl" }} {BALL}
        EXTERNPROTO Hen [ ] "hen.wrl" Hen {{ }}
        EXTERNPROTO Slow [ ] "slow.wrl" Slow {{ }}
        Shape {{ appearance Appearance {{ texture DEF Skin ImageTexture {{ url [ "http://[" "red.png" ] }} }} }}
        DEF Intro TimeSensor {{ cycleInterval 0.2 }} DEF Spin TimeSensor {{ loop TRUE cycleInterval 1e9 }}
        DEF Keys KeySensor {{ }} DEF Off KeySensor {{ enabled FALSE }} DEF Here Group {{ }}
        DEF S Script {{ eventOut SFTime begin eventIn SFString load field SFNode here USE Here url "javascript:
          function initialize() {{ begin = Date.now() / 1000 + 0.3; }}
          function load(key) {{ Browser.createVrmlFromURL(new MFString(key + '.wrl'), here, 'addChildren'); }}" }}
        ROUTE S.begin TO Intro.startTime ROUTE Keys.keyRelease TO S.load
        """
    + listening(
        ("SFBool", "Intro.isActive"),
        ("SFBool", "Spin.isActive"),
        ("SFString", "Keys.keyPress"),
        ("SFInt32", "Keys.actionKeyPress"),
        ("SFBool", "Keys.shiftKey"),
        ("SFString", "Off.keyPress"),
    ),
    "yard.wrl": f"""{BALL} DEF Near Viewpoint {{ position 0 0 4 }}
        DEF S Script {{ eventOut SFBool go url "javascript: function initialize() {{ go = true; }}" }}
        ROUTE S.go TO Near.set_bind""",
    "ball.wrl": f"PROTO Ball [ ] {{ {saying('ball')} }} {saying('the library itself')}",
    "slow.wrl": f"PROTO Slow [ ] {{ {textured('slow.png')} }}",
    "hen.wrl": 'EXTERNPROTO Egg [ ] "egg.wrl" PROTO Hen [ ] { Group { children Egg { } } }',
    "egg.wrl": 'EXTERNPROTO Hen [ ] "hen.wrl" PROTO Egg [ ] { Group { children Hen { } } }',
    "x.wrl": saying("composed"),
}


class HeldVisit(Visit):
    """The request for slow.png waits in `held`."""

    def _prepare(self):
        super()._prepare()
        self.held = []
        self.context.route("**/slow.*.png", lambda route: self.held.append(route))

    def wait_until_held(self):
        eventually(lambda: self.page.wait_for_timeout(1) or self.held, "the request")


@pytest.fixture
def site(tmp_path):
    for name, text in FILES.items():
        write_world(tmp_path / "archive" / name, text)
    for name in ("red.png", "slow.png"):
        image(tmp_path / "archive" / name)
    publish(tmp_path / "archive", tmp_path / "site")
    with web_server(tmp_path / "site") as server:
        yield server


def test_a_world_starts_whole_and_hears_keys(browser, site):
    with HeldVisit(browser, f"{site.url}/top.wrl.html", SIZE) as visit:
        visit.wait_until_held()
        visit.page.wait_for_timeout(700)  # By now the intro would be over.
        assert not {"ball", "Spin.isActive true"} & set(visit.printed)
        visit.held[0].continue_()
        visit.ready()
        eventually(lambda: visit.has_printed("Intro.isActive false"), "the end of the intro")
        assert visit.printed.count("ball") == 2
        assert visit.printed.count("Spin.isActive true") == 1
        assert "the library itself" not in visit.printed
        assert any("/red." in path for path in site.asked)
        eventually(lambda: visit.position[2] == pytest.approx(4), "the Inline's viewpoint")

        for key in ("Shift+F2", "z", "x"):
            visit.page.keyboard.press(key)
        eventually(lambda: visit.has_printed("composed"), "the world whose name is put together")
        assert [line for line in visit.printed if line.startswith(("Keys", "Off"))] == [
            "Keys.shiftKey true",
            "Keys.actionKeyPress 2",
            "Keys.shiftKey false",
            "Keys.keyPress z",
            "Keys.keyPress x",
        ]
        assert visit.errors == []


@pytest.mark.thorough
def test_a_stalled_request_fails_and_the_world_starts(browser, site):
    with HeldVisit(browser, f"{site.url}/top.wrl.html", SIZE, seconds=55) as visit:
        visit.ready()
        assert len(visit.held) == 1
        eventually(lambda: visit.has_printed("Intro.isActive false"), "the end of the intro")
