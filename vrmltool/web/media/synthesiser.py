"""Plays a MIDI song into samples with FluidSynth."""

import io
import os
import sys
import tempfile
import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vrmltool.model.sounds.midi import DEFAULT_BEAT, Song
from vrmltool.web.media.programs import NotConverted, run_converter

SOUNDFONT_VARIABLE = "VRML_SOUNDFONT"
# The General MIDI instruments of Debian and Ubuntu, of Fedora and Arch, and those that come with macOS and Windows.
SYSTEM_SOUNDFONTS = (
    "/usr/share/sounds/sf2/default-GM.sf2",
    "/usr/share/sounds/sf3/default-GM.sf3",
    "/usr/share/soundfonts/default.sf2",
    "/System/Library/Components/CoreAudio.component/Contents/Resources/gs_instruments.dls",
    "${SYSTEMROOT}/System32/drivers/gm.dls",
)
INSTALL_COMMANDS = {"darwin": "brew install fluid-synth", "win32": "choco install fluidsynth"}
INSTALL_COMMAND = INSTALL_COMMANDS.get(sys.platform, "apt-get install fluidsynth timgm6mb-soundfont")

SAMPLE_RATE = 22050  # Most samples of the period's instruments have no higher rate.
CHANNELS = 2
VOICES = 96  # The period's sound cards had 32 or 64. The number bounds the work for each second of a song.
TICKS_PER_SECOND = 1000
MIDI_CHANNELS = 16
ALL_SOUND_OFF = 120
PEAK = 0.8 * 32767  # An MP3 overshoots its input a little.
SILENCE = 4  # FluidSynth's dither stays below this.
MOST_GAIN = 20
FADE_SAMPLES = SAMPLE_RATE // 200


def find_soundfont() -> Path | None:
    named = os.environ.get(SOUNDFONT_VARIABLE)
    for name in [named] if named else map(os.path.expandvars, SYSTEM_SOUNDFONTS):
        if Path(name).is_file():
            return Path(name).resolve()
    return None


def synthesised(song: Song) -> bytes:
    """A WAV that is exactly as long as the song, so that a loop keeps its beat. Raises NotConverted."""
    samples = np.zeros((round(song.seconds * SAMPLE_RATE), CHANNELS), np.int16)
    played = _played(song)[: len(samples)]
    samples[: len(played)] = played

    # FluidSynth leaves room for a whole orchestra, so most songs would be far quieter than a world's other sounds.
    peak = max(int(samples.max(initial=0)), -int(samples.min(initial=0)))
    if peak > SILENCE:
        np.multiply(samples, min(PEAK / peak, MOST_GAIN), out=samples, casting="unsafe")
    elif any(message.type == "note_on" and message.velocity for _, message in song.messages):
        raise NotConverted(f"makes no sound with the instruments of {Path(find_soundfont() or '').name}")

    # A note that still rings at the end would stop with a click.
    ending = samples[-FADE_SAMPLES:]
    np.multiply(ending, np.linspace(1, 0, len(ending))[:, np.newaxis], out=ending, casting="unsafe")

    result = io.BytesIO()
    with wave.open(result, "wb") as sound:
        sound.setparams((CHANNELS, samples.itemsize, SAMPLE_RATE, len(samples), "NONE", ""))
        sound.writeframes(samples.tobytes())
    return result.getvalue()


def _played(song: Song) -> NDArray[np.int16]:
    with tempfile.TemporaryDirectory() as folder:
        score, result, settings = Path(folder, "song.mid"), Path(folder, "song.raw"), Path(folder, "settings")
        _write_score(song, score)
        settings.touch()  # An empty file takes the place of the user's own settings.
        options = ["--no-midi-in", "--no-shell", "-f", str(settings), "-o", f"synth.polyphony={VOICES}"]
        output = ["-r", str(SAMPLE_RATE), "-T", "raw", "-O", "s16", "-F", str(result)]
        run_converter(["fluidsynth", *options, *output, str(find_soundfont()), str(score)])
        if not result.exists():
            raise NotConverted("could not be converted by fluidsynth")
        return np.fromfile(result, np.int16).reshape(-1, CHANNELS)


def _write_score(song: Song, path: Path) -> None:
    """Write the song as one track in a fixed tempo.

    FluidSynth then parses no untrusted bytes and agrees with us on every time. It plays until the last note has died
    away, so the track ends by silencing every channel.
    """
    import mido  # type: ignore[import-untyped]

    ending = [
        (song.seconds, mido.Message("control_change", channel=channel, control=ALL_SOUND_OFF))
        for channel in range(MIDI_CHANNELS)
    ]
    score = mido.MidiFile(type=0, ticks_per_beat=round(TICKS_PER_SECOND * DEFAULT_BEAT))
    track = score.add_track()
    last_tick = 0
    for seconds, message in [*song.messages, *ending]:
        tick = round(seconds * TICKS_PER_SECOND)
        track.append(message.copy(time=tick - last_tick))
        last_tick = tick
    score.save(path)
