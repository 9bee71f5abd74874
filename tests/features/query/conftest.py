import json
from datetime import UTC, datetime

import pytest

from tests.by_hand import commit_all, save
from vaultkit import Vault

NOW = datetime(2026, 3, 18, 9, 30, tzinfo=UTC)
NOTES = {
    "books/Dune.md": '---\nauthor: "[[Frank]]"\nrating: 9\nread: true\nmet: 2026-03-01T14:30\n'
    "genres: [sf, epic]\nshelf: {room: den, row: 2}\n---\n#Book/Long\n\n**Page Count**:: 600\n",
    "books/Émile.md": '---\nauthor: "[[Jean]]"\nrating: 5\nread: false\nmet: 2026-02-28\n'
    "genres: [essay]\n---\n#book See [[Dune]].\n",
    "books/Zora.md": "---\nmet: 2 March 2026\ngenres: [sf]\n---\n#book\n\nrating:: 7\n",
    "books/Alma.md": "#book\n",
    "Frank.md": "---\nborn: 1920-10-08\n---\n![[Books.base#By author]]\n",
    "2026-01-05.md": "paid:: 7.50\npaid:: 2\n\n## To do...\n\n"
    "- [ ] Call [[Frank]] 📅 2026-01-09 #phone\n"
    "  - [x] Find the number [took:: 5m]\n  - a thought ^idea\n"
    "- [-] Row\n\n```\ncode:: 1\n- [ ] no task\n```\n",
    "2026-02-01.md": "Lunch was [paid:: 12], and `[paid:: 99]` is code.\n",
    "Books.base": """
filters:
  and: ['file.hasTag("book")']
formulas:
  double: rating * 2
properties:
  formula.double: {displayName: Twice}
summaries:
  spread: values.max() - values.min()
views:
  - name: All
    order: [file.name, rating, formula.double]
    sort: [{property: rating, direction: DESC}]
    summaries: {rating: Average, formula.double: spread}
  - name: By author
    filters: author == this
  - name: Shelves
    groupBy: {property: read, direction: DESC}
    limit: 3
    summaries: {rating: Sum}
""",
}


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    """Shared between tests, which only read it."""
    with Vault.open(tmp_path_factory.mktemp("shelf") / "vault") as vault:
        vault.workspace.clock = datetime(2026, 3, 1, tzinfo=UTC).timestamp
        vault.workspace.create_if_blank()
        for path, text in NOTES.items():
            save(vault, path, text)
        commit_all(vault, at="2026-03-02T10:00:00+00:00")
        vault.workspace.clock = NOW.timestamp
        yield vault


@pytest.fixture
def formula(shelf):
    """The value of a formula of Bases for the note Dune."""

    def value(text):
        base = {
            "filters": 'file.name == "Dune"',
            "formulas": {"f": text},
            "views": [{"order": ["formula.f"]}],
        }
        table = shelf.query(json.dumps(base, ensure_ascii=False), this="Frank")
        assert not table.notices
        return table.items[0].values["f"]

    return value
