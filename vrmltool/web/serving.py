"""Serving a published site, with a room for each of its worlds. No world is read, and nothing is written."""

import json
from contextlib import suppress
from pathlib import Path

from aiohttp import web

from vrmltool.common.diagnostics import CallError, printable
from vrmltool.files.folders import is_visible_in
from vrmltool.web.pages import INDEX, OURS, ROOMS, ROOMS_VERSION
from vrmltool.web.rooms import Rooms
from vrmltool.web.server import name_in, response


def serving(site: Path) -> web.Application:
    """Raises CallError if the folder is not a site that `publish` has written."""
    folder = site.resolve()
    try:
        stored = json.loads((folder / ROOMS).read_bytes())
        if stored["version"] != ROOMS_VERSION:
            raise ValueError
        rooms = Rooms({page: set(fields) for page, fields in stored["rooms"].items()}, set(stored["avatars"]))
    except FileNotFoundError:
        raise CallError(f"{printable(str(site))} is not a published site; make one with `vrml publish`") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise CallError(f"{printable(str(site / ROOMS))} is damaged, or is from a later vrmltool") from None
    # From any other server the pages get the file as it is, and so know that they are alone.
    announced = json.dumps({**stored, "served": True}).encode()

    async def file(request: web.Request) -> web.StreamResponse:
        name = name_in(request)
        if name == ROOMS:
            return response(name, announced)
        with suppress(OSError, ValueError, RuntimeError):
            path = folder / name / INDEX if name.endswith("/") else folder / name
            if is_visible_in(folder, path) and is_visible_in(folder, path.resolve()) and path.is_file():
                return response(path.name, path)
        raise web.HTTPNotFound

    application = web.Application()
    application.add_routes([web.get(f"/{OURS}/room", rooms.connect), web.get("/{name:.*}", file)])
    return application
