"""Accepting connections, so that those which stay silent cannot use up the process's files or keep others out."""

import asyncio
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

MOST_OPEN_FILES = 10_000
SECONDS_TO_FIRST_REQUEST = 10
SECONDS_BETWEEN_REQUESTS = 75


class _OpenConnections:
    """When there are too many, the connection that has gone longest without a request makes way."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._all: set[Connection] = set()
        self._dispensable: dict[Connection, None] = {}  # The one with the latest request comes last.

    def add(self, connection: "Connection") -> None:
        self._all.add(connection)
        self._dispensable[connection] = None
        if len(self._all) > self._most:
            next(iter(self._dispensable)).end()

    def note_request(self, connection: "Connection") -> None:
        if connection in self._dispensable:
            del self._dispensable[connection]
            self._dispensable[connection] = None

    def protect(self, connection: "Connection") -> None:
        self._dispensable.pop(connection, None)

    def remove(self, connection: "Connection") -> None:
        self._all.discard(connection)
        self._dispensable.pop(connection, None)


class Connection(web.RequestHandler):
    """aiohttp's end of one TCP connection. `on_lost` is called when the connection has ended."""

    def __init__(self, server: web.Server, others: _OpenConnections) -> None:
        loop = asyncio.get_running_loop()
        super().__init__(server, loop=loop, keepalive_timeout=SECONDS_BETWEEN_REQUESTS)
        self.on_lost: Callable[[], object] | None = None
        self._others = others
        self._first_request_timer = loop.call_later(SECONDS_TO_FIRST_REQUEST, self.end)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._others.add(self)

    def connection_lost(self, exc: BaseException | None) -> None:
        self._first_request_timer.cancel()
        self._others.remove(self)
        super().connection_lost(exc)
        if self.on_lost:
            self.on_lost()

    def log_exception(self, *args: Any, **kw: Any) -> None:
        """A malformed request is answered with status 400. It is no fault of ours, so it gets no traceback."""
        if not isinstance(kw.get("exc_info"), HttpProcessingError):
            super().log_exception(*args, **kw)

    def note_request(self) -> None:
        self._first_request_timer.cancel()
        self._others.note_request(self)

    def protect(self) -> None:
        """Keep this connection, however many others come."""
        self._others.protect(self)

    def end(self) -> None:
        """Shut the socket down, and let asyncio close it. Closing it here would leave a `sendfile` waiting for ever."""
        self._others.remove(self)
        if self.transport:
            with suppress(OSError):
                self.transport.get_extra_info("socket").shutdown(socket.SHUT_RDWR)


def connection_of(request: web.Request) -> Connection:
    assert isinstance(request.protocol, Connection)
    return request.protocol


@web.middleware
async def note_request(request: web.Request, handler: Handler) -> web.StreamResponse:
    connection_of(request).note_request()
    return await handler(request)


async def listen(runner: web.AppRunner, host: str, port: int) -> asyncio.Server:
    """Start to accept connections for an application that has the middleware `note_request`. Raises OSError."""
    server = runner.server
    assert server
    # Each connection may hold a file besides its socket, and asyncio accepts a few backlogs before any is ended.
    open_files = _raise_file_limit()
    connections = _OpenConnections(most=open_files // 3)
    loop = asyncio.get_running_loop()
    return await loop.create_server(lambda: Connection(server, connections), host, port, backlog=open_files // 20)


def _raise_file_limit() -> int:
    """Return how many files the process may have open, after asking the system for as many as it needs."""
    if sys.platform == "win32":
        return MOST_OPEN_FILES
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = MOST_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, MOST_OPEN_FILES)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
        except (OSError, ValueError):
            return soft
    return wanted
