"""Only index/ knows the catalog: its SQL, its connection and its schema."""

import ast
import re
from pathlib import Path

import pytest

import vaultkit
from vaultkit.index.schema import TABLES

PACKAGE = Path(vaultkit.__file__).parent
# The canon's SQLite provider reads other people's databases, and store/ cannot import the index.
EXEMPT = ("index/", "store/", "canon/providers/sqlite.py", "canon/providers/sqlite_file.py")

TABLE_NAMES = "|".join(re.findall(r"CREATE TABLE (\w+)", TABLES))
SQL = re.compile(rf"\b(SELECT|PRAGMA|SAVEPOINT) |\b(FROM|JOIN|INTO|UPDATE) ({TABLE_NAMES})\b")
MODULES = ("sqlite3", "tantivy", "vaultkit.index.schema", "vaultkit.index.build")
NAMES = {"Catalog", "COLUMNS", "among"}
ATTRIBUTES = {"db", "past_db", "sql", "flags", "visible", "text_index"}


def leaks(source):
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Constant(value=str(text)) if SQL.search(text):
                yield node.lineno, "SQL"
            case ast.Call(func=ast.Name(id="Where") | ast.Attribute(attr="Where")):
                yield node.lineno, "Where(...)"
            case ast.Attribute(attr=name) if name in ATTRIBUTES:
                yield node.lineno, f".{name}"
            case ast.Import() | ast.ImportFrom():
                module = getattr(node, "module", None)
                for alias in node.names:
                    name = f"{module}.{alias.name}" if module else alias.name
                    if name.startswith(MODULES) or alias.name in NAMES:
                        yield node.lineno, f"import {name}"


def test_nothing_outside_the_index_knows_the_catalog():
    files = {file.relative_to(PACKAGE).as_posix(): file for file in PACKAGE.rglob("*.py")}
    assert "core/view.py" in files
    found = [
        f"{path}:{line}: {what}"
        for path, file in sorted(files.items())
        if not path.startswith(EXEMPT)
        for line, what in leaks(file.read_text(encoding="utf-8"))
    ]
    assert not found, "Ask a question of index/read/ instead:\n" + "\n".join(found)


@pytest.mark.parametrize(
    "source",
    [
        'f"SELECT path FROM versions WHERE {test}"',
        '"DELETE FROM links"',
        'Where("v.hidden")',
        'where.Where("v.hidden")',
        "view.index.db.one(question)",
        "node.flags & 1",
        "import sqlite3",
        "from vaultkit.index import schema",
        "from vaultkit.index.schema import NOW",
        "def later():\n    from vaultkit.index.sidecar import Catalog",
    ],
)
def test_each_kind_of_leak_is_noticed(source):
    assert list(leaks(source))
