"""The manual's commands and code really run, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from vaultkit import Vault
from vaultkit.cli.words import Invocation

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    return [(language, code) for language, code in found if language in languages]


def run(language, code, folder, **variables):
    identity = {
        f"GIT_{role}_{part}": "reader" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")
    }
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    bash = shutil.which("bash")  # Given a bare name, Windows starts WSL's, not the one that comes with git.
    if language == "sh" and not bash:
        pytest.skip("needs bash")
    command = [bash, "-e", "-o", "pipefail", "-c", code] if language == "sh" else [sys.executable, "-c", code]
    environment = os.environ | identity | variables | {"PATH": path}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, f"{code}\n{done.stdout.decode()}\n{done.stderr.decode()}"
    return done.stdout.decode().replace("\r\n", "\n")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh", "python")], ids=lambda page: page.name
)
def test_commands_and_code_run_in_the_demo_vault(page, tmp_path):
    with Vault.open(tmp_path / "vault") as vault:
        vault.run("demo", {"dir": vault.root})
    for language, code in blocks(page, "sh", "python"):
        run(language, code, tmp_path / "vault")


def test_the_transcript_in_the_readme_is_real(tmp_path):
    [(_, transcript)] = blocks(ROOT / "README.md", "console")
    printed = "".join(
        line + run("sh", line[2:], tmp_path, VAULTKIT_VAULT=str(tmp_path / "vault"))
        for line in transcript.splitlines(keepends=True)
        if line.startswith("$ ")
    )
    assert re.sub(r"commit \w+", "commit", printed) == re.sub(r"commit \w+", "commit", transcript)


def test_commands_that_cannot_run_here_are_at_least_well_formed():
    """Those that never end, or need an id or a network."""
    text = "".join(code for page in PAGES if page.name != "reference.md" for _, code in blocks(page, "text"))
    commands = re.findall(r"^(?:\$ |uv run --no-dev )?vaultkit (.*)$", text, re.MULTILINE)
    assert commands
    for command in commands:
        invocation = Invocation(shlex.split(command, comments=True))
        invocation.read()
        assert invocation.arguments(invocation.verb) is not None


def without_blocks(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)$", without_blocks(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"`[^`\n]*`", "", without_blocks(page))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_names_every_page_and_the_command_that_ci_runs():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
    assert "\nuv run pytest " in readme and "\nuv run pytest\n" in (ROOT / ".ci/run").read_text()
