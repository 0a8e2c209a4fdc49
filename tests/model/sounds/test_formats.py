import io

import pytest
from pytest import approx

from tests.model.sounds.samples import held_note, riff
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
