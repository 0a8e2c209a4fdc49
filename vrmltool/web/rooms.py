"""Rooms for browsers: the WebSocket of each visitor, who waits rather than spoil it for the others."""

import asyncio
import hashlib
import json
import time
from collections import Counter, deque
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress

from aiohttp import WSCloseCode, WSMsgType, web

from vrmltool.runtime.room import MOST_VISITORS, VERSIONS, Message, Refused, Room, encoded
from vrmltool.web import room_limits as limits
from vrmltool.web.connections import connection_of
from vrmltool.web.room_limits import Allowance
from vrmltool.web.server import client_address

MOST_VISITORS_IN_ALL = 1_000
SAFE_VISITORS_OF_ADDRESS = 100  # An address keeps this many places, however full the room or the server is.
MOST_EMPTY_ROOMS = 100  # Empty rooms keep their shared values for whoever comes next.
MOST_LAST_LINES = 1_000  # A room remembers the last line of this many visitors.
LONGEST_ID = 64  # In characters, for a visitor's key and a line's id.
SECONDS_TO_JOIN = 10
SECONDS_BETWEEN_PINGS = 15
SECONDS_TO_CLOSE = 1
# Messages go out in batches, because a write costs far more than a message. Only each visitor's last move is sent.
SECONDS_BETWEEN_BATCHES = 0.01
SECONDS_BETWEEN_MOVES = 0.1


class _Client:
    """One WebSocket, with what it may still send and what waits to be sent to it."""

    def __init__(self, request: web.Request, socket: web.WebSocketResponse) -> None:
        self.socket = socket
        self.connection = connection_of(request)
        self.address = client_address(request)
        self.key: str | None = None  # A visitor who comes back with the same secret key replaces their old client.
        self.lines = Allowance(limits.VISITOR_LINES)
        self._messages = Allowance(limits.VISITOR_MESSAGES)
        self._bytes = Allowance(limits.VISITOR_BYTES)
        self._outbox: deque[bytes] = deque()
        self._backlog = 0
        self._has_work = asyncio.Event()

    async def receive(self) -> Message | None:
        """The next message, or None if the connection has ended. What is no message is passed over."""
        while True:
            frame = await self.socket.receive()
            if frame.type not in (WSMsgType.TEXT, WSMsgType.BINARY):
                return None
            await self._messages.spend()
            await self._bytes.spend(len(frame.data.encode() if frame.type is WSMsgType.TEXT else frame.data))
            with suppress(Refused):
                return parsed(frame.data)

    def tell(self, message: Message) -> None:
        self.send(encoded([message]))

    def send(self, batch: bytes) -> None:
        self._backlog += len(batch)
        if self._backlog > limits.LARGEST_BACKLOG:
            self.drop()
        else:
            self._outbox.append(batch)
            self._has_work.set()

    def drop(self) -> None:
        """End the connection without waiting for the other side, which may never read again."""
        if transport := self.connection.transport:
            transport.abort()

    async def write(self) -> None:
        with suppress(ConnectionError):
            while await self._has_work.wait():
                self._has_work.clear()
                while self._outbox:
                    batch = self._outbox.popleft()
                    await self.socket.send_str(batch.decode())
                    self._backlog -= len(batch)


def parsed(data: str | bytes) -> Message:
    """Raises Refused."""
    with suppress(ValueError, RecursionError):
        message = json.loads(data)
        if isinstance(message, dict):
            return message
    raise Refused("a message is a JSON object")


def _short_text(value: object) -> str | None:
    return value if isinstance(value, str) and 0 < len(value) <= LONGEST_ID else None


