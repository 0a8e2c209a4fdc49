"""Serving a published site, with a room for each of its worlds. No world is read, and nothing is written."""

import json
from contextlib import suppress
from pathlib import Path

from aiohttp import web

from vrmltool.common.diagnostics import CallError, printable
from vrmltool.files.folders import is_visible_in
from vrmltool.web.pages import OURS, ROOMS, ROOMS_VERSION
from vrmltool.web.room_limits import PAGE_LIMITS
from vrmltool.web.rooms import Rooms
from vrmltool.web.server import name_in, response


class _RoomsFile:
    """The site's rooms.json, which is read again whenever the site has been published again."""

    def __init__(self, site: Path, rooms: Rooms) -> None:
        """Raises CallError."""
        self._site = site
        self._rooms = rooms
        self._stored = b""
        self.announced = b""
        self._read()

    def refresh(self) -> None:
        with suppress(CallError):  # While a site is being replaced, its last rules hold.
            self._read()

    def _read(self) -> None:
        try:
            stored = (self._site / ROOMS).read_bytes()
            if stored == self._stored:
                return
            rules = json.loads(stored)
            if rules["version"] not in range(1, ROOMS_VERSION + 1):
                raise ValueError
            fields = {page: set(names) for page, names in rules["rooms"].items()}
            avatars = set(rules["avatars"])
        except OSError:
            site = printable(str(self._site))
            raise CallError(f"{site} is not a published site; make one with `vrml publish`") from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise CallError(f"{printable(str(self._site / ROOMS))} is damaged, or is from a later vrmltool") from None
        self._stored = stored
        self._rooms.change_rules(fields, avatars)
        # From any other server the pages get the file as it is, and so know that they are alone.
        self.announced = json.dumps({**rules, "served": True, "limits": PAGE_LIMITS}).encode()


def serving(site: Path) -> web.Application:
    """Raises CallError if the folder is not a site that `publish` has written."""
    folder = site.resolve()
    rooms = Rooms()
    rooms_file = _RoomsFile(site, rooms)

    async def room(request: web.Request) -> web.StreamResponse:
        rooms_file.refresh()
        return await rooms.connect(request)

    async def file(request: web.Request) -> web.StreamResponse:
        name = name_in(request)
        if name == ROOMS:
            rooms_file.refresh()
            return response(name, rooms_file.announced)
        with suppress(OSError, ValueError, RuntimeError):
            path = folder / name
            if is_visible_in(folder, path) and is_visible_in(folder, path.resolve()) and path.is_file():
                return response(path.name, path)
        raise web.HTTPNotFound

    application = web.Application()
    application.add_routes([web.get(f"/{OURS}/room", room), web.get("/{name:.*}", file)])
    return application
