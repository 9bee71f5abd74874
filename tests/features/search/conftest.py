from contextlib import ExitStack

import pytest

from vaultkit import Vault


@pytest.fixture
def vault_of(tmp_path):
    """Notes by name, written by hand."""

    def opened(notes, **options):
        with Vault.open(tmp_path) as new:
            new.run("init")
        for name, text in notes.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / f"{name}.md").write_bytes(text.encode())
        return stack.enter_context(Vault.open(tmp_path, **options))

    with ExitStack() as stack:
        yield opened
