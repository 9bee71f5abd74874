import re

import pytest

from vaultkit import VaultError
from vaultkit.cli.help import overview, verb_help
from vaultkit.cli.program import run_program
from vaultkit.cli.words import Invocation
from vaultkit.declare.arguments import checked_arguments
from vaultkit.declare.registry import all_commands, all_verbs


def understood(*words):
    invocation = Invocation(words)
    invocation.read()
    return checked_arguments(invocation.verb, invocation.arguments(invocation.verb))


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["search", "-word x", "--when", "-3d"], {"query": "-word x", "when": "-3d"}),
        (["search", "-"], {"query": "-"}),
        (["jot", "- item"], {"body": "- item"}),
        (["jot", "---\ntype: idea\n---\nText"], {"body": "---\ntype: idea\n---\nText"}),
        (["jot", "--force is risky"], {"body": "--force is risky"}),
        (["jot", "--", "--json"], {"body": "--json"}),
        (["jot", "--text=--x", "--valid_from", "2026-01-01"], {"body": "--x", "valid_from": "2026-01-01"}),
        (["jot", '["a"]'], {"body": '["a"]'}),
        (["jot", "x", "--tags", '["a","b"]', "--tags", "c,d"], {"body": "x", "tags": ["a", "b", "c,d"]}),
        (["episode", "text", "--name", "007"], {"name": "007", "body": "text"}),
        (["revise", "A", "--properties", '{"n": null}'], {"name": "A", "properties": {"n": None}}),
        (["revise", "A", "--new-name", "B"], {"name": "A", "rename": "B"}),
        (["link", "--strong", "A", "B"], {"from": "A", "to": "B", "strong": True}),
        (["link", "A", "B", "--strong", "false"], {"from": "A", "to": "B", "strong": False}),
        (["link", "A", "B", "--no-strong"], {"from": "A", "to": "B", "strong": False}),
        (["expire", "A", "2026-01-01"], {"name": "A", "valid_to": "2026-01-01"}),
        (["find", "idea"], {"type": "idea"}),
        (["pin", "A", "often needed"], {"name": "A", "reason": "often needed"}),
        (["policy", "team"], {"policy": "team"}),
        (["purge", "A"], {"name": "A"}),
        (["import", "old-notes"], {"path": "old-notes"}),
        (["cloud", "add", "team", "../team.git"], {"name": "team", "url": "../team.git"}),
        (
            ["synthesise", "--from", "A", "--from", "B", "C", "x"],
            {"from": ["A", "B"], "name": "C", "body": "x"},
        ),
        (["synthesise", '["A", "B"]', "C", "x"], {"from": ["A", "B"], "name": "C", "body": "x"}),
    ],
)
def test_words_become_arguments(words, expected):
    assert understood(*words) == expected


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["search", "two", "words"], "Put quotes"),
        (["cite", "Name", "two", "words"], "Put quotes"),
        (["init", "folder"], "--vault"),
        (["serve", "folder"], "--vault"),
        (["serach", "x"], "Did you mean search"),
        (["snapshto"], "Did you mean snapshot"),
        (["cloud"], "add, list, remove"),
        (["search", "x", "--colour", "red"], 'no argument "colour"'),
        (["search", "x", "--when", "--json"], "--when needs a value"),
        (["search", "x", "--limit", "many"], "limit"),
        (["search", "x", "--tag", "a", "--tag", "b"], "twice"),
        (["--limit", "3", "search", "x"], "no global option"),
        (["--vault", "", "status"], "empty"),
        (["revise", "A", "--properties", "{"], "properties"),
        (["state_verify", "services", "state=running"], 'JSON object, such as {"state":"running"}'),
        (["jot", "x", "--tags", "[a, b]"], "tags must be a JSON array"),
        (["episode", "Name"], "needs body"),
    ],
)
def test_a_mistake_is_named(words, cause):
    with pytest.raises(VaultError, match=cause) as caught:
        understood(*words)
    assert caught.value.code == "usage"


def test_global_options_stand_on_either_side_of_the_verb():
    invocation = Invocation(["--state", "a", "--as=Ann", "serve", "--state", "b", "--agent", "--vault", "v"])
    invocation.read()
    assert invocation.sources == {"state": ["a", "b"]}
    assert invocation.settings == {"as": "Ann", "vault": "v"}
    assert invocation.switches == {"agent"}


def test_help_covers_every_verb_command_and_argument():
    everything = overview()
    for verb in (*all_verbs(), *all_commands()):
        assert verb.description, verb.name
        assert f"\n  {verb.spelling} " in everything
        text = verb_help(verb).lower().replace("-", "_")
        assert [name for name in verb.parameters if name not in text] == []


def test_each_command_answers_help_with_its_own(monkeypatch, capsys):
    def printed(words):
        monkeypatch.setattr("sys.argv", ["vaultkit", *words.split()])
        assert run_program() == 0
        return capsys.readouterr().out

    for verb in (*all_verbs(), *all_commands()):
        for form in ("{} --help", "{} -h", "help {}"):
            assert printed(form.format(verb.spelling)) == f"{verb_help(verb)}\n"
    assert re.findall(r"^  cloud (\w+)", printed("cloud --help"), re.MULTILINE) == ["add", "list", "remove"]
    assert re.findall(r"^  (\w+)", printed("help hook"), re.MULTILINE) == ["hook"] * 4


def test_help_leads_with_what_a_newcomer_needs():
    assert re.findall(r"^  (\w+)", overview(), re.MULTILINE)[:3] == ["demo", "init", "connect"]
