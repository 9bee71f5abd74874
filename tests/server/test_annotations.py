"""A client decides by a tool's annotations whether to ask its user."""

from tests.by_hand import git
from tests.surfaces import cli, served
from vaultkit.server.tools import listed_tools


def open_world(tools):
    return {tool["name"] for tool in tools if tool["annotations"]["openWorldHint"]}


def test_with_a_cloud_every_tool_that_can_publish_says_so():
    tools = listed_tools(everything=True, read_only=False, canon=False, cloud=True)
    publishers = {
        tool["name"] for tool in tools if {"visibility", "cloud"} & {*tool["inputSchema"]["properties"]}
    }
    assert publishers >= {"jot", "handoff", "share", "rename_initiative", "delete_initiative"}
    assert open_world(tools) >= publishers | {"run"}
    assert not open_world(tools) & {"search", "edit", "verbs"}


def test_with_a_live_source_a_read_may_run_a_check():
    assert {"at", "awake"} <= open_world(listed_tools(everything=False, read_only=False, canon=True))


def test_a_cloud_that_is_added_later_gets_nothing_through_a_tool_listed_as_local(vault, tmp_path):
    vault.policy("team", initiative="boat")
    git(tmp_path, "init", "-q", "--bare", "team.git")
    shared = {"body": "Varnish the mast.", "visibility": "shared", "initiative": "boat"}
    with served(vault) as client:
        assert open_world(client.tools().values()) == {"ask", "run"}
        assert cli(vault, "cloud", "add", "crew", tmp_path / "team.git").returncode == 0
        client.call("jot", body="Stays here.")
        assert "through run" in client.refusal("jot", **shared)
        assert vault.cloud_recall().total == 0
        assert "jot" in open_world(client.tools().values())
        client.call("jot", **shared)
    assert "share: Varnish the mast" in git(tmp_path / "team.git", "log", "--all", "--format=%s")
