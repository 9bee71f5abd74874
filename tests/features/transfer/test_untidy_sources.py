import pytest

from tests.by_hand import names


def written(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode())
    return folder


@pytest.mark.parametrize("name", ["Login - Part 2: the form", "Fix #12", "[WIP] form", '"Old" form', "[WIP]"])
def test_claude_code_memory_keeps_its_unquoted_names_and_nested_types(vault, tmp_path, name):
    files = {
        "MEMORY.md": "- [Login](login.md)\n- [Tone](tone.md)\n",
        "login.md": f"---\r\nname: {name}\r\ndescription: Why: it broke\r\n"
        "metadata: {type: feedback}\r\n---\r\nBody",
        "tone.md": "---\nname: 'Tone: dry'\ndescription: >\n  Two\n  lines\nmetadata:\n  type: user\n---\n",
    }
    vault.run("import", {"path": written(tmp_path / "memory", files)})
    login, tone = vault.at("login"), vault.at("tone")
    assert (login.type, tone.type) == ("feedback", "user")
    assert (login.properties["name"], login.properties["description"]) == (name, "Why: it broke")
    assert (tone.properties["name"], tone.properties["description"].strip()) == ("Tone: dry", "Two lines")


@pytest.mark.parametrize("opening", ["```sh", "~~~", "<!--", "%%"])
def test_a_kaeru_note_that_leaves_a_block_open_keeps_its_edges(vault, tmp_path, opening):
    head = "---\nid: 0190a000-0000-7000-8000-00000000000{}\ntier: operational\n---\n"
    lists = "## Outgoing\n\n### causal\n\n- [[b]]\n\n## Incoming\n\n### blocks\n\n- [[b]]\n"
    files = {
        "operational/episode/a.md": f"{head.format(1)}# a\n\n{opening}\nmake all\n\n{lists}",
        "operational/episode/b.md": f"{head.format(2)}# b\n\nText\n",
    }
    vault.run("import", {"path": written(tmp_path / "export", files)})
    assert vault.at("a").properties["causal"] == ["[[b]]"]
    assert vault.at("a").body.strip() == f"{opening}\nmake all"
    assert "b" in names(vault.walk("a"))
