"""Notes about code, in real repositories."""

import hashlib
import os

import pytest

from tests.by_hand import commit_all, git, read, refused, save
from tests.canon.stack import declare
from tests.surfaces import cli
from vaultkit import Vault, VaultError
from vaultkit.canon import register_project

AUTH = """\
import time
from web import refresh_page

MINUTES = 15


def login(user):
    return refresh(user)


def refresh(user):
    token = issue(user)

    token.expires = time.time() + MINUTES * 60
    return token


def logout(user):
    user.token = None
"""


def new_project(folder, text=AUTH):
    (folder / "src").mkdir(parents=True)
    git(folder, "init", "-q", "-b", "main")
    (folder / "src/auth.py").write_bytes(text.encode())
    (folder / "src/db.py").write_bytes(b"POOL = 4\n")
    (folder / ".gitignore").write_bytes(b".env\nsecrets/\n")
    commit_all(folder, f"Start {folder.name}")
    return folder


def edit(file, old, new):
    assert old.encode() in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))


@pytest.fixture
def app(vault, tmp_path, monkeypatch):
    """A registered project, as the working folder."""
    folder = new_project(tmp_path / "app")
    register_project(vault.workspace, folder, None)
    monkeypatch.chdir(folder)
    return folder


def test_a_change_is_measured_and_one_call_confirms_the_note(agent, app):
    start = git(app, "rev-parse", "HEAD")
    agent.cite("Tokens", "Tokens last 15 minutes.", files=["src/auth.py"])
    edit(app / "src/auth.py", "\n", "\r\n")
    assert "code as it was" in str(agent.at("Tokens"))
    edit(app / "src/auth.py", "MINUTES = 15", "# Audited.\r\nMINUTES = 15")
    for note in (agent.at("Tokens"), *agent.search("tokens").items, *agent.awake().code_changed):
        assert note.grounded == "changed"
        assert note.check.reason == f"src/auth.py +1 -0 lines since {start[:7]}"
        assert note.check.source == "app on main"
    assert (len(agent.awake().code_changed), agent.awake().failing) == (1, [])
    assert agent.ground("Tokens").commit is None
    assert agent.ground("Tokens", confirm=True).grounded == agent.at("Tokens").grounded == "holds"
    (app / "src/auth.py").unlink()
    assert "code GONE (src/auth.py is gone)" in str(agent.at("Tokens"))
    with refused(agent, "not_found", "Its code is gone"):
        agent.ground("Tokens", confirm=True)


def test_a_remembered_verdict_follows_the_next_save(agent, app):
    os.utime(app / "src/db.py", (1e9, 1e9))
    agent.cite("Pool", "Four connections.", files=["src/db.py"])
    assert agent.at("Pool").grounded == agent.at("Pool").grounded == "holds"
    edit(app / "src/db.py", "4", "8")
    assert agent.at("Pool").grounded == "changed"


def test_text_ties_a_note_to_the_lines_around_it(agent, app):
    agent.cite("Refresh", "It sets the expiry.", files=["src/auth.py#refresh"])
    for old, new, verdict in [
        ("import time", "import os\nimport time", "holds"),
        ("return refresh(user)", "return refresh(user.id)", "holds"),
        ("user.token = None", "del user.token", "holds"),
        ("* 60", "* 61", "changed"),
        ("refresh", "renew", "gone"),
    ]:
        edit(app / "src/auth.py", old, new)
        assert agent.at("Refresh").grounded == verdict, new


@pytest.mark.parametrize(
    ("name", "text", "content"),
    [
        (
            "A.java",
            "size",
            "class A {\n  int n = size();\n  // FAR\n\n  int size() {\n\n    return NEAR;\n  }\n}\n",
        ),
        ("guide.md", "Install", "# Install\n\n```\n# as root\n```\n\nNEAR\n\n# Use\n\nInstall first. FAR\n"),
        ("a#b é.toml", "port = @ 8", "\ufeff[web]\nport = @ 8\nNEAR = 1\n\n[db]\nFAR = 1\n"),
    ],
)
def test_the_lines_around_a_text_in_other_languages(agent, app, name, text, content):
    (app / name).write_bytes(content.encode())
    agent.cite("Fact", "So.", files=[f"{name}#{text}"])
    edit(app / name, "FAR", "other")
    assert agent.at("Fact").grounded == "holds"
    edit(app / name, "NEAR", "other")
    assert agent.at("Fact").grounded == "changed"


def test_a_note_written_before_its_code_was_committed(agent, app):
    edit(app / "src/auth.py", "MINUTES = 15", "MINUTES = 10\nLEEWAY = 1")
    agent.cite("Tokens", "Ten minutes.", files=["src/auth.py"])
    committed = commit_all(app)
    assert agent.at("Tokens").grounded == "holds"
    edit(app / "src/auth.py", "LEEWAY = 1\n", "")
    assert agent.at("Tokens").check.reason == f"src/auth.py +0 -1 lines since {committed[:7]}"


