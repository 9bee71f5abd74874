"""One server, as an MCP client sees it."""

import json
import re
from base64 import b64decode

import pytest
from mcp import MCPError

from tests.by_hand import git, on_disk, read, save
from tests.surfaces import served
from vaultkit import Vault
from vaultkit.declare.registry import all_verbs
from vaultkit.server.tools import listed_tools

EVERYDAY = {
    *("awake", "search", "find", "at", "drill", "history", "handoff", "jot", "episode", "cite", "note"),
    *("edit", "revise", "supersede", "link", "verbs", "ask", "run"),
}


@pytest.fixture(scope="module")
def vault(tmp_path_factory):
    with Vault.open(tmp_path_factory.mktemp("served")) as vault:
        vault.cite("Tide chart", "High water at noon. See [[Nowhere]].")
        save(vault, "vaultkit.toml", 'format = 1\nautocommit = false\n[access]\n"Diary/**" = "hidden"\n')
        save(vault, "Diary/Monday.md", "Private marzipan.")
        save(vault, "dot.png", b"\x89PNG\r\n\x1a\n\x00")
        for number in range(300):
            save(vault, f"big/Big {number}.md", f"start{number} " + "lantern " * 2500 + "énd")
        yield vault


@pytest.fixture(scope="module")
def client(vault):
    with served(vault) as client:
        yield client


def test_the_default_list_is_small_even_with_a_live_source(client):
    tools = client.tools()
    assert tools.keys() >= EVERYDAY
    assert not [name for name in tools if name.startswith("state_")]
    assert tools["search"]["annotations"]["readOnlyHint"]
    assert not tools["jot"]["annotations"]["readOnlyHint"]
    assert tools["search"]["_meta"] == {"cost": "cheap"}
    fullest = listed_tools(everything=False, read_only=False, canon=True, cloud=True)
    assert len(fullest) == len(tools) + 4 <= 28
    assert len(json.dumps(fullest, separators=(",", ":"))) <= 16_000


def test_an_argument_that_the_list_leaves_out_still_works(client, vault):
    assert "tier" not in client.tools()["cite"]["inputSchema"]["properties"]
    client.call("cite", name="Kiln", body="It is hot.", tier="operational")
    assert vault.at("Kiln").tier == "operational"


def test_every_schema_is_flat_and_typed():
    tools = listed_tools(everything=True, read_only=False, canon=False)
    for_agents = {verb.name for verb in all_verbs() if not verb.for_people}
    assert {tool["name"] for tool in tools} == for_agents | {"verbs", "ask", "run"}
    for tool in tools:
        assert 0 < len(tool["description"]) <= 2048
        for schema in tool["inputSchema"]["properties"].values():
            assert schema.keys() <= {"type", "items", "enum", "description"}
            assert isinstance(schema["type"], str)
            assert schema["type"] != "array" or schema["items"]["type"] in ("string", "object")


@pytest.mark.parametrize(
    ("query", "found"),
    [("todo", "task"), ("To-Do", "task"), ("todos?", "tasks"), ("delete", "forget"), ("backlinks", "drill")],
)
def test_a_verb_is_found_by_an_everyday_word(client, query, found):
    assert f" {found}: " in client.call("verbs", query=query)


def test_no_matching_verb_gives_only_the_names(client):
    reply = client.call("verbs", query="xylophone")
    assert " rechain " in reply
    assert len(reply) < 1000


def test_unlisted_verbs_are_found_and_called(client, vault):
    assert re.search(r"run rechain: .*\n  chain: .*\n  to\?", client.call("verbs", query="rechain"))
    assert "ask lint" in client.call("verbs", query="check for broken links")
    everything = client.call("verbs")
    assert "for more" not in everything
    assert "run approve" not in everything
    assert client.call("ask", verb="lint", args={"limit": 5}) == str(vault.as_agent().lint(limit=5)).strip()
    assert "Nowhere" in client.call("lint")
    client.call("run", verb="layer", args='{"name": "Tide chart", "layer": "hot"}', why="Needed daily")
    assert "Needed daily" in git(vault, "log", "-1", "--format=%b")


