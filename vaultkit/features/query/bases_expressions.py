"""The filters and formulas of a base, compiled."""

import re
from collections.abc import Mapping
from datetime import datetime

from vaultkit.errors import VaultError
from vaultkit.features.query.bases_functions import FUNCTIONS, ITEM_NAMES, METHODS, METHODS_OF_NULL
from vaultkit.features.query.evaluator import Compiler, Tree, constant, did_you_mean
from vaultkit.features.query.files import File
from vaultkit.features.query.grammars import BASES, parse
from vaultkit.features.query.operators import member
from vaultkit.features.query.patterns import Pattern
from vaultkit.features.query.run import Expression, Run
from vaultkit.features.query.scopes import Scope, innermost
from vaultkit.notes.durations import UNITS, Duration
from vaultkit.notes.values import Value, as_date, as_text, is_number, is_truthy

_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r"}


class BasesCompiler(Compiler):
    functions = FUNCTIONS

    def __init__(self, formulas: Mapping[str, object], *, has_this: bool) -> None:
        super().__init__(has_this=has_this)
        self._formulas = formulas
        self._compiled: dict[str, Expression | None] = {}  # None while it is being compiled

    def expression(self, written: object, place: str) -> Expression:
        if not (text := as_text(written)).strip():
            return constant(None)
        outer, self.text = self.text, text
        try:
            return self.compile(parse(text, BASES, "expression"))
        except VaultError as error:
            is_placed = error.message.startswith("In ")
            raise VaultError(error.code, error.message if is_placed else f"In {place}. {error}") from error
        finally:
            self.text = outer

    def column(self, name: str) -> Expression:
        """A property as a view names it: `price`, `note.price`, `file.name` or `formula.total`."""
        kind, _, rest = name.partition(".")
        if kind == "formula":
            return self.formula(rest)
        if kind == "file" and rest:
            self.uses_file_field(rest)
            return lambda scope, run: self.member(run, scope.get("file"), rest)
        own = name.removeprefix("note.")
        return lambda scope, run: scope.get(own)

    def formula(self, name: str) -> Expression:
        if name not in self._formulas:
            raise VaultError(
                "usage", f'The base has no formula "{name}".{did_you_mean(name, self._formulas)}'
            )
        if name not in self._compiled:
            self._compiled[name] = None
            outer, self.bound = self.bound, set()
            self._compiled[name] = self.expression(self._formulas[name], f'the formula "{name}"')
            self.bound = outer
        if (compiled := self._compiled[name]) is None:
            raise VaultError("limit", f'The formula "{name}" depends on itself. Break the circle.')

        def value(scope: Scope, run: Run) -> Value:
            if name not in run.formula_values:
                run.budget.spend(1)
                run.formula_values[name] = compiled(innermost(scope), run)
            return run.formula_values[name]

        return value

    def member(self, run: Run, value: Value, name: str) -> Value:
        if isinstance(value, File) and name == "tags":
            return value.tags
        if name == "length" and isinstance(value, str | list):
            return len(value)
        if is_number(value) and name in UNITS:
            # The difference of two dates is a number of milliseconds.
            return value / (UNITS["years"] / 12 if name == "months" else UNITS[name])
        return member(run, value, name)

    def unquoted(self, token: str) -> str:
        return _ESCAPE.sub(
            lambda it: chr(int(it[1], 16)) if it[1] else _ESCAPED.get(it[2], it[2]), token[1:-1]
        )

    def calculate(self, run: Run, sign: str, left: Value, right: Value) -> Value:
        if sign == "-" and (one := as_date(left, run.zone)) and (other := as_date(right, run.zone)):
            return round((one.timestamp() - other.timestamp()) * 1000)
        if isinstance(right, Duration) and is_number(left) and sign != "*":
            right = right.total
        if sign == "+" and isinstance(left, str) and not isinstance(right, datetime):
            right = as_text(right)
        return super().calculate(run, sign, left, right)

    def uses_path(self, path: list[str]) -> None:
        if path[0] == "note":
            if path[1:]:
                self.uses_property(".".join(path[1:]))
        elif path[0] != "formula":
            super().uses_path(path)

    def _name(self, tree: Tree, token: str) -> Expression:
        if token == "note":
            return lambda scope, run: innermost(scope)
        return super()._name(tree, token)

    def _member(self, tree: Tree, owner_tree: Tree, token: str) -> Expression:
        if self.source_of(owner_tree) == "formula":
            return self.formula(str(token))
        return super()._member(tree, owner_tree, token)

    def _index(self, tree: Tree, owner_tree: Tree, key_tree: Tree) -> Expression:
        owner = self.source_of(owner_tree)
        if key_tree.data == "string" and owner in ("formula", "note"):
            name = self.unquoted(key_tree.children[0])
            if owner == "formula":
                return self.formula(name)
            self.uses_property(name)
        return super()._index(tree, owner_tree, key_tree)

    def _pattern(self, tree: Tree, token: str) -> Expression:
        source, _, flags = token[1:].rpartition("/")
        return constant(Pattern(source, flags))

    def _call(self, tree: Tree, name: str, arguments: Tree) -> Expression:
        if name != "if":
            return super()._call(tree, name, arguments)
        if len(arguments.children) not in (2, 3):
            raise self.error_at(name, f"if() takes 2 or 3 arguments, not {len(arguments.children)}.")
        test, then, otherwise, *_ = *map(self.compile, arguments.children), constant(None)
        return lambda scope, run: (then if is_truthy(test(scope, run)) else otherwise)(scope, run)

    def _method(self, tree: Tree, owner_tree: Tree, name: str, arguments: Tree) -> Expression:
        trees = arguments.children
        method, owner = self.function_named(name, METHODS, len(trees), given=2), self.compile(owner_tree)
        if name == "hasProperty" and trees[0].data == "string":
            self.uses_property(self.unquoted(trees[0].children[0]))
        first = [self.function_of(ITEM_NAMES[name], trees[0])] if name in ITEM_NAMES else []
        takes_null = name in METHODS_OF_NULL

        def applied(run: Run, value: Value, *others: Value) -> Value:
            return method(run, value, *others) if takes_null or value is not None else None

        return self.calling(name, applied, [owner, *first, *map(self.compile, trees[len(first) :])])
