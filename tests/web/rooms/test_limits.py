"""`vrml serve` under clients that send too much, nonsense or nothing. The messages are literally those of version 1."""

import asyncio
import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, asynccontextmanager, suppress
from urllib.parse import urlsplit

import aiohttp
import pytest
from aiohttp import web

from tests.web.rooms.clients import clients_of, heard, with_clients
from tests.web.support import get, in_a_thread, running
from vrmltool.web import connections, room_limits, rooms
from vrmltool.web.serving import serving

KINDS = '{"bool": "bool", "int32": "int", "string": "str", "float": "0", "time": "0", "vec3f": "3"}'
ROOMS_OF_VERSION_1 = (
    '{"version": 1, "rooms": {"plain.wrl.html": ["A.on"]}, '
    f'"avatars": {{"a.wrl": {{"title": "a", "still": "", "files": {{}}, "aliases": {{}}}}}}, "kinds": {KINDS}}}'
)


@pytest.fixture
def site(tmp_path):
    (tmp_path / "vrmltool").mkdir()
    (tmp_path / "vrmltool" / "rooms.json").write_text(ROOMS_OF_VERSION_1)
    return tmp_path


@pytest.fixture
def address(site):
    with running("serve", site, "--port", 0) as address:
        yield address


@asynccontextmanager
async def served_in_process(site):
    """Yields the port of a server whose limits a test can change."""
    application = serving(site)
    application.middlewares.append(connections.note_request)
    runner = web.AppRunner(application, shutdown_timeout=0.1)
    await runner.setup()
    listener = await connections.listen(runner, "127.0.0.1", 0)
    try:
        yield listener.sockets[0].getsockname()[1]
    finally:
        listener.close()
        await runner.cleanup()


async def heard_until(client, kind):
    messages = []
    while not any(message["type"] == kind for message in messages):
        messages += json.loads(await client.receive_str())
    return messages


def test_pages_of_version_1_work_on_and_the_server_follows_a_new_publication(site, address):
    async def scenario(join):
        old = await join(avatar="a.wrl", key="1,2,3,4")
        welcome = await heard(old, "welcome")
        assert welcome.items() >= {"visitor": 1, "name": "ann", "present": [], "kept": []}.items()
        assert abs(welcome["time"] - time.time()) < 60
        for text in (
            '{"type":"field","name":"A.on","value":true}',
            '{"type":"event","name":"P_a","kind":"vec3f","value":[1,2,3]}',
            '{"type":"say","text":"hello"}',
            '{"type":"gesture","value":2}',
            '{"type":"avatar","avatar":"a.wrl"}',
            '{"type":"move","position":[1,2,3],"heading":0.5}',
        ):
            await old.send_str(text)
            sent = json.loads(text)
            assert (await heard(old, sent["type"])).items() >= (sent | {"visitor": 1}).items()

        rules = json.loads(ROOMS_OF_VERSION_1) | {"rooms": {"plain.wrl.html": ["B.on"]}, "avatars": {"b.wrl": {}}}
        (site / "vrmltool" / "rooms.json").write_text(json.dumps(rules))
        again = await join(avatar="a.wrl", key="1,2,3,4")
        welcome = await heard(again, "welcome")
        assert (welcome["name"], [message["name"] for message in welcome["kept"]]) == ("ann", ["P_a"])
        await again.send_str('{"type":"avatar","avatar":"b.wrl"}')
        assert (await heard(again, "avatar"))["avatar"] == "b.wrl"

        other = await join(version=2, avatar="a.wrl")
        assert (await heard(again, "join"))["avatar"] == ""
        assert (await heard(other, "welcome")).items() >= {"name": "ann 2", "taken": "ann"}.items()

    with_clients(address, scenario)
    (site / "vrmltool" / "rooms.json").write_text("{")
    assert list(json.loads(get(address, "/vrmltool/rooms.json")[1])["avatars"]) == ["b.wrl"]


def test_bad_content_is_ignored_and_text_does_not_grow(address):
    async def scenario(join):
        ann, ben = await join(), await join(name="ben")
        for text in (
            "[" * 20_000,
            '{"type": "event", "name": "a", "kind": "string", "value": 1}',
            '{"type": "field", "name": "Secret.on", "value": true}',
            '{"type": "avatar", "avatar": "http://other.example/a.wrl"}',
            '{"type": "move", "position": [NaN, 0, 0], "heading": 0}',
            '{"type": "say", "text": "", "line": "7"}',
            '{"type": "say", "text": "\U0001fae9"}',
        ):
            await ben.send_str(text)
        assert {message["type"] for message in await heard_until(ann, "say")} == {"welcome", "join", "say"}
        answers = await heard_until(ben, "say")
        assert {"type": "superseded", "name": "Secret.on"} in answers
        assert {"type": "ignored", "line": "7"} in answers

        cyrillic = json.dumps(
            {"type": "event", "name": "a", "kind": "string", "value": "ж" * 1_300}, ensure_ascii=False
        )
        for _ in range(150):
            await ben.send_str(cyrillic)
        received = ""
        while received.count('"event"') < 150:
            received += await ann.receive_str()
        assert len(received.encode()) < 1.05 * 150 * len(cyrillic.encode())

        await ben.send_str("x" * 40_000)
        assert await heard(ann, "leave")

    with_clients(address, scenario)


