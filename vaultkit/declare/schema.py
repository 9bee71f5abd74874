"""A verb's parameters as JSON Schema and in words, for the surfaces that describe verbs."""

from typing import Any, Literal, get_args, get_origin

from vaultkit.declare.declaration import Parameter, Verb

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object"}
# Too plain to spend a model's tokens on in every tool, but a manual should say them.
_PLAIN_MEANINGS = {
    "limit": "At most this many items",
    "offset": "Skip this many items",
    "tier": "Working material, or lasting knowledge",
    "tags": "The note's tags",
    "visibility": "shared also publishes the note to the team",
}


def input_schema(verb: Verb) -> dict[str, Any]:
    """Flat and fully typed: several clients reject `$ref` and `anyOf`."""
    properties = {
        name: _schema(each.type) | ({"description": each.help} if each.help else {})
        for name, each in verb.parameters.items()
    }
    required = [name for name, each in verb.parameters.items() if each.required]
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def gist(verb: Verb) -> str:
    """The first sentence of its description."""
    return verb.summary.partition(". ")[0].removesuffix(".")


def about(parameter: Parameter) -> str:
    return parameter.help or (_PLAIN_MEANINGS.get(parameter.name, "") if parameter.common else "")


def choices(parameter: Parameter) -> list[str]:
    schema = _schema(parameter.type)
    return list(schema.get("items", schema).get("enum", ()))


def described(parameter: Parameter) -> str:
    """All that its name does not say, in a few words. Text is the default type."""
    kind = _schema(parameter.type)["type"]
    facts = [
        {"string": "", "array": "list"}.get(kind, kind),
        " | ".join(choices(parameter)),
        about(parameter),
        f"default {parameter.default}" if parameter.default else "",
    ]
    return "; ".join(filter(None, facts))


def _schema(hint: Any) -> dict[str, Any]:
    kind = get_origin(hint) or hint
    if kind is Literal:
        return {"type": "string", "enum": list(get_args(hint))}
    if kind is list:
        return {"type": "array", "items": _schema(get_args(hint)[0])}
    return {"type": _JSON_TYPES[kind]}
