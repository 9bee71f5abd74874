"""The public surface only grows."""

import json
from typing import Literal

import pytest

from tests import surface
from tests.surface import broken, facts, recorded, verb_facts
from vaultkit.declare.declaration import Verb
from vaultkit.results import Report


def test_the_surface_is_as_recorded():
    promised, present = recorded(), facts()
    assert broken(promised, present) == [], "This breaks programs. Keep the old form beside the new one."
    assert sorted(present - promised) == [], "To promise these for good, run `python -m tests.surface`."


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


@pytest.mark.parametrize("later", [with_an_option, with_a_choice])
def test_an_addition_breaks_nothing(later):
    assert facts_of(later) > facts_of(original)
    assert broken(facts_of(original), facts_of(later) | facts_of(with_a_demand, "verb other")) == []


@pytest.mark.parametrize(
    "later", [with_a_demand, with_no_default, with_another_default, with_another_type, without_an_option]
)
def test_any_other_change_is_caught_and_cannot_be_recorded(later, tmp_path, monkeypatch):
    monkeypatch.setattr(surface, "RECORD", tmp_path / "surface.json")
    surface.RECORD.write_text(json.dumps(sorted(facts_of(original))))
    assert broken(recorded(), facts_of(later))
    with pytest.raises(SystemExit, match="Nothing was recorded"):
        surface.record(facts_of(later))
    assert recorded() == facts_of(original)
