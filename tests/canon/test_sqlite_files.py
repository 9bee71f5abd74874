"""Reading a database leaves its folder as it was."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.canon.stack import declare
from vaultkit.canon.providers.sqlite_file import read_database

OWNER = """
import sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
for line in sys.stdin:
    db.execute(line)
    print(flush=True)
"""


@pytest.fixture
def file(vault, tmp_path):
    (file := tmp_path / "shared" / "jobs.db").parent.mkdir()
    with closing(sqlite3.connect(file)) as db:
        db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE jobs (n); INSERT INTO jobs VALUES (1)")
    declare(vault, sources={"db": {"sqlite": str(file)}})
    return file


def beside(file):
    return sorted(each.name for each in file.parent.iterdir())


def test_a_closed_database_gains_no_files(vault, file):
    assert vault.state_query("jobs").items == [{"n": 1}]
    assert beside(file) == ["jobs.db"]


def test_a_live_log_is_read_and_so_is_one_that_a_backup_left(vault, file, tmp_path):
    (backup := tmp_path / "backup" / "jobs.db").parent.mkdir()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", OWNER, file], **pipes) as owner:
        for number in (2, 3):
            print(f"UPDATE jobs SET n = {number}", file=owner.stdin, flush=True)
            owner.stdout.readline()
            assert vault.state_query("jobs").items == [{"n": number}]
        for ending in ("", "-wal"):
            shutil.copy(f"{file}{ending}", f"{backup}{ending}")
    assert beside(file) == ["jobs.db"]
    declare(vault, sources={"db": {"sqlite": str(backup)}})
    assert vault.state_query("jobs").items == [{"n": 3}]
    assert beside(backup) == ["jobs.db", "jobs.db-wal"]


def test_a_write_during_the_read_of_a_closed_database_is_noticed(file):
    with closing(sqlite3.connect(file, isolation_level=None)) as owner:

        def overtaken(db):
            (seen,) = db.execute("SELECT n FROM jobs").fetchone()
            if seen == 1:
                owner.execute("UPDATE jobs SET n = 2")
            return seen

        assert read_database(file, overtaken, 10) == 2
