"""ui: the vault in a browser."""

import os
import secrets
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from vaultkit.core.call import Call
from vaultkit.core.caller import Caller
from vaultkit.declare.declaration import command
from vaultkit.features.watching import start_watching
from vaultkit.results import Report
from vaultkit.server.admission import listening
from vaultkit.vault import Vault

_LOOPBACK = "127.0.0.1"


@command(for_people=True, lasting=True, first_step=4)
def ui(
    call: Call,
    port: Annotated[int, "Default: any free one"] = 0,
    no_open: Annotated[bool, "Only print the address"] = False,
) -> Report:
    """Browse the graph, travel in time and review agents' changes in a browser, until stopped.

    It follows and commits hand edits, as watch does.
    """
    import webbrowser

    import uvicorn

    from vaultkit.web.app import application

    with call.view() as view:
        view.require_initiative()
    vault = Vault(call.workspace, Caller(agent=False, actor="page"), call.initiative, call.sources)
    token = secrets.token_urlsafe(24)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listening(_LOOPBACK, port) as listener, ExitStack() as opened, suppress(KeyboardInterrupt):
        port = listener.getsockname()[1]
        start_watching(call.workspace)
        # A browser sends the part after "#" to no server and puts it in no Referer.
        address = f"http://{_LOOPBACK}:{port}/#token={token}"
        print(address, flush=True)
        if not no_open:
            start = opened.enter_context(_forwarding_file(address, call.workspace.store.own_dir))
            # Some browsers' commands return only when their window closes.
            threading.Thread(target=webbrowser.open, args=(start.as_uri(),), daemon=True).start()
        config = uvicorn.Config(
            application(vault, port, token), log_config=None, ws="none", lifespan="off", server_header=False
        )
        uvicorn.Server(config).run([listener])
    return Report()


@contextmanager
def _forwarding_file(address: str, near: Path) -> Iterator[Path]:
    """Every user of the machine can read a browser's command line, so the token goes in a private file."""
    # A sandboxed browser, such as a snap, has a temporary folder of its own.
    with TemporaryDirectory(prefix="page-", dir=near if os.access(near, os.W_OK) else None) as folder:
        file = Path(folder, "vaultkit.html")
        file.write_text(f'<!doctype html><meta http-equiv="refresh" content="0;url={address}">', "utf-8")
        yield file
