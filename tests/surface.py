"""What the user docs promise to programs, one line for each fact. `python -m tests.surface` records it."""

import inspect
import json
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from types import NoneType, UnionType
from typing import Annotated, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from msgspec import Struct

from tests.surfaces import served
from vaultkit import Listing, NoteRef, Vault, VaultError, Written
from vaultkit.cli import words
from vaultkit.declare.arguments import ALIASES
from vaultkit.declare.registry import all_commands, all_verbs
from vaultkit.declare.schema import choices, input_schema
from vaultkit.errors import Code
from vaultkit.results import Item, Result
from vaultkit.server import tools
from vaultkit.web import app

RECORD = Path(__file__).with_suffix(".json")
CHECKOUT = Path(__file__).resolve().parents[1]
NOT_FOR_USERS = ("architecture.md", "contributing.md", "performance.md")
MODULES = ("vaultkit", "vaultkit.canon", "vaultkit.integrations.langchain")
# A fact is "OWNER" or "OWNER: something". One of this form breaks callers, unless its owner is new too.
REQUIRES = ": requires "


def recorded():
    return set(json.loads(RECORD.read_text(encoding="utf-8")))


def broken(promised, present):
    """The facts whose loss or arrival would break a program that was written against `promised`."""
    demands = {fact for fact in present - promised if REQUIRES in fact and fact.split(": ")[0] in promised}
    return sorted((promised - present) | demands)


def record(present):
    promised, steps = recorded(), new_upgrade_steps()
    if faults := [fact for fact in broken(promised, present) if not _has_step(fact, present, steps)]:
        advice = 'These break programs. Name each in backticks, in a new "Upgrading" step of CHANGELOG.md:'
        sys.exit("\n".join((f"Nothing was recorded. {advice}", *faults)))
    kept = (promised & present) | documented(present)
    RECORD.write_bytes(json.dumps(sorted(kept), indent=0).encode() + b"\n")
    print(f"{len(kept - promised)} facts added to {RECORD.name}, and {len(promised - kept)} removed.")


def new_upgrade_steps():
    """Those not committed yet: an older step that names the same verb is about something else."""
    git = ["git", "-C", CHECKOUT, "show", "HEAD:./CHANGELOG.md"]
    committed = subprocess.run(git, capture_output=True, check=True, encoding="utf-8").stdout
    return _steps((CHECKOUT / "CHANGELOG.md").read_text(encoding="utf-8")) - _steps(committed)


def _steps(changelog):
    sections = re.findall(r"(?ms)^### Upgrading\n(.*?)(?=^#|\Z)", changelog)
    return {" ".join(step.split()) for section in sections for step in re.split(r"(?m)^- ", section)}


def _has_step(fact, present, steps):
    owner = fact.split(": ")[0]
    wanted = _names(fact if owner in present else owner)
    return any(wanted <= _code_words(step) for step in steps)


def documented(present):
    """The reference shows every verb and argument. The other facts count if a page shows their names."""
    pages = [CHECKOUT / "README.md", *(CHECKOUT / "docs").glob("*.md")]
    shown = [
        _code_words(page.read_text(encoding="utf-8"))
        for page in pages
        if page.name not in (*NOT_FOR_USERS, "reference.md")
    ]
    optional = {fact for fact in present if ": result" in fact or fact.startswith(("python ", "web "))}
    return (present - optional) | {it for it in optional if any(_names(it) <= words for words in shown)}


def _names(fact):
    """The name of what the fact is about, and of the argument or field within that."""
    owner, _, detail = fact.partition(": ")
    kinds = r"verb|command|error code|flag|argument alias|web \w+|mcp (lists the )?\w+"
    owner = re.sub(rf"^({kinds}) |\.__\w+__\(\)|^python .*\.(?=[^\W_])", "", owner)
    inner = re.match(r"(?:argument|field|alias|requires(?: method)?|- reads|.*position \d+ is) (\w+)", detail)
    inner = inner or re.match(r"result\S*\.(\w+)", detail)
    return {*re.findall(r"\w+", owner)[:1], *(inner.groups() if inner else ())}


