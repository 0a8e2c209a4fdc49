"""Events whose functions only store them are delivered together, and nothing can tell."""

import pytest

from tests.runtime.scripting.support import run, script
from vrmltool.runtime.scripting.ecmascript.engine import Ecmascript
from vrmltool.runtime.scripting.process import ScriptProcess

CLOCK = "DEF C TimeSensor { loop TRUE } "
FIELDS = """eventIn SFFloat take  field SFFloat last 0  field MFFloat all [ ]  field SFInt32 n 0
    eventOut SFFloat out  field SFNode t Transform { }"""
ROUTE = "ROUTE C.fraction_changed TO S.take "


def exchanges(monkeypatch, code):
    calls, send = [], ScriptProcess.send
    monkeypatch.setattr(ScriptProcess, "send", lambda *given: calls.append(1) or send(*given))
    ran = run(CLOCK + script(code, FIELDS) + ROUTE, 1, step=0.05)
    return ran, len(calls)


def test_stored_events_take_few_exchanges_and_keep_their_order_and_times(monkeypatch):
    ran, count = exchanges(monkeypatch, "function take(value, time) { if (n < 4) all[n++] = time - 1000000000; }")
    assert ran["S.all"] == pytest.approx([0, 0.05, 0.1, 0.15], abs=1e-4)
    assert count < 6


@pytest.mark.parametrize(
    "code",
    [
        "function take(v) { out = v; }",
        "function take(v) { t.scale.x = v; }",
        "function take(v) { print(v); }",
        "function take(v) { last = v; other(); } function other() { }",
        "function take(v) { shared = v; }",
        "function take(v) { if (v) { last = v; } out = v; }",
        "function take(v) { last = v; } function take(v) { out = v; }",
        "function take(v) { last = v; } take = function (v) { out = v; };",
        "// function take(v) { last = v; }\nfunction take(v) { /* Send it. */ out = v; }",
    ],
)
def test_any_other_function_is_called_at_once(monkeypatch, code):
    assert exchanges(monkeypatch, code)[1] > 20


def test_another_script_reads_the_stored_value_in_the_same_cascade(monkeypatch):
    reader = script("function take(v) { print(v == s.last); }", "eventIn SFFloat take field SFNode s USE S", "R")
    world = (
        CLOCK + script("function take(v) { last = v; }", FIELDS) + reader + ROUTE + "ROUTE C.fraction_changed TO R.take"
    )
    assert run(world, 0.5, step=0.1).printed == ["true"] * 6
    monkeypatch.setattr(Ecmascript, "receive_batch", lambda *_: None)
    assert "false" in run(world, 0.5, step=0.1).printed  # So the first run did hold the events back.


def test_an_error_in_one_stored_event_is_reported_and_spares_the_others():
    ran = run(
        CLOCK + script("function take(v) {\nif (++n == 2) last.x.y = 1; last = v; }", FIELDS) + ROUTE, 0.5, step=0.1
    )
    assert [(diagnostic.code, diagnostic.location.line) for diagnostic in ran.diagnostics] == [("script-error", 4)]
    assert (ran["S.n"], ran["S.last"]) == (6, 0.5)
