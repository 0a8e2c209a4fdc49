"""Reads the frames of a MovieTexture: an animated image through Pillow, or a video through ffmpeg."""

import itertools
import shutil
import subprocess
import tempfile
import weakref
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageSequence

from vrmltool.model.loading.url_targets import File
from vrmltool.model.snapshot.images import DamagedImage, Pixels, UnusableImage, decoding, pixels_of, texture_mode

UNTIMED_FRAME = 0.1  # Browsers showed a GIF frame that has no delay for this many seconds.
FRAMES_AT_THE_LIMIT = 16  # An animated image is decoded whole for its delays, so it may have this many of the largest.
INDEXING_SECONDS = 30
FIRST_VIDEO = ("-i", "cache:pipe:0", "-map", "0:v:0")
# With the same rate for input and output, ffmpeg ignores the file's times and neither drops nor repeats a frame. The
# options that say so directly differ by version: -fps_mode came with 5.1, and -vsync went with 9.
EVEN_RATE = ("-r", "1")

VIDEO_FORMATS = "mpeg,mpegvideo,mpegts,avi,mov,matroska,ogg"


def ffmpeg_reading(formats: str, most_pixels: int) -> list[str]:
    """The start of a command in which ffmpeg gets a file's bytes on its standard input, and never a name.

    ffmpeg can open nothing else, whatever the file says, as long as `formats` has no playlist or other format that
    names files. The protocol `cache` lets ffmpeg seek in its input.
    """
    allowed = ["-protocol_whitelist", "cache,pipe", "-format_whitelist", formats, "-read_ahead_limit", "-1"]
    return ["ffmpeg", "-v", "quiet", *allowed, "-max_pixels", str(min(most_pixels, 2**31 - 1))]


class Movie:
    size: tuple[int, int]
    starts: list[float]  # When each frame starts, in seconds.
    duration: float
    is_damaged = False  # A damaged movie ends with its last whole frame.

    def index_at(self, seconds: float) -> int:
        return max(bisect_right(self.starts, seconds + 1e-6) - 1, 0)

    def frame(self, index: int) -> Pixels:
        raise NotImplementedError


class AnimatedImage(Movie):
    """A still image is a movie of one frame.

    All frames have the same components. Pillow gives a GIF's later frames in colour whatever their palette,
    so the movie is grey if its first palette is, and no frame has a pixel of colour.
    """

    def __init__(self, image: Image.Image, most_pixels: int) -> None:
        self._image = image
        self.size = image.size
        weakref.finalize(self, image.close)
        delays: list[float] = []
        try:
            with decoding():
                self._mode = texture_mode(image)
                for frame in ImageSequence.Iterator(image):
                    if frame.width * frame.height * max((len(delays) + 1) / FRAMES_AT_THE_LIMIT, 1) > most_pixels:
                        raise UnusableImage("has too many or too large frames; --limit pixels=N allows more")
                    frame.load()
                    if delays and self._mode[0] == "L" and _has_colour(frame):
                        self._mode = self._mode.replace("L", "RGB")
                    delays.append(frame.info.get("duration", 0) / 1000 or UNTIMED_FRAME)
        except DamagedImage:
            if not delays:
                raise
            self.is_damaged = True
        *self.starts, self.duration = itertools.accumulate(delays, initial=0.0)

    def frame(self, index: int) -> Pixels:
        with decoding():
            self._image.seek(index)
        return pixels_of(self._image, self._mode)


def _has_colour(frame: Image.Image) -> bool:
    pixels = np.asarray(frame.convert("RGB"))
    return bool((pixels[:, :, 1:] != pixels[:, :, :1]).any())


class Video(Movie):
    """A video, which is decoded in order, one frame at a time. Going back starts again from the first."""

    def __init__(self, file: File, most_pixels: int) -> None:
        if not shutil.which("ffmpeg"):
            raise UnusableImage("is not an image, and reading a video needs ffmpeg, which is not installed")
        self._file = file
        self._command = ffmpeg_reading(VIDEO_FORMATS, most_pixels)
        self._decoder: subprocess.Popen[bytes] | None = None
        self._stop: Callable[[], object] = lambda: None
        self._next = 0
        self._last = b""
        self._read_index()

    def _read_index(self) -> None:
        try:
            with _as_input(self._file) as file:
                command = [*self._command, *FIRST_VIDEO, "-c", "copy", "-f", "framecrc", "pipe:1"]
                listed = subprocess.run(command, stdin=file, capture_output=True, timeout=INDEXING_SECONDS, check=False)
            lines = listed.stdout.decode("ascii", "replace").splitlines()
            headers = dict(line.split(": ", 1) for line in lines if line.startswith("#") and ": " in line)
            ticks = [int(line.split(",")[3]) for line in lines if not line.startswith("#")]
            width, height = map(int, headers["#dimensions 0"].split("x"))
            self.duration = float(sum(ticks) * Fraction(headers["#tb 0"]))
            if min(width, height, self.duration) <= 0:
                raise ValueError
        except (OSError, subprocess.TimeoutExpired, LookupError, ValueError, ZeroDivisionError):
            raise UnusableImage("is neither an image nor a video that can be read") from None
        self.size = (width, height)
        self.starts = [self.duration * index / len(ticks) for index in range(len(ticks))]

    def frame(self, index: int) -> Pixels:
        width, height = self.size
        if self._decoder is None or index < self._next - 1:
            self._start()
        assert self._decoder and self._decoder.stdout
        while self._next <= index:
            self._next += 1
            data = self._decoder.stdout.read(width * height * 3)
            if len(data) == width * height * 3:
                self._last = data  # After damage, the last good frame stays.
        if not self._last:
            raise UnusableImage("is a video of which ffmpeg decodes no frame")
        return np.frombuffer(self._last, np.uint8).reshape(height, width, 3)[::-1]

    def _start(self) -> None:
        self._stop()
        output = [*EVEN_RATE, "-s", "{}x{}".format(*self.size), "-pix_fmt", "rgb24", "-f", "rawvideo", "pipe:1"]
        with _as_input(self._file) as file:
            command = [*self._command, *EVEN_RATE, *FIRST_VIDEO, *output]
            self._decoder = subprocess.Popen(command, stdin=file, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self._stop = weakref.finalize(self, _end, self._decoder)
        self._next = 0
        self._last = b""


@contextmanager
def _as_input(file: File) -> Iterator[IO[bytes]]:
    """Open the file in a way that another process can inherit."""
    with file.open("rb") as stream:
        if isinstance(file, Path):
            yield stream
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            yield copy


def _end(process: "subprocess.Popen[bytes]") -> None:
    with process:
        process.kill()
