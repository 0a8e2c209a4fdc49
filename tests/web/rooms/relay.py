"""A relay on loopback in front of a server of our own, which delays, cuts or silently drops what passes through it."""

import asyncio
import threading
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit


@dataclass(eq=False)
class _Direction:
    is_to_server: bool
    writer: asyncio.StreamWriter
    is_websocket: bool = False
    is_silent: bool = False


class Relay:
    """`address` leads to the server, which may be replaced. `delay` is in seconds, for each direction."""

    def __init__(self, server):
        self.server = server
        self.delay = 0
        self._is_refusing = False
        self._directions = set()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        starting = asyncio.start_server(self._accept, "127.0.0.1", 0)
        self._listener = asyncio.run_coroutine_threadsafe(starting, self._loop).result()
        self.address = f"http://127.0.0.1:{self._listener.sockets[0].getsockname()[1]}/"
        return self

    def __exit__(self, *_):
        self.cut()
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def refuse(self):
        """Refuse new connections until `mend` is called."""
        self._is_refusing = True

    def cut(self):
        self.refuse()
        for direction in list(self._directions):
            self._loop.call_soon_threadsafe(direction.writer.transport.abort)

    def mend(self):
        self._is_refusing = False

    def silence(self, *, only_from_server=False):
        """The WebSockets that are open pass nothing on from now, not even their end. New ones work."""
        for direction in list(self._directions):
            if direction.is_websocket and not (only_from_server and direction.is_to_server):
                direction.is_silent = True

    async def _stop(self):
        self._listener.close()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _accept(self, from_client, to_client):
        try:
            if self._is_refusing:
                raise ConnectionRefusedError
            from_server, to_server = await asyncio.open_connection("127.0.0.1", urlsplit(self.server).port)
        except OSError:
            to_client.transport.abort()
            return
        upward, downward = _Direction(True, to_server), _Direction(False, to_client)
        self._directions |= {upward, downward}
        with suppress(asyncio.CancelledError):
            await asyncio.gather(self._pass_on(from_client, upward), self._pass_on(from_server, downward))
        self._directions -= {upward, downward}
        to_server.close()
        to_client.close()

    async def _pass_on(self, reader, direction):
        with suppress(ConnectionError):
            while data := await reader.read(65_536):
                if b"sec-websocket-" in data[:2_000].lower():
                    direction.is_websocket = True
                await asyncio.sleep(self.delay)
                if not direction.is_silent:
                    direction.writer.write(data)
                    await direction.writer.drain()
        if not direction.is_silent:
            direction.writer.close()
