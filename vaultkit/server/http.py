"""MCP over streamable HTTP, for several agents on one daemon."""

from typing import Any

import uvicorn
from mcp.server import Server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from vaultkit.config import MAX_FILE_BYTES
from vaultkit.server.admission import HOLDER_KEY, Admission, in_url, listening

_SECONDS_TO_FINISH = 30


def serve_http(server: Server[Any], admission: Admission) -> None:
    hosts = [name + port for name in admission.names for port in ("", ":*")]
    with listening(admission.host, admission.port) as listener:
        port = listener.getsockname()[1]
        # A page on another port of this machine is another site, so only our own origin passes.
        origins = [f"http://{name}:{port}" for name in admission.names]
        app = server.streamable_http_app(
            json_response=True,
            json_cancel_on_disconnect=True,  # A stateless client cancels by hanging up.
            transport_security=TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins),
            max_request_body_size=2 * MAX_FILE_BYTES,  # The largest note, escaped.
        )
        config = uvicorn.Config(
            _guarded(app, admission) if admission.holders else app,
            log_config=None,
            ws="none",
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        print(f"Serving MCP at http://{in_url(admission.host)}:{port}/mcp", flush=True)
        uvicorn.Server(config).run([listener])


def _guarded(app: ASGIApp, admission: Admission) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await app(scope, receive, send)
        scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and (holder := admission.holder_of(token.strip().encode())):
            return await app({**scope, HOLDER_KEY: holder}, receive, send)
        refusal = PlainTextResponse("A valid bearer token is needed.", 401, {"WWW-Authenticate": "Bearer"})
        return await refusal(scope, receive, send)

    return guard
