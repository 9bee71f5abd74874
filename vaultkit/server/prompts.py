"""The prompts, which clients offer as slash commands."""

from mcp import MCPError, types

from vaultkit.integrations.prompts import PROMPTS

_TOPIC = "{topic}"


async def list_prompts(_context: object, _params: object) -> types.ListPromptsResult:
    topic = types.PromptArgument(name="topic", description="What it is about", required=False)
    prompts = [
        types.Prompt(
            name=name, description=each.description, arguments=[topic] if _TOPIC in each.text else []
        )
        for name, each in PROMPTS.items()
    ]
    return types.ListPromptsResult(prompts=prompts)


async def get_prompt(_context: object, params: types.GetPromptRequestParams) -> types.GetPromptResult:
    if not (prompt := PROMPTS.get(params.name)):
        raise MCPError(types.INVALID_PARAMS, f"There is no such prompt. There are {', '.join(PROMPTS)}.")
    text = prompt.text.replace(_TOPIC, (params.arguments or {}).get("topic") or "the work at hand")
    message = types.PromptMessage(role="user", content=types.TextContent(text=text))
    return types.GetPromptResult(description=prompt.description, messages=[message])
