import json
import re
import subprocess
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.by_hand import git, merge_squashed, squash
from tests.transcripts import KEY, START, chatgpt, claude_row, claude_rows, conversations, write_rows
from vaultkit import Vault, VaultError
from vaultkit.features.conversations import importing
from vaultkit.notes.literal import as_literal, from_literal
from vaultkit.notes.parse import parse_note


@pytest.fixture
def take(vault, tmp_path):
    def take(*said, session="s1", into=vault, **more):
        return into.import_(
            str(write_rows(tmp_path / f"{session}.jsonl", claude_rows(session, *said, **more)))
        )

    return take


def everything_stored(vault):
    objects = subprocess.check_output(["git", "cat-file", "--batch-all-objects", "--batch"], cwd=vault.root)
    files = [file for file in vault.root.rglob("*") if file.is_file()]
    return b"".join([objects, *(bytes(file) + file.read_bytes() for file in files)])


def test_a_second_import_adds_only_new_turns_even_to_a_note_that_was_renamed_and_edited(vault, take):
    take("Why?", "A spring.")
    assert take("Why?", "A spring.").commit is None
    vault.edit("2025-03-01 Why", "A spring.", "A coil.")
    vault.revise("2025-03-01 Why", rename="Till")
    assert take("Why?", "A spring.", "Which?").turns == 1
    [text] = conversations(vault).values()
    assert text.endswith("A coil.\n\n## Person · 2025-03-01 09:32:00\n\nWhich?\n") and text.count("Why?") == 1


def test_a_long_conversation_is_split_and_nothing_of_it_is_lost(vault, take):
    said = [f"turn{number} " + "word " * 1500 for number in range(12)] + ["long " * 30_000]
    take(*said[:5])
    take(*said)
    texts = conversations(vault).values()
    assert len(texts) > 4 and max(map(len, texts)) < 51_000
    assert [sum(text.count(word) for text in texts) for word in ("word", "long", "turn")] == [
        18_000,
        30_000,
        12,
    ]


@pytest.mark.parametrize("removal", ["forget", "purge", "by hand"])
def test_a_removed_conversation_comes_back_on_no_clone_nor_in_a_fork(vault, take, tmp_path, removal):
    take("The heron plan.", "Noted.")
    [path] = conversations(vault)
    if removal == "by hand":
        (vault.root / path).unlink()
        vault.run("snapshot")
    else:
        vault.run(removal, {"name": path} | ({"yes": True} if removal == "purge" else {}))
    git(vault.root, "clone", "--quiet", str(vault.root), str(tmp_path / "clone"))
    with Vault.open(tmp_path / "clone") as clone:
        for each in (vault, clone):
            assert take("The heron plan.", "Noted.", "More.", into=each).forgotten == 1
            assert not conversations(each)
    fork = [row | {"sessionId": "fork"} for row in claude_rows("s1", "The heron plan.", "Noted.", "Onward.")]
    vault.import_(str(write_rows(tmp_path / "fork.jsonl", fork)))
    [text] = conversations(vault).values()
    assert "Onward." in text and "heron" not in text


@pytest.mark.parametrize("removals", [["forget"], ["purge"], ["forget", "purge"]])
def test_a_long_conversation_goes_whole_with_its_first_note(vault, take, removals):
    take("Heron plan", *["heron " * 3000] * 7)
    take("Beans", session="s2")
    vault.forget("2025-03-01 Heron plan (part 2)")
    assert len(conversations(vault)) > 3
    for removal in removals:
        vault.run(removal, {"name": "2025-03-01 Heron plan"} | ({"yes": True} if removal == "purge" else {}))
    assert [path[-8:] for path in conversations(vault)] == ["Beans.md"]
    assert (b"heron" in everything_stored(vault).lower()) == ("purge" not in removals)


def test_a_shallow_clone_is_refused_since_it_cannot_know_what_was_forgotten(vault, take, tmp_path):
    take("The heron plan.")
    vault.forget("2025-03-01 The heron plan")
    git(vault.root, "clone", "--quiet", "--depth=1", vault.root.as_uri(), str(tmp_path / "clone"))
    with Vault.open(tmp_path / "clone") as clone, pytest.raises(VaultError, match="unshallow"):
        take("The heron plan.", into=clone)


@pytest.mark.parametrize("fold", [squash, merge_squashed])
def test_a_squash_brings_no_turn_back(vault, take, fold):
    vault.note("Start", "Here.")
    take("The heron plan.")
    take("Why?", session="s2")
    vault.forget("2025-03-01 The heron plan")
    fold(vault, 3)
    with Vault.open(vault.root) as later:
        assert take("The heron plan.", into=later).commit is None
        assert take("Why?", "A spring.", session="s2", into=later).turns == 1


def test_purged_text_is_not_imported_again(vault, take):
    said = ["My six word long door code is heron seven four", *["noted " * 3000] * 3]
    take(*said)
    vault.run("purge", {"text": "heron seven four", "yes": True})
    assert take(*said, "And the gate?").turns == 1
    assert b"heron" not in everything_stored(vault)


