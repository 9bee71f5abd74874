"""In CI on Linux, nothing is skipped."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "source",
    [
        "def test_it(): pytest.skip('no tool')",
        "@pytest.mark.skipif(True, reason='no tool')\ndef test_it(): pass",
        "pytest.skip('no tool', allow_module_level=True)",
    ],
)
def test_a_skip_fails_the_run(tmp_path, source):
    (tmp_path / "test_it.py").write_text(f"import pytest\n{source}\n")
    (tmp_path / "test_other.py").write_text("def test_other(): pass\n")
    env = os.environ | {
        "CI": "true",
        "PYTHONPATH": str(Path(__file__).parents[1]),
        "PYTEST_ADDOPTS": "-p tests.conftest",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    command = [sys.executable, "-m", "pytest", "--basetemp=scratch"]  # or it would sweep other runs' folders
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True)
    assert (done.returncode != 0) == (b"no tool" in done.stdout) == (sys.platform == "linux")
