"""A git host on loopback: `git http-backend` behind basic authentication, with rights per repository."""

import base64
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.by_hand import git

# Made up, and split so that no scanner takes this file for a leak.
SECRET = "ghp_" + "q8Zr3LmT0vXb7KdN5sYw2HfJ9cPe4UaG6iRo"


def bare_repository(folder, branch="main"):
    git(folder.parent, "init", "-q", "--bare", "-b", branch, str(folder))
    return folder


def every_object(repository):
    """The bytes of all objects, reachable or not."""
    command = ["git", "-C", str(repository), "cat-file", "--batch-all-objects", "--batch"]
    return subprocess.run(command, capture_output=True, check=True).stdout


def notes_in(repository):
    """Bytes by path, for the notes of the last commit."""
    paths = git(repository, "ls-tree", "-r", "--name-only", "HEAD").splitlines()
    show = ["git", "-C", str(repository), "show"]
    return {path: subprocess.check_output([*show, f"HEAD:{path}"]) for path in paths if path.endswith(".md")}


def hook(repository, name, script):
    file = repository / "hooks" / name
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"#!/bin/sh\n{script}\n")
    file.chmod(0o755)
    return file


class GitHost(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder, self.members, self.requests = folder, {}, 0
        folder.mkdir()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def repository(self, name):
        return self.folder / f"{name}.git"

    def admit(self, user, name):
        """The user's address of the repository, which is made if it is new."""
        if not self.repository(name).exists():
            bare_repository(self.repository(name))
        self.members.setdefault(f"{name}.git", set()).add(user)
        return self.url(name, user)

    def url(self, name, user=None, password=None):
        login = f"{user}:{password or f'{user}-word'}@" if user else ""
        return f"http://{login}127.0.0.1:{self.server_port}/{name}.git"

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        login = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        user, _, password = login.partition(":")
        path, _, query = self.path.partition("?")
        if password != f"{user}-word":
            return self.reply(401, {"WWW-Authenticate": 'Basic realm="git"'})
        if user not in self.server.members.get(path.split("/")[1], ()):
            return self.reply(403, {})
        cgi = {
            "GIT_PROJECT_ROOT": str(self.server.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REMOTE_USER": user,
        }
        done = subprocess.run(["git", "http-backend"], input=body, env=os.environ | cgi, capture_output=True)
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return self.reply(int(headers.pop("Status", "200")[:3]), headers, content)

    do_POST = do_GET

    def reply(self, status, headers, content=b""):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
