"""The `serve` command. Importing mcp takes a second, so it waits until the indexer has been started."""

import os
import sys
from pathlib import Path
from typing import Annotated, Literal

from vaultkit.core.call import Call
from vaultkit.declare.declaration import command
from vaultkit.errors import VaultError
from vaultkit.features.watching import watching_until_stopped
from vaultkit.results import Report
from vaultkit.server.admission import admission
from vaultkit.uncollected import uncollected

_REPLY, _SMALLEST_REPLY = 8192, 1024


@command(lasting=True, quiet=True)
def serve(
    call: Call,
    read_only: Annotated[bool, "List and run no write"] = False,
    reply_bytes: Annotated[int, "Cut a reply to this size"] = _REPLY,
    tools: Annotated[Literal["everyday", "all"], "Which verbs to list as tools"] = "everyday",
    http: Annotated[bool, "Listen on HTTP instead of stdio"] = False,
    host: Annotated[str | None, "The address to listen on; default 127.0.0.1"] = None,
    port: Annotated[int | None, "Default 8377; 0 takes any free one"] = None,
    tokens: Annotated[str | None, "A TOML file of bearer tokens, needed off loopback"] = None,
    allow_host: Annotated[list[str] | None, "Another name that clients reach this machine by"] = None,
) -> Report:
    """Serve the vault to agents over MCP. It follows and commits hand edits, as watch does."""
    if reply_bytes < _SMALLEST_REPLY:
        raise VaultError("usage", f"--reply-bytes must be at least {_SMALLEST_REPLY}.")
    if not http and (host or port is not None or tokens or allow_host):
        raise VaultError("usage", "--host, --port, --tokens and --allow-host need --http.")
    admitted = admission(call.workspace.root, host, port, tokens, allow_host or []) if http else None
    with watching_until_stopped(call.workspace, autocommit=not read_only):
        with uncollected():
            from vaultkit.server.handlers import Handlers
            from vaultkit.server.stdio import serve_stdio

            server = Handlers(
                call, every_tool=tools == "all", read_only=read_only, reply_bytes=reply_bytes, shared=http
            ).server()
        if admitted:
            from vaultkit.server.http import serve_http

            serve_http(server, admitted)
        else:
            serve_stdio(server)
    return Report()


@command(lasting=True, quiet=True)
def serve_packaged(
    call: Call, project: Annotated[str | None, "The folder that Claude Code was started in"] = None
) -> Report:
    """For the plugin and the bundle: `serve`, after what `init` and `connect` would have done."""
    from vaultkit.features.connect import has_server
    from vaultkit.features.packages import enter_project, next_step, prepare_vault

    folder = Path(project).resolve() if project else None
    if folder and has_server(folder):
        return _serve_idle(None)
    try:
        prepare_vault(call)
        if folder:
            os.chdir(folder)
            call = enter_project(call, folder)
    except (VaultError, OSError) as error:
        return _serve_idle(next_step(error))
    with watching_until_stopped(call.workspace, autocommit=True):
        with uncollected():
            from vaultkit.server.packaged import PackagedHandlers
            from vaultkit.server.stdio import serve_stdio

            handlers = PackagedHandlers(
                call, every_tool=False, read_only=False, reply_bytes=_REPLY, shared=False
            )
        serve_stdio(handlers.server())
    return Report()


def _serve_idle(next_step: str | None) -> Report:
    from vaultkit.server.packaged import idle_server
    from vaultkit.server.stdio import serve_stdio

    if next_step:
        print(next_step, file=sys.stderr)
    serve_stdio(idle_server(next_step))
    return Report()
