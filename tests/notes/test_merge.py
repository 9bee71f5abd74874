from datetime import UTC

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vaultkit.notes.merge import Merged, merge_texts
from vaultkit.notes.parse import parse_note


def note(head, body="Body.\n"):
    return f"---\n{head}\n---\n{body}"


def problems(text):
    return [problem.kind for problem in parse_note(text, UTC).problems]


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        ("a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n"),
        ("a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"),
        ("a\nx\n", "a\nx\ny\n", "a\n", "a\ny\n"),
        ("a\n", "a\n\nx\n", "a\n\ny\n", "a\n\nx\n\ny\n"),
        ("a\n", "a\nx\ny\n", "a\nx\nz\n", "a\nx\ny\nz\n"),
        ("a\nb", "A\nb", "a\nb\nc", "A\nb\nc"),
        ("a\nb", "A\nb", "a\nb\n", "A\nb\n"),
        ("a\n", note("x: 1", "a\n"), "b\n", note("x: 1", "b\n")),
        (note("a: 1"), note("a: 1\nb: 2"), note("a: 1\nc: 3"), note("a: 1\nb: 2\nc: 3")),
        (note("a: 1"), note("b: 2\na: 1"), note("a: 1\nb: 2"), note("b: 2\na: 1")),
        (note("t: [a, b]"), note("t: [a, b, c]"), note("t: [b, d]"), note("t: [b, c, d]")),
        (note("t: a"), note("t: [a, b]"), note("t: [a, c]"), note("t: [a, b, c]")),
        (note("t:\n  - a"), note("t:\n  - a\n  - b"), note("t:\n  - c"), note("t:\n  - b\n  - c")),
        (note("t: [a]"), note("t: [a, b]"), note("# why\nt: [c]\nx:"), note("t: [b, c]\n# why\nx:")),
        (
            note("n: 007\na: 1"),
            note("n: 007\na: 2"),
            note("n: 007  # kept\na: 1"),
            note("n: 007  # kept\na: 2"),
        ),
        (note("a: b: c"), note("a: b: c", "One.\nBody.\n"), note("a: b"), note("a: b", "One.\nBody.\n")),
    ],
)
def test_changes_that_do_not_clash_both_apply(base, ours, theirs, merged):
    assert merge_texts(base, ours, theirs) == Merged(merged, True)


def test_a_line_changed_twice_keeps_both_versions():
    merged = merge_texts("a\nb\nc\n", "a\nours\nc\n", "a\ntheirs\nc\n")
    assert merged == Merged(
        "a\n<<<<<<< one version\nours\n=======\ntheirs\n>>>>>>> the other version\nc\n", False
    )
    assert problems(merged.text) == ["conflict_markers"]


def test_two_notes_under_one_name_are_a_conflict():
    assert not merge_texts("", "One thing.\n", "Another.\n").clean


def test_a_property_changed_twice_is_shown_in_the_body_and_the_yaml_stays_valid():
    merged = merge_texts(note("due: 1"), note("due: 2"), note("due: 3\nx: z"))
    shown = "<<<<<<< one version\ndue: 2\n=======\ndue: 3\n>>>>>>> the other version\n\nBody.\n"
    assert merged == Merged(note("due: 2\nx: z", shown), False)


def test_a_clash_with_broken_yaml_keeps_the_valid_block():
    merged = merge_texts(note("a: 1"), note("a: b: c"), note("a: 2"))
    assert parse_note(merged.text, UTC).properties == {"a": 2}
    assert "a: b: c" in merged.text
    assert problems(merged.text) == ["conflict_markers"]


def test_a_conflict_inside_code_is_still_reported():
    merged = merge_texts(*(f"```\n{word}\n```\n" for word in ("base", "one", "two")))
    assert problems(merged.text) == ["conflict_markers"]


values = st.sampled_from(["1", "true", "x", "[a]", "[a, b]", "[b, c]", "", "\n  - a\n  - d"])
heads = st.dictionaries(st.sampled_from("pqr"), values).map(
    lambda head: (
        "---\n" + "".join(f"{key}: {value}\n" for key, value in head.items()) + "---\n" if head else ""
    )
)
lines = st.lists(st.sampled_from(["one", "two", "three", "four", "", "```", "- five"]), max_size=6)
notes = st.builds(lambda head, body: head + "\n".join(body), heads, lines)


@settings(max_examples=400)
@given(notes, notes, notes)
def test_nothing_added_is_lost_and_every_conflict_shows(base, ours, theirs):
    assert merge_texts(base, ours, base) == merge_texts(base, base, ours) == Merged(ours, True)
    merged = merge_texts(base, ours, theirs)
    assert problems(merged.text) == ([] if merged.clean else ["conflict_markers"])
    was, mine, other, now = (
        set(text[parse_note(text, UTC).body_start :].split("\n")) - {""}
        for text in (base, ours, theirs, merged.text)
    )
    assert (mine | other) - was <= now


def test_properties_that_merge_by_key_keep_their_spelling():
    merged = merge_texts(note("v: [1]"), note("v: [1, 1.20]"), note("v: [1, 1.10]\nzip: 01234"))
    assert merged == Merged(note("v: [1, 1.20, 1.10]\nzip: 01234"), True)
    clash = merge_texts(note("v: 1"), note("v: 1.10"), note("v: 1.20")).text
    assert "v: 1.10\n=======\nv: 1.20\n" in clash
    respelt = merge_texts(note("v: [1.1]"), note("v: [1.10]"), note("v: [1.1, 2]"))
    assert respelt == Merged(note("v: [1.10, 2]"), True)
