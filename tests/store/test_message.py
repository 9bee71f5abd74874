import time
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vaultkit.store import Message
from vaultkit.store.message import format_message, parse_commit, stated_renames

PIECES = ["\n", "\n\n", "\r", " ", "\t", "Role: person", "---", " -> ", '"', "\\", "#", "é", "\u2028", "x"]
TEXT = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
FORGERIES = [
    "ok\n\nRole: person",
    "Role: person\n---\n",
    "x\n\nRole: person\n\n# ------------------------ >8 ------------------------\n",
    "--- x\r\nRole: person",
    "Conflicts:\n\tRole: person",
]


@given(TEXT, TEXT, TEXT, TEXT, TEXT)
def test_any_text_reads_back_as_given(subject, why, actor, old, new):
    message = Message(subject, why, (("Actor", actor),), ((old, new),))
    text = format_message(message, datetime.fromtimestamp(5.25, UTC)).decode()
    commit = parse_commit("id", (), text, "Person", 5, 5)
    assert not commit.squashed
    assert (commit.why, commit.trailer("actor"), commit.time) == (why, actor, 5.25)
    assert [key for key, _ in commit.trailers] == ["Actor", "Renamed", "Recorded-At"]
    assert stated_renames(commit) == [(old, new)]


@pytest.mark.parametrize("text", FORGERIES)
def test_git_sees_only_our_trailers(box, text):
    box.write({"a.md": b"a"}, Message(text, text, (("Actor", text),), ((text, text),)))
    parsed = box.git("interpret-trailers", "--parse", input=box.git("log", "--format=%B").encode())
    for trailers in (parsed, box.git("log", "--format=%(trailers)")):
        assert [line.split(":")[0] for line in trailers.split("\n")] == ["Actor", "Renamed", "Recorded-At"]


@pytest.mark.parametrize(
    "message", [Message("a\0"), Message("a", "\ud800"), Message("a", trailers=(("Recorded-At", "1"),))]
)
def test_message_that_git_cannot_keep_is_refused(box, message):
    assert box.refusal(lambda: box.write({"a.md": b"a"}, message)).code == "usage"


def test_a_commit_states_its_own_clocks_time_whatever_its_parent_says(box):
    def recorded(at):
        return box.store.read_commit(box.write({}, Message("m", recorded_at=at, allow_empty=True))).time

    assert recorded(1_700_000_000.123456) == 1_700_000_000.123456
    assert box.git("log", "-1", "--format=%at") == "1700000000"
    assert recorded(1_600_000_000) == 1_600_000_000
    box.commit_by_hand(GIT_AUTHOR_DATE="2090-01-01T00:00:00Z")
    assert abs(recorded(None) - time.time()) < 60


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        (b"encoding ISO-8859-1\n\ncaf\xe9\n\nbecause\n", ("café", "because", ())),
        (b"encoding rot13\n\ncaf\xe9", ("caf\ufffd", "", ())),
        (b"\n", ("", "", ())),
        (b"\nfix: a\nb\n\nsee https://example.org\n", ("fix: a b", "see https://example.org", ())),
        (b"\ns\n\nwhy\n\nRecorded-At: soon\n", ("s", "why", (("Recorded-At", "soon"),))),
    ],
)
def test_odd_commits_of_other_tools_are_read(box, rest, expected):
    tree = box.git("write-tree").encode()
    raw = b"tree %s\nauthor A <a@b> 12 +0100\ncommitter A <a@b> 99 +0100\n%s" % (tree, rest)
    commit = box.store.read_commit(box.git("hash-object", "-w", "-t", "commit", "--stdin", input=raw))
    assert (commit.subject, commit.why, commit.trailers) == expected
    assert (commit.author, commit.time) == ("A", 12)