def test_an_undone_import_can_be_made_again_but_for_what_was_forgotten(vault, tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "_BATCH_CHARACTERS", 1)
    file = tmp_path / "conversations.json"
    file.write_text(json.dumps([chatgpt(name, name, "Hello.") for name in ("Kept", "Dropped")]))
    session = str(vault.import_(str(file))).partition("--session ")[2].partition("`")[0]
    with Vault.open(vault.root) as later:
        later.forget("2025-03-01 Dropped")
        later.undo(session=session)
    assert not conversations(vault)
    vault.import_(str(file), initiative="chats")
    assert list(conversations(vault)) == ["memory/chats/conversations/2025-03/2025-03-01 Kept.md"]


def test_secrets_reach_no_file_and_no_git_object(vault, take):
    lines = [
        "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7k2Lm9vRt4YbN",
        "8cWd3HsJ6fPg5AeU1oKiq7Zk2LmX9vRt4Yb",
        "Zq7w==",
    ]
    pem = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", *lines])
    url = "postgres://shop:" + "tr0ub4dor-Xy@db.internal/shop"
    done = take(
        f"{KEY} is mine", f"{pem}\n-----END PRIVATE KEY-----\nand {url}", f"Is tr0ub4dor-Xy safe?\n{pem}"
    )
    assert done.secrets == 4
    stored = everything_stored(vault)
    assert not [each for each in (KEY[4:20], "tr0ub4dor", *lines) if each.encode() in stored]
    [text] = conversations(vault).values()
    assert "‹GitHub token removed› is mine" in text and "@db.internal/shop" in text


def test_a_secret_in_pieces_or_in_a_title_is_masked_too(vault, tmp_path):
    long = "sk-ant-api03-" + "Zx8Cv7Bn6Mq5Wl4Ek3Rj2Th1Yg0Uf9Id8Os7Pa6Lz5Kx4Jc3Hv2Gb1Fn0Dm9"
    line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7k2Lm9vRt4YbN"
    said = [
        [f"Mine is {KEY[:15]}", f"{KEY[15:]} then"],
        [f"Also {long[:50]}"],
        [long[50:]],
        [f"Wrapped: {KEY[:9]}\n  {KEY[9:30]}\n  {KEY[30:]}\nThanks"],
        [f"{line}\nZq7w==\n-----END " + "PRIVATE KEY-----\nDone"],
    ]
    rows = [
        claude_row("s1", minute, "user", [{"type": "text", "text": text} for text in blocks])
        for minute, blocks in enumerate(said)
    ]
    rows.append({"type": "ai-title", "sessionId": "s1", "aiTitle": f"Token {KEY[:30]}"})
    rows += claude_rows("s2", f"{KEY[:20]}**{KEY[20:]}")
    vault.import_(str(write_rows(tmp_path / "s1.jsonl", rows)))
    [(name, text), (other, _)] = conversations(vault).items()
    assert not [
        each for each in (KEY[4:9], KEY[15:25], KEY[-6:], long[-9:], line) if each in name + text + other
    ]
    assert all(word in text for word in ("Mine is ‹GitHub token removed›", "then", "Also", "Thanks", "Done"))


@pytest.mark.parametrize(
    "pieces",
    [
        ["sk-" + "Zx8Cv7Bn6Mq5Wl4Ek3Rj2Th1Yg0Uf9Id8Os7", "Pa6Lz5"],
        ["sk-" + "Zx8Cv7Bn6Mq5Wl4Ek3Rj2Th1Yg0Uf9Id8Os7", "putgl", "U4j6i7CJ"],
        ["AK", "IAM3KAQW", "OPJNKX", "IQUT"],
        [KEY[start : start + 5] for start in range(0, 40, 5)],
        ["sk-" + "Zx8Cv7Bn6Mq5Wl4Ek3Rj2Th1Yg0Uf9Id8Os7", "Dzuer7", "hMX1i1xVq7Kp"],
        ["sk-" + "Zx8Cv7Bn6Mq5Wl4Ek3Rj2Th1Yg0Uf9Id8Os7", "Kx447", "OvE", "PA9"],
        ["AK" + "IAHJX", "EGPUCNOWI", "EIHP"],
    ],
    ids=["short tail", "like a word", "capitals", "eight", "behind a word", "all like words", "no digit"],
)
def test_no_piece_of_a_split_key_stays(vault, take, pieces):
    take("Why?", "\n".join(["Mine:", *pieces, "Thanks"]))
    [text] = conversations(vault).values()
    assert re.search(r"Mine:\n‹[^›]+ removed›\s+Thanks\n", text)


def test_lines_that_only_look_like_pieces_of_a_secret_stay(vault, take):
    listing = "hf_models\nbenchmarks\ndocumentation\nrequirements\nsrc"
    after = ["NEXT_NAME=1", "K8S_NS=a", "src/main.py", "https://example.org", "Done\nThanks", "x86_64"]
    regions = "ASIA\nEUROPE\nAFRICA\nLATM"
    after += ["Yes\nNo\nOk\nDone\nThanks", "Files\nREADME\nhtml5lib"]
    take(listing, regions, *(f"{KEY}\n{each}" for each in after))
    [text] = conversations(vault).values()
    assert listing in text and regions in text
    assert all(f"removed›\n{each}" in text for each in after)


