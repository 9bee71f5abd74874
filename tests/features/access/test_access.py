"""Walks every declared verb, so that one added later is held to the access rules too."""

import re
from datetime import datetime
from itertools import combinations
from typing import Literal, get_args, get_origin

import msgspec
import pytest

from tests.by_hand import commit_all, git, read, save
from vaultkit import Vault, VaultError
from vaultkit.declare.registry import all_verbs

FOR_AGENTS = [verb for verb in all_verbs() if not verb.for_people]
READS = [verb for verb in FOR_AGENTS if not verb.writes]
WRITES = [verb for verb in FOR_AGENTS if verb.writes]
SETTINGS = """
[access]
"Diary/**" = "hidden"
[folders]
export = "../exported"
[canon.sources.chores]
notes = "task"
[canon.sources.wishes]
notes = "idea"
[canon.reconcile.chores]
declared = "wishes"
"""
IN_BOAT = 'initiatives: ["[[boat]]"]\ntags: [sea]\n'

VISIBLE = {
    "boat.md": "---\ntype: initiative\nshare_policy: team\n---\nThe boat.\n",
    "Hull.md": f'---\n{IN_BOAT}layer: core\nderived_from: "[[Mast]]"\n---\n'
    "Tar the hull. [[Cipher]]\n- [ ] Tar\n",
    "Mast.md": f"---\n{IN_BOAT}type: idea\n---\nA tall mast for the hull.\n",
    "shed/Rope.md": "---\ntype: task\n---\nBuy rope.\n",
    "Anchor.md": "Alone.\n",
}
# Whatever only hidden notes say has "quokka" in it.
HIDDEN = {
    "Diary/Cipher.md": f"---\n{IN_BOAT}layer: core\npinned: quokka\naliases: [quokka alias]\nquokka: 1\n"
    'supersedes: "[[Mast]]"\ncontradicts: "[[Hull]]"\nderived_from: "[[Anchor]]"\n---\n'
    "The quokka hull. #quokka [[Rope]] [[Quokka nowhere]]\n- [ ] quokka chore\n",
    "Diary/Rope.md": "A quokka namesake.\n",
    "Diary/Quokka hub.md": "---\ntype: initiative\nincludes: [shed/]\n---\n",
    "Diary/Quokka broken.md": "---\na: b: quokka\n---\n",
    "Diary/Quokka twin.md": VISIBLE["Mast.md"],
    "Diary/Quokka.png": "quokka",
    "Diary/Quokka gone.md": "A quokka hull.\n",
    "quokka place/Quokka moved.md": f"---\n{IN_BOAT}---\nA quokka near the [[Hull]].\n",
    "Quokka ignored.md": f"---\n{IN_BOAT}layer: hot\n---\nA quokka, ignored by git, on the [[Hull]].\n",
    **{
        f"Diary/Quokka {kind}.md": f"---\n{IN_BOAT}type: {kind}\ndue: 2020-01-01\n---\nA quokka [[Hull]].\n"
        for kind in ("task", "idea", "outcome", "rule", "handoff", "chain", "hypothesis", "drift")
    },
}
NAMES = ["Hull", "Mast", "Rope", "Anchor", "Cipher", "Diary/Rope.md", "quokka alias", "Quokka gone"]
NAMES += ["Quokka moved", "Quokka ignored", "Quokka.png", "Quoka", "Route", "Quokka chain"]
TIMES = ["2025-01-01", "2025-01-03", "2025-01-05", "2025-01-07"]
WORDS = {
    "since": TIMES,
    "until": TIMES,
    "valid_at": ["any", "2025-01-03"],
    "initiative": ["boat", "Quokka hub", "Quokka hob"],
    "folder": ["Diary", "/", "shed", "quokka place"],
    "type": ["task", "initiative"],
    "actor": ["A Person", "diarist", "helper"],
    "verb": ["edit", "accept"],
    "sort": ["quokka"],
    "budget": [2000],
    "domain": ["chores", "wishes"],
}
# A search score depends on how common a word is in the whole vault; docs/access.md says so.
_VARYING = r'\b[0-9a-f-]{36}\b|\b[0-9a-f]{8,64}\b|"(?:score|coverage)":[-.e\d]+'
ANY_WORDS = ["hull", "quokka", "quokk", "sea", "quokka:1", "path:Diary"]


