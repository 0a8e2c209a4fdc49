import base64
import io
import subprocess
import wave
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from tests.chromium import web_server
from tests.model.sounds.samples import (
    PITCH,
    amiga_sample,
    held_note,
    needs_ffmpeg,
    pitch_of,
    riff,
    tone,
    tracker_module,
)
from tests.support import vrml, write_world
from tests.web.support import Visit, eventually, listed, publish
from vrmltool.common.limits import Limits
from vrmltool.model.sounds.formats import sound_format_of
from vrmltool.model.sounds.lengths import length_of
from vrmltool.web import media

pytestmark = needs_ffmpeg
no_synthesiser = media.why_unplayable(media.Format("MIDI", ()))
needs_synthesiser = pytest.mark.skipif(bool(no_synthesiser), reason=str(no_synthesiser))


def played(path):
    return media.converted(path, media.format_of(path).played_as, Limits())


def heard(wav):
    """The length, the pitch and the peak."""
    with wave.open(io.BytesIO(wav)) as sound:
        samples = np.frombuffer(sound.readframes(sound.getnframes()), np.int16)[:: sound.getnchannels()] / 32768
        rate = sound.getframerate()
    return len(samples) / rate, pitch_of(samples, rate), np.abs(samples).max()


def check_tone(path, name, seconds):
    assert media.format_of(path).name == name
    length, pitch, peak = heard(played(path))
    assert length == approx(seconds, abs=0.11)  # An encoder fills its last frame, and a module's notes ring out.
    assert pitch == approx(PITCH, rel=0.015)
    assert peak > 0.05
    data = path.read_bytes()
    assert length_of(data, sound_format_of(io.BytesIO(data))) == approx(length, abs=0.001)


# ffmpeg takes a tenth of a second to start, so only the first few run every time.
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("MP2", "-f mp2"),
        ("Ogg", "-c:a libvorbis -f ogg"),
        ("RealAudio", "-c:a real_144 -ar 8000 -f rm"),
        *(
            pytest.param(name, options, marks=pytest.mark.thorough)
            for name, options in [
                ("AAC", "-f adts"),
                ("AIFF", "-f aiff"),
                ("AU", "-c:a pcm_mulaw -f au"),
                ("AVI", "-c:a pcm_u8 -f avi"),
                ("M4A", "-f mp4"),
                ("MPEG", "-f mpeg"),
                ("VOC", "-f voc"),
                ("WMA", "-c:a wmav2 -f asf"),
                ("WebM", "-f webm"),
                ("compressed WAV", "-c:a adpcm_ms -f wav"),
                ("compressed WAV", "-c:a libgsm_ms -ar 8000 -f wav"),
                ("compressed WAV", "-c:a libmp3lame -f wav"),
                ("compressed WAV", "-c:a mp2 -f wav"),
            ]
        ),
    ],
)
def test_a_short_sound_becomes_a_wav_as_long_as_the_simulation_takes_it_to_be(tmp_path, name, options):
    check_tone(tone(tmp_path / "sound", options), name, 1)


@pytest.mark.parametrize(("name", "make", "seconds"), [("8SVX", amiga_sample, 1), ("MOD", tracker_module, 7.68)])
def test_the_sounds_of_the_amiga(tmp_path, name, make, seconds):
    (tmp_path / "sound").write_bytes(make())
    check_tone(tmp_path / "sound", name, seconds)


@pytest.mark.thorough
@pytest.mark.parametrize("wrap", [lambda data: bytes(900) + data, lambda data: riff(b"RMP3", b"data", data)])
def test_mp3_that_does_not_start_with_a_frame(tmp_path, wrap):
    path = tone(tmp_path / "sound", "-id3v2_version 0 -write_xing 0 -f mp3")
    path.write_bytes(wrap(path.read_bytes()))
    assert heard(played(path))[:2] == (approx(1, abs=0.11), approx(PITCH, abs=2))


@pytest.mark.thorough
@pytest.mark.parametrize("options", ["-c:v rv10 -c:a ac3 -f rm", "-f asf", "-f mov", "-f avi", "-f mpeg", "-f ogv"])
def test_a_movie_with_a_sound_track_stays_a_movie(tmp_path, options):
    path = tone(tmp_path / "movie", f"-f lavfi -i color=size=32x32:duration=0.4 {options}", 0.4, 44100)
    assert b"V_VP8" in played(path)


def test_a_long_sound_becomes_a_small_mp3_of_the_same_length_and_always_the_same_bytes(tmp_path):
    path = tone(tmp_path / "long.au", "", seconds=31, rate=8000)
    assert media.format_of(path).played_as == ".mp3"
    mp3 = played(path)
    assert mp3 == played(path)
    assert mp3[mp3.index(b"Xing") + 120 :].startswith(b"Lavc")  # Firefox leaves the padding on otherwise.
    assert len(mp3) < path.stat().st_size / 5
    (tmp_path / "long.mp3").write_bytes(mp3)
    decoding = ["ffmpeg", "-v", "error", "-i", tmp_path / "long.mp3", "-f", "u8", "-"]
    assert len(subprocess.run(decoding, capture_output=True, check=True).stdout) == 31 * 8000