@pytest.mark.parametrize(
    ("tool", "arguments", "code"),
    [
        ("ask", {"verb": "jot", "args": {"body": "x"}}, "forbidden"),
        ("run", {"verb": "approve", "args": {"id": "1", "yes": True}}, "forbidden"),
        ("run", {"verb": "snapshot"}, "usage"),
        ("run", {"verb": "jot", "args": [1]}, "usage"),
        ("jot", {"body": "x", "colour": "red"}, "usage"),
        ("jot", {}, "usage"),
        ("at", {"name": "Monday"}, "not_found"),
        ("at", {"name": "é" * 50_000}, r"\w+"),
    ],
)
def test_a_refusal_has_its_code_and_changes_nothing(client, vault, tool, arguments, code):
    before = on_disk(vault)
    text = client.refusal(tool, **arguments)
    assert re.match(f"{code}: ", text)
    assert len(text.encode()) <= 8192
    assert on_disk(vault) == before


def test_stringified_arguments_are_converted_and_text_is_not(client, vault):
    client.call("note", name="Shelf", text='{"a": 1}', properties='{"shelf": 3}', tags='["oak","pine"]')
    note = vault.at("Shelf")
    assert (note.properties["shelf"], note.properties["tags"]) == (3, ["oak", "pine"])
    assert note.body.strip() == '{"a": 1}'
    assert client.call("search", query="lantern", limit="1").startswith("1 of 300")


def test_replies_are_cut_and_offsets_give_the_rest(client, vault):
    found = client.call("search", query="lantern", limit=50)
    assert len(found.encode()) <= 8192
    assert re.match(r"\d+ of 300 \(offset=\d+ for more", found)
    body, offset = "", 0
    while offset is not None:
        reply = client.call("at", name="Big 7", offset=offset)
        assert len(reply.encode()) <= 8192
        part, _, cut = reply.partition("\n\n")[2].partition("\n… cut")
        body, offset = body + part, int(re.search(r"offset=(\d+)", cut)[1]) if cut else None
    assert body == read(vault, "big/Big 7.md")


def test_an_image_is_image_content(client):
    result = client.call_tool("at", {"name": "dot.png"})
    assert result.structured_content is None
    assert (result.content[1].mime_type, b64decode(result.content[1].data)[:4]) == ("image/png", b"\x89PNG")


def test_notes_are_resources_as_the_agent_may_see_them(client):
    assert client.list_resource_templates().resource_templates[0].uri_template == "vault://{+path}"
    assert client.list_resources().resources == []
    assert "High water" in client.read("vault://memory/inbox/Tide%20chart.md")
    for uri in ("vault://Diary/Monday.md", "vault://../Outside.md", "other://Tide chart"):
        with pytest.raises(MCPError) as caught:
            client.read(uri)
        assert "marzipan" not in str(caught.value)


def test_an_unknown_tool_is_a_protocol_error(client):
    with pytest.raises(MCPError, match="Did you mean search") as caught:
        client.call_tool("serch", {})
    assert caught.value.code == -32602


def test_long_resources_come_whole(vault):
    body = "A line of text, 晴れ.\n" * 2000 + "The end."
    save(vault, "Long.md", f"---\nabout: {'word ' * 2000}last\n---\n{body}\n")
    save(vault, "Handoff.md", f"---\ntype: handoff\n---\n{body}\n")
    with served(vault) as client:
        note = client.read("vault://Long.md")
        assert note.endswith(body) and "word last" in note
        assert client.read("state://handoff").endswith(body)


def test_prompts_take_a_topic(client):
    assert {each.name for each in client.list_prompts().prompts} >= {"wake", "lesson", "recall", "handoff"}
    assert "{tides}" in client.get_prompt("recall", {"topic": "{tides}"}).messages[0].content.text
    assert "{topic}" not in client.get_prompt("recall").messages[0].content.text


def test_a_read_only_server_with_a_live_source(vault, tmp_path):
    (tmp_path / "state.json").write_text('{"tasks": [{"id": "t1", "status": "open"}]}')
    flags = ("--read-only", "--tools", "all", "--reply-bytes", 1024, "--state", tmp_path / "state.json")
    before = on_disk(vault)
    with served(vault, *flags, mode="legacy") as client:
        tools = client.tools()
        assert {"lint", "state_query"} <= tools.keys()
        assert all(tool["annotations"]["readOnlyHint"] for tool in tools.values())
        assert client.refusal("jot", body="x").startswith("forbidden")
        assert client.refusal("run", verb="jot", args={"body": "x"}).startswith("forbidden")
        assert len(client.call("at", name="Big 7").encode()) <= 1024
        assert len(client.list_resources().resources) == 4
        assert "tasks" in client.read("state://schema")
    assert on_disk(vault) == before
