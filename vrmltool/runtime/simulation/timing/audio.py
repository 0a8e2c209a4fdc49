"""Reads how long an AudioClip's file plays."""

import io

from vrmltool.common.diagnostics import quoted
from vrmltool.common.diagnostics.catalogue.reading import UNUSABLE_FILE
from vrmltool.language.scene import Node
from vrmltool.model.loading import World
from vrmltool.model.loading.url_targets import File, file_of, report_missing, targets

UNKNOWN = -1.0
MIDI_MARK = b"MThd"
LARGEST_MIDI = 500_000  # Each byte takes microseconds to read, and a symphony has fewer than this.


class AudioDurations:
    def __init__(self, world: World) -> None:
        self._world = world
        self._durations: dict[File, float] = {}

    def duration(self, clip: Node) -> float:
        """Return the length in seconds of the first URL that leads to a sound, or report why not and return -1."""
        tried = targets(self._world.files.resolver, clip)
        found: list[tuple[str, File]] = []
        for target in tried:
            if candidate := file_of(target):
                found.append((target.url, candidate))
        for _, file in found:
            if file not in self._durations:
                self._durations[file] = _measure(file)
            if self._durations[file] > 0:
                return self._durations[file]
        if found:
            message = f"{quoted(found[0][0])} is not a sound whose length can be read"
            self._world.sink.report(UNUSABLE_FILE, clip.place("url"), message)
        elif tried:
            report_missing(self._world.sink, clip.place("url"), tried)
        return UNKNOWN


def _measure(sound: File) -> float:
    try:
        with sound.open("rb") as file:
            is_midi = file.read(len(MIDI_MARK)) == MIDI_MARK
            size = file.seek(0, io.SEEK_END)
            file.seek(0)
            if is_midi:
                from mido import MidiFile  # type: ignore[import-untyped]

                return float(MidiFile(file=file, clip=True).length) if size <= LARGEST_MIDI else UNKNOWN
            from tinytag import TinyTag

            return TinyTag.get(file_obj=file, tags=False).duration or UNKNOWN
    except Exception:  # On a damaged file these readers raise errors of many kinds.
        return UNKNOWN