def values_for(parameter):
    kind = get_origin(parameter.type) or parameter.type
    words = NAMES if parameter.names_note else WORDS.get(parameter.name, ANY_WORDS)
    if kind is Literal:
        return list(get_args(parameter.type))
    by_kind = {list: [[word] for word in words], dict: [{"quokka": 1}], bool: [True], int: [1], float: [0.9]}
    return words if parameter.name == "budget" else by_kind.get(kind, words)


def calls(verb, values_for, leaving_out=()):
    """Its required arguments, then with each pair of its options, then each value of each argument."""
    parameters = [each for each in verb.parameters.values() if each.name not in leaving_out]
    required = [each for each in parameters if each.required]
    # Two notes that are named together differ.
    base = {
        each.name: (values := values_for(each))[number % len(values)] for number, each in enumerate(required)
    }
    yield base
    own = [each for each in parameters if not each.required and not each.common]
    for one, other in combinations(own, 2):
        yield base | {one.name: values_for(one)[0], other.name: values_for(other)[0]}
    yield from (base | {each.name: value} for each in parameters for value in values_for(each))


def build(folder, *, hidden):
    """The same visible history, with or without hidden notes woven through it."""
    vault = Vault.open(folder / "vault", actor="diarist" if hidden else None)

    def day(number):
        moment = f"2025-01-{number:02}T12:00:00+00:00"
        vault.workspace.clock = datetime.fromisoformat(moment).timestamp
        return moment

    day(1)
    vault.workspace.create_if_blank()
    files = {"vaultkit.toml": SETTINGS, ".gitignore": "* ignored.md\n"} | VISIBLE | (HIDDEN if hidden else {})
    for path, text in files.items():
        save(vault, path, text)
    # The message of a commit that also touched a hidden note is withheld, and reads as "edited".
    commit_all(vault, "Add quokka notes\n\nAnd the quokka hull." if hidden else "edited", at=day(2))
    git(folder, "init", "-q", "--bare", "team.git")
    vault.run("cloud_add", {"name": "crew", "url": folder / "team.git"})
    helper = vault.as_agent("helper")
    day(3)
    helper.chain("Hull", "Mast", name="Route")
    helper.edit("Hull", append="Twice.", why="Needs it")
    helper.note("Be brief", "Always.", type="rule")
    if hidden:
        day(4)
        helper.edit("Quokka moved", append="More quokka.", why="quokka reasons")
        helper.revise("Quokka moved", properties={"protected": True}, why="quokka proposal")
        vault.undo(vault.edit("Cipher", append="quokka again", why="quokka").commit)
        vault.forget("Quokka gone")
        day(6)
        vault.revise("Quokka moved", folder="Diary")
        vault.accept("Quokka moved", why="quokka seen")
        save(vault, "Diary/Quokka fresh.md", f"---\n{IN_BOAT}---\nAn uncommitted quokka [[Hull]].\n")
    day(8)
    return vault


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    with (
        build(tmp_path_factory.mktemp("full"), hidden=True) as full,
        build(tmp_path_factory.mktemp("bare"), hidden=False) as bare,
    ):
        yield full, bare


def answer(vault, verb, arguments):
    """All that an agent gets, but for ids and the vault's place."""
    try:
        result = vault.as_agent("reader", read_only=not verb.writes).call(verb.name, arguments)
        said = f"{result}\n{result.reply(8000)}\n{msgspec.json.encode(result).decode()}"
    except VaultError as error:
        said = f"refused, {error.code}: {error}"
    return re.sub(_VARYING, "ID", said.replace(str(vault.root.parent), ""))


@pytest.mark.parametrize("verb", READS, ids=lambda verb: verb.name)
def test_a_read_answers_as_if_hidden_notes_had_never_been(twins, verb):
    full, bare = twins
    for when in [None, "2025-01-03", "2025-01-05"] if "when" in verb.parameters else [None]:
        for arguments in calls(verb, values_for, leaving_out=["when"]):
            arguments = arguments | ({"when": when} if when else {})
            assert answer(full, verb, arguments) == answer(bare, verb, arguments), arguments


