"""Rooms for browsers: the WebSocket of each visitor, and the limits that keep one from spoiling it for the others."""

import asyncio
import json
import time
from collections import deque
from collections.abc import Container, Mapping
from contextlib import suppress

from aiohttp import WSCloseCode, WSMsgType, web

from vrmltool.runtime.room import VERSION, Message, Refused, Room

MOST_CONNECTIONS = 1_000
MOST_EMPTY_ROOMS = 100  # Empty rooms keep their shared values for whoever comes next.
LARGEST_MESSAGE = 32_768  # bytes
LARGEST_BACKLOG = 1_000_000  # characters that wait to be sent to one visitor
SECONDS_TO_JOIN = 10
SECONDS_BETWEEN_PINGS = 15
SECONDS_TO_CLOSE = 1
# Messages go out in batches, because a write costs far more than a message. Only each visitor's last move is sent.
SECONDS_BETWEEN_BATCHES = 0.01
SECONDS_BETWEEN_MOVES = 0.1


class _Allowance:
    """A token bucket: `rate` a second, of which `burst` may be saved up."""

    def __init__(self, rate: float, burst: float) -> None:
        self._rate = rate
        self._burst = burst
        self._left = burst
        self._counted_at = time.monotonic()

    def spend(self, amount: float = 1) -> None:
        now = time.monotonic()
        earned = (now - self._counted_at) * self._rate
        self._left = min(self._left + earned, self._burst) - amount
        self._counted_at = now
        if self._left < 0:
            raise Refused("too many messages")


class _Connection:
    def __init__(self, request: web.Request, socket: web.WebSocketResponse) -> None:
        self.socket = socket
        self._request = request
        self.key: object = None  # A visitor who comes back with the same secret key replaces their old connection.
        self._messages = _Allowance(rate=100, burst=500)
        self._bytes = _Allowance(rate=50_000, burst=500_000)
        self._chat = _Allowance(rate=2, burst=20)  # A change of avatar counts too, as the others then load a file.
        self._outbox: deque[str] = deque()
        self._backlog = 0
        self._has_work = asyncio.Event()

    async def receive(self) -> Message | None:
        """The next message, or None if the connection has ended. Raises Refused."""
        frame = await self.socket.receive()
        if frame.type not in (WSMsgType.TEXT, WSMsgType.BINARY):
            return None
        self._messages.spend()
        self._bytes.spend(len(frame.data))
        message = parsed(frame.data)
        if message.get("type") in ("say", "avatar"):
            self._chat.spend()
        return message

    def send(self, text: str) -> None:
        self._backlog += len(text)
        if self._backlog > LARGEST_BACKLOG:
            self.drop()
        else:
            self._outbox.append(text)
            self._has_work.set()

    def drop(self) -> None:
        """End the connection without waiting for the other side, which may never read again."""
        if transport := self._request.transport:
            transport.abort()

    async def write(self) -> None:
        with suppress(ConnectionError):
            while await self._has_work.wait():
                self._has_work.clear()
                while self._outbox:
                    text = self._outbox.popleft()
                    await self.socket.send_str(text)
                    self._backlog -= len(text)


def parsed(data: str | bytes) -> Message:
    """Raises Refused."""
    with suppress(ValueError, RecursionError):
        message = json.loads(data)
        if isinstance(message, dict):
            return message
    raise Refused("a message is a JSON object")


def _batch(messages: list[Message]) -> str:
    return json.dumps(messages, separators=(",", ":"))


class _LiveRoom:
    def __init__(self, room: Room) -> None:
        self.room = room
        self.connections: dict[int, _Connection] = {}
        self._messages: list[Message] = []
        self._moves: dict[int, Message] = {}

    def join(self, connection: _Connection, request: Message) -> int:
        """Raises Refused."""
        if request.get("type") != "join" or request.get("version") != VERSION:
            raise Refused("the first message has to be a join of this version; publish the site again")
        key = request.get("key")
        connection.key = key if isinstance(key, str) else None
        for number, old in list(self.connections.items()):
            if old.key and old.key == connection.key:
                self.leave(number)
                old.drop()
        welcome, announcement = self.room.join(request)
        self._send_messages()  # The welcome has what these have changed, so they are not for the newcomer.
        self.connections[welcome["visitor"]] = connection
        connection.send(_batch([{**welcome, "time": time.time()}]))
        self._announce(announcement)
        return int(welcome["visitor"])

    def leave(self, number: int) -> None:
        if self.connections.pop(number, None):
            self._moves.pop(number, None)
            self._announce(self.room.leave(number))

    def receive(self, number: int, request: Message) -> None:
        """Raises Refused."""
        message = self.room.receive(number, request)
        if message["type"] != "move":
            self._announce(message)
            return
        if not self._moves:
            asyncio.get_running_loop().call_later(SECONDS_BETWEEN_MOVES, self._send_moves)
        self._moves[number] = message

    def _announce(self, message: Message) -> None:
        if not self._messages:
            asyncio.get_running_loop().call_later(SECONDS_BETWEEN_BATCHES, self._send_messages)
        self._messages.append(message)

    def _send_messages(self) -> None:
        messages = self._messages
        self._messages = []
        self._send(messages)

    def _send_moves(self) -> None:
        self._send_messages()  # A move must not overtake its visitor's join.
        moves = list(self._moves.values())
        self._moves = {}
        self._send(moves)

    def _send(self, messages: list[Message]) -> None:
        if messages:
            text = _batch(messages)
            for connection in self.connections.values():
                connection.send(text)


class Rooms:
    """`fields` has the shared fields for each page that has a room. Rooms exist only in memory."""

    def __init__(self, fields: Mapping[str, Container[str]], avatars: Container[str]) -> None:
        self._fields = fields
        self._avatars = avatars
        self._rooms: dict[str, _LiveRoom] = {}  # The room that was last entered comes last.
        self._connections = 0

    async def connect(self, request: web.Request) -> web.StreamResponse:
        page = request.query.get("page", "")
        if page not in self._fields:
            raise web.HTTPNotFound
        if self._connections >= MOST_CONNECTIONS:
            raise web.HTTPServiceUnavailable
        socket = web.WebSocketResponse(
            heartbeat=SECONDS_BETWEEN_PINGS, max_msg_size=LARGEST_MESSAGE, compress=False, timeout=SECONDS_TO_CLOSE
        )
        await socket.prepare(request)
        connection = _Connection(request, socket)
        writer = asyncio.create_task(connection.write())
        self._connections += 1
        try:
            await self._visit(page, connection)
        except Refused as error:
            with suppress(TimeoutError):
                async with asyncio.timeout(SECONDS_TO_CLOSE):
                    await socket.close(code=WSCloseCode.POLICY_VIOLATION, message=str(error).encode())
        except TimeoutError:
            pass
        finally:
            self._connections -= 1
            writer.cancel()
            connection.drop()
        return socket

    async def _visit(self, page: str, connection: _Connection) -> None:
        request = await asyncio.wait_for(connection.receive(), SECONDS_TO_JOIN)
        if request is None:
            return
        live = self._enter(page)
        number = live.join(connection, request)
        try:
            while True:
                request = await connection.receive()
                if request is None or number not in live.connections:
                    break
                live.receive(number, request)
        finally:
            live.leave(number)

    def _enter(self, page: str) -> _LiveRoom:
        live = self._rooms.pop(page, None) or _LiveRoom(Room(self._fields[page], self._avatars))
        empty_rooms = [name for name, room in self._rooms.items() if not room.connections]
        for name in empty_rooms[:-MOST_EMPTY_ROOMS]:
            del self._rooms[name]
        self._rooms[page] = live
        return live
