"""The room by itself, and whole runs in which any number of visitors come, go and act."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import load
from vrmltool.runtime import room
from vrmltool.runtime.room import Refused, Room
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions, Send, Visitor

PLACE = {"position": [0, 0, 0], "heading": 0}
# A and B are routed to each other, and C follows A only one way. The SharedEvent's arrival is routed to its sending.
WORLD = """
PROTO SharedEvent [ exposedField SFString name ""
  exposedField SFFloat floatToServer 0 exposedField SFFloat floatFromServer 0 ] {
  Group { }
}
PROTO Zone [ exposedField MFNode events [ ] ] { Group { } }
DEF SharedZone Zone { events DEF E SharedEvent { name "P_level" } }
DEF A Fog { } DEF B Fog { } DEF C Fog { }
ROUTE A.visibilityRange TO B.visibilityRange ROUTE B.visibilityRange TO A.visibilityRange
ROUTE A.visibilityRange TO C.visibilityRange
ROUTE E.floatFromServer TO E.floatToServer
"""
FIELDS = ("A.visibilityRange", "B.visibilityRange", "C.visibilityRange")
HALF_TICKS = st.integers(0, 12)  # Messages take two of these to arrive, so many cross on the way.


@st.composite
def runs(draw):
    stays = draw(st.lists(st.tuples(HALF_TICKS, st.none() | st.integers(1, 12)), min_size=2, max_size=4))
    visitors = [Visitor(f"v{n}", None, join / 20, stay and (join + stay) / 20) for n, (join, stay) in enumerate(stays)]
    acts = st.tuples(
        st.sampled_from(visitors), HALF_TICKS, st.sampled_from([*FIELDS, "E.floatToServer"]), st.integers(1, 3)
    )
    inputs = [
        Send(min(visitor.join + wait / 20, visitor.leave or 9), target, value, visitor=visitor.name)
        for visitor, wait, target, value in draw(st.lists(acts, max_size=12))
    ]
    return RunOptions(step=0.1, visitors=(*visitors, Visitor("last", join=2)), inputs=tuple(inputs), share=FIELDS)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(runs())
def test_all_visitors_end_with_the_same_shared_values(options):
    heard = []
    with simulate(load(WORLD), options, heard.append) as simulation:
        simulation.advance(3)
        staying = [simulation.room.simulation_of(visitor.name) for visitor in options.visitors if visitor.leave is None]
        assert len({tuple(map(remaining.value, (*FIELDS, "E.floatFromServer"))) for remaining in staying}) == 1
    assert all(event.time <= 2 for event in heard), "an echo goes on"


def test_a_full_room_refuses_a_visitor_until_one_has_left():
    full = Room((), ())
    numbers = [full.join(PLACE)[0]["visitor"] for _ in range(room.MOST_VISITORS)]
    assert len({visitor["name"] for visitor in full.visitors.values()}) == room.MOST_VISITORS
    with pytest.raises(Refused, match="full"):
        full.join(PLACE)
    full.leave(numbers[0])
    assert full.join(PLACE)[0]["visitor"] not in numbers


@pytest.mark.parametrize(("value", "most"), [("", room.MOST_KEPT), ("x" * 4_998, room.MOST_KEPT_BYTES // 5_000)])
def test_what_is_kept_for_latecomers_is_bounded(value, most):
    busy = Room({"A.on"}, ())
    number = busy.join(PLACE)[0]["visitor"]
    for count in range(most + 5):
        event = {"type": "event", "name": f"P_{count}", "kind": "string", "value": value}
        assert busy.receive(number, event) == event | {"visitor": number}
    busy.receive(number, {"type": "field", "name": "A.on", "value": True})
    assert [message["name"] for message in busy.join(PLACE)[0]["kept"]] == [*(f"P_{n}" for n in range(most)), "A.on"]


def test_no_claimed_stamp_keeps_a_later_value_from_outlasting_a_restart():
    now = 1_700_000_000_000_000
    change = {"type": "field", "name": "A.on", "value": True}
    before, after = Room({"A.on"}, ()), Room({"A.on"}, ())
    for stamp in (now + room.MOST_STAMP_AHEAD + 1, 2**52 - 1, 2**70):
        with pytest.raises(Refused):
            before.pass_on(1, before.checked(change | {"stamp": stamp}), now)
    before.pass_on(1, before.checked(change | {"stamp": now + room.MOST_STAMP_AHEAD}), now)

    later = before.pass_on(2, before.checked(change | {"value": False}), now + 1)
    after.pass_on(1, after.checked(later), now + 2)
    assert [message["value"] for message in after.join(PLACE)[0]["kept"]] == [False]
