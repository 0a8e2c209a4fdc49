"""The HTML pages of a site, and the scripts and styles that they share."""

import base64
import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any, NamedTuple
from urllib.parse import quote

import jinja2

from vrmltool.files.writing import packed
from vrmltool.language.links.script_urls import LinkPattern
from vrmltool.runtime.room import EVENT_KINDS
from vrmltool.tools.inventory.contents import Contents
from vrmltool.web import bindings
from vrmltool.web.player import PROGRAMS
from vrmltool.web.room_limits import PAGE_LIMITS
from vrmltool.web.stamps import stamp_of

INDEX = "index.html"
OURS = "vrmltool"  # The folder of a site that holds all but the pages and the included files.
GALLERY = f"{OURS}/{INDEX}"  # It is also `INDEX`, unless the site has a front page of its own.
ROOMS = f"{OURS}/rooms.json"
ROOMS_VERSION = 2
NO_JEKYLL = ".nojekyll"  # Without this file, GitHub Pages drops the pages whose names or folders start with `_`.
SITE_LIST_VERSION = 1
BOOT = "boot.js"  # The frame's inline script, which loads its modules.
ARRIVAL = "arrival.js"  # The inline script of our pages, which runs even where their modules cannot be loaded.
UNPACKING = "unpacking.js"  # The inline script that takes its place in a page that holds its own files.


class Manifest(NamedTuple):
    """All that one page's world may load or lead to. Keys are addresses in the player, and values names in the site."""

    world: str
    root: str  # The address from which a URL that starts with a slash is looked for.
    files: Mapping[str, str]
    links: Mapping[str, str]
    aliases: Mapping[str, str]  # These values are addresses.


@dataclass
class WorldPage:
    """What the page of one world shows. `original`, `start`, `still` and `site_list` are names in the site."""

    name: str
    file: str  # The world's file as the visitor is told of it.
    contents: Contents | None
    refusal: str | None = None
    original: str | None = None
    start: str | None = None  # This file says where the visitor starts.
    still: str | None = None
    manifest: Manifest | None = None
    site_list: str | None = None  # A script, be it an avatar's, may ask for more than the manifest has.
    notes: list[str] = field(default_factory=list)  # Each is a sentence on something that will not work.
    missing: list[str] = field(default_factory=list)
    shared: list[str] = field(default_factory=list)  # Each is NAME.field, which the world may or may not have.
    left_out: list[str] = field(default_factory=list)  # Its URLs that lead to worlds which the settings leave out.
    script_links: list[LinkPattern] = field(default_factory=list)  # Its `javascript:` URLs that are only links.
    title: str = ""
    description: str = ""

    def __post_init__(self) -> None:
        self.title = self.title or self.file.rpartition("/")[2]


def static_files() -> dict[str, bytes]:
    """The files that every site has, by their names."""
    return {f"{code_folder()}/{name}": data for name, data in _code().items()}


@cache
def code_folder() -> str:
    """The name of the folder with the pages' code. It has one stamp for all, as the modules import each other."""
    return f"{OURS}/code.{stamp_of(sorted(_code().items()))}"


@cache
def _code() -> dict[str, bytes]:
    found = {}
    for file in (files(__package__) / "page").iterdir():
        if file.name not in (ARRIVAL, UNPACKING):
            found[file.name] = file.read_bytes()
    for name in ("figure.wrl", "other.wrl"):
        found[f"{name}.gz"] = packed((files("vrmltool.runtime.simulation.sharing") / name).read_bytes())
    found["frame.json.gz"] = packed(json.dumps(frame_modules()).encode())
    return found


def frame_modules() -> dict[str, str]:
    """The source of every module of the frame, by its path. The page hands these over, as the frame can fetch none."""
    modules = dict(_scripts_under(files(__package__) / "frame"))
    del modules[BOOT]
    modules[bindings.MODULE] = bindings.bindings_module()
    return modules


def way_to_top(name: str) -> str:
    """What a page of this name has to put before another name, to make a URL of it."""
    return "../" * name.count("/")


def index_page(name: str, pages: list[WorldPage], own_pages: Mapping[str, str], *, top: str, live: bool) -> bytes:
    """Places to visit come first. A world with no Viewpoint is more often an object or an avatar.

    `own_pages` has the titles of those of the site's own pages that the gallery links to, by their names.
    """
    pages = sorted(pages, key=lambda page: not (page.contents and page.contents.has_viewpoint))
    return _render("index.html", name=name, pages=pages, own_pages=own_pages, top=top, live=live)


def world_page(page: WorldPage, player: str, *, live: bool) -> bytes:
    """`player` names the player's folder. With `live`, the page asks its server for diagnostics and changes."""
    return _world_page(page, player, top=way_to_top(page.name), live=live)