def _code_words(markdown):
    code = " ".join(re.findall(r"(?s)```.*?```|`[^`]+`", markdown))
    return set(re.findall(r"\w+", re.sub(r"(?<=\w)-(?=\w)", "_", code)))


def facts():
    found = {*_python(), *_mcp(), *_web(), *(f"error code {code}" for code in get_args(Code))}
    found |= {f"flag --{name}" for name in words._SWITCHES}
    found |= {f"flag --{name} VALUE" for name in (*words._SETTINGS, *words.SOURCES)}
    found |= {f"argument alias {alias} for {name}" for alias, name in ALIASES.items()}
    for verb in all_verbs():
        found |= {*verb_facts(f"verb {verb.name}", verb), *_typed_in(f"verb {verb.name}", verb)}
        own = [name for name, each in verb.parameters.items() if not each.common]
        found |= {f"verb {verb.name}: Python position {place} is {it}" for place, it in enumerate(own, 1)}
    for command in all_commands():
        owner = f"command {command.spelling}"
        found |= {*verb_facts(owner, command), *_typed_in(owner, command)}
    return found


def verb_facts(owner, verb):
    """The types are those of its MCP schema."""
    yield owner
    yield from (f"{owner}: alias {alias}" for alias in verb.aliases)
    for name, schema in input_schema(verb)["properties"].items():
        parameter = verb.parameters[name]
        kind = schema["type"] + (f" of {schema['items']['type']}" if "items" in schema else "")
        default = "" if parameter.default is None else f" = {parameter.default!r}"
        yield f"{owner}: argument {name} is {kind}{default}"
        yield from (f"{owner}: argument {name} may be {choice}" for choice in choices(parameter))
        if parameter.required:
            yield f"{owner}{REQUIRES}{name}"


def _typed_in(owner, verb):
    for place, parameter in enumerate(words.positionals(verb), 1):
        yield f"{owner}: CLI position {place} is {parameter.name}"
    yield from (f"{owner}: - reads {name}" for name, each in verb.parameters.items() if each.from_stdin)
    yield from (f"{owner}: {fact}" for fact in _shape("result", verb.returns))


