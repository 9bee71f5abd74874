"""The sample vault gives the same answers however its files were saved."""

import json
import re
from datetime import date
from pathlib import Path

import pytest

from tests.surfaces import cli

SAMPLE = Path(__file__).parents[1] / "sample-vault"
CALLS = [
    ("init", {}),
    ("trust", {"yes": True}),
    ("find", {"sort": "name", "valid_at": "any"}),
    ("find", {"sort": "name", "valid_at": "2026-03-15", "initiative": "Ferry booking"}),
    ("graph", {}),
    ("tasks", {}),
    ("tagged", {"tag": "timetable"}),
    ("search", {"query": "dredging"}),
    ("read_chain", {"name": "From overbooking to fix"}),
    ("lint", {}),
    ("state_reconcile", {}),
]
# These quote a file: its line numbers, its spelling, or when it was saved.
QUOTED = {"evidence", "line", "score", "updated_at"}


def in_frontmatter(pattern, change):
    def respell(text):
        parts = text.split("---\n", 2)
        if text.startswith("---\n"):
            parts[1] = re.sub(pattern, change, parts[1], flags=re.MULTILINE)
        return "---\n".join(parts)

    return respell


def dates_as(layout):
    return in_frontmatter(r"\d{4}-\d\d-\d\d$", lambda it: date.fromisoformat(it[0]).strftime(layout))


def spaced(text):
    return re.sub(r"\n(?=\w+:|\w+ = |\[canon|---\n)", "\n\n", text) + "\n\n"


def on_windows(text):
    return "\ufeff" + text.replace("\n", "\r\n")


def capitalised(text):
    return re.sub(r"(?m)^(format|timezone)|(?<=^\[)canon", lambda it: it[0].title(), text)


names_in_capitals = in_frontmatter(r"^(?!state|host|version|depends_on)\w+:", lambda it: it[0].title())
values_in_capitals = in_frontmatter(r"(?i)^(type|layer|tier|status): \w+", lambda it: it[0].upper())
links_in_lower_case = in_frontmatter(r"\[\[.*\]\]", lambda it: it[0].lower())
WAYS = {
    "BOM and CRLF": [on_windows],
    "letter case": [capitalised, names_in_capitals, values_in_capitals, links_in_lower_case],
    "blank lines, slashed dates": [dates_as("%Y/%m/%d"), spaced],
    "all at once": [dates_as("%B %d, %Y"), names_in_capitals, values_in_capitals, spaced, on_windows],
}


def answers(folder, changes):
    for file in SAMPLE.rglob("*.*"):
        if file.is_file():
            text = file.read_text(encoding="utf-8")
            for change in changes:
                text = change(text)
            (copy := folder / file.relative_to(SAMPLE)).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(text.encode())
    done = cli(folder, "batch", input="\n".join(json.dumps({"verb": verb, "args": it}) for verb, it in CALLS))

    def unquoted(fields):
        return {name: value for name, value in fields.items() if name not in QUOTED}

    replies = [json.loads(line, object_hook=unquoted) for line in done.stdout.split("\n")[:-1]]
    assert [reply.get("error") for reply in replies] == [None] * len(CALLS)
    return [reply["result"] for reply in replies[2:]]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    found = answers(tmp_path_factory.mktemp("clean"), [])
    assert [len(each["items"]) for each in found[-4:]] == [2, 3, 1, 3]
    return found


@pytest.mark.parametrize("way", WAYS)
def test_the_answers_are_the_clean_ones(way, clean, tmp_path):
    for call, actual, wanted in zip(CALLS[2:], answers(tmp_path, WAYS[way]), clean, strict=True):
        assert actual == wanted, call
