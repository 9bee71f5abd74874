import json
import subprocess
import sys

import pytest

from tests.by_hand import commit_all, git, names, read, save
from tests.surfaces import served
from vaultkit import Vault, VaultError


def write(verb, **args):
    return {"verb": verb, "args": args}


def files(vault):
    return {path.relative_to(vault.root).as_posix(): path.read_text() for path in vault.root.rglob("*.md")}


@pytest.fixture
def notes(vault):
    for name, text in {"A": "Oak, see [[B]].\n", "B": "Ash, see [a](A.md).\n", "C": "[[A]] [[B]]\n"}.items():
        save(vault, f"{name}.md", text)
    commit_all(vault)
    return files(vault)


def test_moving_and_tagging_is_one_commit_and_one_undo(vault, agent, notes):
    before = git(vault.root, "rev-parse", "HEAD").strip()
    moves = [write("revise", name=name, folder="trees", rename=f"{name}2") for name in "AB"]
    tags = [write("revise", name=f"{name}2", properties={"tags": ["tree"]}) for name in "AB"]
    written = agent.together([*moves, *tags], why="Tidy up")
    assert written.notes == ["trees/A2.md", "trees/B2.md"] * 2
    assert git(vault.root, "rev-list", f"{before}..").split() == [written.commit]
    assert read(vault, "C.md") == "[[A2]] [[B2]]\n"
    assert names(vault.tagged("tree")) == ["A2", "B2"]
    assert [each.kind for each in vault.lint().items] == []
    vault.undo(written.commit)
    assert files(vault) == notes


@pytest.mark.parametrize("watch", [False, True])
def test_later_writes_see_the_earlier_ones(vault, notes, watch):
    with Vault.open(vault.root, agent=True, watch=watch) as agent:
        agent.together(
            [
                write("note", name="Plan", body="Sail in May to [[A]].", initiative="boat"),
                write("edit", name="Plan", old="May", new="June"),
                write("settle", source="Plan", name="Decision"),
                write("jot", body="Buy rope", initiative="boat"),
                write("revise", name="A", rename="Elm"),
                write("link", **{"from": "Decision", "to": "Buy rope"}),
            ]
        )
        assert "Sail in June to [[Elm]]." in agent.at("Decision").body
        assert not agent.at("Plan").valid
        assert names(agent.search("June")) == ["Decision"]


def test_a_note_that_moves_twice_or_swaps_names_keeps_its_history(vault, agent, notes):
    start = git(vault.root, "rev-parse", "HEAD").strip()
    renames = [("A", "T"), ("B", "A"), ("T", "B")]
    written = agent.together([write("revise", name=old, rename=new) for old, new in renames])
    assert read(vault, "C.md") == "[[B]] [[A]]\n"
    assert vault.at("B").body.startswith("Oak")
    vault.undo(written.commit)
    assert files(vault) == notes
    agent.together([write("revise", name="A", rename="T"), write("revise", name="T", rename="U")])
    assert vault.at("U", when=start).path == "A.md"


@pytest.mark.parametrize(
    ("bad", "code"),
    [
        (write("edit", name="A", append="It was renamed"), "not_found"),
        (write("jot", body="key " + "ghp_" + "aB3dE5fG7hI9jK1lM3nO5pQ7rS9tU1vW3xY5"), "secret"),
        (write("jot", body="Tell all", visibility="shared"), "usage"),
        (write("search", query="oak"), "usage"),
        (write("undo"), "usage"),
        (write("together", writes=[]), "usage"),
        ({"verb": "jot", "body": "No args"}, "usage"),
    ],
)
def test_an_error_names_its_write_and_nothing_is_written(vault, agent, notes, bad, code):
    with pytest.raises(VaultError, match=rf"Write 2 \({bad['verb']}\) failed") as caught:
        agent.together([write("revise", name="A", rename="Elm"), bad])
    assert caught.value.code == code
    assert files(vault) == notes
    assert agent.at("A").path == "A.md"


def test_one_write_that_needs_approval_makes_all_one_proposal(vault, agent, notes):
    save(vault, "Law.md", "---\nprotected: true\n---\nKeep it.\n")
    commit_all(vault)
    written = agent.together(
        [
            write("edit", name="A", append="More."),
            write("revise", name="Law", properties={"protected": None}),
            write("edit", name="Law", append="Or not."),
        ]
    )
    assert (written.commit, read(vault, "A.md")) == (None, notes["A.md"])
    vault.approve(written.proposal, yes=True)
    assert "More." in read(vault, "A.md")
    assert "Or not." in read(vault, "Law.md")


def test_a_hidden_note_stays_hidden_while_its_links_are_repaired(vault, agent, notes):
    save(vault, "Diary/Quokka.md", "[[A]]\n")
    commit_all(vault)
    vault.hide("Diary/")
    rename = write("revise", name="A", rename="Elm")
    with pytest.raises(VaultError, match="No note is called"):
        agent.together([rename, write("edit", name="Quokka", append="Seen")])
    written = agent.together([rename, write("revise", name="Elm", rename="Fir"), write("forget", name="Fir")])
    assert "Quokka" not in repr(written)
    assert read(vault, "Diary/Quokka.md") == "[[Fir]]\n"


def test_the_command_line_takes_the_list_from_stdin(vault, notes):
    writes = json.dumps([write("pin", name="A"), write("pin", name="B")])
    command = [sys.executable, "-m", "vaultkit", "--vault", vault.root, "together", "-"]
    done = subprocess.run(command, input=writes, capture_output=True, text=True, check=False)
    assert (done.stderr, done.stdout.splitlines()[1:]) == ("", ["1. A.md", "2. B.md"])


def test_the_default_tools_reach_it(vault, notes):
    writes = [write("revise", name=name, folder="trees") for name in "AB"]
    with served(vault) as client:
        assert "commit" in client.call("run", verb="together", args={"writes": writes})
    assert sorted(files(vault)) == ["C.md", "trees/A.md", "trees/B.md"]
