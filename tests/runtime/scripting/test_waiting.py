"""A trace is put into words while the Scripts' process works, and nothing can tell."""

import pytest

from tests.runtime.scripting.support import script
from tests.support import load
from vrmltool.common.limits import Limits
from vrmltool.model.loading import ReadOptions
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions
from vrmltool.runtime.simulation.output.tracing import Trace, spelt

SLOW = "function take(v) { for (var i = 0; i < 20000; i++); half = v / 2; print('took ' + v); }"
WORLD = f"""DEF C TimeSensor {{ loop TRUE }} {script(SLOW, "eventIn SFFloat take  eventOut SFFloat half")}
ROUTE C.fraction_changed TO S.take"""
OPTIONS = RunOptions(times=(0.75,), step=0.25)


def test_a_trace_has_every_event_in_order():
    lines = []
    Trace((), lines.append, as_json=False).run(lambda listener: simulate(load(WORLD), OPTIONS, listener))
    found = [line.split(maxsplit=1)[1] for line in lines if "fraction" in line or " S." in line]
    expected = []
    for fraction in (0.25, 0.5, 0.75):
        expected += [f"C.fraction_changed  {fraction}", f'S.print  "took {fraction}"', f"S.half  {fraction / 2}"]
    assert found[-9:] == expected


def test_work_done_while_waiting_is_not_charged_to_the_script(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("vrmltool.runtime.scripting.remote.time.thread_time", lambda: clock[0])

    def work(seconds):
        clock[0] += 1000

    world = load(WORLD, ReadOptions(limits=Limits(script_milliseconds=1000)))
    with simulate(world, OPTIONS) as simulation:
        simulation.while_scripts_run(work)
        simulation.advance(0.75)
        assert simulation.value("S.half") == 0.375
    assert clock[0] >= 1000
    assert not world.sink.diagnostics


def test_a_tuple_is_spelt_without_noise_and_with_whole_timestamps():
    assert spelt((-0.0, 1e-17, -0.12345678), str) == "0 0 -0.123457"
    assert spelt((999999.99999999, 0.5), str) == "1000000 0.5"


def trace_of(text, write):
    Trace((), write, as_json=False).run(lambda listener: simulate(load(text), OPTIONS, listener))


def test_ctrl_c_while_an_event_is_spelt_loses_no_line(monkeypatch):
    whole, lines, interruptions = [], [], [KeyboardInterrupt()]
    trace_of(WORLD, whole.append)

    def interrupted_once(value, label):
        if value == 0.5 and interruptions:
            raise interruptions.pop()
        return spelt(value, label)

    monkeypatch.setattr("vrmltool.runtime.simulation.output.tracing.spelt", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        trace_of(WORLD, lines.append)
    assert "    0.500  C.fraction_changed  0.5" in lines
    assert lines == whole[: len(lines)]


def test_nothing_follows_a_line_that_could_not_be_written():
    lines = []

    def write(line):
        lines.append(line)
        if line.endswith('"took 0.25"'):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trace_of(WORLD, write)
    assert lines[-1].endswith('"took 0.25"')


def test_a_long_list_is_not_kept_waiting():
    points = f"""DEF I CoordinateInterpolator {{ key [0 1] keyValue [{"0 0 0, " * 5000} {"1 1 1, " * 5000}] }}
    ROUTE C.fraction_changed TO I.set_fraction"""
    lines, was_written = [], []

    def start(listener):
        def listen(event):
            listener(event)
            if event.name == "value_changed" and event.time > 0:
                was_written.append(lines[-1].startswith(f"{event.time:9.3f}  I.value_changed"))

        return simulate(load(f"{WORLD}\n{points}"), OPTIONS, listen)

    Trace((), lines.append, as_json=False).run(start)
    assert was_written == [True, True, True]
