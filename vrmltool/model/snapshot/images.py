"""Decodes image files to the one to four components of a texture (4.6.11)."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, SgiImagePlugin, UnidentifiedImageError
from PIL.ExifTags import Base as Tag
from PIL.PngImagePlugin import PngImageFile

from vrmltool.model.loading.url_targets import File

Pixels = NDArray[np.uint8]  # The shape is (height, width, components), with the bottom row first.

# Pillow reads many more, some through other programs. A world's files meet only these decoders.
FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "SGI", "PPM", "TGA")  # TGA has no signature, so it is tried last.
MPEG_START_CODE = b"\0\0\1"  # As a TGA header it would mean a colour-mapped image without a map.
SIGNED_SAMPLES, WHITE_IS_ZERO = (2,), 0  # These are values of TIFF tags.

# Pillow decodes these but does not list them: intensity with alpha, and intensity declared as three-dimensional.
SgiImagePlugin.MODES.setdefault((1, 3, 2), "LA")
SgiImagePlugin.MODES.setdefault((1, 3, 1), "L")

# Pillow's settings and the filters of warnings belong to the process, so threads take turns with them.
_settings_lock = threading.RLock()


class UnusableImage(Exception):
    """The message finishes the sentence "The file ..."."""


class DamagedImage(UnusableImage):
    pass


@contextmanager
def decoding() -> Iterator[None]:
    """Turn Pillow's many kinds of exception for a damaged file into UnusableImage, and silence its warnings."""
    try:
        with _settings_lock, warnings.catch_warnings(action="ignore"):
            yield
    except UnidentifiedImageError:
        raise UnusableImage("is not a PNG, JPEG, GIF, BMP, TIFF, SGI, PPM or TGA image") from None
    except (MemoryError, UnusableImage):
        raise
    except Exception as error:
        raise DamagedImage("is a damaged image") from error


@contextmanager
def allow_truncated() -> Iterator[None]:
    """Let a damaged image give the pixels that come before the damage."""
    with _settings_lock:
        kept = ImageFile.LOAD_TRUNCATED_IMAGES
        ImageFile.LOAD_TRUNCATED_IMAGES = True
        try:
            yield
        finally:
            ImageFile.LOAD_TRUNCATED_IMAGES = kept


@contextmanager
def _of_any_size() -> Iterator[None]:
    """Lift Pillow's limit on pixels, inside `decoding`. Callers check the size against our own limit."""
    kept = Image.MAX_IMAGE_PIXELS
    Image.MAX_IMAGE_PIXELS = None
    try:
        yield
    finally:
        Image.MAX_IMAGE_PIXELS = kept


def open_image(file: File) -> ImageFile.ImageFile:
    """Open an image, reading only its header. Raises UnusableImage."""
    with decoding(), _of_any_size():
        with file.open("rb") as stream:
            if stream.read(len(MPEG_START_CODE)) == MPEG_START_CODE:
                raise UnidentifiedImageError
        return Image.open(file if isinstance(file, Path) else file.open(), formats=FORMATS)


def pixels_of(image: Image.Image, mode: str | None = None) -> Pixels:
    """Decode the image's current frame. `mode` is L, LA, RGB or RGBA, and by default that of `texture_mode`."""
    pixels: Pixels
    with decoding():
        keyed = _keyed_png(image) if isinstance(image, PngImageFile) else None
        if isinstance(image, SgiImagePlugin.SgiImageFile) and image.mode == "LA" and len(image.tile) == 2:
            assert image.fp  # The file is not compressed, and Pillow cannot join its two planes.
            image.fp.seek(image.tile[0].offset)
            planes = np.frombuffer(image.fp.read(2 * image.width * image.height), np.uint8)
            pixels = np.dstack(list(planes.reshape(2, image.height, image.width)))[::-1]
        elif keyed is not None:
            pixels = keyed
        elif image.mode[0] in "IF":
            pixels = _deep_grey(image)
        else:
            pixels = np.asarray(image.convert(mode or texture_mode(image)))
        if image.format == "TGA" and image.mode == "RGBA" and not pixels[:, :, 3].any():
            pixels = pixels[:, :, :3]  # Many programs wrote 32 bits for each pixel, and left the fourth byte unused.
    return pixels.reshape(image.height, image.width, -1)[::-1]


