"""MCP over stdin and stdout: the SDK's transport, with an orderly end and our own ends of the pipes."""

import asyncio
import json
import os
import re
import signal
import threading
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, cast

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import ServerMessageMetadata, SessionMessage

from vaultkit.server.handlers import BROKEN_TEXT

_SURROGATE = re.compile("[\ud800-\udfff]")
_SURROGATE_OR_ITS_ESCAPE = re.compile(rf"{_SURROGATE.pattern}|\\u[dD][89a-fA-F]")


def serve_stdio(server: Server[Any]) -> None:
    """Returns at the end of stdin, or on SIGTERM or Ctrl-C, once every request read has its answer."""
    try:
        asyncio.run(_serve(server))
    except* ConnectionError:  # The client has gone.
        pass


async def _serve(server: Server[Any]) -> None:
    """The SDK drops the calls under way when its input ends, so that end is held back until they are done."""
    to_server, requests = anyio.create_memory_object_stream[SessionMessage | Exception]()
    answers, from_server = anyio.create_memory_object_stream[SessionMessage]()
    settled = asyncio.Semaphore(0)  # released once for each request that is answered or cancelled

    async def settle() -> None:
        settled.release()

    async def pass_requests() -> None:
        count = 0
        async with to_server:
            async for item in incoming:
                if isinstance(item, SessionMessage) and isinstance(item.message, types.JSONRPCRequest):
                    count += 1
                    item = SessionMessage(item.message, ServerMessageMetadata(on_request_unanswered=settle))
                await to_server.send(item)
            for _ in range(count):
                await settled.acquire()

    async def pass_answers() -> None:
        async with outgoing, from_server:
            async for item in from_server:
                await outgoing.send(item)
                if isinstance(item.message, types.JSONRPCResponse | types.JSONRPCError):
                    await settle()

    # The SDK only iterates over the one, and writes and flushes the other.
    stdin, stdout = (cast("anyio.AsyncFile[str]", each) for each in (_input_lines(), _Output()))
    async with stdio_server(stdin, stdout) as (incoming, outgoing), anyio.create_task_group() as tasks:
        tasks.start_soon(pass_requests)
        tasks.start_soon(pass_answers)
        await server.run(requests, answers, server.create_initialization_options())


async def _input_lines() -> AsyncIterator[str]:
    """stdin, until it ends or a signal comes. The SDK's own reader cannot be stopped while it waits."""
    loop, lines = asyncio.get_running_loop(), asyncio.Queue[bytes]()
    stdin = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # No child process may eat a request.

    def put(line: bytes) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(lines.put_nowait, line)

    def read() -> None:
        with suppress(OSError), open(stdin, "rb") as file:
            for line in file:
                put(line)
        put(b"")

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: put(b""))
    threading.Thread(target=read, daemon=True).start()
    while line := await lines.get():
        yield _marked_if_broken(line.decode("utf-8-sig", errors="surrogateescape"))


class _Output:
    """stdout. The SDK's own writer goes to a thread and back twice for each message."""

    def __init__(self) -> None:
        self._file = os.dup(1)
        os.dup2(2, 1)  # No stray output may reach the client.
        self._writer = ThreadPoolExecutor(1)

    async def write(self, line: str) -> None:
        await asyncio.wrap_future(self._writer.submit(self._write, line.encode()))

    async def flush(self) -> None:
        """Nothing is buffered."""

    def _write(self, data: bytes) -> None:
        while data:
            data = data[os.write(self._file, data) :]


def _marked_if_broken(line: str) -> str:
    """The SDK cannot parse a lone surrogate, so each is replaced, and the call is marked for refusal."""
    if not _SURROGATE_OR_ITS_ESCAPE.search(line):
        return line
    with suppress(ValueError, RecursionError, LookupError, TypeError, AttributeError):  # Left to the SDK.
        message = json.loads(line)
        if _SURROGATE.search(json.dumps(message, ensure_ascii=False)):
            message["params"]["_meta"] = (message["params"].get("_meta") or {}) | {BROKEN_TEXT: True}
            return _SURROGATE.sub("\ufffd", json.dumps(message, ensure_ascii=False))
    return line
