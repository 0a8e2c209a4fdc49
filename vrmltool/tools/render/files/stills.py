"""Encodes one picture as the bytes of a file. The same picture always gives the same bytes."""

import io
import os
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from PIL import Image
from PIL.PngImagePlugin import PngInfo

SOFTWARE = "vrmltool"  # Every file that we write has this mark near its start or its end.
XMP = f'<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="{SOFTWARE}"/>'.encode()
PIXELS_IN_FLIGHT = 16_000_000

Encoder = Callable[[Image.Image], bytes]


def saved(image: Image.Image, form: str, **settings: Any) -> bytes:
    data = io.BytesIO()
    image.save(data, form, **settings)
    return data.getvalue()


def as_png(image: Image.Image) -> bytes:
    """Encode with run-length matching, which is zlib's quickest strategy and suits rendered pictures well."""
    text = PngInfo()
    text.add_text("Software", SOFTWARE)
    return saved(image, "PNG", compress_level=1, compress_type=zlib.Z_RLE, pnginfo=text)


def as_jpeg(image: Image.Image) -> bytes:
    return saved(image, "JPEG", quality=92, subsampling="4:4:4", comment=SOFTWARE)


def as_webp(image: Image.Image) -> bytes:
    return saved(image, "WEBP", lossless=True, quality=25, method=1, xmp=XMP)


STILLS = {"png": as_png, "jpg": as_jpeg, "jpeg": as_jpeg, "webp": as_webp}


def encoded(encode: Encoder, images: Iterable[Image.Image]) -> Iterator[bytes]:
    """Yield the images encoded, in order. A few are compressed on other threads while the next is being drawn."""
    threads = min(os.cpu_count() or 1, 4)
    waiting: deque[Future[bytes]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for image in images:
            waiting.append(pool.submit(encode, image))
            if len(waiting) > min(threads, PIXELS_IN_FLIGHT // (image.width * image.height)):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
