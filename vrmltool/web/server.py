"""What `view` and `serve` share: listening, and refusing requests that another site has caused."""

import asyncio
import errno
import ipaddress
import mimetypes
import os
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote, urlsplit

from aiohttp import web
from aiohttp.abc import AbstractStreamWriter
from aiohttp.typedefs import Handler, Middleware

from vrmltool.common.diagnostics import CallError
from vrmltool.files.folders import is_vrml_name, is_world_name
from vrmltool.web.connections import listen, note_request
from vrmltool.web.pages import INDEX

# Python's own table is used, because some Windows machines call JavaScript plain text.
TYPES = mimetypes.MimeTypes().types_map[True]
DOWNLOAD = "application/octet-stream"
HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def run_server(application: web.Application, host: str, port: int, started: Callable[[str], None]) -> None:
    """Serve until the process is told to stop. `started` gets the URL. Raises CallError if it cannot listen."""

    async def serve() -> None:
        application.middlewares.append(_guard(only_loopback=_is_loopback(host)))
        application.middlewares.append(note_request)
        runner = web.AppRunner(application, shutdown_timeout=0.2)
        await runner.setup()
        listener = None
        try:
            try:
                listener = await listen(runner, host, port)
            except OSError as error:
                if error.errno == errno.EADDRINUSE:
                    raise CallError(f"port {port} is in use; choose another with --port, or 0 for any") from None
                why = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
                raise CallError(f"cannot listen on {host}, port {port}: {why}") from None
            host_in_url = f"[{host}]" if ":" in host else host
            chosen_port = listener.sockets[0].getsockname()[1]
            started(f"http://{host_in_url}:{chosen_port}/")
            await asyncio.Event().wait()
        finally:
            if listener:
                listener.close()
            await runner.cleanup()

    asyncio.run(serve())


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def _guard(*, only_loopback: bool) -> Middleware:
    """Another site can send requests here through a visitor's browser, or point a name of its own at loopback."""

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get("Host", "")
        origin = request.headers.get("Origin")
        try:
            is_foreign_host = only_loopback and not _is_loopback(urlsplit(f"//{host}").hostname)
            # A proxy says under which name it was reached. No page can add that header to a request for another site.
            public = request.headers.get("X-Forwarded-Host", host)
            is_foreign_origin = origin is not None and urlsplit(origin).netloc.lower() != public.lower()
        except ValueError:
            raise web.HTTPBadRequest from None
        if is_foreign_host or is_foreign_origin:
            raise web.HTTPForbidden(text=f"This server does not answer that {'Host' if is_foreign_host else 'Origin'}.")
        return await handler(request)

    return guard


def client_address(request: web.Request) -> str:
    """Where a request comes from. A proxy on this machine adds that to the end of X-Forwarded-For."""
    peer = request.remote or ""
    if not _is_loopback(peer):
        return peer
    return request.headers.get("X-Forwarded-For", peer).rpartition(",")[2].strip()


def name_in(request: web.Request) -> str:
    """The name in the site that a request asks for."""
    name = unquote(request.rel_url.raw_path[1:], errors="surrogateescape")
    return name + INDEX if request.path.endswith("/") else name


def response(name: str, content: bytes | Path) -> web.StreamResponse:
    headers = {**HEADERS, "Content-Type": _media_type(name)}
    return _File(content, headers=headers) if isinstance(content, Path) else web.Response(body=content, headers=headers)


def _media_type(name: str) -> str:
    if is_vrml_name(name):
        return "model/vrml"
    if is_world_name(name):  # A browser that shows a file as XML runs the XHTML scripts in it.
        return DOWNLOAD
    return TYPES.get(Path(name).suffix.lower(), DOWNLOAD)


class _File(web.FileResponse):
    async def prepare(self, request: web.BaseRequest) -> AbstractStreamWriter | None:
        """aiohttp would answer with `a.wrl.gz` for `a.wrl`, and in a site that is another world."""
        headers = request.headers.copy()
        headers.popall("Accept-Encoding", None)
        return await super().prepare(request.clone(headers=headers))
