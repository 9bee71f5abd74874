"""Two teams on a real git host. VAULTKIT_TEST_GITEA names the gitea program, if it is not on PATH."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from tests.by_hand import git, names, refused

GITEA = os.environ.get("VAULTKIT_TEST_GITEA") or shutil.which("gitea")
PASSWORD = secrets.token_hex(12)
SETTINGS = """\
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""


@pytest.fixture
def gitea():
    """Its address. It has the users ann, bob and cyd."""
    if not GITEA:
        pytest.skip("needs gitea")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # Not pytest's folder, which only its owner may enter: Gitea refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        settings = Path(folder, "app.ini")
        settings.write_text(SETTINGS.format(folder=Path(folder).as_posix(), port=port))
        how = {
            "cwd": folder,
            "env": {"HOME": folder, "PATH": f"{Path(GITEA).parent}{os.pathsep}{os.defpath}"},
        }
        if os.name == "nt":
            how["env"] = os.environ | {"HOME": folder}
        elif os.geteuid() == 0:
            how |= {"user": "nobody", "extra_groups": []}
            how["env"]["USER"] = "nobody"
            for path in (folder, settings):
                shutil.chown(path, "nobody")
        program = [GITEA, "--config", settings]
        subprocess.run([*program, "migrate"], check=True, **how)
        for name in ("ann", "bob", "cyd"):
            user = ["--username", name, "--password", PASSWORD, "--email", f"{name}@example.org"]
            subprocess.run(
                [*program, "admin", "user", "create", *user, "--must-change-password=false"],
                check=True,
                **how,
            )
        with subprocess.Popen([*program, "web"], **how) as server:
            try:
                _wait_for(port)
                yield f"127.0.0.1:{port}"
            finally:
                server.kill()


def _wait_for(port):
    for _ in range(600):
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)
    pytest.fail("Gitea did not start in 60 s")


def test_two_teams_share_on_gitea_and_cannot_read_each_other(gitea, member, opened, tmp_path):
    def api(user, method, path, **body):
        with httpx.Client(auth=(user, PASSWORD), trust_env=False, timeout=60) as client:
            client.request(method, f"http://{gitea}/api/v1/{path}", json=body).raise_for_status()

    def url(user, repository, password=PASSWORD):
        return f"http://{user}:{password}@{gitea}/{repository}.git"

    api("ann", "POST", "user/repos", name="red", private=True)
    api("ann", "POST", "user/repos", name="own", private=True)
    api("cyd", "POST", "user/repos", name="blue", private=True, auto_init=True, readme="Default")
    api("ann", "PUT", "repos/ann/red/collaborators/bob", permission="write")
    ann, bob = (member(name, url(name, "ann/red")) for name in ("ann", "bob"))
    cyd = member("cyd", url("cyd", "cyd/blue"))
    for vault, name in ((ann, "Red plan"), (cyd, "Blue plan")):
        vault.cite(name, "The plan.", initiative="boat")
        vault.share(name)
    assert (names(bob.cloud_recall("plan")), names(cyd.cloud_recall("plan"))) == (["Red plan"], ["Blue plan"])

    bob.pull("Red plan")
    bob.edit("Red plan", append="Agreed.")
    bob.share("Red plan")
    ann.pull("Red plan")
    assert "Agreed." in ann.at("Red plan").body

    for vault, address in ((cyd, url("cyd", "ann/red")), (bob, url("bob", "cyd/blue"))):
        with refused(vault, "not_found", "access"):
            vault.run("cloud_add", {"name": "other", "url": address})
    with refused(cyd, "forbidden", "credentials"):
        cyd.run("cloud_add", {"name": "other", "url": url("ann", "ann/red", "mistyped")})

    api("ann", "PUT", "repos/ann/red/collaborators/bob", permission="read")
    with refused(bob, "forbidden"):
        bob.unshare("Red plan")

    git(ann, "remote", "add", "origin", url("ann", "ann/own"))
    assert ann.run("sync").pushed
    git(tmp_path, "clone", "-q", url("ann", "ann/own"), "laptop")
    assert names(opened("laptop").search("agreed")) == ["Red plan"]
