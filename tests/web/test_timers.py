"""A page's TimeSensors keep to 4.6.9. The expected fractions are worked out by hand."""

import pytest

from tests.chromium import web_server
from tests.web.controlled import ControlledVisit
from tests.web.support import publish

# The world is loaded at 1e9. `Cue` starts one second later, and its cycleTime is the event that the others get.
TIMERS = """#VRML V2.0 utf8
DEF Cue TimeSensor { startTime 1000000001 cycleInterval 10 }
DEF Looping TimeSensor { loop TRUE cycleInterval 7 }
DEF Daily TimeSensor { loop TRUE cycleInterval 86400 }
DEF Stopping TimeSensor { loop TRUE cycleInterval 4 stopTime 1000000001 }
DEF Short TimeSensor { startTime 1000000001.01 cycleInterval 0.001 }
DEF Ignoring TimeSensor { startTime 1e9 cycleInterval 4 }
DEF Restarted TimeSensor { startTime 1e9 cycleInterval 4 }
DEF Enabled TimeSensor { startTime 1e9 cycleInterval 8 enabled FALSE }
DEF Idle TimeSensor { enabled FALSE }
ROUTE Cue.cycleTime TO Ignoring.set_startTime
ROUTE Cue.cycleTime TO Ignoring.set_cycleInterval
ROUTE Cue.cycleTime TO Restarted.set_startTime
ROUTE Cue.cycleTime TO Restarted.set_stopTime
ROUTE Cue.isActive TO Enabled.set_enabled
ROUTE Cue.isActive TO Idle.set_enabled
"""
AT_TWO_SECONDS = {
    "Cue": (True, 1 / 10),
    "Looping": (True, 2 / 7),
    "Daily": (True, (1e9 + 2) % 86400 / 86400),
    "Stopping": (False, 1 / 4),
    "Short": (False, 1),
    "Ignoring": (True, 2 / 4),
    "Restarted": (True, 1 / 4),
    "Enabled": (True, 2 / 8),
    "Idle": (False, 0),
}


def test_timers_start_and_stop_as_the_standard_says(browser, tmp_path):
    (tmp_path / "worlds").mkdir()
    (tmp_path / "worlds" / "timers.wrl").write_text(TIMERS)
    publish(tmp_path / "worlds", tmp_path / "site")
    with web_server(tmp_path / "site") as server, ControlledVisit(browser, f"{server.url}/timers.wrl.html") as visit:
        visit.ready().advance(2)
        for name, (is_active, fraction) in AT_TWO_SECONDS.items():
            found = visit.ask(f"[node('{name}').isActive, node('{name}').fraction_changed]")
            assert found == [is_active, pytest.approx(fraction, abs=0.002)], name
        assert visit.errors == []
