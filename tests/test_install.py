"""Installed outside the checkout, vaultkit has all that it needs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
UV = os.environ.get("UV") or shutil.which("uv")
# Taken before the tests get a home of their own, so that uv keeps its cache and its settings.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("VAULTKIT_")}


def run(*command, cwd, env=ENVIRONMENT):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.skipif(not UV, reason="uv is not installed")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_demo_and_awake_work_once_installed(source, tmp_path):
    if source == "wheel":
        run(UV, "build", "--wheel", "--out-dir", tmp_path, cwd=ROOT)
        [package] = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    run(UV, "venv", "--python", sys.executable, "env", cwd=tmp_path)
    run(UV, "pip", "install", "--python", "env", package, cwd=tmp_path)
    vaultkit = shutil.which("vaultkit", path=tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin"))
    assert "20:45" in run(vaultkit, "demo", cwd=tmp_path, env=None)
    assert "Ferry booking" in run(vaultkit, "awake", cwd=tmp_path / "demo-vault", env=None)
    run(vaultkit, "connect", "cursor", "--yes", cwd=tmp_path / "demo-vault", env=None)
    assert list(tmp_path.glob("demo-vault/.cursor/skills/*/SKILL.md"))
    assert list(tmp_path.glob("env/**/vaultkit/web/static/vendor/*"))
