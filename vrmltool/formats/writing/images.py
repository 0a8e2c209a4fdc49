"""Encodes textures as image files."""

import io
from typing import TYPE_CHECKING

from vrmltool.formats.writing.spelling import plain_name, short_checksum
from vrmltool.model.snapshot.textures import Texture

if TYPE_CHECKING:
    from PIL.Image import Image

LARGEST_JPEG = 65_500  # The format allows no longer side.
LONGEST_IMAGE_NAME = 40


def image_of(texture: Texture) -> "Image":
    from PIL.Image import fromarray  # Most worlds need no Pillow.

    pixels = texture.pixels[::-1]
    return fromarray(pixels[:, :, 0] if pixels.shape[2] == 1 else pixels)


def encoded_image(texture: Texture) -> tuple[bytes, str]:
    """Return the bytes of a file, and its kind: "jpeg" if the texture came from one, and otherwise "png".

    The pixels are encoded anew. Other programs take only these two kinds, and a file's metadata is not ours to pass on.
    """
    image = image_of(texture)
    encoded = io.BytesIO()
    if texture.is_jpeg and max(image.size) <= LARGEST_JPEG:
        image.save(encoded, "jpeg", quality=95, subsampling=0)
        return encoded.getvalue(), "jpeg"
    image.save(encoded, "png")
    return encoded.getvalue(), "png"


def image_file(texture: Texture) -> tuple[str, bytes]:
    """Return a file's name and its bytes. A checksum keeps the name apart from the original, and from other images."""
    data, kind = encoded_image(texture)
    stem = plain_name(texture.path.stem if texture.path else "")[:LONGEST_IMAGE_NAME].lstrip(".-") or "texture"
    return f"{stem}-{short_checksum(data)}.{kind.replace('jpeg', 'jpg')}", data