def test_the_walk_would_notice_a_leak(twins):
    full, _ = twins
    assert full.search("quokka").total > 10
    assert full.at("Quokka moved", when="2025-01-05").path == "quokka place/Quokka moved.md"
    assert (full.proposals().total, full.at("Mast").valid) == (2, False)


def test_the_settings_that_name_hidden_folders_are_not_read_to_an_agent(twins):
    with pytest.raises(VaultError):
        twins[0].as_agent().at("vaultkit.toml")


def test_a_commit_of_hidden_notes_alone_cannot_be_read_or_undone(twins):
    full, _ = twins
    agent = full.as_agent()
    hidden = {item.commit for item in full.audit().items} - {item.commit for item in agent.audit().items}
    assert len(hidden) >= 6
    for commit in hidden:
        for attempt in (agent.at, agent.drill, agent.undo):
            with pytest.raises(VaultError) as caught:
                attempt(commit)
            assert caught.value.code == "not_found"


PLAIN = {
    "old": ["Tar the", "boat"],
    "new": ["Fresh words"],
    "chain": ["Route"],
    "cloud": ["crew"],
    "edge_type": ["derived_from", "supersedes"],
    "item": ["Tar"],
    **{name: [["fresh"]] for name in ("add_tags", "remove_tags")},
    "folder": ["elsewhere"],
    "initiative": ["boat"],
    "properties": [{"protected": None}, {"supersedes": "[[Hull]]"}],
    "path": ["out"],
    "domain": ["chores"],
    **{name: ["2025-01-02"] for name in ("when", "since", "due", "valid_from", "valid_to")},
}


def write_values(parameter):
    if parameter.names_note and parameter.name != "chain":
        return [[name] for name in ("Hull", "Mast")] if get_origin(parameter.type) else ["Hull", "Mast"]
    if parameter.name not in PLAIN and parameter.type is str:
        return ["Fresh words", "boat", "Hull", "Cipher"]
    return PLAIN.get(parameter.name) or values_for(parameter)


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with build(tmp_path_factory.mktemp("guarded"), hidden=True) as vault:
        save(vault, "Hull.md", read(vault, "Hull.md").replace("layer:", "protected: true\nlayer:"))
        commit_all(vault, at="2025-01-07T12:00:00+00:00")
        yield vault


def without_link_targets(text):
    return re.sub(r"\[\[.*?\]\]", "[[]]", text)


@pytest.mark.parametrize("verb", WRITES, ids=lambda verb: verb.name)
def test_a_write_spares_a_protected_note_and_speaks_of_no_hidden_one(guarded, verb, monkeypatch):
    monkeypatch.chdir(guarded.root.parent)
    store, answers = guarded.workspace.store, []
    start = store.head()
    closed = {
        path: read(guarded, path)
        for path in store.scan()
        if path == "Hull.md" or "quokka" in read(guarded, path)
    }
    common = [name for name, each in verb.parameters.items() if each.common and name != "initiative"]
    for arguments in calls(verb, write_values, leaving_out=common):
        answers.append(said := answer(guarded, verb, arguments))
        try:
            assert "quokka" not in said.lower() or "quokka" in str(arguments), arguments
            assert "Diary" not in said, arguments
            for path, text in closed.items():
                assert without_link_targets(read(guarded, path)) == without_link_targets(text), arguments
            assert guarded.at("Hull.md").valid, arguments
        finally:
            if store.head() != start:
                git(guarded, "reset", "-q", "--hard", start)
    if verb.name in ("edit", "revise", "supersede", "expire", "forget", "link", "unlink", "restore"):
        assert any("waits for a person" in said for said in answers)
    exported = [file for file in guarded.root.parent.glob("exported/**/*") if file.is_file()]
    assert not [file for file in exported if b"quokka" in (file.name.encode() + file.read_bytes()).lower()]
