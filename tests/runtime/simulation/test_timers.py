"""4.6.9 and 6.50, case by case."""

import wave

import mido
import pytest
from pytest import approx

from tests.runtime.simulation.support import Code, Run, stamp
from tests.support import codes, write_world
from vrmltool.runtime.simulation import Click, Send


def timer(fields, *sends, **options):
    inputs = [Send(time, f"T.{name}", value) for time, name, value in sends]
    return Run(f"DEF T TimeSensor {{ {fields} }}", *inputs, **options)


START = (1, "startTime", "now")


@pytest.mark.parametrize(
    ("fields", "sends", "activity"),
    [
        ("", [], []),
        ("startTime 0 stopTime 1 loop TRUE", [], []),
        ("loop TRUE enabled FALSE", [], []),
        ("loop TRUE cycleInterval 0", [], []),
        ("loop TRUE", [], [0]),
        ("loop TRUE stopTime -1", [], [0]),
        ("cycleInterval 2", [START], [1, 3]),
        ("cycleInterval 2", [(1, "startTime", "now+2.5")], [3.5, 5.5]),
        ("cycleInterval 2", [(1, "startTime", "now-0.5")], [1, 2.5]),
        ("cycleInterval 2", [(1, "startTime", "now-3")], []),
        ("cycleInterval 2", [START, (2, "startTime", "now")], [1, 3]),
        ("cycleInterval 2", [START, (2, "cycleInterval", "9")], [1, 3]),
        ("cycleInterval 2", [START, (4, "startTime", "now")], [1, 3, 4, 6]),
        ("cycleInterval 2", [START, (1.5, "stopTime", "now")], [1, 1.5]),
        ("cycleInterval 2", [START, (1.5, "stopTime", "now+1")], [1, 2.5]),
        ("cycleInterval 2", [START, (1.5, "stopTime", "now+5")], [1, 3]),
        ("cycleInterval 2", [START, (2, "stopTime", "now-0.5")], [1, 2]),
        ("cycleInterval 2", [START, (1.2, "stopTime", "now+1"), (1.5, "stopTime", "0")], [1, 2.2]),
        ("cycleInterval 2", [START, (2, "loop", "TRUE")], [1]),
        ("cycleInterval 2 loop TRUE", [(3, "loop", "FALSE")], [0, 4]),
        ("cycleInterval 2 loop TRUE", [(3, "loop", "FALSE"), (3.5, "loop", "TRUE")], [0]),
        ("cycleInterval 2 loop TRUE", [(3, "stopTime", "now+2.5")], [0, 5.5]),
        ("cycleInterval 2 loop TRUE", [(3, "enabled", "FALSE"), (5, "enabled", "TRUE")], [0, 3, 5]),
        ("cycleInterval 2 enabled FALSE", [START, (2, "enabled", "TRUE")], [2, 3]),
        ("cycleInterval 2 enabled FALSE", [START, (4, "enabled", "TRUE")], []),
        ("cycleInterval 2", [(1, "loop", "TRUE"), (2.5, "loop", "FALSE")], [1, 4]),
        ("cycleInterval 0.001", [START], [1, 1.001]),
    ],
)
def test_when_a_timer_starts_and_stops(fields, sends, activity):
    expected = [(time, number % 2 == 0) for number, time in enumerate(activity)]
    assert timer(fields, *sends).sent("T.isActive", until=10) == expected


def test_a_loop_that_runs_at_load_is_phased_from_load():
    run = timer("loop TRUE cycleInterval 7")
    assert [run.at(time, "T.fraction_changed") for time in (0, 1.75, 7, 8.75)] == [0, 0.25, 1, 0.25]
    assert timer("loop TRUE cycleInterval 4 startTime -1 stopTime -2").value("T.fraction_changed") == 0.25
    assert timer("loop TRUE cycleInterval 4 startTime 1").value("T.fraction_changed") == 0.75


def test_cycle_boundaries_stay_exact_after_an_hour():
    run = timer("loop TRUE cycleInterval 0.1", listening=False)
    assert run.at(3600, "T.fraction_changed") == 1
    assert run.at(3600.05, "T.fraction_changed") == 0.5
    assert run.value("T.cycleTime") == stamp(3600)


def test_epoch_zero_counts_start_times_from_load():
    assert timer("startTime 2 stopTime 2.5", epoch=0).sent("T.isActive", until=5) == [(2, True), (2.5, False)]


def test_cycle_time_is_sent_at_the_start_of_each_cycle_and_not_at_the_end():
    run = timer("cycleInterval 2", (1, "startTime", "now"), (1, "loop", "TRUE"), (4, "loop", "FALSE"))
    assert run.sent("T.cycleTime", until=9) == [(1, stamp(1)), (3, stamp(3))]


@pytest.mark.parametrize(
    ("last", "time", "fraction"),
    [((9, "loop", "FALSE"), 5, 1), ((2, "stopTime", "now+1"), 3, 0.5), ((2, "enabled", "FALSE"), 2, 0.25)],
)
def test_final_events(last, time, fraction):
    run = timer("cycleInterval 4", START, last)
    assert run.sent("T.fraction_changed", until=10)[-1] == (time, fraction)
    assert run.value("T.time") == stamp(time)


