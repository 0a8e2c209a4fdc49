"""`_changed` and `set_` on the name of an event that has no such affix."""

import pytest

from tests.runtime.scripting.support import initializing, run, script
from tests.support import vrml, write_world

COUNT = script("function tick() { n = n + 1; }", "eventIn SFTime tick eventOut SFInt32 n", "Count")
JOINED = COUNT.replace(" url", " set_tick IS tick n IS n url")
WORLDS = {
    "IS": (
        "PROTO P [ eventOut SFTime beat ] { TimeSensor { loop TRUE cycleTime_changed IS beat } } DEF T P { }"
        f"{COUNT} ROUTE T.beat TO Count.tick",
        "unknown-field",
    ),
    "IS of an eventIn": (
        f"PROTO Counter [ eventIn SFTime tick eventOut SFInt32 n ] {{ {JOINED} }}"
        "DEF Count Counter { } DEF T TimeSensor { loop TRUE } ROUTE T.cycleTime TO Count.tick",
        "unknown-field",
    ),
    "ROUTE from": (f"DEF T TimeSensor {{ loop TRUE }} {COUNT} ROUTE T.cycleTime_changed TO Count.tick", "bad-route"),
    "ROUTE to": (f"DEF T TimeSensor {{ loop TRUE }} {COUNT} ROUTE T.cycleTime TO Count.set_tick", "bad-route"),
}


@pytest.mark.parametrize("name", WORLDS)
def test_it_is_an_error_that_loses_nothing(name):
    text, code = WORLDS[name]
    ran = run(text, 3.5)
    assert (ran["Count.n"], ran.codes, ran.sink.lost) == (4, [code], False)


@pytest.mark.parametrize("name", WORLDS)
def test_upgrade_and_fix_mend_it(name, tmp_path):
    path = write_world(tmp_path / "a.wrl", WORLDS[name][0])
    upgraded = vrml("upgrade", path).stdout
    vrml("validate", "--fix", path)
    for mended in (upgraded, path):
        ran = run(mended, 3.5)
        assert (ran["Count.n"], ran.codes) == (4, [])


def test_a_script_may_use_those_names():
    code = "print(t.isActive_changed); g.set_addChildren = t;"
    ran = initializing(code, "field SFNode t TimeSensor { } field SFNode g DEF G Group { }")
    assert (ran.printed, len(ran["G.children"])) == (["false"], 1)
