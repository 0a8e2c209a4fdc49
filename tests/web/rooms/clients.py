"""Clients of a room that are not browsers."""

import json
from contextlib import asynccontextmanager

import aiohttp

from tests.web.support import JOIN, in_a_thread


@asynccontextmanager
async def clients_of(address):
    """Yields a function that joins a room, by default as version 1 does."""
    async with aiohttp.ClientSession() as session:

        async def join(page="plain.wrl.html", headers=None, **values):
            client = await session.ws_connect(f"{address}vrmltool/room?page={page}", headers=headers)
            await client.send_json(JOIN | values)
            return client

        yield join


def with_clients(address, scenario):
    async def run():
        async with clients_of(address) as join:
            await scenario(join)

    in_a_thread(run())


async def heard(client, kind):
    """The next message of a kind. Other messages are passed over."""
    async for frame in client:
        if found := [message for message in json.loads(frame.data) if message["type"] == kind]:
            return found[0]
    return None
