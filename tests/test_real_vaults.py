"""Adopting a real vault. The checks share one test, since the first index is most of their cost."""

import re
import shutil
from collections import Counter

import pytest

from tests.by_hand import git
from vaultkit import Vault


@pytest.mark.parametrize("corpus", ["kepano_vault", "help_vault"])
def test_init_changes_no_byte_and_makes_the_notes_searchable(corpus, request, tmp_path):
    original = request.getfixturevalue(corpus)
    with Vault.open(shutil.copytree(original, tmp_path / "copy")) as vault:
        done = vault.run("init")
        assert contents(vault.root) == contents(original)
        assert done.notes == len(
            [file for file in original.rglob("*.md") if "Templates" not in file.parent.parts]
        )
        assert vault.status().uncommitted == []
        assert ".obsidian" not in git(vault, "ls-files")
        assert vault.run("init").commit is None
    assert_found_by_a_word_of_their_own(vault.root)


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {
        file.relative_to(folder): file.read_bytes()
        for file in files
        if file.relative_to(folder).parts[0] not in (".git", ".vaultkit", "vaultkit.toml")
    }


def assert_found_by_a_word_of_their_own(folder):
    words = {}
    for file in folder.rglob("*.md"):
        if not re.search(r"^Templates/|(^|/)\.", path := file.relative_to(folder).as_posix()):
            body = re.sub(r"\A---\n.*?\n---", "", file.read_text(encoding="utf-8-sig"), flags=re.DOTALL)
            words[path] = {
                word for word in f"{file.stem} {body}".split() if word.isalpha() and len(word) < 30
            }
            words[path] = words[path] or {file.stem}
    notes_with = Counter(word for each in words.values() for word in each)
    with Vault.open(folder, watch=True, read_only=True) as vault:
        # The help vault has every page in each language, so an even sample reaches them all.
        for path, own in sorted(words.items())[:: 1 + len(words) // 1000]:
            word = min(own, key=lambda word: (notes_with[word], -len(word), word))
            place = path.rpartition("/")[0]
            assert any(
                path in [hit.path for hit in vault.search(word, folder=place, limit=limit).items]
                for limit in (1, 500)
            ), (path, word)
