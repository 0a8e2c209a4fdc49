"""The URLs of one old page or style sheet on their way to the caller, and back."""

import re
from contextlib import suppress
from urllib.parse import unquote, urljoin

from vrmltool.files.urls import NETWORK_PATH, SCHEME, is_data_url, is_relative
from vrmltool.language.syntax.script_schemes import ANY_SCRIPT_SCHEME
from vrmltool.web.own_pages.references import Destination, DestinationOf, Kind, Reference, Role

# A browser takes these out of a URL before it looks at the scheme (URL Standard 4.4).
BLANKS_AT_THE_ENDS = "".join(map(chr, range(0x21)))
TABS_AND_NEWLINES = re.compile(r"[\t\r\n]")
# Any other scheme could run a script, or start a program on the visitor's machine.
LINKABLE = re.compile(r"(?:https?|ftp|gopher|mailto|news|nntp|tel):|//", re.IGNORECASE)
RASTER_DATA = re.compile(r"data:image/(?:png|gif|jpeg|webp|bmp|x-icon)[;,]", re.IGNORECASE)
# FILE is what `--include` publishes as it is, such as a picture in SVG.
LOADABLE = {
    Role.IMAGE: {Kind.IMAGE, Kind.FILE},
    Role.SOUND: {Kind.SOUND, Kind.MOVIE, Kind.FILE},
    Role.MOVIE: {Kind.SOUND, Kind.MOVIE, Kind.FILE},
    Role.STYLE_SHEET: {Kind.STYLE_SHEET, Kind.FILE},
}


class Urls:
    """Every URL in a rewritten file has come through here."""

    def __init__(self, destination_of: DestinationOf, base: str = "") -> None:
        self._destination_of = destination_of
        self._base = cleaned(base)
        self._left_out: set[str] = set()

    def destination(self, written: str, role: Role) -> Destination | None:
        url = cleaned(written)
        if role is Role.IMAGE and RASTER_DATA.match(url):
            return Destination(Kind.IMAGE, url)
        if not url or url.startswith("#") or names_no_file(url):
            return None
        destination = self._destination_of(Reference(_with_base(self._base, url), role, url))
        if destination and destination.kind is Kind.LEFT_OUT:
            self._left_out.add(url)
            return None
        return destination if destination and _is_what_it_claims(destination) else None

    def lacking(self, written: str) -> str:
        """What to tell the visitor of a URL for which `destination` has given None."""
        if cleaned(written) in self._left_out:
            return f"{last_name(written)} has been left out of this site."
        return f"This site does not have {last_name(written)}."

    def to_load(self, written: str, role: Role) -> str | None:
        """The URL in the site of a picture, sound, movie or style sheet, or None if nothing may be loaded."""
        destination = self.destination(written, role)
        return destination.url if destination and destination.kind in LOADABLE[role] else None


def cleaned(url: str) -> str:
    return TABS_AND_NEWLINES.sub("", url.strip(BLANKS_AT_THE_ENDS))


def names_no_file(url: str) -> bool:
    return is_data_url(url) or url.lower().startswith("about:") or bool(ANY_SCRIPT_SCHEME.match(url))


def last_name(url: str) -> str:
    """What to call a file that the site lacks. Its folders are left out, as they may be those of the author's disk."""
    if names_no_file(cleaned(url)):
        return "what stood here"
    path = re.split("[?#]", cleaned(url))[0].replace("\\", "/")
    return unquote(path.rstrip("/").rpartition("/")[2]) or "this page"


def _with_base(base: str, url: str) -> str:
    if not base or names_no_file(base):
        return url
    if not is_relative(base):
        with suppress(ValueError):  # A host's name can be malformed.
            return urljoin(base, url)
        return url
    # urljoin would drop each leading `..` of a relative base.
    folder, slash, _ = re.split("[?#]", base)[0].rpartition("/")
    return folder + slash + url if is_relative(url) else url


def _is_what_it_claims(destination: Destination) -> bool:
    url = cleaned(destination.url)
    if destination.kind is Kind.OTHER_HOST:
        return bool(LINKABLE.match(url))
    return not SCHEME.match(url) and not NETWORK_PATH.match(url)
