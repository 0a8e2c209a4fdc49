"""Decides which files pictures go to and in which format, and writes them."""

import os
import re
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from vrmltool.common.diagnostics import CallError, quoted
from vrmltool.files.outputs import Output, Writer, open_stream
from vrmltool.files.writing import is_stream
from vrmltool.tools.render.files.animations import ANIMATIONS, FrameSequence
from vrmltool.tools.render.files.stills import SOFTWARE, STILLS, encoded

STDOUT = Path("-")
FORMATS = tuple(dict.fromkeys((*STILLS, *ANIMATIONS)))
OPAQUE_FORMATS = ("jpg", "jpeg", "mp4")
LONGEST_SIDE = {"jpg": 65500, "jpeg": 65500, "gif": 65535, "webp": 16383, "mp4": 16384}
COUNTER = re.compile(r"%(0\d)?d")
MARK_SEARCH_BYTES = 4096  # Our mark is within this many bytes of one end of a file.


def format_of(path: Path) -> str:
    form = path.suffix[1:].lower()
    if form not in FORMATS:
        raise CallError(f"{quoted(path.name)} must end in one of .{', .'.join(FORMATS)}, or in / if it is a folder")
    return form


def check_format(form: str, size: tuple[int, int], transparent: bool) -> None:
    if transparent and form in OPAQUE_FORMATS:
        raise CallError(f"{form} cannot hold a transparent background; png, webp, apng and gif can")
    if max(size) > LONGEST_SIDE.get(form, sys.maxsize):
        raise CallError(f"{form} cannot hold a picture with a side of more than {LONGEST_SIDE[form]:,} pixels")
    if form == "mp4" and not shutil.which("ffmpeg"):
        raise CallError("mp4 needs ffmpeg (apt-get install ffmpeg); gif, webp and apng do not")


@dataclass(frozen=True)
class Destination:
    path: Path
    form: str
    counted: bool = False  # Whether the user's name has %d or %04d in it, for the frame's number.
    chosen_in: Path | None = None  # The folder that the user named, if we chose the file's name.
    first_number: int = 0  # Frames are numbered from 0, and viewpoints from 1.

    @property
    def _is_stream(self) -> bool:
        return self.path == STDOUT or (self.chosen_in is None and is_stream(self.path))

    def is_animation(self, count: int) -> bool:
        return self.form not in STILLS or (self.form in ANIMATIONS and count > 1 and not self.counted)

    def outputs(self, count: int) -> list[Output]:
        """Return the files that `count` pictures need."""
        if self.is_animation(count) or (count == 1 and not self.counted):
            return [Output(self.path, self.chosen_in)]
        if self._is_stream:
            raise CallError("several pictures can go to stdout or a pipe only as one: --format gif, apng, webp or mp4")
        numbers = range(self.first_number, self.first_number + count)
        name = self.path.name
        counter = COUNTER.search(name) if self.counted else None
        if counter:
            before = name[: counter.start()]
            digits = int(counter[1] or 1)
            after = name[counter.end() :]
        else:
            before = f"{self.path.stem}-"
            digits = max(len(str(numbers[-1])), 4)
            after = self.path.suffix
        folder = None if self.counted else self.chosen_in or self.path.parent
        return [Output(self.path.with_name(f"{before}{number:0{digits}}{after}"), folder) for number in numbers]

    def write(self, sequence: FrameSequence, writer: Writer) -> None:
        outputs = self.outputs(sequence.count)
        if self.path == STDOUT:
            self._stream(sequence, sys.stdout.buffer)
        elif self._is_stream:
            with open_stream(self.path) as stream:
                self._stream(sequence, stream)
        elif self.is_animation(sequence.count):
            writer.check(outputs)
            with writer.writing(outputs[0]) as scratch:
                ANIMATIONS[self.form](scratch, sequence)
        else:
            writer.check(outputs)
            for output, data in zip(outputs, encoded(STILLS[self.form], sequence.images), strict=True):
                writer.write(output, data)

    def _stream(self, sequence: FrameSequence, stream: BinaryIO) -> None:
        if stream.isatty():
            raise CallError("a picture is not written to a terminal; redirect it, or name a file after -o")
        if self.is_animation(sequence.count):
            with tempfile.TemporaryDirectory() as folder:  # Some containers need seeking, which a stream cannot do.
                scratch = Path(folder, "film")
                ANIMATIONS[self.form](scratch, sequence)
                with scratch.open("rb") as file:
                    shutil.copyfileobj(file, stream)
        else:
            stream.writelines(map(STILLS[self.form], sequence.images))
        stream.flush()


def is_our_picture(path: Path) -> bool:
    """Whether the file has the mark that we put in every picture."""
    with path.open("rb") as file:
        start = file.read(MARK_SEARCH_BYTES)
        file.seek(max(file.seek(0, os.SEEK_END) - MARK_SEARCH_BYTES, 0))
        return SOFTWARE.encode() in start + file.read()
