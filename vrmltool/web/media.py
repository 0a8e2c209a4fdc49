"""Images, sounds and movies: what a file really is, and a form of it that browsers play."""

import io
import re
import shutil
import subprocess
import tempfile
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags, Image

from vrmltool.common.limits import Limits
from vrmltool.language.schema import Resource
from vrmltool.model.snapshot.images import UnusableImage, decoding, open_image, pixels_of
from vrmltool.model.snapshot.movies import VIDEO_FORMATS, ffmpeg_reading

MEDIA = {Resource.IMAGE, Resource.MOVIE, Resource.SOUND}
SECONDS_TO_CONVERT = 600
LONGEST_PLAY = 3600  # seconds; a few bytes can claim to be a sound of any length
SIGNATURE_BYTES = 512
TURNED_ORIENTATIONS = range(2, 9)


class Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...]  # The usual one is first.
    played_as: str | None = ""  # The suffix of a converted copy. It is empty if none is needed, and None if none helps.


IMAGES = {
    "PNG": Format("PNG", (".png",)),
    "JPEG": Format("JPEG", (".jpg", ".jpeg", ".jpe")),
    "MPO": Format("JPEG", (".jpg",)),
    "GIF": Format("GIF", (".gif",)),
    "BMP": Format("BMP", (".bmp",)),
    "TIFF": Format("TIFF", (".tif", ".tiff"), ".png"),
    "SGI": Format("SGI", (".rgb", ".rgba", ".sgi", ".bw", ".int", ".inta"), ".png"),
    "PPM": Format("PPM", (".ppm", ".pgm", ".pbm", ".pnm"), ".png"),
    "TGA": Format("TGA", (".tga",), ".png"),
}
# The keys are signatures, of which the first that matches counts.
# Browsers decode WAV only if its samples are integers or floats.
SOUNDS_AND_MOVIES = {
    rb"MThd|RIFF....RMID": Format("MIDI", (".mid", ".midi", ".rmi"), None),
    rb"\.RMF|\.ra\xfd": Format("RealMedia", (".rm", ".ra"), None),
    rb"RIFF....WAVEfmt ....[\x01\x03]\x00": Format("WAV", (".wav",)),
    rb"RIFF....WAVE": Format("WAV", (".wav",), ".wav"),
    rb"\.snd": Format("AU", (".au", ".snd"), ".wav"),
    rb"FORM....AIF[FC]": Format("AIFF", (".aif", ".aiff", ".aifc"), ".wav"),
    rb"ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]": Format("MP3", (".mp3",)),
    rb"fLaC": Format("FLAC", (".flac",)),
    rb"OggS.{24}\x80theora": Format("Theora", (".ogv", ".ogg"), ".webm"),
    rb"OggS": Format("Ogg", (".ogg", ".oga", ".opus")),
    rb"\x00{2,}\x01[\xba\xb3]": Format("MPEG", (".mpg", ".mpeg", ".mpe", ".m1v"), ".webm"),
    rb"RIFF....AVI ": Format("AVI", (".avi",), ".webm"),
    rb"\x1aE\xdf\xa3.{,40}webm": Format("WebM", (".webm",)),
    rb"....(?:ftyp|moov|mdat|wide)": Format("QuickTime or MP4", (".mp4", ".mov", ".qt", ".m4v"), ".webm"),
}
_FORMATS = (*IMAGES.values(), *SOUNDS_AND_MOVIES.values())
# A web server gives no file with one of these suffixes a type that a browser would run.
MEDIA_SUFFIXES = set(chain.from_iterable(media_format.suffixes for media_format in _FORMATS))
ENCODERS = {
    ".wav": ("-vn", "-c:a", "pcm_s16le"),
    ".webm": ("-c:v", "libvpx", "-crf", "10", "-b:v", "2M", "-pix_fmt", "yuv420p", "-c:a", "libvorbis"),
}


class NotConverted(Exception):
    """The message finishes the sentence "The file ..."."""


def format_of(path: Path) -> Format | None:
    """What a file is, by its bytes and not by its name. None if it is no image, sound or movie."""
    try:
        with path.open("rb") as file:
            start = file.read(SIGNATURE_BYTES)
        for signature, kind in SOUNDS_AND_MOVIES.items():
            if re.match(signature, start, re.DOTALL):
                return kind
        with open_image(path) as image:
            if image.format in ("JPEG", "MPO") and _is_turned(image):
                return IMAGES[image.format]._replace(played_as=".png")
            return IMAGES.get(str(image.format))
    except (OSError, UnusableImage):
        return None


def _is_turned(photo: Image.Image) -> bool:
    """Whether a web browser would turn or mirror the photograph by its Exif tag. VRML's JPEG has no such tag."""
    with suppress(UnusableImage), decoding():
        return photo.getexif().get(ExifTags.Base.Orientation) in TURNED_ORIENTATIONS
    return False


def why_unplayable(kind: Format) -> str | None:
    """Why a file of this format will not play, if so."""
    if kind.played_as is None:
        return f"browsers do not play {kind.name}"
    if kind.played_as in ENCODERS and not shutil.which("ffmpeg"):
        return f"converting {kind.name} needs ffmpeg, which is not installed"
    return None


def converted(path: Path, suffix: str, limits: Limits) -> bytes:
    """Raises NotConverted."""
    return _as_png(path, limits) if suffix == ".png" else _by_ffmpeg(path, suffix, limits)


def _as_png(path: Path, limits: Limits) -> bytes:
    try:
        with open_image(path) as image:
            if image.width * image.height > limits.pixels:
                raise NotConverted("has too many pixels; --limit pixels=N allows more")
            pixels = pixels_of(image)[::-1]
    except UnusableImage as error:
        raise NotConverted(str(error)) from None
    if pixels.shape[2] == 1:
        pixels = pixels[:, :, 0]  # Pillow takes a grey image without an axis for its channels.
    data = io.BytesIO()
    Image.fromarray(pixels).save(data, "PNG")
    return data.getvalue()


def _by_ffmpeg(path: Path, suffix: str, limits: Limits) -> bytes:
    with tempfile.TemporaryDirectory() as folder, path.open("rb") as source:
        # The result goes to a file, because its header gets the duration only at the end.
        result = Path(folder, f"converted{suffix}")
        reading = [*ffmpeg_reading(f"{VIDEO_FORMATS},wav,au,aiff", limits.pixels), "-i", "cache:pipe:0"]
        writing = [*ENCODERS[suffix], "-t", str(LONGEST_PLAY), "-map_metadata", "-1", "-bitexact", str(result)]
        try:
            subprocess.run(
                [*reading, *writing], stdin=source, capture_output=True, timeout=SECONDS_TO_CONVERT, check=True
            )
            return result.read_bytes()
        except (OSError, subprocess.SubprocessError):
            raise NotConverted("could not be converted by ffmpeg") from None