def test_renames_are_followed_whether_or_not_they_are_committed(agent, app):
    agent.cite("Tokens", "So.", files=["src/auth.py"])
    (app / "src/auth.py").rename(app / "src/login.py")
    assert agent.at("Tokens").check.reason == "src/auth.py (now src/login.py)"
    commit_all(app)
    git(app, "mv", "src/login.py", "session.py")
    commit_all(app)
    assert agent.at("Tokens").grounded == "holds"
    edit(app / "session.py", "15", "10")
    assert "(now session.py) +1 -1 lines" in agent.at("Tokens").check.reason
    assert "- session.py @ " in read(agent, agent.ground("Tokens", confirm=True).path)


def test_a_successor_is_grounded_anew_and_a_restatement_is_not(agent, app):
    agent.episode("Tokens", "15 minutes.", files=["src/auth.py", "src/db.py"])
    edit(app / "src/auth.py", "15", "10")
    agent.settle("Tokens", name="Token life")
    assert agent.at("Token life").grounded == "changed"
    (app / "src/db.py").unlink()
    assert "gone: src/db.py" in str(agent.supersede("Token life", "10 minutes.", name="Shorter tokens"))
    assert agent.at("Shorter tokens").grounded == "holds"
    edit(app / "src/auth.py", "10", "5")
    assert agent.at("Shorter tokens").grounded == "changed"


def test_each_worktree_clone_and_project_gets_its_own_verdict(vault, agent, app, tmp_path, monkeypatch):
    commit_all(app)
    agent.cite("Tokens", "So.", files=["src/auth.py"])
    git(app, "worktree", "add", "-q", "-b", "fix", str(tmp_path / "fix"))
    git(tmp_path, "clone", "-q", "--depth=1", app.as_uri(), "shallow")
    other = new_project(tmp_path / "other", "Nothing alike.\n")
    register_project(vault.workspace, other, None)
    for folder in (tmp_path / "fix", tmp_path / "shallow"):
        edit(folder / "src/auth.py", "15", "10")
        monkeypatch.chdir(folder / "src")
        assert agent.at("Tokens").grounded == "changed"
    monkeypatch.chdir(other)
    assert agent.at("Tokens").grounded == "holds"
    app.rename(tmp_path / "away")
    assert agent.at("Tokens").grounded == "unknown"
    assert "app is not known on this machine" in agent.at("Tokens").check.reason


def test_a_repository_is_still_known_after_its_first_commit_is_made_or_amended(
    vault, agent, tmp_path, monkeypatch
):
    git(tmp_path, "init", "-q", "new")
    monkeypatch.chdir(folder := tmp_path / "new")
    (folder / "a.py").write_bytes(b"A = 1\n")
    vault.cite("Early", "So.", files=["a.py"])
    commit_all(folder)
    register_project(vault.workspace, folder, None)
    agent.cite("Later", "Also so.", files=["a.py"])
    git(folder, "commit", "-q", "--amend", "-m", "Reworded")
    assert (agent.at("Early").grounded, agent.at("Later").grounded) == ("holds", "holds")


def test_two_projects_that_each_pass_their_own_folder(vault, tmp_path, monkeypatch):
    one, two = new_project(tmp_path / "one"), new_project(tmp_path / "two", "Nothing alike.\n")
    hash = hashlib.sha256(AUTH.encode()).hexdigest()[:12]
    save(vault, "Old.md", f"---\ncheck_source: git\ncheck_files:\n  - src/auth.py @ {hash}\n---\n")
    with Vault.open(vault.root, agent=True, sources={"git": ["."]}) as agent:
        monkeypatch.chdir(one)
        agent.cite("New", "So.", files=["src/auth.py"])
        assert [note.grounded for note in agent.find().items] == ["holds"] * 2
        edit(one / "src/auth.py", "15", "10")
        assert [note.grounded for note in agent.find().items] == ["changed"] * 2
        monkeypatch.chdir(two)
        assert [note.grounded for note in agent.find().items] == ["unknown"] * 2


def test_a_check_that_names_a_source_reads_from_that_folder(vault, tmp_path):
    folder = new_project(tmp_path / "one")
    declare(vault, sources={"code": {"git": str(folder / "src")}})
    hash = hashlib.sha256(b"POOL = 4\n").hexdigest()[:12]
    save(vault, "Old.md", f"---\ncheck_source: code\ncheck_files: [db.py @ {hash}, auth.py]\n---\n")
    edit(folder / "src/auth.py", "15", "10")
    assert vault.at("Old").grounded == "holds"
    edit(folder / "src/db.py", "4", "8")
    assert "src/db.py +1 -1 lines" in vault.at("Old").check.reason
    assert vault.ground("Old", confirm=True).grounded == "holds"
    with refused(vault, "forbidden"):
        vault.ground("Old", files=["code:../.gitignore"])


def test_wrong_files_are_refused_with_the_cause(agent, app):
    for name, code, cause in [
        ("src/absent.py", "not_found", "has no file"),
        ("src", "not_found", "path of a file"),
        ("src/auth.py#absent", "not_found", "No line of"),
        ("x" * 2000, "limit", "at most"),
    ]:
        with refused(agent, code, cause):
            agent.cite("Fact", "So.", files=[name])
    written = agent.cite("Fact", "So.", files=[str(app / "src/db.py"), ".\\src\\db.py"])
    assert read(agent, written.path).count("src/db.py @") == 1


