"""Writes animations that loop, a frame at a time.

Pillow's own writers keep every frame in memory. So each frame is compressed alone, and the containers are made here.
"""

import itertools
import struct
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import putchunk

from vrmltool.tools.render.files.stills import SOFTWARE, XMP, Encoder, as_png, as_webp, encoded

GIF_TRANSPARENT = 255  # The palette entry for transparent pixels.
SHORTEST_GIF_DELAY = 2  # In hundredths of a second. Viewers slow any shorter delay down to 10.
LONGEST_DELAY = 0xFFFF
PNG_SIGNATURE_BYTES = 8


@dataclass(frozen=True)
class FrameSequence:
    """Pictures that are produced on demand, and what a container must know about them in advance."""

    images: Iterable[Image.Image]
    count: int
    size: tuple[int, int]
    fps: float

    def timed(self, encode: Encoder, per_second: int, least: int = 1) -> Iterator[tuple[bytes, int]]:
        """Yield each encoded frame with its delay in whole ticks, rounded so that the error does not add up."""
        for index, frame in enumerate(encoded(encode, self.images)):
            ticks_per_frame = min(per_second / self.fps, LONGEST_DELAY)
            start = round(index * ticks_per_frame)
            end = round((index + 1) * ticks_per_frame)
            yield frame, min(max(end - start, least), LONGEST_DELAY)


def write_gif(path: Path, sequence: FrameSequence) -> None:
    with path.open("wb") as file:
        file.write(b"GIF89a" + struct.pack("<HHBBB", *sequence.size, 0x70, 0, 0))
        file.write(b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0" + b"!\xfe%c%b\0" % (len(SOFTWARE), SOFTWARE.encode()))
        for frame, delay in sequence.timed(_gif_frame, 100, SHORTEST_GIF_DELAY):
            file.write(frame[:4] + struct.pack("<H", delay) + frame[6:])
        file.write(b";")


def _gif_frame(image: Image.Image) -> bytes:
    """Encode one frame. It starts with a graphic control extension, whose delay the caller fills in."""
    from PIL import GifImagePlugin

    indexed = _indexed(image)
    settings = {"disposal": 1}
    if image.mode == "RGBA":
        indexed.putpalette(bytes(indexed.getpalette() or ()).ljust(768, b"\0"))
        indexed.paste(GIF_TRANSPARENT, mask=image.getchannel("A").point([255] * 128 + [0] * 128))
        settings = {"disposal": 2, "transparency": GIF_TRANSPARENT}
    return b"".join(GifImagePlugin.getdata(indexed, (0, 0), include_color_table=True, duration=10, **settings))


def _indexed(image: Image.Image) -> Image.Image:
    """Quantise to a palette, weighting colours by the root of their area so that a sky does not take nearly all."""
    packed = np.asarray(image.convert("RGB").convert("RGBX")).view(np.uint32)[:, :, 0]
    colours, areas = np.unique(packed, return_counts=True)
    channels = colours.view(np.uint8).reshape(-1, 4)[:, :3]
    weights = np.sqrt(areas).astype(int)
    sample = Image.fromarray(channels.repeat(weights, axis=0)[None]).quantize(GIF_TRANSPARENT)
    entries = np.asarray(sample)[0, weights.cumsum() - 1]
    palette = np.array(sample.getpalette(), np.uint8).reshape(-1, 3)
    palette[entries[areas.argmax()]] = channels[areas.argmax()]  # A plain background must not flicker.
    indexed = Image.fromarray(entries[colours.searchsorted(packed)])
    indexed.putpalette(palette.tobytes())
    return indexed


def write_apng(path: Path, sequence: FrameSequence) -> None:
    numbers = itertools.count()
    with path.open("wb") as file:
        for index, (png, delay) in enumerate(sequence.timed(as_png, 1000)):
            head, pixels = _split_png(png)
            if index == 0:
                file.write(head)
                putchunk(file, b"acTL", struct.pack(">II", sequence.count, 0))
            putchunk(file, b"fcTL", struct.pack(">5I2H2B", next(numbers), *sequence.size, 0, 0, delay, 1000, 0, 0))
            if index == 0:
                putchunk(file, b"IDAT", pixels)
            else:
                putchunk(file, b"fdAT", struct.pack(">I", next(numbers)), pixels)
        putchunk(file, b"IEND")


def _split_png(png: bytes) -> tuple[bytes, bytes]:
    """Return all that comes before the IDAT chunks of a PNG file, and the data of those chunks joined."""
    at = PNG_SIGNATURE_BYTES
    spans = []
    while at < len(png):
        length, kind = struct.unpack_from(">I4s", png, at)
        if kind == b"IDAT":
            spans.append(slice(at + 8, at + 8 + length))
        at += 12 + length
    return png[: spans[0].start - 8], b"".join(png[span] for span in spans)


def write_webp(path: Path, sequence: FrameSequence) -> None:
    """Write a lossless animated WebP file. The flags 0x16 declare alpha, XMP and animation."""
    size = b"".join((side - 1).to_bytes(3, "little") for side in sequence.size)
    with path.open("wb") as file:
        file.write(b"RIFF\0\0\0\0WEBP")
        file.write(_riff_chunk(b"VP8X", b"\x16\0\0\0" + size) + _riff_chunk(b"ANIM", bytes(6)))
        for webp, delay in sequence.timed(as_webp, 1000):
            start = webp.index(b"VP8L", 30)  # The search starts past the VP8X chunk.
            pixels_length = int.from_bytes(webp[start + 4 : start + 8], "little")
            pixels = webp[start + 8 : start + 8 + pixels_length]
            head = bytes(6) + size + delay.to_bytes(3, "little") + b"\x02"  # The frame is at 0, 0 and is not blended.
            file.write(_riff_chunk(b"ANMF", head + _riff_chunk(b"VP8L", pixels)))
            if file.tell() >= 2**32 - 1024:
                raise OSError("a WebP file holds 4 GB at most")
        file.write(_riff_chunk(b"XMP ", XMP))
        length = file.tell() - 8
        file.seek(4)
        file.write(struct.pack("<I", length))


def _riff_chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack("<4sI", kind, len(data)) + data + bytes(len(data) % 2)


def write_mp4(path: Path, sequence: FrameSequence) -> None:
    command = ["ffmpeg", "-v", "error", "-y", "-f", "rawvideo", "-pix_fmt", "rgb24"]
    command += ["-s", "{}x{}".format(*sequence.size), "-framerate", repr(sequence.fps), "-i", "pipe:0"]
    # Players want even sides and yuv420p, and guess the colour matrix unless they are told.
    command += ["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709", "-colorspace", "bt709"]
    command += ["-pix_fmt", "yuv420p", "-crf", "18", "-metadata", f"comment={SOFTWARE}", "-f", "mp4", f"file:{path}"]
    with tempfile.TemporaryFile() as log:
        # If ffmpeg stops reading, its log says why.
        with suppress(BrokenPipeError), subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log) as ffmpeg:
            assert ffmpeg.stdin
            for image in sequence.images:
                ffmpeg.stdin.write(image.tobytes())
        if ffmpeg.wait():
            log.seek(0)
            raise OSError("ffmpeg failed: " + log.read(500).decode(errors="replace").strip())


ANIMATIONS = {"gif": write_gif, "apng": write_apng, "webp": write_webp, "mp4": write_mp4}
