"""Image files to the one to four components of a texture (4.6.11)."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, SgiImagePlugin, UnidentifiedImageError
from PIL.ExifTags import Base as Tag

Pixels = NDArray[np.uint8]  # (height, width, components), the bottom row first

# Pillow reads many more, some through other programs. A world's files meet only these decoders.
FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "SGI")
SIGNED_SAMPLES, WHITE_IS_ZERO = (2,), 0  # values of TIFF tags

# Pillow decodes these but does not list them: intensity with alpha, and intensity declared as three-dimensional.
SgiImagePlugin.MODES.setdefault((1, 3, 2), "LA")
SgiImagePlugin.MODES.setdefault((1, 3, 1), "L")


class UnusableImage(Exception):
    """The message finishes the sentence "The file ..."."""


class DamagedImage(UnusableImage):
    pass


@contextmanager
def decoding() -> Iterator[None]:
    """Pillow reports a damaged file with many kinds of exception, and an odd one with warnings."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except UnidentifiedImageError:
        raise UnusableImage("is not a PNG, JPEG, GIF, BMP, TIFF or SGI image") from None
    except (MemoryError, UnusableImage):
        raise
    except Exception as error:
        raise DamagedImage("is a damaged image") from error


@contextmanager
def forgiving() -> Iterator[None]:
    """Within it, a damaged image gives the pixels that come before the damage."""
    kept, ImageFile.LOAD_TRUNCATED_IMAGES = ImageFile.LOAD_TRUNCATED_IMAGES, True
    try:
        yield
    finally:
        ImageFile.LOAD_TRUNCATED_IMAGES = kept


def open_image(path: Path) -> ImageFile.ImageFile:
    """Only the header is read. The caller checks the size against our own limit, which stands in for Pillow's."""
    kept, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
    try:
        with decoding():
            return Image.open(path, formats=FORMATS)
    finally:
        Image.MAX_IMAGE_PIXELS = kept


def pixels_of(image: Image.Image) -> Pixels:
    pixels: Pixels
    with decoding():
        if isinstance(image, SgiImagePlugin.SgiImageFile) and image.mode == "LA" and len(image.tile) == 2:
            assert image.fp  # not compressed: Pillow cannot join the two planes
            image.fp.seek(image.tile[0].offset)
            planes = np.frombuffer(image.fp.read(2 * image.width * image.height), np.uint8)
            pixels = np.dstack(list(planes.reshape(2, image.height, image.width)))[::-1]
        elif image.mode[0] in "IF":
            pixels = _deep_grey(image)
        else:
            pixels = np.asarray(image.convert(("L" if _is_grey(image) else "RGB") + "A" * image.has_transparency_data))
    return pixels.reshape(image.height, image.width, -1)[::-1]


def remains_of(image: ImageFile.ImageFile) -> Pixels | None:
    """Of a damaged image, while `forgiving`. None if all of it is the decoder's filling."""
    interlaced = image.format == "GIF" and any(isinstance(tile.args, tuple) and tile.args[1] for tile in image.tile)
    pixels = pixels_of(image)[::-1]
    if (pixels == pixels[0, 0]).all():
        return None
    if interlaced and len(pixels) > 1:  # the odd rows come last; a row that did not come repeats the one above it
        came = (pixels != pixels[1::2][-1, -1]).any(axis=(1, 2))
        pixels = pixels[np.maximum.accumulate(came * np.arange(len(pixels)))]
    return pixels[::-1]


def _deep_grey(image: Image.Image) -> Pixels:
    """Pillow's conversion clips these at 255. An integer spans its type's range, and a float runs from 0 to 1."""
    samples, tags = np.asarray(image), getattr(image, "tag_v2", {})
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
    return Image.getmodebase(image.mode) == "L"
