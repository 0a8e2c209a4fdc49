"""What an old page or style sheet refers to, and what the site has for each reference."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum


class Role(Enum):
    """What a page does with a URL."""

    LINK = "link"  # A, AREA, a refresh, or a script that only opens a page.
    FRAME = "frame"  # FRAME or IFRAME.
    EMBED = "embed"  # EMBED, OBJECT or X_ITE's canvas. The file decides whether it is a world, a sound or else.
    IMAGE = "image"
    SOUND = "sound"
    MOVIE = "movie"
    STYLE_SHEET = "style sheet"


@dataclass(frozen=True)
class Reference:
    url: str  # With the page's BASE applied, and with its query and fragment. If relative, then to the file.
    role: Role
    written: str  # The URL without BASE, which often names a host that is gone while the file lies beside the page.


class Kind(Enum):
    """What a reference leads to."""

    PAGE = "page"
    WORLD = "world"  # The URL is that of the world's page.
    IMAGE = "image"
    SOUND = "sound"
    MOVIE = "movie"
    STYLE_SHEET = "style sheet"
    FILE = "file"  # Any other file that the site has.
    LEFT_OUT = "left out"  # A file that the user keeps out of the site. It has no URL.
    OTHER_HOST = "other host"  # This includes `mailto:` and the like. It is only ever linked to, never loaded.


@dataclass(frozen=True)
class Destination:
    kind: Kind
    url: str  # As it is to be written: escaped, relative to the rewritten file, and with its fragment.
    title: str = ""  # A world's title, which names its frame for a screen reader.


# This says where a reference leads, or None if the site has nothing for it.
DestinationOf = Callable[[Reference], Destination | None]
