"""What takes the place of a plug-in: the world's own page in a frame, or the browser's player of sounds and movies."""

import re
from urllib.parse import quote

from selectolax.lexbor import LexborNode

from vrmltool.web.own_pages.links import for_destination
from vrmltool.web.own_pages.markup import Element, text_of
from vrmltool.web.own_pages.references import Destination, Kind
from vrmltool.web.own_pages.urls import Urls, last_name

# The plug-ins of the time named their file by one of these, in an attribute or a PARAM.
URL_PARAMETERS = ("src", "data", "url", "filename", "movie", "scene", "world")
QUOTED_URL = re.compile(r'"([^"]*)"')
# A browser reads the digits at the start of a size, and a percent sign after them (HTML 2.3.4.4).
SIZE = re.compile(r"\s*\d")
DEFAULT_SIZE = {"width": "640", "height": "480"}
NO = ("false", "0", "no")
# `:where` weighs nothing, so the page's own rules win. The ratio serves where a percentage has no height to go by.
WORLD_STYLE = (
    ":where(iframe[data-was]){border:0;max-width:100vw;aspect-ratio:4/3}:where(iframe[data-was^=x3d]){display:block}"
)


def parameters_of(node: LexborNode) -> dict[str, str]:
    """The attributes of an element, with the PARAMs that it holds."""
    parameters = {name: value or "" for name, value in node.attributes.items()}
    for child in node.iter():
        if child.tag == "param":
            name = (child.attributes.get("name") or "").lower()
            parameters.setdefault(name, child.attributes.get("value") or "")
    return parameters


def urls_in(parameters: dict[str, str]) -> list[str]:
    """The URLs to try in turn. X_ITE's canvas takes a list of quoted ones."""
    urls = []
    for name in URL_PARAMETERS:
        if value := parameters.get(name, "").strip():
            urls += QUOTED_URL.findall(value) or [value]
    return urls


def player(destination: Destination, placing: dict[str, str], parameters: dict[str, str]) -> Element | None:
    """The element that shows an embedded file, or None if a browser has none. `placing` has its size and the like."""
    attributes = {**placing, "src": destination.url}
    match destination.kind:
        case Kind.WORLD:
            size = {name: default for name, default in DEFAULT_SIZE.items() if not SIZE.match(placing.get(name, ""))}
            return Element("iframe", attributes | size | world_attributes(destination, placing))
        case Kind.PAGE:
            return Element("iframe", attributes)
        case Kind.IMAGE:
            return Element("img", attributes)
        case Kind.SOUND:
            return Element("audio", attributes | playback(parameters))
        case Kind.MOVIE:
            return Element("video", attributes | playback(parameters))
    return None


def world_attributes(destination: Destination, attributes: dict[str, str]) -> dict[str, str]:
    """What an IFRAME needs to show a world."""
    title = attributes.get("title") or destination.title or last_name(destination.url).removesuffix(".html")
    return {"title": title, "loading": "lazy", "allow": "autoplay; fullscreen"}


def is_hidden(parameters: dict[str, str]) -> bool:
    has_no_room = any(parameters.get(name) in ("0", "1", "2") for name in DEFAULT_SIZE)
    return has_no_room or parameters.get("hidden", "false").lower() not in NO


def playback(parameters: dict[str, str]) -> dict[str, str]:
    attributes = {}
    if not is_hidden(parameters):
        attributes["controls"] = ""
    if parameters.get("autostart", parameters.get("autoplay", "true")).lower() not in NO:
        attributes["autoplay"] = ""
    if parameters.get("loop", "false").lower() in ("", "true", "yes", "infinite", "-1"):
        attributes["loop"] = ""
    return attributes


def stand_in(url: str, destination: Destination | None, urls: Urls) -> Element:
    """A link to what cannot be shown in the page, or a note that the site lacks it."""
    if destination is None:
        return Element("span", {}, [urls.lacking(url)])
    is_elsewhere = destination.kind is Kind.OTHER_HOST
    return Element("a", for_destination(destination), [destination.url if is_elsewhere else last_name(url)])


def stand_in_url(url: str, destination: Destination | None, urls: Urls) -> str:
    """The same as a page of its own, for a FRAME, which can hold nothing."""
    return "data:text/html;charset=utf-8," + quote(text_of(stand_in(url, destination, urls)))
