"""`@verb`: a plain typed function becomes an MCP tool, a command, a Python method and a reference entry.
`@command` declares what only the command line and `Vault.run` offer.

Leading parameters name what the function needs; the dispatcher supplies them. Each need brings
arguments of its own, so no verb declares `when`, `limit` or `why` itself.
"""

from collections.abc import Callable
from enum import Enum, auto
from functools import cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints, overload

from msgspec import Struct

from vaultkit.core.call import Call
from vaultkit.core.transaction import Transaction
from vaultkit.core.view import View
from vaultkit.editing.capture import Capture
from vaultkit.index.read.page import Page
from vaultkit.results import Result


class Trait(Enum):
    """What an argument's `Annotated` may say beside its help text."""

    NAMES_NOTE = auto()
    FROM_STDIN = auto()
    FALSE_OMITS = auto()  # `false` counts as leaving the argument out


class Also(Struct, frozen=True):
    """Another name for an argument, in its `Annotated`."""

    name: str


NoteName = Annotated[str, "Name, path, alias or id", Trait.NAMES_NOTE]
Text = Annotated[str, "Markdown", Trait.FROM_STDIN]
Time = Annotated[str, "A date, date-time, or 3d for 3 days ago"]
Layer = Literal["core", "hot", "warm", "cold", "frozen"]
Hash = Annotated[str | None, "Refuse unless the note still has this hash"]
Consent = Annotated[bool, "Go ahead without asking"]


class Parameter(Struct, frozen=True):
    name: str  # as callers spell it: `from`, not `from_`
    type: Any  # str, int, float, bool, a Literal, list[str] or dict[str, Any]
    help: str = ""
    required: bool = False
    default: Any = None
    common: bool = False  # brought by a need, not declared by the function
    names_note: bool = False
    from_stdin: bool = False
    false_omits: bool = False
    aliases: tuple[str, ...] = ()
    python_name: str = ""


def _common(name: str, kind: Any, help: str = "") -> Parameter:
    return Parameter(name, kind, help, common=True, python_name=name)


INITIATIVE = _common("initiative", str, "Project scope; * for all")
WHY = _common("why", str, "Reason, kept in history")
IF_HASH = _common("if_hash", str, get_args(Hash)[1])
BROUGHT_BY: dict[type, tuple[Parameter, ...]] = {
    View: (
        _common("when", str, "As known at: date, 2h, commit"),
        _common("valid_at", str, "As true at: date, or any"),
    ),
    Page: (_common("limit", int), _common("offset", int)),
    Capture: (
        _common("layer", Layer, "core keeps it in awake for good; with initiative *, in every project"),
        _common("tier", Literal["operational", "archival"]),
        _common("tags", list[str]),
        _common("valid_from", str, "True from this date"),
        _common("valid_to", str, "True until this date"),
        _common("visibility", Literal["local", "shared"]),
        _common("files", list[str], "Code it is about: path or path#text"),
    ),
    Transaction: (),
    Call: (),
}


class Verb(Struct, eq=False, dict=True):
    """A declared function. Any class with a `for_call(call)` class method is a need too."""

    function: Callable[..., Result]
    aliases: tuple[str, ...] = ()
    everyday: bool = False  # listed to an MCP client by default
    unlisted: tuple[str, ...] = ()  # arguments that the default list of tools leaves out, though they work
    for_people: bool = False
    writes: bool = False  # implied if it needs a Transaction
    may_write: bool = False  # a read that one of its arguments turns into a write
    destructive: bool = False
    reaches_out: bool = False  # talks to a live system or a remote
    any_initiative: bool = False  # an unknown initiative is no error
    counts_outside: bool = False  # its result says what the initiative left out
    cost: Literal["cheap", "moderate", "costly"] = "cheap"

    def __post_init__(self) -> None:
        self.writes = self.writes or Transaction in self.needs

    @property
    def name(self) -> str:
        return self.function.__name__.removesuffix("_")

    @property
    def spelling(self) -> str:
        """Its name as it is typed."""
        return self.name

    @property
    def group(self) -> str:
        """Its heading in the help and the reference: the name of its folder."""
        return self.function.__module__.replace(".features.", ".").split(".")[1].capitalize()

    @cached_property
    def description(self) -> str:
        paragraphs = (self.function.__doc__ or "").strip().split("\n\n")
        return "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)

    @property
    def summary(self) -> str:
        return self.description.partition("\n\n")[0]

    @cached_property
    def needs(self) -> tuple[type, ...]:
        return tuple(hint for hint in self._hints.values() if hint in BROUGHT_BY or hasattr(hint, "for_call"))

    @property
    def returns(self) -> Any:
        return self._hints["return"]

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """Its own, required ones first, then the common ones."""
        code, defaults = self.function.__code__, self.function.__defaults__ or ()
        names = code.co_varnames[len(self.needs) : code.co_argcount]
        default_of = dict(zip(names[len(names) - len(defaults) :], defaults, strict=True))
        own = [_parameter(name, self._hints[name], default_of) for name in names]
        common = [parameter for need in self.needs for parameter in BROUGHT_BY.get(need, ())]
        if Transaction in self.needs and any(parameter.names_note for parameter in own):
            common.append(IF_HASH)
        common += [INITIATIVE, WHY] if self.writes else [INITIATIVE]
        by_name: dict[str, Parameter] = {}
        for parameter in own + common:
            by_name.setdefault(parameter.name, parameter)
        return by_name

    @cached_property
    def _hints(self) -> dict[str, Any]:
        return get_type_hints(self.function, include_extras=True)


class Command(Verb):
    """No MCP tool and no method of Vault. An underscore in its name is typed as a space."""

    lasting: bool = False  # runs until it is stopped, and writes its own output
    first_step: int | None = None  # its place under "Start here" in the help
    defaults_to_here: bool = False  # the current folder stands in for the default vault
    quiet: bool = False  # does not say that the default vault is being used

    @property
    def spelling(self) -> str:
        return self.name.replace("_", " ")

    @property
    def group(self) -> str:
        return "Commands that are not verbs"


@overload
def verb(function: Callable[..., Result], /) -> Verb: ...
@overload
def verb(**options: Any) -> Callable[[Callable[..., Result]], Verb]: ...
def verb(function: Callable[..., Result] | None = None, /, **options: Any) -> Any:
    """Declares a verb; the options are those of `Verb`."""
    return Verb(function) if function else lambda function: Verb(function, **options)


def command(**options: Any) -> Callable[[Callable[..., Result]], Command]:
    """Declares a command; the options are those of `Command` and of `Verb`."""
    return lambda function: Command(function, **options)


def _parameter(python_name: str, hint: Any, default_of: dict[str, Any]) -> Parameter:
    labels: list[str | Trait | Also] = []
    while (origin := get_origin(hint)) in (Annotated, Union, UnionType):
        arguments = [argument for argument in get_args(hint) if argument is not NoneType]
        hint = arguments[0]
        if origin is Annotated:
            labels += arguments[1:]
    helps = [label for label in labels if isinstance(label, str)]
    return Parameter(
        name=python_name.removesuffix("_"),
        type=hint,
        help=helps[-1] if helps else "",
        required=python_name not in default_of,
        default=default_of.get(python_name),
        names_note=Trait.NAMES_NOTE in labels,
        from_stdin=Trait.FROM_STDIN in labels,
        false_omits=Trait.FALSE_OMITS in labels,
        aliases=tuple(label.name for label in labels if isinstance(label, Also)),
        python_name=python_name,
    )
