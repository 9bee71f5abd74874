"""The shipped note templates and dashboards."""

import re
import shutil

import pytest
import yaml

from tests.by_hand import read
from vaultkit.shipped import shipped

NOTES = shipped("templates") / "notes"
DASHBOARDS = sorted((shipped("templates") / "dashboards").glob("*.base"))


def test_each_template_makes_a_sound_note_of_its_type(vault):
    shutil.copytree(NOTES, vault.root / "templates")
    for template in NOTES.iterdir():
        type = template.stem.lower()
        # An unquoted token is a mapping to YAML, and PyYAML refuses it.
        written = yaml.safe_load(template.read_text(encoding="utf-8").split("---\n")[1])
        made = vault.note(f"A {type}", "Words.", type=type, initiative="Work")
        note = vault.at(made.path)
        assert (note.type, note.valid, written["type"]) == (type, True, type)
        assert written.keys() <= note.properties.keys()
        assert note.properties["initiatives"] == ["[[Work]]"]
        assert "{{" not in read(vault, made.path)
    assert {each.kind for each in vault.lint().items} <= {"orphan"}
    assert vault.at("A task").status == "open"


@pytest.mark.parametrize("file", DASHBOARDS, ids=lambda file: file.stem)
def test_a_dashboard_uses_only_what_obsidians_help_describes(file, help_vault):
    text = file.read_text(encoding="utf-8")
    base = yaml.safe_load(text)
    syntax, functions = (
        (help_vault / "en" / "Bases" / f"{page}.md").read_text(encoding="utf-8")
        for page in ("Bases syntax", "Functions")
    )
    expressions = " ".join([*base["filters"]["and"], *base.get("formulas", {}).values()])
    assert all(f"{key}:" in syntax for key in (*base, *base["views"][0]))
    assert set(re.findall(r"(\w+)\(", expressions)) <= set(re.findall(r"### `(\w+)\(\)`", functions))
    assert set(re.findall(r"formula\.(\w+)", text)) == set(base.get("formulas", ()))
