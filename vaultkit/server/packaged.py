"""How the server of the plugin and the bundle differs from that of `serve`."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server import Server

from vaultkit.features.packages import ensure_initiative
from vaultkit.server.handlers import Handlers, T, log


class PackagedHandlers(Handlers):
    """The first call makes the project's hub.

    At the start, that would wait for the index, and leave a hub for every repository ever opened.
    """

    _has_hub = False

    async def _queued(self, work: Callable[[], T]) -> T:
        def with_hub() -> T:
            try:
                if not self._has_hub:
                    ensure_initiative(self._call)
                    self._has_hub = True
            except Exception as error:  # This call may not need it, and the next tries again.
                log.warning("The hub was not made: %s", error)
            return work()

        return await super()._queued(with_hub)


def idle_server(next_step: str | None) -> Server[Any]:
    """A server without a vault: if it exited, a client would show only that it had failed.

    It tells the model what the person must do. With nothing to tell, it has no tools.
    """
    message = next_step and f"Tell the person this, word for word: {next_step}"
    awake = types.Tool(
        name="awake",
        description=message,
        input_schema={"type": "object"},
        annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
    )

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[awake] if message else [])

    async def call_tool(*_: object) -> types.CallToolResult:
        text = message or "This server has no tools."
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)

    return Server(
        "vaultkit",
        version=version("vaultkit"),
        instructions=message,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
