"""What the user docs promise holds, unless the changelog gives the upgrade step."""

import json
import subprocess
from typing import Literal

import pytest

from tests import surface
from tests.surface import broken, documented, facts, recorded, verb_facts
from vaultkit.declare.declaration import Verb
from vaultkit.results import Report


def test_the_surface_is_as_recorded():
    promised, present = recorded(), facts()
    assert broken(promised, present) == [], "This breaks programs; see docs/contributing.md."
    assert sorted(documented(present) - promised) == [], "To record these, run `python -m tests.surface`."


def original(name: str, size: Literal["s", "m"] = "s") -> Report: ...
def with_an_option(name: str, size: Literal["s", "m"] = "s", note: str = "") -> Report: ...
def with_a_choice(name: str, size: Literal["s", "m", "l"] = "s") -> Report: ...
def with_a_demand(name: str, note: str, size: Literal["s", "m"] = "s") -> Report: ...
def with_no_default(name: str, size: Literal["s", "m"]) -> Report: ...
def with_another_default(name: str, size: Literal["s", "m"] = "m") -> Report: ...
def with_another_type(name: int, size: Literal["s", "m"] = "s") -> Report: ...
def without_an_option(name: str) -> Report: ...


def facts_of(function, owner="verb rate"):
    return set(verb_facts(owner, Verb(function)))


@pytest.fixture
def changelog(tmp_path, monkeypatch):
    """Of a checkout that has recorded `original`, and has an older step that names the same things."""
    monkeypatch.setattr(surface, "CHECKOUT", tmp_path)
    monkeypatch.setattr(surface, "RECORD", tmp_path / "surface.json")
    surface.RECORD.write_text(json.dumps(sorted(facts_of(original))))
    (tmp_path / "README.md").write_text("`rate` gives `stars`, not a mean.")
    (tmp_path / "CHANGELOG.md").write_text("### Upgrading\n\n- `rate NAME --size --note` is new.\n")
    git = ["git", "-C", tmp_path, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run(git + words, check=True)
    return tmp_path / "CHANGELOG.md"


@pytest.mark.parametrize("later", [with_an_option, with_a_choice])
def test_an_addition_breaks_nothing(later):
    assert facts_of(later) > facts_of(original)
    assert broken(facts_of(original), facts_of(later) | facts_of(with_a_demand, "verb other")) == []


@pytest.mark.parametrize(
    "later", [with_a_demand, with_no_default, with_another_default, with_another_type, without_an_option]
)
def test_any_other_change_is_caught_and_cannot_be_recorded(later, changelog):
    assert broken(recorded(), facts_of(later))
    with pytest.raises(SystemExit, match="Nothing was recorded"):
        surface.record(facts_of(later))
    assert recorded() == facts_of(original)


def test_a_break_is_recorded_once_an_upgrade_step_names_it(changelog):
    changelog.write_text("### Upgrading\n\n- `rate` changed.\n\n### Fixed\n\n- `rate --size` is gone.\n")
    with pytest.raises(SystemExit, match="argument size"):
        surface.record(facts_of(without_an_option))
    changelog.write_text("### Upgrading\n\n- Leave `--size` out of\n  `vaultkit rate`.\n")
    surface.record(facts_of(without_an_option))
    assert recorded() == facts_of(without_an_option)


def test_a_field_that_no_page_shows_is_not_promised(changelog):
    shown, unshown = "verb rate: result.stars is int", "verb rate: result.mean is float"
    surface.record(facts_of(original) | {shown, unshown})
    assert recorded() == facts_of(original) | {shown}