def texture_mode(image: Image.Image) -> str:
    """Return Pillow's name for the components of an image's current frame, by the rules of 4.6.11.2."""
    mode = "L" if _is_grey(image) else "RGB"
    return mode + "A" if image.has_transparency_data else mode


def _png_unpacker(image: Image.Image) -> object:
    """Return how a PNG's samples are stored, which its mode does not tell. Pillow forgets it after decoding."""
    return image.tile[0].args if isinstance(image, PngImageFile) and image.tile else None


def _keyed_png(image: PngImageFile) -> Pixels | None:
    """Decode a PNG that has no palette and whose tRNS chunk names one transparent colour.

    The chunk gives that colour in the file's own depth, but Pillow compares it with 8-bit samples. Returns None for any
    other PNG, and for a depth of 8, which Pillow gets right.
    """
    key = image.info.get("transparency")
    unpacker = _png_unpacker(image)
    if key is None or image.n_frames > 1:
        return None
    if unpacker == "1":  # Some versions of Pillow give the key for white as 1, and others as 255.
        colours = np.asarray(image.convert("L"))
        opaque = np.asarray(image) != bool(key)
    elif unpacker in ("L;2", "L;4"):
        colours = np.asarray(image)
        opaque = colours != key * (255 // 3 if unpacker == "L;2" else 255 // 15)
    elif unpacker == "I;16B":
        colours = _deep_grey(image)
        opaque = np.asarray(image) != key
    elif unpacker == "RGB;16B":
        assert image.fp
        with _of_any_size():
            low = Image.open(image.fp, formats=["PNG"])
        low.tile = [tile._replace(args="RGB;16L") for tile in low.tile]  # Little-endian order gives the low bytes.
        low_bytes = np.asarray(low)
        colours = np.asarray(image)
        opaque = (colours.astype(np.uint16) << 8 | low_bytes != key).any(axis=2)
    else:
        return None
    return np.dstack((colours, opaque * np.uint8(255)))


def salvaged_pixels(image: ImageFile.ImageFile) -> Pixels | None:
    """Decode what is left of a damaged image, inside `allow_truncated`. Returns None if nothing is."""
    interlaced = image.format == "GIF" and any(isinstance(tile.args, tuple) and tile.args[1] for tile in image.tile)
    pixels = pixels_of(image)[::-1]
    if (pixels == pixels[0, 0]).all():
        return None
    if interlaced and len(pixels) > 1:  # A row that is missing repeats the one above it. Odd rows come last.
        is_decoded = (pixels != pixels[1::2][-1, -1]).any(axis=(1, 2))
        last_decoded_rows = np.maximum.accumulate(np.where(is_decoded, np.arange(len(pixels)), 0))
        pixels = pixels[last_decoded_rows]
    return pixels[::-1]


def _deep_grey(image: Image.Image) -> Pixels:
    """Scale deep grey samples to 8 bits, where Pillow would clip them. A float sample runs from 0 to 1."""
    samples = np.asarray(image)
    tags = getattr(image, "tag_v2", {})
    if image.mode == "F":
        grey = np.rint(np.nan_to_num(samples).clip(0, 1) * 255).astype(np.uint8)
    else:
        grey = (samples >> (tags.get(Tag.BitsPerSample, (16,))[0] - 8)).astype(np.uint8)
        if tags.get(Tag.SampleFormat) == SIGNED_SAMPLES:
            grey += np.uint8(128)
    if tags.get(Tag.PhotometricInterpretation) == WHITE_IS_ZERO:
        grey = ~grey
    return np.asarray(grey, np.uint8)


def _is_grey(image: Image.Image) -> bool:
    if image.mode in ("P", "PA"):
        palette = image.getpalette() or []
        return palette[0::3] == palette[1::3] == palette[2::3]
    return Image.getmodebase(image.mode) == "L" or _png_unpacker(image) == "LA;16B"  # Pillow opens that as RGBA.