def test_a_playlist_behind_the_signature_of_a_sound_leads_nowhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tone(Path("private.wav"), "")
    Path("list").write_bytes(b".snd\nffconcat version 1.0\nfile private.wav\n")
    with pytest.raises(media.NotConverted, match="is AU that ffmpeg cannot decode"):
        played(Path("list"))


@needs_synthesiser
def test_midi_has_its_own_length_although_a_note_never_ends(tmp_path):
    (tmp_path / "song").write_bytes(riff(b"RMID", b"data", held_note(3, is_released=False)))
    wav = played(tmp_path / "song")
    length, pitch, peak = heard(wav)
    assert (length, pitch) == (1.5, approx(PITCH, rel=0.015))
    assert 0.3 < peak < 0.9
    assert wav == played(tmp_path / "song")


@pytest.mark.parametrize(
    ("data", "cause"),
    [(held_note(7300), "more than 60 minutes"), (held_note(0), "no length"), (b"MThd\0\0\0\6", "damaged MIDI")],
    ids=["long", "empty", "cut"],
)
def test_midi_that_cannot_be_played_is_refused(tmp_path, data, cause):
    (tmp_path / "song").write_bytes(data)
    with pytest.raises(media.NotConverted, match=cause):
        played(tmp_path / "song")


@needs_synthesiser
def test_midi_plays_once_the_synthesiser_is_installed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("archive").mkdir()
    write_world(Path("archive/a.wrl"), 'Sound { source AudioClip { url "song.mid" } }')
    Path("archive/song.mid").write_bytes(held_note(2))
    with monkeypatch.context() as patch:
        patch.setenv("VRML_SOUNDFONT", "absent.sf2")
        assert "playing MIDI needs FluidSynth" in publish("archive", "site").stderr
    assert publish("archive", "site").exit_code == 0
    assert heard(Path("site", listed("a.wrl.html")["files"]["song.mid"]).read_bytes())[0] == 1


def test_without_ffmpeg_an_ogg_sound_plays_as_it_is(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("archive").mkdir()
    write_world(Path("archive/a.wrl"), 'Sound { source AudioClip { url "bell.ogg" } }')
    ogg = tone(Path("archive/bell.ogg"), "").read_bytes()
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    assert "bell.ogg may not play in every browser: converting Ogg needs ffmpeg" in publish("archive", "site").stderr
    assert Path("site", listed("a.wrl.html")["files"]["bell.ogg"]).read_bytes() == ogg


def test_a_data_url_is_measured_without_starting_ffmpeg(tmp_path, monkeypatch):
    ogg = base64.b64encode(tone(tmp_path / "bell.ogg", "").read_bytes()).decode()
    write_world(tmp_path / "a.wrl", f'Sound {{ source AudioClip {{ url "data:audio/ogg;base64,{ogg}" }} }}')
    monkeypatch.setattr("subprocess.run", lambda *_, **__: pytest.fail("a program was started"))
    assert vrml("trace", tmp_path / "a.wrl").stdout.split("duration_changed")[1].split()[0] == "1"


def test_a_link_to_a_sound_opens_the_form_that_browsers_play(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("archive").mkdir()
    write_world(Path("archive/a.wrl"), 'Anchor { url "bell.au" children Shape { geometry Box { } } }')
    tone(Path("archive/bell.au"), "")
    publish("archive", "site")
    assert heard(Path("site", listed("a.wrl.html")["links"]["bell.au"]).read_bytes())[0] == 1


# The peak of what leaves an AudioClip, and the strongest frequency in it.
LISTEN = """
  const context = browser.getAudioContext();
  window.analyser ??= new AnalyserNode(context, { fftSize: 8192, smoothingTimeConstant: 0 });
  node("Clip").getValue().getAudioSource().connect(window.analyser);
  const samples = new Float32Array(8192), spectrum = new Float32Array(4096);
  window.analyser.getFloatTimeDomainData(samples);
  window.analyser.getFloatFrequencyData(spectrum);
  [Math.max(...samples), (spectrum.indexOf(Math.max(...spectrum)) * context.sampleRate) / 8192]
"""


@pytest.mark.thorough
@needs_synthesiser
@pytest.mark.parametrize(("url", "seconds"), [("tone.mp2", 0.96), ("short.mid", 2), ("long.mid", 32)])
def test_a_page_plays_the_sound_at_its_pitch_and_length(browser, tmp_path, url, seconds):
    archive = tmp_path / "archive"
    archive.mkdir()
    if url.endswith(".mid"):
        (archive / url).write_bytes(held_note(2 * seconds))
    else:
        tone(archive / url, "", 0.94, 48000)  # This fills 40 frames of 1152 samples.
    clip = f'DEF Clip AudioClip {{ url "{url}" loop TRUE }}'
    write_world(archive / "a.wrl", f"Shape {{ geometry Box {{ }} }} Sound {{ maxFront 99 maxBack 99 source {clip} }}")
    publish(archive, tmp_path / "site")
    with web_server(tmp_path / "site") as server, Visit(browser, f"{server.url}/a.wrl.html").ready() as visit:
        visit.click()

        def is_heard():
            peak, pitch = visit.ask(LISTEN)
            return peak > 0.05 and pitch == approx(PITCH, abs=8)

        eventually(is_heard, "the tone")
        assert visit.ask("node('Clip').getValue()._duration_changed.getValue()") == approx(seconds, abs=0.001)