def test_an_agent_learns_nothing_of_ignored_or_outside_files(vault, agent, app, tmp_path):
    (app / "secrets").mkdir()
    (app / "link").symlink_to(tmp_path / "beside.txt")
    (app / "alias").symlink_to(".env")
    names = [".env", "secrets/key", "../beside.txt", str(tmp_path / "beside.txt"), "link", "alias", ".git/x"]
    repo = agent.at(agent.cite("Fact", "So.", files=["src/db.py"]).path).properties["check_repo"]

    def answers():
        for name in names:
            with pytest.raises(VaultError) as caught:
                agent.cite("Probe", "So.", files=[f"{name}#hunter"])
            agent.revise("Fact", properties={"check_repo": repo, "check_files": [f"{name}#hunter"]})
            yield caught.value.code, caught.value.message, agent.at("Fact").check

    before = list(answers())
    for name in names[:3] + names[-1:]:
        (app / name).write_bytes(b"hunter\n")
    assert list(answers()) == before
    assert {(code, check.verdict) for code, _, check in before} == {("forbidden", "unknown")}


def test_an_agent_reaches_no_repository_that_a_person_has_not_named(vault, agent, tmp_path, monkeypatch):
    monkeypatch.chdir(new_project(tmp_path / "private"))
    with refused(agent, "not_found", "vaultkit connect"):
        agent.cite("Fact", "So.", files=["src/db.py"])
    vault.cite("Fact", "So.", files=["src/db.py"])
    assert agent.at("Fact").grounded == "holds"


def test_hidden_notes_in_the_project_stay_hidden(tmp_path, monkeypatch):
    monkeypatch.chdir(app := new_project(tmp_path / "app"))
    (app / "notes/Diary").mkdir(parents=True)
    (app / "notes/Diary/Monday.md").write_bytes(b"A secret plan.\n")
    (app / "notes/vaultkit.toml").write_bytes(b'format = 1\n[access]\n"Diary/**" = "hidden"\n')
    commit_all(app)
    git(app, "worktree", "add", "-q", str(tmp_path / "second"))
    with Vault.open(app / "notes") as vault:
        vault.cite("Pool", "So.", files=["src/db.py"])
        for folder in (app, tmp_path / "second"):
            monkeypatch.chdir(folder)
            assert vault.as_agent().at("Pool").grounded == "holds"
            for name in ("notes/Diary/Monday.md#secret", "notes/Diary/Absent.md"):
                with pytest.raises(VaultError, match="hidden notes"):
                    vault.as_agent().cite("Probe", "So.", files=[name])


def test_each_branch_and_project_has_its_own_handoff(vault, agent, app, tmp_path, monkeypatch):
    agent.cite("Tokens", "So.", files=["src/auth.py"])
    agent.cite("Pool", "Four.", files=["src/db.py"])
    agent.handoff("Main, at first.")
    start = commit_all(app)
    agent.handoff("Main.")
    git(app, "worktree", "add", "-q", "-b", "fix", str(tmp_path / "fix"))
    register_project(vault.workspace, new_project(tmp_path / "other"), None)
    for name in ("fix", "other"):
        monkeypatch.chdir(tmp_path / name)
        agent.handoff(f"In {name}.")
    assert [each.text for each in agent.awake().handoffs] == ["In other."]
    monkeypatch.chdir(app)
    assert agent.awake().handoffs[0].remark.endswith(f"on main at {start[:7]}; no commits since")
    edit(app / "src/auth.py", "15", "10")
    (app / "unremembered.py").write_bytes(b"1\n")
    commit_all(app)
    commit_all(app)
    own, other = agent.awake().handoffs
    assert (own.text, other.text) == ("Main.", "In fix.")
    assert own.remark.endswith("2 commits since; remembered files changed: src/auth.py")
    assert other.remark.endswith("not this branch")
    edit(app / "src/db.py", "4", "8")
    assert agent.awake().handoffs[0].remark.endswith("src/auth.py, src/db.py")


def test_connect_is_all_the_set_up(vault, tmp_path):
    app = new_project(tmp_path / "app")
    git(app, "worktree", "add", "-q", "-b", "fix", str(fix := tmp_path / "fix"))
    assert cli(vault, "connect", "claude-code", "--yes", cwd=fix).returncode == 0
    assert [each.name for each in vault.initiatives().items] == ["app"]
    as_agent = {"VAULTKIT_AGENT": "1"}
    assert cli(vault, "cite", "Pool", "Four.", "--files", "src/db.py", cwd=app, env=as_agent).returncode == 0
    assert "Live systems" not in cli(vault, "awake", "hook", cwd=fix).stdout
    edit(fix / "src/db.py", "4", "8")
    digest = cli(vault, "--git", ".", "awake", "hook", cwd=fix).stdout.partition("## Live systems")[2]
    assert (digest.count("src/db.py"), ".claude" in digest, ".mcp.json" in digest) == (1, False, False)
