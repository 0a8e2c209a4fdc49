import io
import struct

import pytest
from pytest import approx

from tests.model.sounds.samples import held_note, needs_ffmpeg, riff
from vrmltool.model.sounds.formats import MIDI, sound_format_of
from vrmltool.model.sounds.lengths import length_of

# At 128 kilobits and 48,000 samples a second, a frame has 128 bytes in layer 1, and 384 in the others.
LAYER_1 = b"\xff\xff\x44\xc0".ljust(128, b"\0") * 3
LAYER_2 = b"\xff\xfd\x84\xc0".ljust(384, b"\0") * 3
LAYER_3 = b"\xff\xfb\x94\xc0".ljust(384, b"\0") * 3
TAG = b"ID3\3\0\0\0\0\1\2" + b"x" * 130


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (LAYER_1, "MP1"),
        (LAYER_2, "MP2"),
        (LAYER_3, "MP3"),
        (TAG + LAYER_2, "MP2"),
        (TAG + LAYER_3, "MP3"),
        (bytes(700) + LAYER_2, "MP2"),
        (bytes(700) + LAYER_3, "padded MP3"),
        (riff(b"RMID", b"data", held_note(1)), "MIDI"),
        (b"\xff\xfe" + "A private letter. ".encode("utf-16-le") * 200, None),
        (b"x" * 1080 + b"M.K. wrote this", None),
        (b"rtsp://example.org/a.rm\n", None),
        (b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\na.mp3\n", None),
        (b'<ASX version="3.0"><ENTRY><REF HREF="a.wma"/></ENTRY></ASX>', None),
        (b"ffconcat version 1.0\nfile a.wav\n", None),
        (b"", None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_sound_is_known_by_its_bytes_and_a_playlist_is_none(data, name):
    found = sound_format_of(io.BytesIO(data))
    assert (found and found.name) == name


@pytest.mark.parametrize(
    ("data", "seconds"),
    [
        (held_note(6), 3),
        (held_note(6, tempo=250_000), 1.5),
        (riff(b"RMID", b"data", held_note(6)), 3),
        (held_note(6, tempo=250_000, ticks_per_beat=-25 * 256 + 40), 0.6),  # 25 frames a second, of 40 ticks each
        (held_note(6)[:-9], None),
        (held_note(6, ticks_per_beat=0), None),
    ],
    ids=["plain", "tempo", "RIFF", "SMPTE", "cut", "no division"],
)
def test_the_length_of_midi(data, seconds):
    assert length_of(data, MIDI) == approx(seconds)


# ffmpeg cannot write the formats below. Each module has one empty pattern, of 64 rows that last 0.12 seconds each.
def impulse_tracker_module():
    header = struct.pack("<8H6B", 2, 0, 0, 1, 0x214, 0x214, 1, 0, 128, 48, 6, 125, 128, 0).ljust(32, b"\0")
    pattern = struct.pack("<HHI", 64, 64, 0) + bytes(64)
    return b"IMPM" + bytes(28) + header + b"\x20" * 64 + b"\x40" * 64 + b"\0\xff" + struct.pack("<I", 198) + pattern


def scream_tracker_module():
    header = struct.pack("<6H4s4B", 2, 0, 1, 0, 0x1320, 2, b"SCRM", 64, 6, 125, 48).ljust(32, b"\0")
    start = bytes(28) + b"\x1a\x10\0\0" + header + b"\0\1".ljust(32, b"\xff") + b"\0\xff" + struct.pack("<H", 7)
    return start.ljust(7 * 16, b"\0") + struct.pack("<H", 66) + bytes(64)


def fast_tracker_module():
    header = struct.pack("<HI8H", 0x104, 276, 1, 0, 2, 1, 0, 1, 6, 125) + bytes(256)
    return b"Extended Module: " + b" " * 20 + b"\x1a" + b" " * 20 + header + struct.pack("<IBHH", 9, 0, 64, 0)


def true_speech():
    """100 blocks of 32 bytes, each for 240 samples."""
    header = b"fmt " + struct.pack("<IHHIIHH", 16, 0x22, 1, 8000, 1067, 32, 1)
    return riff(b"WAVE" + header, b"data", bytes(3200))


def real_audio_3():
    """100 blocks of 20 bytes, each for 160 samples."""
    return b".ra\xfd" + struct.pack(">HH8xHI4x", 3, 18, 60000, 2000) + bytes(2000)


@needs_ffmpeg
@pytest.mark.parametrize(
    ("data", "name", "seconds"),
    [
        (impulse_tracker_module(), "IT", 7.68),
        (scream_tracker_module(), "S3M", 7.68),
        (fast_tracker_module(), "XM", 7.68),
        (true_speech(), "compressed WAV", 3),
        (real_audio_3(), "RealAudio", 2),
        (LAYER_1 * 50, "MP1", 150 * 384 / 48000),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_length_of_a_sound_is_that_of_its_samples(data, name, seconds):
    found = sound_format_of(io.BytesIO(data))
    assert found.name == name
    assert length_of(data, found) == approx(seconds, abs=0.11)  # A module's notes get a tenth of a second to ring out.
