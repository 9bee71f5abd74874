"""Coverage-guided fuzzing of vaultkit.notes. Not part of the test run; it needs atheris:

    uv run --with atheris python tests/fuzz/fuzz_notes.py links -max_total_time=60

The targets are links, fields, frontmatter and times. Keep what it finds as a test in tests/notes.
"""

import json
import sys
from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import atheris
import msgspec

with atheris.instrument_imports(include=["vaultkit"]):
    from vaultkit.errors import VaultError
    from vaultkit.notes.edges import add_edge, remove_edges
    from vaultkit.notes.edits import append, replace_body
    from vaultkit.notes.parse import parse_note
    from vaultkit.notes.properties import set_properties
    from vaultkit.notes.relink import retarget
    from vaultkit.notes.templater import NewNote
    from vaultkit.notes.templates import fill_template
    from vaultkit.notes.times import parse_time, read_time, short_time, write_time

# Each byte of the input picks a piece of syntax, since random bytes seldom make any.
MARKDOWN = [
    "[[", "]]", "[[a]]", "[[b#h|c]]", "[", "]", "(", ")",
    "](", "[t](a.md)", "<", ">", "!", "|", "\\", "#", "`",
    "```", "$", "$$", "\n", "\n", "\n\n", " ", "    ",
    "\t", "- ", "> ", "a", "é", "%20", "---\n", "<!--", "-->",
]  # fmt: skip
FIELDS = [*MARKDOWN, "k:: ", "[k:: ", "[k:: [[a]]]", "[weight:: ", "0.5", ", ", "\n## Links\n", "[ ] ", "📅"]
YAML = [
    "a: ", "b: ", "A: ", "tags:", "\nc: ", "\n", "\n", "\n  ",
    "\n  - ", "\n- ", " ", "[", "]", "{", "}", ", ", ": ",
    "? ", '"', "'", '"[[a]]"', "x", "1", "é", "🌱",
    " # c", "|", ">", "&n ", "*n", "!!str ", "\ufeff", "\u2028",
    "\t", "...", "{{title}}", "\nk: [x, y]", "\nl:\n  - x\n  - y",
]  # fmt: skip
TIMES = [
    *"0129-/.:T +Zdw,",
    "2026",
    "9999",
    "0001",
    "-12-31",
    "-01-01",
    "March",
    " 23:59",
    "pm",
    "[[",
    "]]",
    "²",
    "٣",
]
ZONES = [UTC, ZoneInfo("America/Sao_Paulo"), ZoneInfo("Pacific/Kiritimati")]


def spelled(data, pieces):
    return "".join(pieces[byte % len(pieces)] for byte in data)


def parsed(text):
    note = parse_note(text, UTC)
    msgspec.msgpack.encode(note)
    json.dumps(note.properties, allow_nan=False)
    return note


def links(data):
    text = spelled(data, MARKDOWN)
    before = parsed(text).links
    assert retarget(text, lambda link: None) == text
    after = parsed(retarget(text, lambda link: "new name" if link.target == "a" else None)).links
    assert [link.subpath for link in after] == [link.subpath for link in before], repr(text)
    assert all(link.target != "a" for link in after), repr(text)


def fields(data):
    text = spelled(data, FIELDS)
    properties = parsed(text).properties
    assert parsed(remove_edges(text, lambda link: link.origin != "property")).properties == properties, repr(
        text
    )
    with suppress(VaultError):
        added = add_edge(text, "causal", "N", weight=0.25)
        assert [link.weight for link in parsed(added).links if link.target == "N"] == [0.25], repr(text)
        removed = remove_edges(added, lambda link: link.target == "N")
        assert removed == text or "## Links" in text, repr(text)
    for edit in (append, replace_body):
        with suppress(VaultError):
            assert parsed(edit(text, "a: 1\n---")).properties == properties, repr(text)


def frontmatter(data):
    text = f"---\n{spelled(data, YAML)}\n---\nBody\n"
    note = parsed(text)
    fill_template(text, NewNote("a: b", datetime(2026, 3, 1)))
    moved = parsed(retarget(text, lambda link: "it's"))
    assert [link.target for link in moved.links] == ["it's"] * len(note.links), repr(text)
    for name, value in [*note.properties.items(), ("new", 1)]:
        for new in (None, "x", [*value, "z"][1:] if isinstance(value, list) else ["[[N]]"]):
            with suppress(VaultError):
                changed = set_properties(text, {name: new})
                after = parsed(changed)
                assert after.properties.get(name) == new, repr(text)
                assert changed[after.body_start :] == text[note.body_start :], repr(text)


def times(data):
    literal, zone, now = spelled(data, TIMES), ZONES[len(data) % len(ZONES)], 1772323200.0
    with suppress(VaultError):
        seconds = parse_time(literal, zone, now)
        assert parse_time(literal, zone, now, day_end=True) >= seconds, literal
        if -62135500000 < seconds < 253402200000:
            for written in (write_time(literal, zone, now), short_time(seconds, zone)):
                assert 0 <= seconds - read_time(written, zone) < 1, literal


if __name__ == "__main__":
    target = {each.__name__: each for each in (links, fields, frontmatter, times)}[sys.argv.pop(1)]
    atheris.Setup([*sys.argv, "-max_len=60"], target)
    atheris.Fuzz()