class _LiveRoom:
    def __init__(self, room: Room) -> None:
        self.room = room
        self.clients: dict[int, _Client] = {}
        self.joins = Allowance(limits.ROOM_JOINS)
        self._lines = Allowance(limits.ROOM_LINES)
        self._bytes = Allowance(limits.ROOM_BYTES)
        self._last_lines: dict[str, str] = {}  # The id of the last line, by its speaker's key. The latest comes last.
        self._messages: list[Message] = []
        self._moves: dict[int, Message] = {}

    def drop_client_with(self, key: str | None) -> None:
        for number, client in list(self.clients.items()):
            if key and client.key == key:
                self.drop(number)

    def drop(self, number: int) -> None:
        self.clients[number].drop()
        self.leave(number)

    def join(self, client: _Client, request: Message) -> int:
        """Raises Refused."""
        welcome, announcement = self.room.join(request)
        welcome["time"] = time.time()
        if client.key:
            # The others know a visitor by this token under any name, but cannot work out the key from it.
            token = hashlib.sha256(encoded(client.key)).hexdigest()[:16]
            announcement["token"] = token
            self.room.visitors[welcome["visitor"]]["token"] = token
        if client.key in self._last_lines:
            welcome["lastLine"] = self._last_lines[client.key]
        self._send_messages()  # The welcome has what these have changed, so they are not for the newcomer.
        self.clients[welcome["visitor"]] = client
        client.tell(welcome)
        self._announce(announcement)
        return int(welcome["visitor"])

    def leave(self, number: int) -> None:
        if self.clients.pop(number, None):
            self._moves.pop(number, None)
            self._announce(self.room.leave(number))

    async def receive(self, number: int, request: Message) -> None:
        client = self.clients[number]
        if request.get("type") == "ping":
            client.tell({"type": "pong"})
            return
        try:
            checked = self.room.checked(request)
        except Refused:
            _tell_of_refusal(client, request)
            return
        if checked["type"] == "move":
            self._announce_move(self.room.pass_on(number, checked))
            return

        if checked["type"] in ("say", "avatar"):
            await client.lines.spend()
            await self._lines.spend(1, client.address)
        # The room counts what it sends, since a number can be longer than its sender wrote it.
        await self._bytes.spend(len(encoded(checked)), client.address)
        if number not in self.clients:
            return
        if checked["type"] == "say" and (line := _short_text(request.get("line"))):
            checked["line"] = line
            self._note_line(client, line)
        with suppress(Refused):
            self._announce(self.room.pass_on(number, checked, now=time.time_ns() // 1000))

    def _note_line(self, client: _Client, line: str) -> None:
        """A visitor who comes back learns which line arrived last, and so says none twice."""
        if client.key:
            self._last_lines.pop(client.key, None)
            self._last_lines[client.key] = line
        if len(self._last_lines) > MOST_LAST_LINES:
            del self._last_lines[next(iter(self._last_lines))]

    def _announce(self, message: Message) -> None:
        if not self._messages:
            asyncio.get_running_loop().call_later(SECONDS_BETWEEN_BATCHES, self._send_messages)
        self._messages.append(message)

    def _announce_move(self, move: Message) -> None:
        if not self._moves:
            asyncio.get_running_loop().call_later(SECONDS_BETWEEN_MOVES, self._send_moves)
        self._moves[move["visitor"]] = move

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
            batch = encoded(messages)
            for client in self.clients.values():
                client.send(batch)


def _tell_of_refusal(client: _Client, request: Message) -> None:
    """A page waits for its fields and its lines to come back, so it has to learn of one that will not."""
    if request.get("type") == "field" and isinstance(request.get("name"), str) and "stamp" not in request:
        client.tell({"type": "superseded", "name": request["name"]})
    elif line := _short_text(request.get("line")):
        client.tell({"type": "ignored", "line": line})


def _make_way(rooms: Iterable[_LiveRoom], newcomer: _Client) -> None:
    """Drop one visitor of an address that has far more than the newcomer's, so that it cannot keep all others out."""
    counts: Counter[str] = Counter()
    last_places: dict[str, tuple[_LiveRoom, int]] = {}
    for live in rooms:
        for number, client in live.clients.items():
            counts[client.address] += 1
            last_places[client.address] = live, number
    [(address, count)] = counts.most_common(1)
    if counts[newcomer.address] < SAFE_VISITORS_OF_ADDRESS < count:
        live, number = last_places[address]
        live.drop(number)


class Rooms:
    """The rooms of a site, which exist only in memory."""

    def __init__(self) -> None:
        self._fields: Mapping[str, Container[str]] = {}
        self._avatars: Container[str] = ()
        self._rooms: dict[str, _LiveRoom] = {}  # The room that was last entered comes last.

    def change_rules(self, fields: Mapping[str, Container[str]], avatars: Container[str]) -> None:
        """`fields` has the shared fields for each page that has a room."""
        self._fields = fields
        self._avatars = avatars
        for page, live in self._rooms.items():
            live.room.change_rules(fields.get(page, ()), avatars)

    async def connect(self, request: web.Request) -> web.StreamResponse:
        page = request.query.get("page", "")
        if page not in self._fields:
            raise web.HTTPNotFound
        socket = web.WebSocketResponse(
            heartbeat=SECONDS_BETWEEN_PINGS,
            max_msg_size=limits.LARGEST_MESSAGE,
            compress=False,
            timeout=SECONDS_TO_CLOSE,
        )
        try:
            await socket.prepare(request)
        except ConnectionError:
            raise web.HTTPBadRequest from None
        client = _Client(request, socket)
        writer = asyncio.create_task(client.write())
        visit = asyncio.create_task(self._visit(page, client))
        client.connection.on_lost = visit.cancel  # A client that has gone gives up its turns.
        try:
            await asyncio.wait([visit])
        finally:
            visit.cancel()
            writer.cancel()
            client.drop()
        return socket

    async def _visit(self, page: str, client: _Client) -> None:
        try:
            async with asyncio.timeout(SECONDS_TO_JOIN):
                request = await client.receive()
                if request is None:
                    return
                await self._enter(page).joins.spend(1, client.address)
            live = self._enter(page)
            number = self._join(live, client, request)
        except TimeoutError:
            return
        except Refused as error:
            with suppress(TimeoutError):
                async with asyncio.timeout(SECONDS_TO_CLOSE):
                    await client.socket.close(code=WSCloseCode.POLICY_VIOLATION, message=str(error).encode())
            return
        try:
            while True:
                request = await client.receive()
                if request is None or number not in live.clients:
                    break
                await live.receive(number, request)
        finally:
            live.leave(number)

    def _join(self, live: _LiveRoom, client: _Client, request: Message) -> int:
        """Raises Refused."""
        if request.get("type") != "join" or request.get("version") not in VERSIONS:
            raise Refused("the first message has to be a join of a version that this server knows")
        client.key = _short_text(request.get("key"))
        live.drop_client_with(client.key)
        if len(live.clients) >= MOST_VISITORS:
            _make_way([live], client)
        elif self._is_full():
            _make_way(self._rooms.values(), client)
        if self._is_full():
            raise Refused("the server is full")
        number = live.join(client, request)
        client.connection.protect()
        return number

    def _is_full(self) -> bool:
        return sum(len(live.clients) for live in self._rooms.values()) >= MOST_VISITORS_IN_ALL

    def _enter(self, page: str) -> _LiveRoom:
        live = self._rooms.pop(page, None) or _LiveRoom(Room(self._fields.get(page, ()), self._avatars))
        empty_rooms = [name for name, room in self._rooms.items() if not room.clients]
        for name in empty_rooms[:-MOST_EMPTY_ROOMS]:
            del self._rooms[name]
        self._rooms[page] = live
        return live
