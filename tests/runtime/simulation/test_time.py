"""Asking for a time changes nothing, ticks that nothing observes are skipped, and runs are bounded."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.runtime.simulation.support import Code, Run
from vrmltool.common.diagnostics import CallError, WorldError
from vrmltool.common.limits import Limits
from vrmltool.model.loading import ReadOptions
from vrmltool.runtime.simulation import Click
from vrmltool.runtime.simulation.options import EPOCH, frame_times

ANIMATION = """DEF X Transform { } DEF T TimeSensor { loop TRUE cycleInterval 0.7 }
DEF I PositionInterpolator { key [ 0 1 ] keyValue [ 0 0 0, 7 0 0 ] }
ROUTE T.fraction_changed TO I.set_fraction  ROUTE I.value_changed TO X.translation
"""
COUNTER = """DEF S Script { eventIn SFFloat tick eventOut SFFloat total }
ROUTE T.fraction_changed TO S.tick
"""
BUSY = (
    ANIMATION
    + COUNTER
    + """DEF Y Transform { children [ DEF Touch TouchSensor { } DEF V Viewpoint { } ] }
DEF U TimeSensor { cycleInterval 0.9 } DEF J PositionInterpolator { key [ 0 1 ] keyValue [ 0 0 0, 0 0 -20 ] }
DEF P ProximitySensor { size 9 9 9 } DEF W TimeSensor { cycleInterval 3 }
ROUTE Touch.touchTime TO U.startTime  ROUTE U.fraction_changed TO J.set_fraction
ROUTE J.value_changed TO Y.translation  ROUTE P.enterTime TO W.startTime"""
)
STATE = ("X.translation", "Y.translation", "S.total", "P.position_changed", "P.exitTime", "W.fraction_changed")


class Sum(Code):
    def tick(self, value, timestamp):
        self.emit("total", self.node["total"] + value)


@settings(derandomize=True, max_examples=12, deadline=None, database=None)
@given(st.lists(st.floats(0, 2) | st.sampled_from([0.21, 0.7, 1 / 60, 1.11]), min_size=2, max_size=8))
def test_the_state_at_a_time_is_the_same_alone_and_in_a_sequence(times):
    def state(times):
        run = Run(BUSY, Click(0.21, "Touch"), scripts={"S": Sum}, listening=False)
        for time in times:
            run.advance(time)
            run.sync() if time == 0 else run.view()
        return [run.value(name) for name in STATE]

    assert state(sorted(times)) == state([max(times)])


def test_between_ticks_interpolators_are_sampled_and_scripts_are_not_run():
    run = Run(ANIMATION + COUNTER, scripts={"S": Sum}, step=0.1)
    assert run.at(0.25, "X.translation") == pytest.approx((2.5, 0, 0))
    assert run.value("S.total") == pytest.approx((0.1 + 0.2) / 0.7)


def test_skipping_ticks_changes_no_value():
    chain = ANIMATION + "DEF U TimeSensor { cycleInterval 0.3 } ROUTE T.cycleTime TO U.startTime"
    runs = [Run(chain, listening=False, every_tick=every) for every in (False, True)]
    for time in (0.1, 5, 5.7, 9.13):
        for name in ("X.translation", "U.fraction_changed", "U.isActive", "T.cycleTime"):
            assert runs[0].at(time, name) == runs[1].at(time, name)


def test_timers_and_interpolators_need_no_ticks():
    still_sensor = "ProximitySensor { size 99 99 99 } Viewpoint { }"
    run = Run(ANIMATION + still_sensor, reading=ReadOptions(limits=Limits(ticks=0)), listening=False)
    assert run.at(700_000.35, "X.translation") == (3.5, 0, 0)


def test_a_run_is_refused_at_the_tick_that_passes_the_limit():
    run = Run(ANIMATION + COUNTER, scripts={"S": Sum}, reading=ReadOptions(limits=Limits(ticks=600)), listening=False)
    with pytest.raises(WorldError, match="ticks"):
        run.advance(1e8)
    assert run.time == pytest.approx(10, abs=0.2)


def test_a_long_run_is_not_refused_for_ticks_that_a_script_spares_it():
    text = """DEF T TimeSensor { loop TRUE } DEF S Script { eventIn SFTime tick eventOut SFBool going }
        ROUTE T.time TO S.tick  ROUTE S.going TO T.enabled"""

    class StopsAfterTenSeconds(Code):
        def tick(self, value, timestamp):
            if timestamp > EPOCH + 10:
                self.emit("going", False)

    assert Run(text, scripts={"S": StopsAfterTenSeconds}, listening=False).at(1e8, "T.isActive") is False


def test_a_cycle_of_a_nanosecond_costs_only_ticks():
    run = Run(
        "DEF T TimeSensor { loop TRUE cycleInterval 1e-12 } DEF U TimeSensor { } ROUTE T.cycleTime TO U.startTime"
    )
    assert len(run.sent("T.cycleTime", until=1)) == 61


@pytest.mark.parametrize("fields", ["startTime 1e300", "loop TRUE cycleInterval 1e300 startTime -1e300 stopTime 1e300"])
def test_huge_times_in_a_world(fields):
    assert 0 <= Run(f"DEF T TimeSensor {{ {fields} }}").at(5, "T.fraction_changed") <= 1


def test_time_does_not_go_back():
    run = Run("")
    run.advance(2)
    with pytest.raises(CallError, match="cannot go back"):
        run.advance(1)


def test_spans_leave_out_their_stop():
    assert frame_times([(1, 2), (0.5, None), (1.5, None)], 4, Limits()) == (0.5, 1, 1.25, 1.5, 1.75)
    assert len(frame_times([(0.1, 0.4)], 10, Limits())) == 3


def test_a_start_that_no_script_can_notice_does_not_wake_the_other_timers():
    timers = "".join(f"DEF T{n} TimeSensor {{ loop TRUE cycleInterval 9 startTime {n} }}" for n in (1, 2, 3))
    heard = []

    class Ear(Code):
        def started(self, value, timestamp):
            heard.append(self.browser.read(self.browser.world.scene.names["T1"], "fraction_changed"))

    text = timers + "DEF S Script { eventIn SFBool started } ROUTE T3.isActive TO S.started"
    run = Run(text, scripts={"S": Ear}, epoch=0)
    assert [time for time, _ in run.sent("T1.fraction_changed", 3)] == [1, 3]
    assert heard == [2 / 9]