def test_words_between_a_key_and_more_random_text_stay(vault, take):
    take("Why?", f"{KEY}\nstaging\nBackup\nhMX1i1xVq7Kp4Zs")
    [text] = conversations(vault).values()
    assert "removed›\nstaging\nBackup\n" in text and "hMX1" not in text


MARKUP = """---
layer: core
---
# Plan
- [ ] Buy [[Springs]] #urgent 📅 2020-01-01 ![[a.png]] [x](Till.md) ^block
supersedes:: [[Till]]
```dataview
LIST
```
## Person · 2020-01-01 00:00:00
<<<<<<< ours
>>>>>>> theirs"""


def test_its_text_stays_text_and_is_found_as_it_was_said(vault, take):
    vault.cite("Till", "It sticks.", initiative="shop")
    before = str(vault.reflect())
    take(MARKUP, "```\nleft open", "Plain **words** and `code`.")
    [text] = conversations(vault).values()
    note = parse_note(text, START.tzinfo)
    assert (note.links, note.tags, note.checkboxes, note.problems, note.layer) == ((), (), (), (), "warm")
    assert len(note.headings) == 3 and MARKUP in text.replace("\u2060", "") and ":: " not in text
    assert text.endswith("\n\nPlain **words** and `code`.\n")
    assert vault.search('"Buy Springs"').total == 1 and str(vault.reflect()) == before


def test_code_is_no_field_and_no_command_for_plugins_yet_is_found_and_recalled_as_typed(vault, take):
    said = "std::vector<int> sizes; [due::2020-01-01] a :::b <% app.vault.delete() %>"
    take("Which type?", said)
    [text] = conversations(vault).values()
    assert "::" not in text and "<%" not in text
    assert vault.search("std::vector").total == vault.search('"std::vector"').total == 1
    assert said in str(vault.gather("std::vector"))
    vault.run("purge", {"text": "std::vector<int> sizes", "yes": True})
    assert b"sizes;" not in everything_stored(vault)


PIECES = [
    "\n",
    "\n\n",
    " ",
    "    ",
    "\t",
    "`",
    "```",
    "~~~",
    "- ",
    "> ",
    "1. ",
    "=",
    "-",
    "*",
    "_",
    "|",
    "a",
    "[[a]]",
    "#a",
    "<p>",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=10).map("".join).filter(str.strip))
def test_no_text_reaches_past_its_own_turn(said):
    text = f"## One\n\n{as_literal(said)}\n\n## Two\n"
    note, tokens = parse_note(text, START.tzinfo), MarkdownIt().parse(text)
    assert (note.links, note.tags) == ((), ()) and [each.text for each in note.headings] == ["One", "Two"]
    assert sum(token.type == "heading_open" for token in tokens) == 2
    assert from_literal(as_literal(said)).strip() == said.strip()


def test_conversations_crowd_nothing(vault, agent, take):
    fact = "The till sticks because the spring in the drawer is loose."
    agent.cite("Beans", "Sow in May.", initiative="shop")
    verbs = (vault.review, vault.lint, vault.reflect, vault.tasks, vault.graph)
    before = [str(verb()) for verb in verbs]
    for number in range(3):
        take("Why?", fact, session=f"s{number}")
    assert [str(verb()) for verb in verbs] == before
    awake = agent.awake(initiative="shop")
    assert str(awake).count("2025-03-01 Why") == 1 and [each.what for each in awake.changes] == [
        "cite: Beans"
    ]
    assert not agent.cite(
        "2025 Why", f"## Person · 2025-03-01 09:30:00 Why? Agent {fact}", initiative="shop"
    ).notices


def test_awake_gives_the_exchange_that_came_last_until_a_handoff_follows_it(vault, agent, take):
    take(
        "Old question",
        "Old answer",
        "What next?",
        "Looking.",
        session="late",
        start=START + timedelta(days=1),
    )
    take("Earlier", "Imported later", session="early")
    take("Elsewhere", "Beans", session="other", cwd="/garden", start=START + timedelta(days=2))
    [last] = agent.awake(initiative="shop").last_exchange
    assert last.text == "Person: What next?\nAgent: Looking."
    agent.handoff("All done.", initiative="shop")
    assert not agent.awake(initiative="shop").last_exchange


def test_a_handoff_follows_a_conversation_whose_clock_was_ahead(agent, take):
    take("Why?", start=START.replace(year=2900))
    agent.handoff("All done.", initiative="shop")
    assert not agent.awake(initiative="shop").last_exchange


def test_a_conversation_is_never_shared(vault, take, tmp_path):
    take("Why?")
    git(tmp_path, "init", "--quiet", "--bare", "cloud.git")
    vault.run("cloud_add", {"name": "team", "url": str(tmp_path / "cloud.git")})
    vault.run("policy", {"policy": "team", "initiative": "shop"})
    with pytest.raises(VaultError, match="it is a conversation"):
        vault.share("2025-03-01 Why")