def test_reconnecting_gains_no_lines_and_another_address_gets_its_turn(address):
    async def scenario(join):
        started = time.monotonic()
        ann = await join(headers={"X-Forwarded-For": "192.0.2.1"})
        flooders = []
        for number in range(30):
            flooders.append(await join(name="flood", headers={"X-Forwarded-For": f"192.0.2.{number}, 192.0.2.99"}))
            await heard(flooders[-1], "welcome")
            for _ in range(20):
                await flooders[-1].send_json({"type": "say", "text": "flood"})
        await ann.send_json({"type": "say", "text": "mine"})
        asked = time.monotonic()
        lines = []
        while "mine" not in lines:
            lines += [message["text"] for message in await heard_until(ann, "say") if "text" in message]
        rate, burst = room_limits.ROOM_LINES
        assert len(lines) <= burst + rate * (time.monotonic() - started)
        assert lines.index("mine") < burst + rate * (asked - started) + len(flooders) / 2

        # Those who have gone give up the lines that were waiting, of which there are over 500.
        for flooder in flooders:
            flooder.get_extra_info("socket").shutdown(socket.SHUT_RDWR)
        kinds = []
        while kinds.count("leave") < len(flooders):
            kinds += [message["type"] for message in await heard_until(ann, "leave")]
        assert kinds.count("say") < len(flooders)

    with_clients(address, scenario)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on open files")
def test_silent_connections_make_way_and_leave_no_traceback(site):
    """The server may open 256 files, and gets 400 connections that say nothing, half a request or nonsense."""
    command = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh", sys.executable, "-m", "vrmltool", "serve", site]
    with ExitStack() as stack:
        errors = stack.enter_context((site / "errors").open("w"))
        server = stack.enter_context(subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, stderr=errors))
        stack.callback(server.terminate)
        address = server.stdout.readline().decode().strip()

        async def scenario(join):
            ann = await join()
            await heard(ann, "welcome")
            for number in range(400):
                silent = stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(address).port)))
                with suppress(ConnectionError):
                    silent.sendall([b"", b"GET / HT", b"", b"GET / HTTP/1.1\r\n\0\r\n\r\n"][number % 4])
                if number % 8 == 0:  # This waits until the server has taken them, so its backlog does not overflow.
                    assert get(address, "/vrmltool/rooms.json")[0] == 200
            await join(name="ben")
            while (await heard(ann, "join"))["name"] != "ben":
                pass

        with_clients(address, scenario)
    assert "Traceback" not in (site / "errors").read_text()


def test_a_client_that_does_not_read_is_dropped(site, monkeypatch):
    """The room's own rate would make this take a minute, and by then a missed ping would have dropped the client."""
    monkeypatch.setattr(rooms, "SECONDS_BETWEEN_PINGS", 3_600)
    monkeypatch.setattr(room_limits, "ROOM_BYTES", room_limits.Rate(1e9, 1e9))

    async def run():
        async with served_in_process(site) as port, clients_of(f"http://127.0.0.1:{port}/") as join:
            ann, deaf = await join(), await join(name="deaf")
            farewell = {"type": "leave", "visitor": (await heard(deaf, "welcome"))["visitor"]}
            for _ in range(100):  # These are 40 MB, far more than the backlog and the system's buffers hold.
                talker = await join(name="talker")
                for _ in range(50):
                    await talker.send_json({"type": "event", "name": "a", "kind": "string", "value": "x" * 7_900})
                await talker.send_json({"type": "gesture", "value": 1})
                messages, _ = await asyncio.gather(heard_until(ann, "gesture"), heard(talker, "gesture"))
                await talker.close()
                if farewell in messages:
                    break
            assert farewell in messages

    in_a_thread(run())


def test_silence_ends_a_connection_but_not_a_visit(site, monkeypatch):
    """Ann has to join within these times, so they leave room for a busy machine."""
    monkeypatch.setattr(connections, "SECONDS_TO_FIRST_REQUEST", 2)
    monkeypatch.setattr(rooms, "SECONDS_TO_JOIN", 2)

    async def run():
        async with served_in_process(site) as port, clients_of(f"http://127.0.0.1:{port}/") as join:
            ann = await join(version=2)
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(b"GET / HT")
            async with aiohttp.ClientSession() as session:
                unjoined = await session.ws_connect(f"http://127.0.0.1:{port}/vrmltool/room?page=plain.wrl.html")
                assert await heard(unjoined, "welcome") is None
            assert await reader.read() == b""
            writer.close()
            await ann.send_json({"type": "ping"})
            assert await heard(ann, "pong")

    in_a_thread(run())


@pytest.mark.parametrize("full", ["room", "server"])
def test_an_address_that_has_taken_every_place_makes_way_down_to_its_share(site, monkeypatch, full):
    monkeypatch.setattr(rooms, "SAFE_VISITORS_OF_ADDRESS", 3)
    if full == "room":
        monkeypatch.setattr(rooms, "MOST_VISITORS", 5)
        monkeypatch.setattr("vrmltool.runtime.room.MOST_VISITORS", 5)
    else:
        monkeypatch.setattr(rooms, "MOST_VISITORS_IN_ALL", 5)

    async def run():
        async with served_in_process(site) as port, clients_of(f"http://127.0.0.1:{port}/") as join:
            clients = []
            welcomes = []
            for host in (1, 1, 1, 1, 1, 1, 2, 3, 4):
                clients.append(await join(headers={"X-Forwarded-For": f"192.0.2.{host}"}))
                welcomes.append(await heard(clients[-1], "welcome"))
            assert [welcome is not None for welcome in welcomes] == [True] * 5 + [False, True, True, False]
            assert [other["visitor"] for other in welcomes[7]["present"]] == [1, 2, 3, 6]

    in_a_thread(run())
