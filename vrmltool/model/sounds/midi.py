"""Reads a MIDI file as one list of messages, each with its time in seconds."""

import io
from typing import Any, NamedTuple

LARGEST_MIDI = 500_000  # Each byte takes microseconds to read, and a symphony has fewer than this.
HEADER_MARK = b"MThd"
DEFAULT_BEAT = 0.5  # seconds
SEQUENTIAL_TRACKS = 2  # In a file of this type, each track starts when the one before it has ended.
DROP_FRAME_RATES = {29: 30000 / 1001}


class UnusableMidi(Exception):
    """The message finishes the sentence "The file ..."."""


class Song(NamedTuple):
    messages: list[tuple[float, Any]]  # mido's messages for a synthesiser, in the order of their times
    seconds: float  # the time at which the last track ends


def read_song(data: bytes) -> Song:
    """The data is a standard MIDI file, alone or in a RIFF wrapper. Raises UnusableMidi."""
    from mido import MidiFile  # type: ignore[import-untyped]

    start = max(data.find(HEADER_MARK), 0)
    if len(data) - start > LARGEST_MIDI:
        raise UnusableMidi(f"has more than {LARGEST_MIDI:,} bytes of MIDI")
    try:
        midi = MidiFile(file=io.BytesIO(data[start:]), clip=True)
        tick_seconds = _first_tick_seconds(midi.ticks_per_beat)
    except Exception:  # On a damaged file mido raises errors of many kinds.
        raise UnusableMidi("is damaged MIDI") from None

    messages = []
    seconds = 0.0
    last_tick = 0
    for tick, message in _merged_tracks(midi):
        seconds += (tick - last_tick) * tick_seconds
        last_tick = tick
        if message.type == "set_tempo" and midi.ticks_per_beat > 0:
            tick_seconds = message.tempo / 1e6 / midi.ticks_per_beat
        elif message.type == "sysex" or (not message.is_meta and hasattr(message, "channel")):
            messages.append((seconds, message))
    return Song(messages, seconds)


def _first_tick_seconds(division: int) -> float:
    """A negative division counts in frames of SMPTE time code, on which the tempo has no effect."""
    if division > 0:
        return DEFAULT_BEAT / division
    frame_rate = -(division >> 8)
    ticks_per_frame = division & 0xFF
    return 1 / (DROP_FRAME_RATES.get(frame_rate, frame_rate) * ticks_per_frame)


def _merged_tracks(midi: Any) -> list[tuple[int, Any]]:
    """Every message with its tick, counted from the start."""
    merged = []
    tick = 0
    for track in midi.tracks:
        if midi.type != SEQUENTIAL_TRACKS:
            tick = 0
        for message in track:
            tick += message.time
            merged.append((tick, message))
    return sorted(merged, key=lambda timed: timed[0])
