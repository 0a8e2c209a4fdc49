"""Measures how long a sound plays."""

import io
import shutil
import subprocess

from vrmltool.model.snapshot.movies import ffmpeg_reading
from vrmltool.model.sounds.formats import FLAC, MIDI, PLAIN_WAV, SoundFormat
from vrmltool.model.sounds.midi import UnusableMidi, read_song

LONGEST_PLAY = 3600  # seconds; a few bytes can claim to be a sound of any length
SECONDS_TO_MEASURE = 60
COUNTED_RATE = 8000  # Samples are counted at this rate, whatever the sound's own.
COVER_PIXELS = 4096 * 4096  # ffmpeg looks into a picture that is attached to a sound.


def ffmpeg_reading_sound(sound_format: SoundFormat) -> list[str]:
    """The start of a command that reads a sound from its standard input, with no demuxer but that of its format."""
    reading = ffmpeg_reading(sound_format.demuxer, COVER_PIXELS)
    return [*reading, "-f", sound_format.demuxer, "-i", "cache:pipe:0", "-map", "0:a:0"]


def length_of(
    data: bytes, sound_format: SoundFormat, longest: float = LONGEST_PLAY, *, may_decode: bool = True
) -> float | None:
    """The length in seconds, or None if it cannot be read. Decoding stops a second after `longest`."""
    if sound_format == MIDI:
        try:
            return read_song(data).seconds or None
        except UnusableMidi:
            return None
    # The header of a compressed sound gives only an estimate, and a page plays the samples that are really there.
    if may_decode and sound_format not in (PLAIN_WAV, FLAC) and shutil.which("ffmpeg"):
        return _decoded_length(data, sound_format, longest + 1)
    return _stated_length(data)


def _decoded_length(data: bytes, sound_format: SoundFormat, longest: float) -> float | None:
    counting = ["-ac", "1", "-ar", str(COUNTED_RATE), "-fs", str(round(longest * COUNTED_RATE)), "-f", "u8", "pipe:1"]
    command = [*ffmpeg_reading_sound(sound_format), *counting]
    try:
        samples = subprocess.run(command, input=data, capture_output=True, timeout=SECONDS_TO_MEASURE).stdout
    except (OSError, subprocess.SubprocessError):
        return None
    return len(samples) / COUNTED_RATE or None


def _stated_length(data: bytes) -> float | None:
    from tinytag import TinyTag

    try:
        return TinyTag.get(file_obj=io.BytesIO(data), tags=False).duration or None
    except Exception:  # On a damaged file TinyTag raises errors of many kinds.
        return None
