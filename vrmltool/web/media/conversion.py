"""Converts an image, a sound or a movie to a format that browsers play."""

import io
import shutil
from pathlib import Path

from PIL import Image

from vrmltool.common.limits import Limits
from vrmltool.model.snapshot.images import UnusableImage, open_image, pixels_of
from vrmltool.model.snapshot.movies import ffmpeg_reading
from vrmltool.model.sounds.formats import MIDI, PLAIN_WAV, SoundFormat, sound_format_of
from vrmltool.model.sounds.lengths import LONGEST_PLAY, ffmpeg_reading_sound, length_of
from vrmltool.model.sounds.midi import UnusableMidi, read_song
from vrmltool.web.media import synthesiser
from vrmltool.web.media.formats import Format, format_of
from vrmltool.web.media.programs import ENCODERS, NotConverted, encoded


def why_unplayable(media_format: Format) -> str | None:
    """Why a file of this format will not play, if so."""
    if media_format.name == MIDI.name and not (shutil.which("fluidsynth") and synthesiser.find_soundfont()):
        return f"playing MIDI needs FluidSynth and its instruments ({synthesiser.INSTALL_COMMAND})"
    if media_format.played_as in ENCODERS and not shutil.which("ffmpeg"):
        return f"converting {media_format.name} needs ffmpeg, which is not installed"
    return None


def converted(path: Path, suffix: str, limits: Limits) -> bytes:
    """The file in the format that its `Format.played_as` names. Raises NotConverted."""
    if suffix == ".png":
        return _as_png(path, limits)
    try:
        data = path.read_bytes()
    except OSError as error:
        raise NotConverted(f"cannot be read: {error.strerror}") from None
    sound = sound_format_of(io.BytesIO(data))
    if sound == MIDI:
        return _converted_midi(data, suffix)
    if sound:
        return _converted_sound(data, sound, suffix)
    movie = format_of(path)
    if not movie or not movie.demuxers:
        raise NotConverted("is no longer a sound or a movie")
    return encoded([*ffmpeg_reading(movie.demuxers, limits.pixels), "-i", "cache:pipe:0"], data, suffix)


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


def _converted_midi(data: bytes, suffix: str) -> bytes:
    try:
        song = read_song(data)
    except UnusableMidi as error:
        raise NotConverted(str(error)) from None
    _check_length(song.seconds)
    return encoded(ffmpeg_reading_sound(PLAIN_WAV), synthesiser.synthesised(song), suffix)


def _converted_sound(data: bytes, sound: SoundFormat, suffix: str) -> bytes:
    seconds = length_of(data, sound)
    if seconds is None:
        raise NotConverted(f"is {sound.name} that ffmpeg cannot decode")
    _check_length(seconds)
    return encoded(ffmpeg_reading_sound(sound), data, suffix)


def _check_length(seconds: float) -> None:
    if not seconds:
        raise NotConverted("is a sound of no length")
    if seconds > LONGEST_PLAY:
        raise NotConverted(f"plays for more than {LONGEST_PLAY // 60} minutes")
