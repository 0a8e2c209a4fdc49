"""A URL that holds its own file (RFC 2397), such as `data:image/png;base64,iVBOR...`."""

import binascii
import io
import re
from dataclasses import dataclass
from typing import BinaryIO, Self
from urllib.parse import unquote_to_bytes

from vrmltool.common.source import Source
from vrmltool.files.urls import DATA_SCHEME

HEADER = re.compile(rf"\s*{DATA_SCHEME}([^,]*),", re.IGNORECASE)
# Authors leave the # of a VRML header or a comment unescaped, so only a name at the very end is a fragment.
FRAGMENT = re.compile(r"#([^\s#\"'(){}\[\],;]*+)\s*\Z")


@dataclass(frozen=True)
class DataUrl:
    """The file in a data: URL, with the methods of a Path that readers use. It is decoded each time it is opened."""

    url: str  # The URL without its fragment.
    holder: Source  # The file in which the URL is written, to which any URL in the data is relative.

    name = "data: URL"

    @classmethod
    def split(cls, url: str, holder: Source) -> tuple[Self, str] | None:
        """The file in a URL, and the URL's fragment. Returns None for any URL but a data: URL."""
        header = HEADER.match(url)
        if not header:
            return None
        if fragment := FRAGMENT.match(url, max(url.rfind("#"), header.end())):
            return cls(url[: fragment.start()], holder), fragment[1]
        return cls(url, holder), ""

    @property
    def media_type(self) -> str:
        return self._parts()[0][0]

    def resolve(self) -> Self:
        return self

    def open(self, mode: str = "rb") -> BinaryIO:
        """The decoded bytes. Raises OSError if its base64 ends in the middle of a byte."""
        parameters, payload = self._parts()
        data = unquote_to_bytes(payload)
        if parameters[-1] != "base64":
            return io.BytesIO(data)
        try:
            return io.BytesIO(binascii.a2b_base64(data + b"=="))  # Authors often leave the padding out.
        except binascii.Error:
            raise OSError(0, "its base64 is damaged") from None

    def _parts(self) -> tuple[list[str], str]:
        """The media type with its parameters, and what follows the comma."""
        header = HEADER.match(self.url)
        assert header
        parameters = [parameter.strip() for parameter in header[1].lower().split(";")]
        return parameters, self.url[header.end() :]
