import asyncio
import os
import time

import pytest

from vrmltool.common.diagnostics import CallError
from vrmltool.lsp.buffers import Buffer
from vrmltool.lsp.worker import Worker, WorkerError
from vrmltool.lsp.workspace import Workspace


def identify(_workspace, buffer):
    return os.getpid(), id(buffer), buffer.text


def never_end(_workspace, started):
    started.touch()
    time.sleep(3600)


def fail(_workspace, how):
    if how == "die":
        os._exit(1)
    raise how("it failed")


async def test_one_process_serves_until_it_is_stopped_or_dies(tmp_path):
    worker, buffer = Worker(), Buffer("untitled:a", "text")
    workspace = Workspace().with_buffer(buffer)
    try:
        first = await worker.run(identify, workspace, buffer)
        with pytest.raises(CallError, match="it failed"):
            await worker.run(fail, workspace, CallError)
        with pytest.raises(WorkerError, match="KeyError"):
            await worker.run(fail, workspace, KeyError)
        assert await worker.run(identify, workspace, buffer) == first  # The text was not sent again.

        stale = asyncio.ensure_future(worker.run(never_end, workspace, tmp_path / "started"))
        while not (tmp_path / "started").exists():
            await asyncio.sleep(0.01)
        stale.cancel()
        second = await worker.run(identify, workspace, buffer)
        assert (second[0] != first[0], second[2]) == (True, "text")

        with pytest.raises(WorkerError, match="has died"):
            await worker.run(fail, workspace, "die")
        assert (await worker.run(identify, workspace, buffer))[0] != second[0]
    finally:
        worker.close()
