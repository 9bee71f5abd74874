"""What names are looked up in: a file, a list item, or a row that FLATTEN, GROUP BY or a lambda made."""

from collections.abc import Iterable

from vaultkit.notes.named_values import spelling_in
from vaultkit.notes.values import Value


class Scope:
    __slots__ = ()

    def get(self, name: str) -> Value:
        raise NotImplementedError

    def names(self) -> Iterable[str]:
        raise NotImplementedError


class Bound(Scope):
    """Some names, in front of those of another scope."""

    __slots__ = ("outer", "values")

    def __init__(self, outer: Scope | None, values: dict[str, Value]) -> None:
        self.outer, self.values = outer, values

    def get(self, name: str) -> Value:
        if name in self.values:
            return self.values[name]
        if self.outer is not None:
            return self.outer.get(name)
        return self.values.get(spelling_in(self.values, name) or "")

    def names(self) -> Iterable[str]:
        return dict.fromkeys([*(self.outer.names() if self.outer else ()), *self.values])

    def __str__(self) -> str:
        return str(self.outer or self.values.get("key", ""))


def innermost(scope: Scope) -> Scope:
    """The file, list item or group that a row was made from."""
    while isinstance(scope, Bound) and scope.outer is not None:
        scope = scope.outer
    return scope
