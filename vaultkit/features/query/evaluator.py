"""Turns an expression of either language into a function of a row. Nothing is handed to Python's `eval`."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from inspect import CO_VARARGS
from typing import Any

from vaultkit.errors import VaultError
from vaultkit.features.query.coercion import Mismatch, described
from vaultkit.features.query.files import FILE_FIELDS
from vaultkit.features.query.grammars import error_in_text
from vaultkit.features.query.limits import CELLS_PER_ROW, Budget, over_limit
from vaultkit.features.query.operators import calculate
from vaultkit.features.query.run import Expression, Run
from vaultkit.features.query.scopes import Bound, Scope
from vaultkit.index.read.property_names import is_known_property, unknown_property_notices
from vaultkit.notes.comparisons import compare, equal
from vaultkit.notes.values import Value, as_text, is_number, is_truthy
from vaultkit.results import counted

Tree = Any  # lark's, whose children are trees, tokens or None
Function = Callable[..., Value]  # takes the Run, then its arguments

DEEPEST_EXPRESSION = 150
_WORDS = {"true": True, "false": False, "null": None}
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_WRITTEN_DAY = re.compile(r"""date\(\s*["']?(\d{4}-\d\d-\d\d)["']?\s*\)""")


class Compiler:
    """The method `_x` compiles the grammar's rule `x`. Each language's subclass adds its own rules."""

    functions: Mapping[str, Function]

    def __init__(self, *, has_this: bool) -> None:
        self.text = ""  # of the trees that it is given
        self.bound: set[str] = set()  # names that are no properties
        self._has_this = has_this
        self._depth = 0
        self._budget = Budget(0)
        self._properties: dict[str, None] = {}
        self._notices: list[str] = []

    # Where the languages differ

    def member(self, run: Run, value: Value, name: str) -> Value:
        raise NotImplementedError

    def unquoted(self, token: str) -> str:
        raise NotImplementedError

    def calculate(self, run: Run, sign: str, left: Value, right: Value) -> Value:
        return calculate(run, sign, left, right, as_text)

    def order_of_unlike(self, run: Run, left: Value, right: Value) -> int | None:
        return None

    # Compiling

    def compile(self, tree: Tree) -> Expression:
        if self._depth >= DEEPEST_EXPRESSION:
            raise over_limit(f"The query nests over {DEEPEST_EXPRESSION} deep")
        self._budget.seconds_left()
        self._depth += 1
        try:
            self._collect_path(tree)
            compiled: Expression = getattr(self, f"_{tree.data}")(tree, *tree.children)
            return compiled
        finally:
            self._depth -= 1

    def source_of(self, tree: Tree) -> str:
        return self.text[tree.meta.start_pos : tree.meta.end_pos]

    def error_at(self, tree: Tree, cause: str) -> VaultError:
        return error_in_text(self.text, (tree.meta if hasattr(tree, "meta") else tree).start_pos, cause)

    @contextmanager
    def binding(self, names: Iterable[str]) -> Iterator[None]:
        outer, self.bound = self.bound, self.bound | set(names)
        try:
            yield
        finally:
            self.bound = outer

    def uses_property(self, name: str) -> None:
        self._properties[name] = None

    def uses_file_field(self, name: str) -> None:
        if name not in FILE_FIELDS:
            self._notices.append(f'A file has no field "{name}" here.{did_you_mean(name, FILE_FIELDS)}')

    def report_unknown_names(self, run: Run) -> None:
        def is_missing(path: str) -> bool:
            # `due.year` and `author.born` reach into a date and a link, not into a nested property.
            outer, dot, _ = path.rpartition(".")
            return not dot or any(isinstance(self._at(page, outer), dict) for page in run.library.notes)

        unknown = [path for path in self._properties if not is_known_property(run.view, path)]
        for notice in (*unknown_property_notices(run.view, filter(is_missing, unknown[:10])), *self._notices):
            run.say(notice)

    def _at(self, value: Value, path: str) -> Value:
        for name in path.split("."):
            value = value.get(name) if isinstance(value, dict | Scope) else None
        return value

    def _collect_path(self, tree: Tree) -> None:
        names: list[str] = []
        while tree.data == "member":
            names.insert(0, str(tree.children[1]))
            tree = tree.children[0]
        if tree.data == "name" and tree.children[0] not in self.bound:
            self.uses_path([str(tree.children[0]), *names])

    def uses_path(self, path: list[str]) -> None:
        """Records a path such as `wellbeing.mood`, so that one that no note has can be reported."""
        if path[0] == "file":
            if len(path) == 2:
                self.uses_file_field(path[1])
        elif path[0] != "this" and path[0].lower() not in _WORDS:
            self.uses_property(".".join(path))

    def function_named(
        self, token: Tree, functions: Mapping[str, Function], count: int, given: int = 1
    ) -> Function:
        """The function of that name, if it takes `count` arguments after the `given` ones."""
        if (function := functions.get(token)) is None:
            raise self.error_at(token, f'there is no function "{token}".{did_you_mean(token, functions)}')
        code = (inner := getattr(function, "__wrapped__", function)).__code__
        most = code.co_argcount - given
        least = most - len(inner.__defaults__ or ())
        if count < least or (count > most and not code.co_flags & CO_VARARGS):
            takes = counted(most, "argument") if least == most else f"{least} to {most} arguments"
            takes = f"at least {counted(least, 'argument')}" if code.co_flags & CO_VARARGS else takes
            raise self.error_at(token, f"{token}() takes {takes}, not {count}.")
        return function

    def calling(self, name: str, function: Function, arguments: list[Expression]) -> Expression:
        def call(scope: Scope, run: Run) -> Value:
            values = [argument(scope, run) for argument in arguments]
            try:
                return run.budget.charge(function(run, *values))
            except Mismatch as error:
                raise Mismatch(f"in {name}(), {error}") from error

        return call

    def function_of(self, parameters: list[str], body_tree: Tree) -> Expression:
        with self.binding(parameters):
            body = self.compile(body_tree)

        def function(scope: Scope, run: Run) -> Value:
            run.budget.spend(CELLS_PER_ROW)
            return Lambda(parameters, body, scope, run)

        return function

    # The rules that both grammars have

    def _number(self, tree: Tree, token: str) -> Expression:
        if len(token) > 100:
            raise self.error_at(tree, "this number is too long.")
        return constant(int(token) if token.isdigit() and len(token) < 16 else float(token))

    def _string(self, tree: Tree, token: str) -> Expression:
        return constant(self.unquoted(token))

    def _name(self, tree: Tree, token: str) -> Expression:
        name = str(token)
        if name not in self.bound and name.lower() in _WORDS:
            return constant(_WORDS[name.lower()])
        if name == "this":
            self.require_this(tree)
            return lambda scope, run: run.this
        return lambda scope, run: scope.get(name)

    def require_this(self, tree: Tree) -> None:
        if not self._has_this:
            raise self.error_at(
                tree, "this means the note that the query stands in. Name it in the argument `this`."
            )

    def _list(self, tree: Tree, arguments: Tree) -> Expression:
        items = [self.compile(each) for each in arguments.children]
        return lambda scope, run: run.budget.charge([item(scope, run) for item in items])

    def _object(self, tree: Tree, *pairs: Tree) -> Expression:
        entries = {
            self.unquoted(name) if name.type == "STRING" else str(name): self.compile(value)
            for name, value in (pair.children for pair in pairs)
        }
        return lambda scope, run: run.budget.charge(
            {name: each(scope, run) for name, each in entries.items()}
        )

    def _member(self, tree: Tree, owner_tree: Tree, token: str) -> Expression:
        owner, name, member = self.compile(owner_tree), str(token), self.member
        return lambda scope, run: member(run, owner(scope, run), name)

    def _index(self, tree: Tree, owner_tree: Tree, key_tree: Tree) -> Expression:
        owner, key = self.compile(owner_tree), self.compile(key_tree)

        def index(scope: Scope, run: Run) -> Value:
            value, wanted = owner(scope, run), key(scope, run)
            if is_number(wanted) and isinstance(value, list | str):
                return value[int(wanted)] if 0 <= wanted < len(value) else None
            return None if wanted is None else self.member(run, value, as_text(wanted))

        return index

    def _call(self, tree: Tree, name: str, arguments: Tree) -> Expression:
        function = self.function_named(name, self.functions, len(arguments.children))
        return self.calling(name, function, [self.compile(each) for each in arguments.children])

    def _negation(self, tree: Tree, inner_tree: Tree) -> Expression:
        inner = self.compile(inner_tree)
        return lambda scope, run: not is_truthy(inner(scope, run))

    def _negative(self, tree: Tree, sign: str, inner_tree: Tree) -> Expression:
        inner = self.compile(inner_tree)

        def negative(scope: Scope, run: Run) -> Value:
            if isinstance(value := inner(scope, run), str):
                raise Mismatch(f"{described(value)} is not a number")
            return self.calculate(run, "*", value, -1)

        return negative

    def _both(self, tree: Tree, *sides: Tree) -> Expression:
        left, right = map(self.compile, sides)
        return lambda scope, run: is_truthy(left(scope, run)) and is_truthy(right(scope, run))

    def _either(self, tree: Tree, *sides: Tree) -> Expression:
        left, right = map(self.compile, sides)
        return lambda scope, run: is_truthy(left(scope, run)) or is_truthy(right(scope, run))

    def _calculate(self, tree: Tree, left_tree: Tree, token: str, right_tree: Tree) -> Expression:
        left, right, sign = self.compile(left_tree), self.compile(right_tree), str(token)
        return lambda scope, run: self.calculate(run, sign, left(scope, run), right(scope, run))

    def _compare(self, tree: Tree, left_tree: Tree, sign: str, right_tree: Tree) -> Expression:
        left, right = self._compared(left_tree), self._compared(right_tree)
        if sign[0] == "=":
            return lambda scope, run: equal(left(scope, run), right(scope, run), run.zone)
        if sign[0] == "!":
            return lambda scope, run: not equal(left(scope, run), right(scope, run), run.zone)
        holds = _ORDERS[sign]

        def ordered(scope: Scope, run: Run) -> bool:
            one, other = left(scope, run), right(scope, run)
            if (order := compare(one, other, run.zone)) is None:
                order = self.order_of_unlike(run, one, other)
            return order is not None and holds(order, 0)

        return ordered

    def _compared(self, tree: Tree) -> Expression:
        """A day that is written out stands for all of it, as it does in `find` and in search."""
        compiled = self.compile(tree)
        day = tree.data in ("call", "date") and _WRITTEN_DAY.fullmatch(self.source_of(tree))
        return constant(day[1]) if day else compiled


class Lambda:
    __slots__ = ("_body", "_parameters", "_run", "_scope")

    def __init__(self, parameters: list[str], body: Expression, scope: Scope, run: Run) -> None:
        self._parameters, self._body, self._scope, self._run = parameters, body, scope, run

    def __call__(self, *values: Value) -> Value:
        self._run.budget.seconds_left()
        return self._body(Bound(self._scope, dict(zip(self._parameters, values, strict=False))), self._run)

    def __str__(self) -> str:
        return "<function>"


def constant(value: Value) -> Expression:
    return lambda scope, run: value


def did_you_mean(name: str, names: Iterable[str]) -> str:
    from rapidfuzz import fuzz, process

    found = process.extractOne(
        str(name), list(names), scorer=fuzz.ratio, processor=str.lower, score_cutoff=60
    )
    return f' Did you mean "{found[0]}"?' if found else ""
