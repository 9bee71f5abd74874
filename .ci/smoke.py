"""A quick trial of an installation: the modules and the model load; init, cite, search and serve work."""

import asyncio
import os
import pkgutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from mcp import Client, StdioServerParameters

import vaultkit
from vaultkit.index.vectors.model import Model


def run(*words):
    return subprocess.check_output([sys.executable, *program, *words], stdin=subprocess.DEVNULL, text=True)


async def search_through_a_server():
    server = StdioServerParameters(command=sys.executable, args=[*program, "serve"], env=dict(os.environ))
    async with Client(server, read_timeout_seconds=60) as client:
        assert "Ferry" in (await client.call_tool("search", {"query": "sailing"})).content[0].text
        (vault / "Tide.md").write_text("---\ntags: [sea]\n---\nHigh water is at noon.\n")
        assert "Tide" in (await client.call_tool("search", {"query": "noon"})).content[0].text


for module in pkgutil.walk_packages(vaultkit.__path__, "vaultkit."):
    if not module.name.endswith("__main__"):
        import_module(module.name)

assert Model().embed("A ferry").any()

with TemporaryDirectory() as home:
    os.environ["HOME"] = home
    vault = Path(home, "vault")
    program = ["-P", "-m", "vaultkit", "--vault", str(vault)]
    run("init")
    run("cite", "Ferry", "The last sailing is at nine.")
    assert "Ferry" in run("search", "sailing")
    asyncio.run(search_through_a_server())
print("The smoke test passed.")
