import os
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.by_hand import commit_all, git, names, refused
from tests.features.team.hosting import bare_repository, hook, notes_in
from tests.surfaces import cli, served
from vaultkit.features.team import cloud as one_cloud
from vaultkit.features.team import remote


def add(vault, url, name="team"):
    return vault.run("cloud_add", {"name": name, "url": url})


def test_two_teams_cannot_read_each_other(host, member):
    ann, bob = (member(name, host.admit(name, "red")) for name in ("ann", "bob"))
    cyd = member("cyd", host.admit("cyd", "blue"))
    for vault, name in ((ann, "Red plan"), (cyd, "Blue plan")):
        vault.cite(name, "The plan.", initiative="boat")
        vault.share(name)
    assert (names(bob.cloud_recall("plan")), names(cyd.cloud_recall("plan"))) == (["Red plan"], ["Blue plan"])
    for vault, url in ((cyd, host.url("red", "cyd")), (bob, host.url("blue", "bob"))):
        with refused(vault, "forbidden", "credentials"):
            add(vault, url, "other")
        assert names(vault.run("cloud_list")) == ["team"]


def test_eight_members_sharing_at_once_lose_nothing(host, member):
    urls = {f"member{number}": host.admit(f"member{number}", "red") for number in range(8)}

    def take_part(name):
        vault = member(name, urls[name])
        vault.cite("Report", f"By {name}.", initiative="boat")
        vault.share("Report")
        return vault.at("Report").body.encode()

    with ThreadPoolExecutor(8) as pool:
        bodies = list(pool.map(take_part, urls))
    shared = notes_in(host.repository("red")).values()
    assert sorted(data.rpartition(b"---\n")[2] for data in shared) == bodies


def test_a_wrong_password_is_named_but_never_shown(host, vault):
    host.admit("ann", "red")
    with refused(vault, "forbidden", "credentials") as caught:
        add(vault, host.url("red", "ann", "mistyped"))
    assert "mistyped" not in caught.value.message
    assert "ann-word" not in str(add(vault, host.url("red", "ann")))


