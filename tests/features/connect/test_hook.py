import json
import re
import subprocess

import pytest

from tests.by_hand import save
from tests.surfaces import cli


def test_the_installed_hook_wakes_an_agent_and_asks_for_a_handoff_only_after_a_compaction(vault, tmp_path):
    project = tmp_path / "Jo's $shop & co"
    project.mkdir()
    vault.cite("Till", "The till sticks.", layer="core", initiative=project.name)
    vault.cite("Beans", "Sow in May.", layer="core", initiative="garden")
    save(vault, "Diary/Heron.md", "---\nlayer: core\n---\nA private thought.")
    save(vault, "vaultkit.toml", 'format = 1\n[access]\n"Diary/**" = "hidden"\n')
    assert cli(vault, "connect", "claude-code", "--yes", cwd=project).returncode == 0
    groups = json.loads((project / ".claude/settings.local.json").read_bytes())["hooks"]["SessionStart"]
    for source in ("startup", "compact"):
        [hook] = [hook for it in groups if re.fullmatch(it["matcher"], source) for hook in it["hooks"]]
        shell = ["powershell", "-Command"] if hook.get("shell") == "powershell" else ["sh", "-c"]
        text = subprocess.check_output([*shell, hook["command"]], cwd=project, encoding="utf-8")
        assert "The till sticks." in text
        assert not re.search("private|Heron|Sow in May|Live systems", text)
        assert ("call `handoff" in text) == (source == "compact")


def test_hidden_notes_stay_hidden_even_when_a_person_runs_it(vault):
    save(vault, "Diary/Monday.md", "---\nlayer: core\n---\nA private thought.")
    save(vault, "vaultkit.toml", 'format = 1\n[access]\n"Diary/**" = "hidden"\n')
    assert "private" in str(vault.awake()) and "private" not in str(vault.run("awake_hook"))


@pytest.mark.parametrize("word", ["plain", "😀é"])
def test_a_large_vault_and_digest_fit_in_ten_thousand_characters(vault, word):
    for number in range(40):
        save(vault, f"Fact {number}.md", f"---\nlayer: core\n---\n{f'{word} ' * 200}")
    records = [{"name": f"service {number}", "about": word * 19} for number in range(50)]
    save(vault, "live.json", json.dumps({f"domain{number}": records for number in range(5)}))
    save(vault, "vaultkit.toml", 'format = 1\n[canon.sources.live]\njson = "live.json"\n')
    vault.run("trust", {"yes": True})
    text = str(vault.run("awake_hook", {"compacted": True}))
    assert 8_000 < len(text.encode()) < 10_000
    assert "Fact" in text and "domain4 (" in text


def test_a_broken_canon_does_not_cost_the_notes(vault):
    vault.cite("Till", "The till sticks.", layer="core")
    save(vault, "vaultkit.toml", 'format = 1\n[canon.sources.live]\njsno = "live.json"\n')
    text = str(vault.run("awake_hook"))
    assert "The till sticks." in text and "canon.sources.live" in text
