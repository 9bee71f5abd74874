"""Every call that a skill, an agent, a rule or a prompt shows is one that a model can make."""

import ast
import re

import frontmatter
import pytest

from vaultkit import VaultError
from vaultkit.declare.arguments import checked_arguments
from vaultkit.declare.registry import find_verb
from vaultkit.features.connect.habits import AFTER_COMPACTION, rule
from vaultkit.server.prompts import PROMPTS
from vaultkit.server.tools import find_tool, listed_tools
from vaultkit.shipped import shipped

SKILLS = sorted(shipped("templates").glob("skills/*/SKILL.md"))
AGENTS = sorted(shipped("templates").glob("agents/*.md"))
NAMED = {file.parent.name: file for file in SKILLS} | {file.stem: file for file in AGENTS}
TEXTS = (
    {name: file.read_text(encoding="utf-8") for name, file in NAMED.items()}
    | {f"prompt {name}": prompt.text for name, prompt in PROMPTS.items()}
    | {"rule": rule("shop"), "compaction": AFTER_COMPACTION}
)


def check(shown, canon=False):
    """`at(name)` only names an argument; `at(name="Office")` gives its value too."""
    call = ast.parse(shown.replace(": true", ": True").replace("(from=", "(from_="), mode="eval").body
    assert call.func.id in [it["name"] for it in listed_tools(everything=False, read_only=False, canon=canon)]
    tool = find_tool(call.func.id)
    args = {each.id: "text" for each in call.args}
    args |= {each.arg.removesuffix("_"): ast.literal_eval(each.value) for each in call.keywords}
    if tool.name in ("ask", "run"):
        checked_arguments(tool, args)
        verb, args = find_verb(args["verb"]), args.get("args", {})
        assert not verb.for_people
        assert (tool.name == "run") == (verb.writes or (verb.may_write and "record" in args))
        tool = verb
    assert checked_arguments(tool, args).keys() == args.keys()  # no alias


@pytest.mark.parametrize("name", TEXTS)
def test_every_call_is_valid_and_an_unlisted_verb_goes_through_ask_or_run(name):
    calls = [span for span in re.findall(r"`([^`]+)`", TEXTS[name]) if "(" in span]
    assert calls
    for shown in calls:
        # The rule asks for state_onboard only where it is listed.
        check(shown, canon=name == "rule")


@pytest.mark.parametrize(
    "shown",
    [
        'flag(target="A", reason="B")',
        "state_onboard()",
        'ask(verb="flag", args={"target": "A", "reason": "B"})',
        'run(verb="flag", args={"target": "A"})',
        'run(verb="approve", args={"id": "1"})',
        'jot(body="A", layer="tepid")',
        "jot(text)",
        "at(title)",
    ],
)
def test_a_wrong_call_is_caught(shown):
    with pytest.raises((AssertionError, VaultError)):
        check(shown)


def test_skills_and_agents_have_the_frontmatter_that_clients_require():
    assert (len(SKILLS), len(AGENTS)) == (10, 1)
    for name in NAMED:
        about = frontmatter.loads(TEXTS[name]).metadata
        assert about["name"] == name and re.fullmatch("[a-z]+(-[a-z]+)*", name)
        assert 0 < len(about["description"]) <= 1024
