import json
import subprocess
import sys

import pytest
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from langchain_tests import integration_tests, unit_tests

from tests.by_hand import save
from vaultkit import VaultError
from vaultkit.declare.registry import all_verbs
from vaultkit.integrations.langchain import VaultRetriever, vault_tools


@pytest.fixture(autouse=True)
def no_tracing(monkeypatch):
    for name in ("LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2"):
        monkeypatch.setenv(name, "false")


class Scripted(GenericFakeChatModel):
    def bind_tools(self, tools, **_):
        return self


def scripted_agent(vault, *turns):
    """Each turn is the calls that the model makes at once."""
    script = [
        AIMessage(
            "", tool_calls=[{"name": name, "args": args, "id": f"{n}-{id(args)}"} for name, args in turn]
        )
        for n, turn in enumerate(turns)
    ]
    return create_agent(Scripted(messages=iter([*script, "Done."])), vault_tools(vault))


def replies(state):
    assert state["messages"][-1].content == "Done."
    return [each for each in state["messages"] if isinstance(each, ToolMessage)]


def hide_a_diary(vault):
    save(vault, "Diary/Monday.md", "The office is dull.")
    save(vault, "vaultkit.toml", 'format = 1\n[access]\n"Diary/**" = "hidden"\n')


def test_an_agent_loop_writes_corrects_and_reads_the_past(vault):
    agent = scripted_agent(
        vault,
        [("cite", {"name": "Office", "body": "Lisbon", "valid_from": "2024-01-01", "tags": ["work"]})],
        [("supersede", {"old": "Office", "name": "New office", "body": "Porto", "valid_from": "2025-05-01"})],
        [("jot", {"body": f"Box {number} is packed"}) for number in range(4)],
        [("link", {"from": "Box 1 is packed", "to": "New office", "weight": 0.9})],
        [("at", {"name": "Office", "valid_at": day}) for day in ("2025-04-15", "2025-05-15")],
    )
    said = replies(agent.invoke({"messages": "We are moving."}))
    assert {each.status for each in said} == {"success"}
    assert "Lisbon" in said[-2].content and "Porto" in said[-1].content
    events = vault.audit(actor="langchain").items
    assert len(events) == 7 and len({(each.role, each.session) for each in events}) == 1
    assert events[0].role == "agent"


async def test_refusals_reach_the_model_as_tool_errors(vault):
    hide_a_diary(vault)
    agent = scripted_agent(
        vault,
        [("at", {"name": "Diary/Monday.md"})],
        [("jot", {})],
        [("jot", {"body": "A", "self": 1, "run_manager": "x"})],
        [("search", {"query": "office", "limit": "many"})],
    )
    said = replies(await agent.ainvoke({"messages": "Go."}))
    assert {each.status for each in said} == {"error"}
    assert [each.content.partition(":")[0] for each in said] == ["not_found", "usage", "usage", "usage"]


def test_every_verb_that_an_agent_may_call_is_a_typed_tool(vault):
    tools = {tool.name: convert_to_openai_tool(tool)["function"] for tool in vault_tools(vault)}
    assert tools.keys() == {each.name for each in all_verbs() if not each.for_people}
    assert tools["link"]["parameters"]["required"] == ["from", "to"]
    assert tools["link"]["parameters"]["properties"]["weight"]["type"] == "number"
    assert "anyOf" not in json.dumps(tools)


def test_tools_can_be_chosen_but_not_beyond_an_agents_rights(vault):
    assert [tool.name for tool in vault_tools(vault, ["search", "jot"])] == ["search", "jot"]
    reader = vault.as_agent(read_only=True)
    assert not any(tool.metadata["writes"] for tool in vault_tools(reader))
    for caller, verb, cause in ((vault, "approve", "for people"), (reader, "jot", "read-only")):
        with pytest.raises(VaultError, match=cause):
            vault_tools(caller, [verb])


def test_a_long_note_is_cut_and_an_image_is_an_image(vault):
    save(vault, "Long.md", "word " * 10_000)
    save(vault, "dot.png", b"\x89PNG")
    [at] = vault_tools(vault, ["at"])
    text = at.invoke({"name": "Long"})
    assert len(text.encode()) <= 8192 and "offset=" in text
    message = at.invoke({"type": "tool_call", "name": "at", "id": "1", "args": {"name": "dot.png"}})
    assert message.content_blocks[1] == {"type": "image", "base64": "iVBORw==", "mime_type": "image/png"}


async def test_the_retriever_sees_what_an_agent_sees_at_either_time(vault):
    hide_a_diary(vault)
    first = vault.cite("Office", "The office is in Lisbon.", valid_from="2024-01-01")
    vault.edit("Office", old="Lisbon", new="Lisboa")
    vault.supersede("Office", "The office is in Porto.", name="Move", valid_from="2025-05-01")
    retriever = VaultRetriever(vault=vault)
    [now] = retriever.invoke("office")
    assert "Porto" in now.page_content and now.id == now.metadata["source"] == vault.recall("Move").path
    assert [
        "Lisboa" in it.page_content for it in await retriever.ainvoke("office", valid_at="2025-01-01")
    ] == [True]
    [known] = VaultRetriever(vault=vault, search_kwargs={"when": first.commit}).invoke("office")
    assert "Lisbon" in known.page_content


def test_a_long_note_gives_the_part_around_its_match(vault):
    filler = "Nothing of note.\n" * 1000
    save(vault, "Log.md", f"# May\n{filler}# June\n{filler}The **pump** failed.\n{filler}")
    [found] = VaultRetriever(vault=vault, max_characters=1000).invoke("pump")
    assert len(found.page_content) == 1000 and "pump" in found.page_content


def test_without_the_extra_the_error_names_it():
    code = "import sys; sys.modules['langchain_core'] = None; import vaultkit.integrations.langchain"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "[langchain]" in done.stderr.splitlines()[-1]


class Filled:
    @pytest.fixture(autouse=True)
    def filled(self, vault):
        for number in range(4):
            save(vault, f"Tide {number}.md", "The tide is high.")
        self.vault = vault


class Tools(Filled):
    verb = "search"
    tool_invoke_params_example = {"query": "tide", "limit": 2}

    @property
    def tool_constructor(self):
        return vault_tools(self.vault, [self.verb])[0]


class TestStandardToolUnit(Tools, unit_tests.ToolsUnitTests):
    pass


class TestStandardReadingTool(Tools, integration_tests.ToolsIntegrationTests):
    pass


class TestStandardWritingTool(Tools, integration_tests.ToolsIntegrationTests):
    verb = "link"
    tool_invoke_params_example = {"from": "Tide 1", "to": "Tide 2"}


class TestStandardRetriever(Filled, integration_tests.RetrieversIntegrationTests):
    retriever_constructor = VaultRetriever
    retriever_query_example = "tide"

    @property
    def retriever_constructor_params(self):
        return {"vault": self.vault}
