"""The configuration of docs/multi-user.md, with two servers behind it. Only its ports and its certificate are ours."""

import json
import re
import shutil
import socket
import ssl
import subprocess
from contextlib import ExitStack
from urllib.parse import urlsplit

import aiohttp
import pytest

from tests.support import SAMPLES, write_world
from tests.web.support import JOIN, eventually, in_a_thread, publish, running

PAGES = [f"{number}.wrl.html" for number in range(12)]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.skipif(not shutil.which("nginx"), reason="nginx is not installed; its package would start a server")
def test_rooms_are_spread_over_two_servers_behind_tls(tmp_path):
    for page in PAGES:
        write_world(tmp_path / "worlds" / page.removesuffix(".html"), "")
    publish(tmp_path / "worlds", tmp_path / "site")
    files = ["-keyout", tmp_path / "worlds.key", "-out", tmp_path / "worlds.pem"]
    subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject, *files], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with ExitStack() as stack:
        servers = [stack.enter_context(running("serve", tmp_path / "site", "--port", 0)) for _ in range(2)]
        block = re.search(r"(?s)```nginx\n(.*?)```", (SAMPLES.parent / "docs" / "multi-user.md").read_text())[1]
        ports = {"8101": urlsplit(servers[0]).port, "8102": urlsplit(servers[1]).port, "443": f"127.0.0.1:{port}"}
        block = re.sub("8101|8102|443", lambda found: str(ports[found[0]]), block).replace("/etc/ssl", str(tmp_path))
        scratch = "".join(f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        whole = f"daemon off; master_process off; pid pid; events {{ }} http {{ access_log off; {scratch} {block} }}"
        (tmp_path / "nginx.conf").write_text(whole)
        nginx = stack.enter_context(subprocess.Popen(["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]))
        stack.callback(nginx.terminate)
        eventually(lambda: is_listening(port))
        in_a_thread(visit(f"https://127.0.0.1:{port}", servers, ssl.create_default_context(cafile=files[-1])))


async def visit(public, servers, trusted):
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(ssl=trusted)) as session:
        clients = []

        async def present(address, page, origin=None):
            clients.append(client := await session.ws_connect(f"{address}vrmltool/room?page={page}", origin=origin))
            await client.send_json(JOIN)
            return len(json.loads(await client.receive_str())[0]["present"])

        async with session.get(f"{public}/vrmltool/rooms.json") as answer:
            assert (await answer.json())["served"]
        for page in PAGES:
            assert [await present(f"{public}/", page, public) for _ in range(2)] == [0, 1]
        assert {await present(servers[0], page) for page in PAGES} == {0, 2}
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await present(f"{public}/", PAGES[0], "https://other.example")
