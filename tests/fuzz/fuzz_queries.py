"""No query may crash a search. Needs atheris.

python tests/fuzz/fuzz_queries.py -max_total_time=60 -max_len=200 -len_control=0
"""

import sys
import tempfile
from datetime import UTC
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["vaultkit.index.text"]):
    from vaultkit.errors import VaultError
    from vaultkit.index.schema import NOW
    from vaultkit.index.scope import Scope
    from vaultkit.index.text import TextDoc, TextIndex
    from vaultkit.index.text.keywords import Filters, KeywordSearch
    from vaultkit.index.text.mentions import Mentions
    from vaultkit.index.text.snippets import SNIPPET_BYTES, Snippets
    from vaultkit.index.text.syntax import MAX_SCANS, parse
    from vaultkit.notes.parse import parse_note

TEXTS = [
    "",
    "---\ntags: [a/b]\nn: 5\nvalid_from: 2023-05-08\n---\n# A\nThe kiln BIN-0427 fires a b.\n## B",
    "明天在图书馆 도서관에서 ภาษาไทย Café İß ǅ Ωμέγα كَتَبَ",
    "".join(f"# Part {number}\n" + "a kiln " * 700 + "\n" for number in range(4)),
]
# Half of all byte values stand for one of these, so that the fuzzer meets operators early.
PIECES = [
    *' "()-*[]:<>?/#',
    *(" ", " OR ", " AND ", " NOT ", "tag:", "path:", "file:", "[n:", "null", "what ", "a", "kiln", "'s"),
    *("8 May ", "2023", "-05", "图书", "도서", "ไทย", "cafe", "\u0301", "İ", "ß"),
]


def check(data):
    if data[:1] < b"\x40":
        query = data[1:].decode(errors="surrogateescape")
    else:
        query = "".join(chr(byte) if byte < 128 else PIECES[byte % len(PIECES)] for byte in data[1:])
    try:
        parsed = parse(query)
    except VaultError as refusal:
        assert refusal.code == "limit"
        assert len(query) > 2 * MAX_SCANS
        return
    search = KeywordSearch(index.reader, parsed, Scope(valid_at=2e9), Filters(), UTC)
    hits = search.best(10)
    assert len(hits.scores) == hits.total <= len(docs)
    assert set(search.scores_of(range(len(docs)))) == set(range(len(docs)))
    search.gist()
    Mentions(search.sought).in_each(TEXTS)
    snippets = Snippets(search.sought)
    for doc in docs:
        assert len(snippets.of(doc.note, doc.text).text.strip("…").encode()) <= SNIPPET_BYTES


if __name__ == "__main__":
    docs = [TextDoc(n, f"a/{n}.md", 1, NOW, False, parse_note(t, UTC), t) for n, t in enumerate(TEXTS)]
    with tempfile.TemporaryDirectory() as folder:
        index = TextIndex(Path(folder))
        index.update([], docs)
        atheris.Setup(sys.argv, check)
        atheris.Fuzz()
