"""Sounds of known pitch and length, in many formats."""

import io
import shutil
import struct
import subprocess

import mido
import numpy as np
import pytest

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
PITCH = 440


def tone(path, options, seconds=1, rate=22050):
    source = f"sine=frequency={PITCH}:duration={seconds}:sample_rate={rate}"
    subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", source, *options.split(), path], check=True)
    return path


def riff(form, chunk, data):
    return b"RIFF" + struct.pack("<I", len(data) + 12) + form + chunk + struct.pack("<I", len(data)) + data


def held_note(beats, tempo=500_000, ticks_per_beat=100, is_released=True):
    """A MIDI file of the A above middle C, on an instrument that never dies away."""
    song = mido.MidiFile(ticks_per_beat=ticks_per_beat)
    song.add_track().append(mido.MetaMessage("set_tempo", tempo=tempo))
    end = mido.Message("note_off", note=69) if is_released else mido.MetaMessage("end_of_track")
    notes = [mido.Message("program_change", program=79), mido.Message("note_on", note=69), end.copy(time=beats * 100)]
    song.add_track().extend(notes)
    data = io.BytesIO()
    song.save(file=data)
    return data.getvalue()


def amiga_sample():
    samples = (100 * np.sin(2 * np.pi * PITCH * np.arange(8000) / 8000)).astype(np.int8).tobytes()
    header = b"VHDR" + struct.pack(">4IHBBI", 20, len(samples), 0, 0, 8000, 1, 0, 65536)
    chunks = b"8SVX" + header + b"BODY" + struct.pack(">I", len(samples)) + samples
    return b"FORM" + struct.pack(">I", len(chunks)) + chunks


def tracker_module():
    """One pattern of 64 rows, each of 0.12 seconds. Its note loops 32 samples, at 3546895 / 254 a second: 436 Hz."""
    cycle = (100 * np.sin(2 * np.pi * np.arange(32) / 32)).astype(np.int8).tobytes()
    instruments = bytes(22) + struct.pack(">HBBHH", 32, 0, 64, 16, 16) + bytes(30 * 30)
    pattern = struct.pack(">HH", 254, 0x1000).ljust(1024, b"\0")
    return bytes(20) + instruments + b"\1\x7f" + bytes(128) + b"M.K." + pattern + cycle * 2


def pitch_of(samples, rate):
    spectrum = np.abs(np.fft.rfft(samples - samples.mean()))
    return spectrum.argmax() * rate / len(samples)
