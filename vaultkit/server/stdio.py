"""MCP over stdin and stdout.

The SDK's own transport passes each line through three worker threads, which takes as long as a search
does. This one reads on the event loop's thread, and borrows another only during a slow call. A write that
could block has a thread of its own: a client may send many requests before it reads an answer.
"""

import asyncio
import json
import os
import select
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, Self

from mcp import types
from mcp.server import Server
from mcp.shared.message import SessionMessage

# A call that has taken this long is in a worker thread; reading goes on, so that a ping is answered.
_SLOW_SECONDS = 0.05

# From the parameters of a tool call to its result, or to None if the server is to have it.
Shortcut = Callable[[object], dict[str, Any] | None]


def serve_stdio(server: Server[Any], call_at_once: Shortcut) -> None:
    """Returns at the end of stdin, or on SIGTERM or Ctrl-C, once every request read has its answer."""

    async def run() -> None:
        wire = _Wire(call_at_once)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, wire.stop)
        try:
            await server.run(wire, wire, server.create_initialization_options())
        finally:
            wire.finish_writing()

    asyncio.run(run())


class _Stopped(Exception):
    """Breaks off the wait for a line."""


class _Wire:
    """Both of the streams that the SDK's Server runs on."""

    def __init__(self, call_at_once: Shortcut) -> None:
        self._call_at_once = call_at_once
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.dup(1)
        # No child process may eat a request, and no stray print may pass for an answer.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._loop = asyncio.get_running_loop()
        self._unanswered = 0
        self._settled = asyncio.Event()  # set while no request lacks its answer
        self._settled.set()
        self._awaited: asyncio.Future[bytes] | None = None  # the line that a borrowed thread is reading
        self._blocked = self._stopping = False
        self._outbox: SimpleQueue[bytes] = SimpleQueue()
        self._posted = self._sent = 0  # answers put in the outbox, and written from it
        self._writer = threading.Thread(target=self._write_out, daemon=True)
        self._writer.start()

    def finish_writing(self) -> None:
        self._outbox.put(b"")
        self._writer.join()

    def stop(self, *_: object) -> None:
        self._stopping = True
        self._loop.call_soon_threadsafe(self._deliver, b"")
        if self._blocked:
            self._blocked = False
            raise _Stopped

    async def receive(self) -> SessionMessage:
        while line := await self._next_line():
            message = self._decoded(line) if line.strip() else None
            if isinstance(message, types.JSONRPCRequest):
                # It may not overtake an earlier request.
                next_in_line = message.method == "tools/call" and not self._unanswered
                if next_in_line and (result := self._call_at_once(message.params)):
                    self._write({"jsonrpc": "2.0", "id": message.id, "result": result})
                    continue
                self._unanswered += 1
                self._settled.clear()
            # A verb cannot stop halfway, so a cancelled request is finished and answered too.
            if message and getattr(message, "method", None) != "notifications/cancelled":
                return SessionMessage(message)
        await self._settled.wait()
        raise StopAsyncIteration

    async def send(self, item: SessionMessage, /) -> None:
        self._write(item.message.model_dump(by_alias=True, exclude_unset=True))
        if isinstance(item.message, types.JSONRPCResponse | types.JSONRPCError):
            self._unanswered -= 1
            if not self._unanswered:
                self._settled.set()

    async def aclose(self) -> None:
        """The descriptors last as long as the process."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def __aiter__(self) -> Self:
        return self

    __anext__ = receive

    async def _next_line(self) -> bytes:
        if self._unanswered:
            with suppress(TimeoutError):
                async with asyncio.timeout(_SLOW_SECONDS):
                    await self._settled.wait()
        if self._unanswered and not self._stopping:
            self._awaited = self._loop.create_future()
            threading.Thread(target=self._read_aside, daemon=True).start()
            return await self._awaited
        # Nothing is under way, so the loop has nothing better to do than to wait here.
        try:
            self._blocked = True
            line = b"" if self._stopping else self._input.readline()
            self._blocked = False
        except _Stopped:
            return b""
        return line

    def _read_aside(self) -> None:
        line = self._input.readline()
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._deliver, line)

    def _deliver(self, line: bytes) -> None:
        if self._awaited and not self._awaited.done():
            self._awaited.set_result(line)

    def _decoded(self, line: bytes) -> types.JSONRPCMessage | None:
        """Bytes that are not UTF-8 get through as lone surrogates, which the verb then refuses by name."""
        try:
            fields = json.loads(line.decode(errors="surrogateescape").removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            self._refuse(None, types.PARSE_ERROR, "This line is not JSON.")
            return None
        id = fields.get("id") if isinstance(fields, dict) else None
        try:
            if id is not None and "method" in fields:
                return types.JSONRPCRequest.model_validate(fields)
            return types.jsonrpc_message_adapter.validate_python(fields)
        except ValueError:
            self._refuse(id, types.INVALID_REQUEST, "This line is not a JSON-RPC 2.0 message.")
            return None

    def _refuse(self, id: object, code: int, message: str) -> None:
        id = id if type(id) in (int, str) else None
        self._write({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})

    def _write(self, message: dict[str, Any]) -> None:
        line = json.dumps(message, ensure_ascii=False, separators=(",", ":")) + "\n"
        # A lone surrogate, as in an echoed id, comes out as its JSON escape.
        data = line.encode(errors="backslashreplace")
        if self._sent == self._posted and _fits_at_once(self._output, data):
            self._write_all(data)
        else:
            self._posted += 1
            self._outbox.put(data)

    def _write_out(self) -> None:
        while data := self._outbox.get():
            self._write_all(data)
            self._sent += 1

    def _write_all(self, data: bytes) -> None:
        rest = memoryview(data)
        try:
            while rest:
                rest = rest[os.write(self._output, rest) :]
        except OSError:  # The client has gone.
            self._stopping = True


def _fits_at_once(descriptor: int, data: bytes) -> bool:
    """Whether writing cannot block, which spares a short answer the way through another thread."""
    if sys.platform == "win32":
        return False
    return len(data) <= select.PIPE_BUF and bool(select.select([], [descriptor], [], 0)[1])
