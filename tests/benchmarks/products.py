"""How side_by_side starts and calls each product. Each has its own notes and its own home folder."""

import os
import shutil
import subprocess
import time
from contextlib import suppress

import psutil

from tests.benchmarks.timing import Connection

_INHERITED = ("PATH", "LANG", "LC_ALL", "TZ", "TMPDIR", "SYSTEMROOT")
_OFFLINE = {"HF_HUB_OFFLINE": "1", "DO_NOT_TRACK": "1", "FASTMCP_CHECK_FOR_UPDATES": "off"}
_IDLE_SHARE = 0.05  # of one core


class Product:
    """`search`, `read`, `backlinks` and `write` give a tool and its arguments, or are None if it has none."""

    name = ""
    serve = ("serve",)
    backlinks = write = None

    def __init__(self, program, folder):
        self.program, self.folder = program, folder
        self.notes, self.home = folder / "notes", folder / "home"
        self.server = None

    def settings(self):
        return {}

    def set_up(self):
        """What a user runs once, ahead of the first start."""

    def after_a_hand_edit(self):
        """What a user must run, if it follows no files."""

    def copy_notes(self, source):
        if self.folder.exists():
            shutil.rmtree(self.folder)
        shutil.copytree(source, self.notes)
        self.home.mkdir()

    def run(self, *words):
        subprocess.run([*self.program, *words], stdout=subprocess.DEVNULL, check=True, **self._surroundings())

    def start(self):
        with (self.folder / "server.log").open("ab") as log:
            streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            self._process = subprocess.Popen([*self.program, *self.serve], **streams, **self._surroundings())
        self.server = Connection(self._process)

    def stop(self):
        if self.server:
            processes, self.server = self._processes(), None
            with suppress(subprocess.TimeoutExpired):
                self._process.communicate(timeout=10)
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.kill()

    def call(self, tool, arguments):
        return self.server.request("tools/call", name=tool, arguments=arguments)

    def megabytes(self):
        return sum(process.memory_info().rss for process in self._processes()) / 2**20

    def processor_seconds(self):
        seconds = 0.0
        for process in self._processes():
            with suppress(psutil.NoSuchProcess):
                seconds += sum(process.cpu_times()[:2])
        return seconds

    def _processes(self):
        """qmd's command only starts the process that serves."""
        with suppress(psutil.NoSuchProcess):
            first = psutil.Process(self._process.pid)
            return [first, *first.children(recursive=True)]
        return []

    def _surroundings(self):
        env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        env |= dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(self.home))
        return {"env": env | _OFFLINE | self.settings(), "cwd": self.home}


def wait_until_idle(products):
    """So that no product's background work is billed to another."""
    before = None
    while True:
        now = sum(product.processor_seconds() for product in products)
        if before is not None and now - before < _IDLE_SHARE * len(products):
            return
        before = now
        time.sleep(1)


class Vaultkit(Product):
    name = "vaultkit"

    def settings(self):
        return {"VAULTKIT_VAULT": str(self.notes), "VAULTKIT_SEMANTIC": "0"}

    def set_up(self):
        self.run("init")

    def search(self, words):
        return "search", {"query": words, "limit": 10}

    def read(self, path):
        return "at", {"name": path}

    def backlinks(self, path):
        return "drill", {"name": path}

    def write(self, name, text):
        return "episode", {"name": name, "body": text}


class MarkdownVaultMcp(Product):
    name = "markdown-vault-mcp"

    def settings(self):
        """It makes no embeddings unless it is given a place for them."""
        own = {"SOURCE_DIR": self.notes, "INDEX_PATH": self.home / "index.db", "READ_ONLY": "false"}
        return {f"MARKDOWN_VAULT_MCP_{name}": str(value) for name, value in own.items()}

    def search(self, words):
        return "search", {"query": words, "limit": 10}

    def read(self, path):
        return "read", {"path": path}

    def backlinks(self, path):
        return "get_backlinks", {"path": path}

    def write(self, name, text):
        return "write", {"path": f"inbox/{name}.md", "content": text}


class BasicMemory(Product):
    """It has no switch for embeddings: it makes none if sqlite-vec is uninstalled."""

    name = "basic-memory"
    serve = ("mcp",)

    def settings(self):
        # NO_PROMOS also switches its analytics off.
        own = {"HOME": self.notes, "CONFIG_DIR": self.home, "NO_PROMOS": "1", "FORCE_LOCAL": "true"}
        own |= dict.fromkeys(("AUTO_UPDATE", "LOGFIRE_ENABLED"), "false")
        return {f"BASIC_MEMORY_{name}": str(value) for name, value in own.items()}

    def search(self, words):
        return "search_notes", {
            "query": words,
            "search_type": "text",
            "page_size": 10,
            "output_format": "json",
        }

    def read(self, path):
        return "read_note", {"identifier": path}

    def backlinks(self, path):
        return "build_context", {"url": f"memory://{path}", "depth": 1}

    def write(self, name, text):
        return "write_note", {"title": name, "content": text, "directory": "inbox"}


class Qmd(Product):
    name = "qmd"
    serve = ("mcp",)

    def set_up(self):
        self.run("collection", "add", self.notes, "--name", "notes")

    def after_a_hand_edit(self):
        self.run("update")

    def search(self, words):
        """Any other form of the call downloads a model."""
        return "query", {"searches": [{"type": "lex", "query": words}], "rerank": False, "limit": 10}

    def read(self, path):
        return "get", {"file": f"notes/{path}"}
