"""The two ways in which a feature takes part in the calls of other features' verbs."""

from collections.abc import Callable

from msgspec import Struct

from vaultkit.core.call import Call
from vaultkit.core.transaction import Transaction
from vaultkit.core.view import Grounding
from vaultkit.results import Written


class Trigger(Struct, frozen=True):
    function: Callable[[Call, Written], Written]
    argument: str
    value: str
    precondition: Callable[[Transaction, str], None]


def trigger(
    argument: str, value: str, *, precondition: Callable[[Transaction, str], None]
) -> Callable[[Callable[[Call, Written], Written]], Trigger]:
    """The function runs after any write that was given `argument=value`, and its result is the reply.

    `precondition` gets the staged write and its note's path, and may refuse it before the commit.
    """
    return lambda function: Trigger(function, argument, value, precondition)


class Grounder(Struct, frozen=True):
    function: Callable[[Call], Grounding]


def grounder(function: Callable[[Call], Grounding]) -> Grounder:
    """For each call, the function returns the Grounding that runs the live checks of its notes."""
    return Grounder(function)
