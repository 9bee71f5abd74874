"""How `ui` starts a browser."""

import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from tests.surfaces import command


def test_the_token_is_on_no_command_line_but_in_a_private_file(vault):
    vault.note("Kiln", "Hot.")
    printing = f'"{sys.executable}" -c "import sys; print(sys.argv[1])" %s'
    started = {"stdout": subprocess.PIPE, "text": True, "env": os.environ | {"BROWSER": printing}}
    with subprocess.Popen(command(vault, "ui"), **started) as ui:
        try:
            address = ui.stdout.readline().strip()
            opened = ui.stdout.readline().strip()
            file = Path(url2pathname(urlparse(opened).path))
            assert address.partition("#token=")[2] not in opened
            assert os.name == "nt" or file.parent.stat().st_mode & 0o077 == 0
            assert f'content="0;url={address}"' in file.read_text()
        finally:
            ui.terminate()
    assert os.name == "nt" or not file.exists()  # On Windows, terminate() allows no cleaning up.
