"""Other people's bases and queries, against a plain reading of their files that shares no code with ours."""

import re
import shutil
from collections import Counter

import pytest
import yaml

from vaultkit import Vault, VaultError

DATA = "10 Example Data"


def opened(corpus, factory):
    vault = Vault.open(shutil.copytree(corpus, factory.mktemp("real") / "vault"))
    vault.run("init", {})
    return vault


@pytest.fixture(scope="module")
def kepano(kepano_vault, tmp_path_factory):
    with opened(kepano_vault, tmp_path_factory) as vault:
        yield vault


@pytest.fixture(scope="module")
def examples(dataview_vault, tmp_path_factory):
    with opened(dataview_vault, tmp_path_factory) as vault:
        yield vault


def plainly(vault, folder=""):
    """By path, each note's frontmatter, its whole-line fields, and its text."""
    notes = {}
    for file in sorted((vault.root / folder).rglob("*.md")):
        text = file.read_text(encoding="utf-8")
        head = re.match(r"(?s)---\n(.*?)\n---", text)
        # Templates have placeholders that are not YAML.
        values = (head and yaml.load(re.sub(r"\{\{.*?\}\}|%%.*|\t", " ", head[1]), yaml.BaseLoader)) or {}
        fields = dict(re.findall(r"(?m)^\**([\w -]+)\**:: *(.*?) *$", text))
        notes[file.relative_to(vault.root).as_posix()] = values | fields | {"text": text, "stem": file.stem}
    return notes


def paths(table):
    return [item.path for item in table.items]


def test_every_view_of_kepanos_bases_runs(kepano):
    bases = {file: yaml.safe_load(file.read_text(encoding="utf-8")) for file in kepano.root.rglob("*.base")}
    tables = [kepano.query(file.name, view["name"]) for file, base in bases.items() for view in base["views"]]
    assert (len(bases), len(tables)) == (30, 75)
    assert not [notice for table in tables for notice in table.notices if "could not" in notice]


CATEGORIES = (
    "Albums", "Board games", "Books", "Clippings", "Companies", "Events", "Games", "Meetings", "Movies",
    "People", "Places", "Podcast episodes", "Podcasts", "Posts", "Products", "Projects", "Recipes", "Shows",
    "Trips",
)  # fmt: skip


def test_kepanos_category_bases_have_the_notes_of_their_category(kepano):
    notes = plainly(kepano)
    filled = 0
    for category in CATEGORIES:
        members = [
            path
            for path, note in notes.items()
            if f"[[{category}]]" in note.get("categories", ()) and "Template" not in note["stem"]
        ]
        assert sorted(paths(kepano.query(f"{category}.base"))) == sorted(members), category
        filled += bool(members)
    assert filled >= 15


def test_only_the_queries_that_the_example_vault_shows_as_wrong_are_refused(examples):
    ran, refused = 0, Counter()
    for path, note in plainly(examples).items():
        for source in filter(str.strip, re.findall(r"(?ms)^```dataview *\n(.*?)^```", note["text"])):
            try:
                examples.query(source, this=path)
                ran += 1
            except VaultError:
                refused[note["stem"]] += 1
    assert (ran, refused) == (142, {"trouble shooting queries": 4})


CHOSEN = [
    ("books", 'author = "Conrad C"', lambda note: note.get("author") == "Conrad C"),
    ("books", "!author", lambda note: not note.get("author")),
    ("books", 'author[0] = "B"', lambda note: note.get("author", "").startswith("B")),
    ("books", '!contains(file.tags, "#type/")', lambda note: "#type/" not in note["text"]),
    ("books", 'contains(genres, "Dystopia")', lambda note: "Dystopia" in note["genres"]),
    (
        "books",
        "round(pagesRead / totalPages * 100) < 50",
        lambda note: int(note["pagesRead"]) / int(note["totalPages"]) < 0.495,
    ),
    ("games", "price > 10", lambda note: float(note["price"]) > 10),
    ("projects", 'status = "finished"', lambda note: note.get("status") == "finished"),
    ("projects", "started.year = 2021", lambda note: note.get("started", "").startswith("2021")),
    ("projects", "any(file.tasks, (t) => !t.completed)", lambda note: "- [ ]" in note["text"]),
    ("dailys", 'praying = "yes"', lambda note: note.get("praying") == "yes"),
    ("dailys", "wellbeing.health > 2", lambda note: int(note.get("wellbeing", {}).get("health", 0)) > 2),
    ("dailys", 'dateformat(file.day, "MM-dd") = "02-17"', lambda note: note["stem"].endswith("02-17")),
    ("dailys", "contains(person, [[Bob]])", lambda note: "person:: [[Bob]]" in note["text"]),
    ("dailys", "training > dur(1h)", lambda note: bool(re.match(r"1h \d|[2-9]h", note.get("training", "")))),
    ("food", "source", lambda note: bool(note.get("source"))),
]


def test_dataview_queries_choose_the_notes_that_a_plain_reading_does(examples):
    for folder, condition, is_chosen in CHOSEN:
        notes = plainly(examples, f"{DATA}/{folder}")
        expected = sorted(path for path, note in notes.items() if is_chosen(note))
        assert 0 < len(expected) < len(notes), condition
        assert paths(examples.query(f'LIST FROM "{DATA}/{folder}" WHERE {condition}')) == expected, condition


def test_sums_groups_and_tasks_are_those_of_a_plain_reading(examples):
    days = plainly(examples, f"{DATA}/dailys").values()
    january = "".join(note["text"] for note in days if note["stem"].startswith("2022-01"))
    spent = examples.query('TABLE sum(number(rows.paid)) AS spent WHERE file.day = "2022-01" GROUP BY true')
    assert spent.items[0].values["spent"] == pytest.approx(
        sum(map(float, re.findall(r"paid:: *([\d.]+)", january)))
    )

    genres = Counter(
        genre for note in plainly(examples, f"{DATA}/books").values() for genre in note["genres"] if genre
    )
    grouped = examples.query(
        f'LIST length(rows) FROM "{DATA}/books" FLATTEN genres WHERE genres GROUP BY genres'
    )
    assert dict(item.values.values() for item in grouped.items) == genres

    open_tasks = [each.strip() for note in days for each in re.findall(r"(?m)^\s*- \[ \] (.+)", note["text"])]
    found = examples.query(f'TASK FROM "{DATA}/dailys" WHERE status = " "')
    assert [item.values["text"].partition("\n")[0] for item in found.items] == open_tasks
