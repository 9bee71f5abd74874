"""Quoted phrases in notes that are indexed in pieces."""

import pytest

from tests.by_hand import commit_all, save

WORDS = [f"word{number}" for number in range(2400)]


def found(vault, query, **options):
    return [hit.name for hit in vault.search(query, **options).items]


def phrase(start, length):
    return f'"{" ".join(WORDS[start : start + length])}"'


@pytest.mark.parametrize(("gap", "length"), [(" ", 40), (" ", 400), (" " * 30 + "| ", 8)])
def test_a_phrase_is_found_wherever_the_cuts_fall(vault, gap, length):
    save(vault, "Long.md", gap.join(WORDS))
    starts = range(0, 8 * length if length < 100 else length, length // 4 if length > 8 else 2)
    assert [start for start in starts if found(vault, phrase(start, length)) != ["Long"]] == []


def test_a_long_phrase_is_exact_and_obeys_operators_time_and_hiding(vault, agent):
    save(vault, "Long.md", "\n".join(WORDS))
    save(vault, "Apart.md", " ".join([*WORDS[:1200], "otter", *WORDS[1100:]]))
    before, query = commit_all(vault), phrase(1000, 300)
    [hit] = vault.search(query).items
    assert hit.name == "Long" and any(word in str(hit) for word in WORDS[1000:1300])
    assert found(vault, f"word7 -{query}") == ["Apart"]
    assert "Long.md" in [each.path for each in vault.gather(query).items]
    vault.revise("Long", body="Gone.")
    assert (found(vault, query), found(agent, query, when=before)) == ([], ["Long"])
    vault.hide("Long")
    assert found(agent, query, when=before) == []
