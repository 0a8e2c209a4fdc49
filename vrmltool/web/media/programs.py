"""Runs the programs that convert sounds and movies."""

import subprocess
import tempfile
from pathlib import Path

from vrmltool.model.sounds.lengths import LONGEST_PLAY

SECONDS_TO_CONVERT = 600
# ffmpeg gives an MP3 a header with the encoder's delay and padding, so that a browser can take them off again.
# Firefox reads that header only under some encoders' names, and the name that -bitexact gives is not among them.
ENCODERS = {
    ".wav": ("-c:a", "pcm_s16le"),
    ".mp3": ("-c:a", "libmp3lame", "-q:a", "4", "-metadata:s:a", "encoder=Lavc"),
    ".webm": ("-c:v", "libvpx", "-crf", "10", "-b:v", "2M", "-pix_fmt", "yuv420p", "-c:a", "libvorbis"),
}


class NotConverted(Exception):
    """The message finishes the sentence "The file ..."."""


def run_converter(command: list[str], data: bytes = b"") -> None:
    """Run a program with `data` as its standard input. Raises NotConverted."""
    try:
        subprocess.run(command, input=data, capture_output=True, timeout=SECONDS_TO_CONVERT, check=True)
    except (OSError, subprocess.SubprocessError):
        raise NotConverted(f"could not be converted by {command[0]}") from None


def encoded(reading: list[str], data: bytes, suffix: str) -> bytes:
    """Encode what the ffmpeg command `reading` reads from `data`. Raises NotConverted."""
    with tempfile.TemporaryDirectory() as folder:
        # The result goes to a file, because its header gets the duration only at the end.
        result = Path(folder, f"converted{suffix}")
        writing = [*ENCODERS[suffix], "-t", str(LONGEST_PLAY), "-map_metadata", "-1", "-bitexact", str(result)]
        run_converter([*reading, *writing], data)
        return result.read_bytes()
