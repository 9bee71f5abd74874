"""The real `vaultkit ui`, and a real browser."""

import shutil
import subprocess
from contextlib import contextmanager

import httpx

from tests.surfaces import command

_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "C:/Program Files/Google/Chrome/Application/chrome.exe",
)
BROWSER = next(filter(None, map(shutil.which, _BROWSERS)), None)
_OFFLINE = (
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
_SOFTWARE_WEBGL = "--enable-unsafe-swiftshader"
# Drawing the graph in software is slow, and is tested elsewhere.
NO_WEBGL = """const real = HTMLCanvasElement.prototype.getContext;
    HTMLCanvasElement.prototype.getContext = function (kind) {
        return kind === "2d" ? real.call(this, kind) : null;
    };"""


class Launched:
    def __init__(self, process):
        self.process = process
        self.address = process.stdout.readline().strip()
        self.origin, _, self.token = self.address.partition("/#token=")
        assert self.token, "vaultkit ui printed no address"
        self.http = httpx.Client(base_url=self.origin, trust_env=False, timeout=60)
        self.bearer = {"Authorization": f"Bearer {self.token}"}

    def call(self, verb, /, **args):
        """The envelope."""
        return self.http.post("/api/call", json={"verb": verb, "args": args}, headers=self.bearer).json()


@contextmanager
def launched(vault, *flags):
    with subprocess.Popen(
        command(vault, "ui", "--no-open", *flags), stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            server = Launched(process)
            with server.http:
                yield server
        finally:
            process.terminate()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER, args=[*_OFFLINE, _SOFTWARE_WEBGL])
        yield browser
        browser.close()
