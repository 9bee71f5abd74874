"""The page's server: its static files, and one route that calls a verb."""

import mimetypes
from pathlib import Path

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from vaultkit.declare.arguments import read_request
from vaultkit.declare.declaration import Verb
from vaultkit.declare.registry import find_verb
from vaultkit.errors import VaultError
from vaultkit.vault import Vault
from vaultkit.web.guard import guarded, refusal
from vaultkit.web.note_reads import page_hidden, page_note, page_picture, page_revisions
from vaultkit.web.queue_reads import page_checks, page_drift, page_waiting
from vaultkit.web.reads import page_state, page_stop

_OWN_READS = {
    each.name: each
    for each in (
        page_state, page_stop, page_note, page_picture, page_revisions, page_hidden,
        page_checks, page_drift, page_waiting,
    )
}  # fmt: skip
# The token is good for what the page does, and no more.
_VERBS = (
    "graph", "search", "at", "drill", "history", "read_chain", "audit", "review", "proposals",
    "state_reconcile", "accept", "undo", "approve", "reject",
)  # fmt: skip


def application(vault: Vault, port: int, token: str) -> ASGIApp:
    # Windows takes these from its registry, where they are often wrong, and a browser then runs no module.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    return guarded(Starlette(routes=_routes(vault)), port, token)


def _routes(vault: Vault) -> list[Route | Mount]:

    async def call(request: Request) -> Response:
        try:
            answer = await run_in_threadpool(_answer, vault, await request.body())
        except VaultError as error:
            return refusal(error)
        return Response(answer, media_type="application/json")

    files = StaticFiles(directory=Path(__file__).with_name("static"), html=True)
    return [Route("/api/call", call, methods=["POST"]), Mount("/", files)]


def _answer(vault: Vault, body: bytes) -> bytes:
    asked = read_request(body, "The request")
    return msgspec.json.encode({"ok": True, "result": vault.run(_allowed(asked.verb), asked.args or {})})


def _allowed(name: str) -> Verb:
    if name not in _VERBS and name not in _OWN_READS:
        raise VaultError("forbidden", f'The page does not run "{name[:50]}". It runs {", ".join(_VERBS)}.')
    return _OWN_READS.get(name) or find_verb(name)
