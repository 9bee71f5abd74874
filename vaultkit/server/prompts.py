"""The prompts, which clients offer as slash commands."""

from mcp import MCPError, types
from msgspec import Struct

_TOPIC = "{topic}"  # stands for the one optional argument


class Prompt(Struct, frozen=True):
    description: str
    text: str


PROMPTS = {
    "wake": Prompt(
        "Pick up where the last session stopped",
        "Call `awake()`, unless you just have, and `search(query)` if it says too little about {topic}. "
        "Tell me in a few lines where the work stands, what is open, and what you would do next.",
    ),
    "lesson": Prompt(
        "Keep what was just learned",
        "Put what we have learned about {topic} into memory. Call `search(query)` first. If a note is no "
        "longer true, call `supersede(old, body, why)`; otherwise `cite(name, body)`. Give the lesson and "
        "its reason, in words that will make sense without this conversation. Tell me what you wrote.",
    ),
    "recall": Prompt(
        "Say what the vault knows",
        "Call `gather(question)` for {topic}. Read the best notes with `at(name)`, and follow their links "
        "with `drill(name)`. Answer from them, name each note that you rely on, and say what is missing, "
        "under review or no longer valid.",
    ),
    "handoff": Prompt(
        "Leave word for whoever comes next",
        "Call `handoff(body)` about {topic}: the goal, what is done and how you know, what is open, the "
        "very next step, and where to stop and ask a person. It replaces the last handoff, so carry over "
        "what still matters. Write for a reader who has not seen this conversation.",
    ),
}


async def list_prompts(_context: object, _params: object) -> types.ListPromptsResult:
    topic = types.PromptArgument(name="topic", description="What it is about", required=False)
    prompts = [
        types.Prompt(name=name, description=each.description, arguments=[topic])
        for name, each in PROMPTS.items()
    ]
    return types.ListPromptsResult(prompts=prompts)


async def get_prompt(_context: object, params: types.GetPromptRequestParams) -> types.GetPromptResult:
    if not (prompt := PROMPTS.get(params.name)):
        raise MCPError(types.INVALID_PARAMS, f"There is no such prompt. There are {', '.join(PROMPTS)}.")
    text = prompt.text.replace(_TOPIC, (params.arguments or {}).get("topic") or "the work at hand")
    message = types.PromptMessage(role="user", content=types.TextContent(text=text))
    return types.GetPromptResult(description=prompt.description, messages=[message])
