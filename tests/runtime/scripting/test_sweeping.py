"""Nodes that a run makes count only while something can reach them. Each run makes several times the limit."""

import pytest

from tests.runtime.scripting.support import run, script
from tests.runtime.simulation.support import Code, Run
from tests.support import load, write_world
from vrmltool.common.diagnostics import WorldError
from vrmltool.common.limits import Limits
from vrmltool.model.loading import ReadOptions
from vrmltool.runtime.scripting import simulate

LIMITS = {"copies": 1000}
CLOCK = "DEF CLOCK TimeSensor { loop TRUE cycleInterval 10 } DEF G Group { } DEF T Transform { }\n"
MAKE = "Browser.createVrmlFromString(new Array(21).join('Group { }'))"


def at_each_tick(code, first="", last="", before=""):
    """A world that runs `code` at each tick, `first` at load, and `last` at its 120th tick."""
    interface = "eventIn SFTime tick " + " ".join(
        f"field SFNode {name.lower()} USE {name}" for name in ("G", "T", "CLOCK")
    )
    program = f"var n = 0, kept = []; function initialize() {{ {first} }}"
    program += f"function tick() {{ {code}; if (++n == 120) {{ {last} }} }}"
    return CLOCK + before + script(program, interface) + "ROUTE CLOCK.time TO S.tick\n"


@pytest.mark.parametrize(
    "code",
    [
        f"g.children = {MAKE}",
        MAKE,
        f"kept = {MAKE}",
        f"var cycle = [{MAKE}]; cycle.push(cycle)",
        f"g.removeChildren = g.children; g.addChildren = {MAKE}",
        "g.children = new SFNode('PROTO P [ ] { Group { children [ TimeSensor { } Script { } ] } } P { }')",
    ],
    ids=["replaced", "unused", "in a variable", "in a cycle", "removed", "with behaviour"],
)
def test_nodes_that_nothing_holds_do_not_count(code):
    assert run(at_each_tick(code), 2, limits=LIMITS).diagnostics == []


@pytest.mark.parametrize(
    "code",
    [f"g.addChildren = {MAKE}", f"kept.push({MAKE}[0])", "new SFNode('TimeSensor { loop TRUE }')"],
    ids=["in the world", "in a variable", "running"],
)
def test_nodes_that_are_in_use_are_refused_when_they_pass_the_limit(code):
    with pytest.raises(WorldError, match="number of nodes"):
        run(at_each_tick(code), 2, limits=LIMITS)


def test_growth_that_stops_below_the_limit_is_not_refused():
    ran = run(at_each_tick(f"if (n < 32) g.addChildren = {MAKE}"), 5, limits=LIMITS)
    assert len(ran["G.children"]) == 32 * 20


def test_what_only_a_variable_holds_keeps_its_routes():
    text = "DEF A Transform { } DEF B Transform { } ROUTE A.translation TO B.translation"
    first = f"kept = Browser.createVrmlFromString('{text}')[0];"
    ran = run(at_each_tick(MAKE, first, "kept.translation = [1, 2, 3];"), 2.1, limits=LIMITS)
    assert (ran["created#1/B.translation"], ran.diagnostics) == ((1, 2, 3), [])


def test_what_only_a_route_leads_to_goes_on_working():
    first = """var path = new SFNode('PositionInterpolator { key [ 0 1 ] keyValue [ 0 0 0, 10 0 0 ] }');
        Browser.addRoute(clock, 'fraction_changed', path, 'set_fraction');
        Browser.addRoute(path, 'value_changed', t, 'translation');"""
    assert run(at_each_tick(MAKE, first), 2, limits=LIMITS)["T.translation"] == pytest.approx((2, 0, 0))


def test_a_script_is_brought_back_after_sweeps_with_the_nodes_that_it_held():
    runaway = script("var n = 0; function tick() { if (++n == 100) for (;;); }", "eventIn SFTime tick", "R")
    world = at_each_tick(
        f"{MAKE}; g.children.length; t.scale.x",
        "kept = new SFNode('Transform { scale 4 5 6 }');",
        "print(kept.scale);",
        runaway + "ROUTE CLOCK.time TO R.tick ",
    )
    ran = run(world, 2.1, limits={**LIMITS, "script_milliseconds": 400})
    assert (ran.printed, ran.codes) == (["4 5 6"], ["limit"])


def test_the_former_contents_of_an_inline_do_not_count(tmp_path):
    write_world(tmp_path / "part.wrl", "DEF A Transform { } ROUTE A.scale TO A.center")
    world = at_each_tick("g.children[0].url = 'part.wrl'").replace("Group { }", "Group { children Inline { } }")
    assert run(write_world(tmp_path / "main.wrl", world), 1, limits=LIMITS).diagnostics == []


def test_the_meshes_of_replaced_nodes_do_not_count():
    world = at_each_tick("g.children = new SFNode('Shape { geometry Extrusion { scale 1 1 } }')")
    with simulate(load(world, ReadOptions(limits=Limits(triangles=100)))) as simulation:
        for _ in range(50):
            simulation.step()
            assert simulation.view().draws.triangles == 12


def test_an_engine_that_cannot_tell_what_it_holds_keeps_everything():
    class Maker(Code):
        def tick(self, *_):
            self.browser.create_from_string(self.node, "Group { }" * 20)

    world = CLOCK + "DEF S Script { eventIn SFTime tick } ROUTE CLOCK.time TO S.tick"
    with pytest.raises(WorldError, match="number of nodes"):
        Run(world, scripts={"S": Maker}, reading=ReadOptions(limits=Limits(**LIMITS))).advance(2)
