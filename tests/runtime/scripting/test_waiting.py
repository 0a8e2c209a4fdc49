"""A trace is put into words while the Scripts' process works, and nothing can tell."""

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