def _shape(place, hint, within=()):
    """By place, not by class: the fields of a result are public, and the name of its class is not."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType) and _holds_struct(hint):
        for each in (each for each in arguments if each is not NoneType):
            yield from _shape(f"{place}?" if NoneType in arguments else place, each, within)
    elif origin in (list, tuple) and _holds_struct(arguments[0]):
        yield from _shape(f"{place}[]", arguments[0], within)
    elif not _is_struct(hint):
        yield f"{place} is {_type_text(hint)}"
    elif (kind := origin or hint) not in within:
        shared = [base for base in (Listing, NoteRef, Written) if issubclass(kind, base)]
        yield from (f"{place} is {base.__name__}" for base in shared)
        known = {field for base in shared for field in base.__struct_fields__}
        hints = get_type_hints(kind)
        if Listing in shared:
            known.remove("items")
            hints["items"] = list[_item_of(hint)]
        for field in kind.__struct_fields__:
            if field not in known:
                yield from _shape(f"{place}.{field}", hints[field], (*within, kind))


def _is_struct(hint):
    kind = get_origin(hint) or hint
    return isinstance(kind, type) and issubclass(kind, Struct)


def _holds_struct(hint):
    return _is_struct(hint) or any(map(_holds_struct, get_args(hint)))


def _item_of(listing):
    bases = (listing, *getattr(listing, "__orig_bases__", ()))
    return next(get_args(base)[0] for base in bases if get_args(base))


def _type_text(hint):
    """The same in every version of Python."""
    origin, arguments = get_origin(hint), get_args(hint)
    if isinstance(hint, list):
        return f"[{', '.join(map(_type_text, hint))}]"
    if origin is Annotated:
        return _type_text(arguments[0])
    if origin is Literal:
        return _type_text(type(arguments[0]))
    if origin in (Union, UnionType):
        return " | ".join(sorted(map(_type_text, arguments), key=lambda text: (text == "None", text)))
    if origin:
        return f"{origin.__name__}{_type_text(list(arguments))}"
    if isinstance(hint, TypeVar):
        return "T"
    return (
        {NoneType: "None", None: "None", ...: "..."}.get(hint)
        or getattr(hint, "__name__", None)
        or hint._name
    )


def _python():
    yield from (f"python vaultkit.VaultError: field {name}" for name in vars(VaultError("io", "")))
    for module in map(import_module, MODULES):
        for name in module.__all__:
            owner, value = f"python {module.__name__}.{name}", getattr(module, name)
            yield from _class(owner, value) if isinstance(value, type) else function_facts(owner, value)


def _class(owner, kind):
    yield owner
    yield from (f"{owner}{REQUIRES}method {name}" for name in getattr(kind, "__abstractmethods__", ()))
    ours = [base for base in reversed(kind.__mro__) if base.__module__.startswith("vaultkit")]
    members = {name: member for base in ours for name, member in vars(base).items()}
    # Callers build no result and open a Vault with `open`, so those constructors are private.
    is_built = not issubclass(kind, Vault | Result | Item)
    for name, member in members.items():
        function = getattr(member, "__func__", None) or getattr(member, "fget", member)
        is_public = not name.startswith("_") or name == "__enter__" or (name == "__init__" and is_built)
        if is_public and inspect.isfunction(function) and function.__module__.startswith("vaultkit"):
            yield from function_facts(
                f"{owner}.{name}{'' if isinstance(member, property) else '()'}", function
            )
    fields = {name: hint for base in ours for name, hint in inspect.get_annotations(base).items()}
    yield from (f"{owner}: field {name} is {_type_text(hint)}" for name, hint in fields.items())
    if is_built and (issubclass(kind, Struct) or hasattr(kind, "model_fields")):
        given = inspect.signature(kind).parameters if issubclass(kind, Struct) else kind.model_fields
        for place, name in enumerate(fields, 1):
            if issubclass(kind, Struct):
                yield f"{owner}: position {place} is {name}"
            default = given[name].default
            is_required = default is inspect.Parameter.empty or repr(default) == "PydanticUndefined"
            yield f"{owner}{REQUIRES}{name}" if is_required else f"{owner}: field {name} = {default!r}"
    elif is_built:
        yield from (f"{owner}: field {name} = {members[name]!r}" for name in fields)


def function_facts(owner, function):
    yield owner
    hints = get_type_hints(function)
    parameters = [
        it for it in inspect.signature(function).parameters.values() if it.name not in ("self", "cls")
    ]
    for place, each in enumerate(parameters, 1):
        default = "" if each.default is each.empty else f" = {each.default!r}"
        yield f"{owner}: argument {each.name} is {_type_text(hints[each.name])}{default}"
        if each.kind is not each.KEYWORD_ONLY:
            yield f"{owner}: position {place} is {each.name}"
        if not default:
            yield f"{owner}{REQUIRES}{each.name}"
    yield f"{owner}: gives {_type_text(hints['return'])}"


def _mcp():
    for gateway in (tools.verbs, tools.ask, tools.run):
        yield from verb_facts(f"mcp tool {gateway.name}", gateway)
    default = {tool["name"] for tool in tools.listed_tools(everything=False, read_only=False, canon=False)}
    with TemporaryDirectory() as folder, served(Path(folder, "vault"), "--git", folder) as client:
        for name, tool in client.tools().items():
            kind = "read" if tool["annotations"]["readOnlyHint"] else "write"
            yield f"mcp lists the {kind} {name}" + ("" if name in default else " if there is a live source")
        yield from (f"mcp resource {each.uri}" for each in client.list_resources().resources)
        templates = client.list_resource_templates().resource_templates
        yield from (f"mcp resource {each.uri_template}" for each in templates)
        for prompt in client.list_prompts().prompts:
            yield (owner := f"mcp prompt {prompt.name}")
            for each in prompt.arguments or ():
                yield f"{owner}{REQUIRES if each.required else ': argument '}{each.name}"


def _web():
    for route in app._routes(None):
        yield from (f"web {method} {route.path or '/'}" for method in getattr(route, "methods", ["GET"]))
    yield from (f"web runs {name}" for name in app._VERBS)


if __name__ == "__main__":
    record(facts())
