"""What an image, a sound or a movie really is, and in which format browsers get it."""

import re
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags, Image

from vrmltool.language.schema import Resource
from vrmltool.model.snapshot.images import UnusableImage, decoding, open_image
from vrmltool.model.sounds import formats as sounds
from vrmltool.model.sounds.lengths import length_of

MEDIA = {Resource.IMAGE, Resource.MOVIE, Resource.SOUND}
SIGNATURE_BYTES = 512
TURNED_ORIENTATIONS = range(2, 9)
SOUNDS_THAT_BROWSERS_PLAY = (sounds.PLAIN_WAV, sounds.MP3, sounds.FLAC)
# Most browsers play these too, so they are published as they are if there is no ffmpeg to convert them.
SOUNDS_THAT_MOST_BROWSERS_PLAY = ("Ogg", "WebM", "M4A", "AAC")
# A sound of up to so many seconds becomes a WAV, which loops without a seam in every browser. A longer one becomes an
# MP3, which has about a tenth of the size.
LONGEST_WAV = 30


class Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...]  # The usual one is first.
    played_as: str = ""  # The suffix of a converted copy. It is empty if none is needed.
    demuxers: str = ""  # ffmpeg's names for the readers of a movie.

    @property
    def is_converted_sound(self) -> bool:
        return self.played_as in (".wav", ".mp3")

    @property
    def mostly_plays_unconverted(self) -> bool:
        return self.name in SOUNDS_THAT_MOST_BROWSERS_PLAY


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
# The keys are signatures.
MOVIES = {
    rb"OggS": Format("Theora", (".ogv", ".ogg"), ".webm", "ogg"),
    rb"\x00{2,}\x01[\xba\xb3]": Format("MPEG", (".mpg", ".mpeg", ".mpe", ".m1v"), ".webm", "mpeg,mpegvideo"),
    sounds.ASF_SIGNATURE: Format("Windows Media", (".wmv", ".asf"), ".webm", "asf"),
    sounds.AVI_SIGNATURE: Format("AVI", (".avi",), ".webm", "avi"),
    sounds.QUICKTIME_SIGNATURE: Format("QuickTime or MP4", (".mp4", ".mov", ".qt", ".m4v"), ".webm", "mov"),
    sounds.REALMEDIA_SIGNATURE: Format("RealMedia", (".rm",), ".webm", "rm"),
    sounds.WEBM_SIGNATURE: Format("WebM", (".webm",)),
}
_FORMATS: tuple[Format | sounds.SoundFormat, ...] = (*IMAGES.values(), *MOVIES.values(), *sounds.SOUND_FORMATS)
# A web server gives no file with one of these suffixes a type that a browser would run.
MEDIA_SUFFIXES = set(chain.from_iterable(media_format.suffixes for media_format in _FORMATS))


def format_of(path: Path) -> Format | None:
    """What a file is, by its bytes and not by its name. None if it is no image, sound or movie."""
    try:
        with path.open("rb") as file:
            start = file.read(SIGNATURE_BYTES)
            file.seek(0)
            sound = sounds.sound_format_of(file)
        if sound:
            return Format(sound.name, sound.suffixes, _played_suffix(path, sound))
        for signature, movie in MOVIES.items():
            if re.match(signature, start, re.DOTALL):
                return movie
        with open_image(path) as image:
            if image.format in ("JPEG", "MPO") and _is_turned(image):
                return IMAGES[image.format]._replace(played_as=".png")
            return IMAGES.get(str(image.format))
    except (OSError, UnusableImage):
        return None


def _played_suffix(path: Path, sound: sounds.SoundFormat) -> str:
    if sound in SOUNDS_THAT_BROWSERS_PLAY:
        return ""
    details = path.stat()
    return ".mp3" if _is_long(path.absolute(), sound, (details.st_size, details.st_mtime_ns)) else ".wav"


@lru_cache(maxsize=4096)
def _is_long(path: Path, sound: sounds.SoundFormat, _version: object) -> bool:
    """The answer is kept, because a live site is planned again at every save."""
    seconds = length_of(path.read_bytes(), sound, LONGEST_WAV)
    return seconds is not None and seconds > LONGEST_WAV


def _is_turned(photo: Image.Image) -> bool:
    """Whether a web browser would turn or mirror the photograph by its Exif tag. VRML's JPEG has no such tag."""
    with suppress(UnusableImage), decoding():
        return photo.getexif().get(ExifTags.Base.Orientation) in TURNED_ORIENTATIONS
    return False
