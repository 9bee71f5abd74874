"""No base and no Dataview query may end in anything but a table or a refusal. Needs atheris.

python tests/fuzz/fuzz_bases_and_dataview.py -max_total_time=60 -max_len=60 -len_control=0
"""

import json
import sys
import tempfile
from pathlib import Path

import atheris
import msgspec

with atheris.instrument_imports(include=["vaultkit.features.query", "vaultkit.notes.comparisons"]):
    from vaultkit import Vault, VaultError
    from vaultkit.features.query import bases, bases_functions, dataview, dataview_functions  # noqa: F401

NOTES = {
    "a.md": '---\nn: 5\nd: 2026-03-01T09:30\nl: [1, x, "[[b]]", null]\no: {k: [2.5]}\n---\n'
    "#t\n- [ ] do [s:: 2h]\n  - x\n",
    "b.md": "n:: many\nd:: 0001-01-01\n[[a]] [[nowhere]]\n",
}
VALUES = [
    "n",
    "d",
    "l",
    "o",
    "file",
    "this",
    "null",
    "true",
    "0",
    "-1",
    "2.5",
    "1e99",
    '""',
    '"a"',
    '"(a"',
    '"1M"',
]
OPERATORS = ["+", "-", "*", "/", "%", "==", "!=", "<", ">=", "&&", "||"]
MEMBERS = ["year", "days", "length", "k", "file", "tasks", "links", "mtime", "children", "section"]
CLAUSES = ["WHERE", "SORT", "GROUP BY", "FLATTEN", "LIMIT"]


class Writer:
    """Turns bytes into queries that mostly parse, so that the fuzzer gets past the grammars."""

    def __init__(self, data):
        self._bytes = iter(data)

    def pick(self, choices):
        return list(choices)[next(self._bytes, 0) % len(choices)]

    def expression(self, is_base):
        def inner():
            return self.expression(is_base)

        def arguments():
            return ", ".join(inner() for _ in range(self.pick([1, 2, 0, 1, 2, 3])))

        own = ["/a*/g", "value", "duration('1d')"] if is_base else ["[[a]]", "x", "dur(1d)", "rows", "row"]
        functions = (bases_functions if is_base else dataview_functions).FUNCTIONS
        return self.pick(
            [
                *[lambda: self.pick(VALUES + own)] * 4,
                lambda: f"({inner()} {self.pick(OPERATORS)} {inner()})",
                lambda: f"{self.pick(functions)}({arguments()})",
                lambda: f"({inner()}).{self.pick(MEMBERS)}",
                lambda: f"({inner()})[{inner()}]",
                lambda: f"[ {arguments()} ]",
                lambda: (
                    f"({inner()}).{self.pick(bases_functions.METHODS)}({arguments()})"
                    if is_base
                    else f"((x) => {inner()})"
                ),
            ]
        )()

    def base(self):
        view = {
            "order": ["formula.f"],
            "sort": [{"property": "formula.f"}],
            "groupBy": {"property": "formula.f"},
        }
        view["summaries"] = {"formula.f": self.pick(bases_functions.SUMMARIES)}
        return json.dumps({"formulas": {"f": self.expression(True)}, "views": [view]})

    def dataview(self):
        start = self.pick(["TABLE", "LIST", "CALENDAR", "TASK WHERE"])
        first = self.expression(False)
        clauses = (f"{self.pick(CLAUSES)} {self.expression(False)}" for _ in range(self.pick(range(3))))
        return " ".join([start, first, *clauses])


def check(data):
    writer, text = Writer(data[1:]), data[1:].decode(errors="replace")
    sources = [writer.base, writer.dataview] * 3
    sources += [lambda: f"TABLE {text}", lambda: json.dumps({"filters": text}), lambda: f"views: {text}"]
    source = sources[data[0] % len(sources) if data else 0]()
    try:
        table = vault.query(source, this="a")
    except VaultError:
        return
    except Exception:
        print(source)
        raise
    msgspec.json.encode(table)
    assert len(table.reply(2000).encode()) <= 2000


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Vault.open(Path(folder, "vault")) as vault:
        vault.workspace.create_if_blank()
        for name, content in NOTES.items():
            (vault.root / name).write_text(content, encoding="utf-8")
        atheris.Setup(sys.argv, check)
        atheris.Fuzz()