def test_what_an_active_timer_ignores_is_neither_kept_nor_sent_on():
    run = timer("loop TRUE", (1, "startTime", "now"), (1, "cycleInterval", "5"), (1, "stopTime", "-1"))
    run.advance(2)
    assert not [name for name in run.order("T") if name.endswith(("Time_changed", "Interval_changed"))]
    assert (run.value("T.startTime"), run.value("T.cycleInterval"), run.value("T.stopTime")) == (0, 1, 0)


@pytest.mark.parametrize("order", [("stopTime", "startTime"), ("startTime", "stopTime")])
def test_a_stop_and_a_start_in_one_cascade_restart_it(order):
    routes = "".join(f"ROUTE S.touchTime TO T.{name}\n" for name in order)
    run = Run(f"DEF S TouchSensor {{ }} DEF T TimeSensor {{ cycleInterval 4 }} {routes}", Click(0, "S"), Click(1, "S"))
    assert run.at(2, "T.fraction_changed") == 0.25
    assert run.sent("T.isActive", until=9) == [(0, True), (1, False), (1, True), (5, False)]


def test_a_script_restarts_a_timer_at_its_end_without_drift():
    class Again(Code):
        def active(self, value, timestamp):
            if not value:
                self.emit("start", timestamp)

    run = Run(
        """DEF T TimeSensor { cycleInterval 0.5 } DEF S Script { eventIn SFBool active eventOut SFTime start }
        ROUTE T.isActive TO S.active ROUTE S.start TO T.startTime""",
        Send(0, "T.startTime", "now"),
        scripts={"S": Again},
    )
    assert run.at(100.25, "T.fraction_changed") == 0.5


def test_a_timer_that_switches_itself_off_and_on_does_not_hang():
    class Contrary(Code):
        def active(self, value, timestamp):
            self.emit("on", not value)

    run = Run(
        """DEF T TimeSensor { loop TRUE } DEF S Script { eventIn SFBool active eventOut SFBool on }
        ROUTE T.isActive TO S.active ROUTE S.on TO T.enabled""",
        scripts={"S": Contrary},
    )
    activity = [value for _, value in run.sent("T.isActive", until=0.1)]
    assert activity[:4] == [True, False, True, False]
    stamps = [event.timestamp for event in run.events if event.name == "isActive"]
    assert stamps == sorted(set(stamps))


def sound_world(tmp_path, fields):
    with wave.open(str(tmp_path / "beep.wav"), "wb") as file:
        file.setparams((2, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(4 * 16000))
    song = mido.MidiFile(ticks_per_beat=100)  # six beats, at the default of two a second
    song.add_track().extend([mido.Message("note_on", note=60), mido.Message("note_off", note=60, time=600)])
    song.save(tmp_path / "song.mid")
    (tmp_path / "noise.wav").write_bytes(b"RIFF" + bytes(range(40)))
    return write_world(tmp_path / "w.wrl", f"DEF S Sound {{ source DEF C AudioClip {{ {fields} }} }}")


@pytest.mark.parametrize(
    ("fields", "duration", "end", "faults"),
    [
        ('url "beep.wav"', 2, 3, []),
        ('url "beep.wav" pitch 4', 2, 1.5, []),
        ('url [ "absent.wav" "noise.wav" "song.mid" ]', 3, 4, []),
        ('url "absent.wav"', -1, 2, ["missing-file"]),
        ('url "noise.wav"', -1, 2, ["unusable-file"]),
    ],
)
def test_a_clip_plays_for_its_duration(tmp_path, fields, duration, end, faults):
    run = Run(sound_world(tmp_path, fields), Send(1, "C.startTime", "now"), Send(1.2, "C.pitch", "9"))
    assert run.sent("S.playing", until=9) == [(1, True), (end, False)]
    assert run.sent("C.duration_changed") == [(0, approx(duration))]
    assert codes(run.world) == faults


def test_a_new_url_gives_a_new_duration(tmp_path):
    run = Run(sound_world(tmp_path, 'url "beep.wav"'), Send(1, "C.url", "song.mid"))
    assert run.sent("C.duration_changed", until=2) == [(0, 2), (1, approx(3))]


@pytest.mark.parametrize(("speed", "positions"), [(1, [0, 0.5, 1.5, 2]), (2, [0, 1, 2, 2]), (-1, [2, 1.5, 0.5, 0])])
def test_a_movie_shows_the_frame_of_its_time(tmp_path, speed, positions):
    from PIL import Image

    frames = [Image.new("L", (2, 2), 60 * number) for number in range(4)]
    frames[0].save(tmp_path / "film.gif", save_all=True, append_images=frames[1:], duration=500)
    text = f'Shape {{ appearance Appearance {{ texture DEF M MovieTexture {{ url "film.gif" speed {speed} }} }} }}'
    run = Run(write_world(tmp_path / "w.wrl", text), Send(1, "M.startTime", "now"))
    assert run.value("M.duration_changed") == 2
    for time, position in zip((0, 1.5, 2.5, 9), positions, strict=True):
        run.advance(time)
        assert run.views.movie_times()[run.names.node("M")] == approx(position)