def page_with_files(
    page: WorldPage,
    player: str,
    player_files: Mapping[str, bytes],
    licences: Mapping[str, str],
    world_files: Mapping[str, bytes],
    still: bytes | None,
) -> bytes:
    """The world's page with all that it loads inside it.

    `player_files` are compressed, and have their names in the player's folder. `world_files` have a site's names.
    """
    code = _code()
    modules = {name: data.decode() for name, data in sorted(code.items()) if name.endswith(".js")}
    held = {
        "page.json.gz": packed(json.dumps(modules).encode()),
        **{name: data for name, data in code.items() if name.endswith(".gz")},
        **{f"{player}/{name}.gz": data for name, data in player_files.items()},
        **{url_of(name): data for name, data in world_files.items()},
        ROOMS: rooms_file([page], []),
    }
    unpacking = (files(__package__) / "page" / UNPACKING).read_text(encoding="utf-8")
    inside = {
        "files": held,
        "licences": licences,
        "still": still,
        "icon": code["icon.svg"],
        "style": code["site.css"].decode(),
    }
    programs = [name for name in PROGRAMS if name in player_files]
    return _world_page(
        page, player, programs, inside=inside, arrival=unpacking, arrival_digest=_policy_source(unpacking)
    )


def _world_page(page: WorldPage, player: str, programs: Sequence[str] = PROGRAMS, **values: Any) -> bytes:
    boot = (files(__package__) / "frame" / BOOT).read_text(encoding="utf-8")
    digest = _policy_source(boot)
    setup = _setup(page, page.manifest, player, programs) if page.manifest else None
    frame = _render("frame.html", boot=boot, digest=digest).decode()
    return _render("world.html", page=page, setup=setup, frame=frame, digest=digest, player=player, **values)


def rooms_file(pages: list[WorldPage], avatars: list[WorldPage]) -> bytes:
    """What `serve` and the pages need to know of the rooms: the fields that each shares, and the site's avatars."""
    listed = {}
    for avatar in avatars:
        if avatar.manifest:
            entry = {"title": avatar.title, "still": url_of(avatar.still or ""), **_loadable(avatar.manifest)}
            listed[_as_unescaped(avatar.manifest.world)] = entry
    kinds = {kind: str(getattr(form, "__name__", form)) for kind, form in EVENT_KINDS.items()}
    rooms = {url_of(page.name): page.shared for page in pages if page.manifest}
    rules = {"version": ROOMS_VERSION, "rooms": rooms, "avatars": listed, "kinds": kinds, "limits": PAGE_LIMITS}
    return json.dumps(rules).encode()


def site_list(manifest: Manifest) -> bytes:
    """What any page may load or lead to, for the names that scripts put together."""
    return json.dumps({"version": SITE_LIST_VERSION, **_loadable(manifest), "links": _links(manifest)}).encode()


def _setup(page: WorldPage, manifest: Manifest, player: str, programs: Sequence[str]) -> dict[str, Any]:
    """What the page's script needs in order to play its world."""
    return {
        "page": url_of(page.name),
        "world": _as_unescaped(manifest.world),
        "root": _as_unescaped(manifest.root),
        **_loadable(manifest),
        "links": _links(manifest),
        "leftOut": page.left_out,
        "scriptLinks": [_script_link(pattern) for pattern in page.script_links],
        "siteList": page.site_list,
        "start": url_of(page.start or ""),
        "player": {"folder": player, "programs": programs},
    }


def _script_link(pattern: LinkPattern) -> dict[str, Any]:
    link = pattern.link
    return {"parts": pattern.parts, "url": link.url, "target": link.target, "wantsWindow": link.opens_window}


def _loadable(manifest: Manifest) -> dict[str, dict[str, str]]:
    return {
        "files": {_as_unescaped(address): url_of(name) for address, name in manifest.files.items()},
        "aliases": {_as_unescaped(alias): _as_unescaped(address) for alias, address in manifest.aliases.items()},
    }


def _links(manifest: Manifest) -> dict[str, str]:
    return {_as_unescaped(address): url_of(name) for address, name in manifest.links.items()}


def url_of(name: str) -> str:
    return quote(os.fsencode(name))


def _as_unescaped(address: str) -> str:
    """The address with one character for each byte, as `unescape` gives for a URL. A file's name need not be UTF-8."""
    return os.fsencode(address).decode("latin-1")


def _scripts_under(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, str]]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_dir():
            yield from _scripts_under(entry, f"{prefix}{entry.name}/")
        elif entry.name.endswith(".js"):
            yield prefix + entry.name, entry.read_text(encoding="utf-8")


def _policy_source(script: str) -> str:
    """What allows one inline script in a content security policy."""
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return f"'sha256-{script_hash}'"


def _render(template: str, **values: Any) -> bytes:
    return _templates().get_template(template).render(**values).encode(errors="replace")


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader(__package__)
    templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.filters["url"] = url_of
    templates.filters["base64"] = lambda data: base64.b64encode(data).decode()
    arrival = (files(__package__) / "page" / ARRIVAL).read_text(encoding="utf-8")
    templates.globals.update(
        code=code_folder(), gallery=GALLERY, arrival=arrival, arrival_digest=_policy_source(arrival)
    )
    return templates