def test_a_server_uses_the_credential_helper_and_never_prompts(host, opened, tmp_path, monkeypatch):
    store, settings, prompt = tmp_path / "logins", tmp_path / "gitconfig", tmp_path / "prompted"
    store.write_text(host.admit("ann", "red").removesuffix("/red.git") + "\n")
    asker = hook(tmp_path, "ask", f"touch '{prompt}'")
    settings.write_text(f"[credential]\nhelper = store --file {store}\n[core]\naskPass = {asker}\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    ann = opened("ann")
    assert cli(ann, "cloud", "add", "team", host.url("red")).returncode == 0
    ann.policy("team", initiative="boat")
    ann.cite("Hull", "Oak.", initiative="boat")
    with served(ann, env={"GIT_ASKPASS": str(asker), "SSH_ASKPASS": str(asker)}) as client:
        assert "Pushed" in client.call("share", name="Hull")
        store.write_text("")
        assert "never asks for a password" in client.refusal("unshare", name="Hull")
    assert not prompt.exists()


def test_a_rejected_push_leaves_the_vault_as_it_was(host, member):
    ann = member("ann", host.admit("ann", "red"))
    ann.cite("Hull", "Oak.", initiative="boat")
    hook(host.repository("red"), "pre-receive", "echo Frozen for the audit.; exit 1")
    with refused(ann, "forbidden", "rejected.*Frozen for the audit"):
        ann.share("Hull")
    assert ann.cloud_recall().total == 0


def test_reads_fetch_once_a_minute_and_offline_say_how_old_they_are(host, member, monkeypatch):
    ann, bob = (member(name, host.admit(name, "red")) for name in ("ann", "bob"))
    ann.cite("Hull", "Oak.", initiative="boat")
    ann.share("Hull")
    assert names(bob.cloud_recall("oak")) == ["Hull"]
    asked = host.requests
    assert (bob.cloud_recall("oak").notices, host.requests) == ((), asked)
    host.stop()
    monkeypatch.setattr(one_cloud, "FRESH_SECONDS", 0)
    for result in (bob.cloud_recall("oak"), bob.pull("Hull")):
        assert "Hull" in str(result)
        assert " s old. Cannot reach the cloud" in str(result)
    with refused(ann, "io", "Cannot reach"):
        ann.unshare("Hull")


def test_a_silent_server_is_given_up_on(vault, monkeypatch):
    monkeypatch.setattr(remote, "ANSWER_SECONDS", 0.5)
    with socket.create_server(("127.0.0.1", 0)) as silent, refused(vault, "io", r"No answer .* in 0\.5 s"):
        add(vault, f"http://127.0.0.1:{silent.getsockname()[1]}/red.git")


def test_ssh_addresses_go_through_the_persons_ssh(member, cloud, tmp_path, monkeypatch):
    ssh = hook(tmp_path, "ssh", 'for command; do :; done; exec sh -c "$command"')
    monkeypatch.setenv("PATH", f"{ssh.parent}{os.pathsep}{os.environ['PATH']}")
    ann = member("ann", f"git@localhost:{cloud}")
    ann.cite("Hull", "Oak.", initiative="boat")
    ann.share("Hull")
    assert len(notes_in(cloud)) == 1
    hook(tmp_path, "ssh", "echo 'git@localhost: Permission denied (publickey).' >&2; exit 255")
    with refused(ann, "forbidden", "SSH agent"):
        ann.unshare("Hull")


def test_several_clouds_are_named_and_kept_apart(ann, cloud, tmp_path):
    other = bare_repository(tmp_path / "other.git", branch="trunk")
    add(ann, other, "Guild")
    ann.cite("Hull", "Oak.", initiative="boat")
    with refused(ann, "ambiguous", "guild, team"):
        ann.share("Hull")
    ann.share("Hull", cloud="guild")
    assert (len(notes_in(other)), len(notes_in(cloud))) == (1, 0)
    ann.share("Hull", cloud="team")
    ann.unshare("Hull", cloud="team")
    assert ann.at("Hull").properties["visibility"] == "shared"
    ann.run("cloud_remove", {"name": "guild"})
    assert "guild" not in cli(ann, "cloud", "list").stdout
    with refused(ann, "not_found", "Use one of: team"):
        ann.cloud_recall(cloud="guild")


def test_a_private_vault_or_the_vaults_own_remote_is_never_taken_for_a_cloud(vault, opened, cloud):
    friend = opened("friend")
    friend.jot("Private.")
    with refused(vault, "forbidden", "private vault"):
        add(vault, friend.root)
    git(vault, "remote", "add", "origin", f"file://{cloud}/")
    with refused(vault, "forbidden", "own remote"):
        add(vault, cloud)
    assert git(cloud, "for-each-ref") == ""


def test_a_repository_with_only_a_readme_becomes_a_cloud(vault, cloud, tmp_path):
    git(tmp_path, "clone", "-q", str(cloud), "start")
    (tmp_path / "start" / "README.md").write_text("Ours.\n")
    commit_all(tmp_path / "start")
    git(tmp_path / "start", "push", "-q", "origin", "HEAD:main")
    assert add(vault, cloud).items[0].notes == 1


@pytest.mark.parametrize(
    ("name", "url", "code"),
    [
        ("../up", "x", "usage"),
        ("a", "--upload-pack=x", "usage"),
        ("team", "x", "exists"),
        ("a", "none", "not_found"),
    ],
)
def test_a_bad_name_or_address_adds_nothing(ann, name, url, code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with refused(ann, code):
        add(ann, url, name)
    assert os.listdir(ann.root / ".git" / "vaultkit" / "clouds") == ["team"]


def test_a_cloud_whose_history_was_rewritten_is_followed_and_not_restored(ann, cloud):
    start = git(cloud, "rev-parse", "HEAD")
    for name in ("Mistake", "Hull"):
        git(cloud, "update-ref", "HEAD", start)
        ann.cite(name, "Text.", initiative="boat")
        ann.share(name)
    assert names(ann.cloud_recall()) == ["Hull"]
    assert "Mistake" not in git(cloud, "log", "--stat")
