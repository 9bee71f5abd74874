"""Follows docs/contributing.md in a copy of the source."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.surfaces import cli, served

CHECKOUT = Path(__file__).resolve().parents[2]
PAGE = (CHECKOUT / "docs/contributing.md").read_text("utf-8")
EXAMPLE = re.search(r"(?s)```python\n# (\S+)\n(.*?)```", PAGE)


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """Processes started from now on run this copy."""
    root = tmp_path / "copy"
    for folder in ("vaultkit", "docs", "templates", "install", ".claude-plugin"):
        shutil.copytree(CHECKOUT / folder, root / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(CHECKOUT / "pyproject.toml", root)
    monkeypatch.setenv("PYTHONPATH", str(root))
    monkeypatch.chdir(root)
    return root


def python(*words):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True)


def contents(root):
    files = (file for file in root.rglob("*") if file.is_file() and "__pycache__" not in file.parts)
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}


def test_one_new_file_and_the_generator_put_a_verb_on_every_surface(copy, vault):
    before = contents(copy)
    (copy / EXAMPLE[1]).write_text(EXAMPLE[2])
    assert python("-m", "vaultkit.cli.generate").stderr == ""
    changed = {path for path, data in contents(copy).items() if before.get(path) != data}
    generated = {"vaultkit/declare/table.json", "vaultkit/verb_methods.pyi", "docs/reference.md"}
    assert changed == {EXAMPLE[1], *generated}

    vault.note("Harbour", "Sheltered.")
    assert re.search(r"\nEdit\n(  .*\n)*  rate +Give a note a rating", cli(None, "--help").stdout)
    cli(vault, "rate", "Harbour", 3)
    assert vault.at("Harbour").properties["rating"] == 3
    python("-c", "import sys, vaultkit; vaultkit.Vault.open(sys.argv[1]).rate('Harbour', 4)", vault.root)
    assert vault.at("Harbour").properties["rating"] == 4
    with served(vault, "--tools", "all") as client:
        client.call("rate", name="Harbour", stars=5)
    assert vault.at("Harbour").properties["rating"] == 5


def test_a_name_that_is_taken_is_refused(copy):
    (copy / EXAMPLE[1]).write_text(EXAMPLE[2].replace("def rate", "def snapshot"))
    assert "Declared more than once: snapshot" in python("-m", "vaultkit.cli.generate").stderr


def test_a_call_loads_no_feature_that_it_does_not_use(vault):
    script = "import sys, vaultkit; vaultkit.Vault.open(sys.argv[1]).search('x'); print(*sys.modules)"
    loaded = python("-c", script, vault.root).stdout
    assert set(re.findall(r"vaultkit\.(?:features\.\w+|canon)", loaded)) == {"vaultkit.features.search"}
