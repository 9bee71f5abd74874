"""Dataview's expressions and the sources of its FROM, compiled."""

import re
from collections.abc import Callable
from datetime import UTC

from vaultkit.features.query.coercion import Mismatch, described
from vaultkit.features.query.dataview_functions import FUNCTIONS, date_of, shown
from vaultkit.features.query.evaluator import Compiler, Lambda, Tree, constant
from vaultkit.features.query.files import FilePage
from vaultkit.features.query.operators import calculate, member
from vaultkit.features.query.run import Expression, Run
from vaultkit.features.query.scopes import Scope
from vaultkit.notes.durations import read_duration
from vaultkit.notes.names import fold
from vaultkit.notes.tags import includes_tag
from vaultkit.notes.values import Link, Value, as_date, read_link

Source = Callable[[Run], set[FilePage]]


class DataviewCompiler(Compiler):
    functions = FUNCTIONS
    is_grouped = False

    def member(self, run: Run, value: Value, name: str) -> Value:
        if isinstance(value, list):
            return run.budget.charge([self.member(run, each, name) for each in value])
        return member(run, value, name)

    def unquoted(self, token: str) -> str:
        # Other backslashes stay, for regular expressions.
        return re.sub(r'\\(["\\])', r"\1", token[1:-1])

    def calculate(self, run: Run, sign: str, left: Value, right: Value) -> Value:
        return calculate(run, sign, left, right, shown)

    def order_of_unlike(self, run: Run, left: Value, right: Value) -> int | None:
        """In Dataview, null is less than any value."""
        if left is not None and right is not None:
            return None
        return (left is not None) - (right is not None)

    def uses_path(self, path: list[str]) -> None:
        if not self.is_grouped:
            if path[0] != "row":
                super().uses_path(path)
        elif len(path) == 1 and path[0].lower() not in ("this", "row", "true", "false", "null"):
            self._notices.append(f'After GROUP BY, "{path[0]}" is empty. Use key, or rows.{path[0]}.')

    def _name(self, tree: Tree, token: str) -> Expression:
        if token == "row" and token not in self.bound:
            return lambda scope, run: scope
        return super()._name(tree, token)

    def _compare(self, tree: Tree, left_tree: Tree, sign: str, right_tree: Tree) -> Expression:
        test = super()._compare(tree, left_tree, sign, right_tree)
        lesser_tree = left_tree if sign[0] == "<" else right_tree
        if sign[0] not in "<>" or lesser_tree.data != "name":
            return test
        name = str(lesser_tree.children[0])
        notice = (
            f"As in Dataview, a missing {name} is less than any value. Add `AND {name}` to leave those out."
        )

        def with_notice(scope: Scope, run: Run) -> Value:
            if (holds := test(scope, run)) and scope.get(name) is None:
                run.say(notice)
            return holds

        # A query that tests for the missing value itself needs no notice.
        guard = rf"(?i)\b(?:where|and)\s+{re.escape(name)}\s*(?:$|and\b|sort\b|group\b|limit\b|flatten\b|!=)"
        return test if re.search(guard, self.text) else with_notice

    def _negation(self, tree: Tree, inner_tree: Tree) -> Expression:
        if inner_tree.data == "link":
            return self._link(inner_tree, f"!{inner_tree.children[0]}")
        return super()._negation(tree, inner_tree)

    def _link(self, tree: Tree, token: str) -> Expression:
        if (link := read_link(token)) is None or not link.target:
            self.require_this(tree)
        if link is None:
            return lambda scope, run: run.this and Link(run.this.target, run.this.path)
        return lambda scope, run: run.link(str(token))

    def _date(self, tree: Tree, token: str) -> Expression:
        written = token.removeprefix("date(")[:-1].strip()
        if written[0].isdigit() and as_date(written, UTC) is None:
            raise self.error_at(tree, f"{written} is not a date.")
        return lambda scope, run: date_of(run, written)

    def _duration(self, tree: Tree, token: str) -> Expression:
        if (duration := read_duration(token.removeprefix("dur(")[:-1])) is None:
            raise self.error_at(tree, "expected a duration, such as dur(2 days 4 hours).")
        return constant(duration)

    def _function(self, tree: Tree, parameters: str, body: Tree) -> Expression:
        return self.function_of(re.findall(r"[\w-]+", parameters), body)

    def _call(self, tree: Tree, name: Tree, arguments: Tree) -> Expression:
        if name in self.bound and name not in FUNCTIONS:
            return self._applying(self._name(tree, name), arguments)
        return super()._call(tree, name, arguments)

    def _apply(self, tree: Tree, function: Tree, arguments: Tree) -> Expression:
        return self._applying(self.compile(function), arguments)

    def _applying(self, function: Expression, arguments: Tree) -> Expression:
        values = [self.compile(each) for each in arguments.children]

        def applied(scope: Scope, run: Run) -> Value:
            if not isinstance(called := function(scope, run), Lambda):
                raise Mismatch(f"{described(called)} is not a function")
            return called(*[value(scope, run) for value in values])

        return applied

    def source(self, tree: Tree) -> Source:
        if tree.data in ("both", "either"):
            left, right = map(self.source, tree.children)
            return lambda run: left(run) & right(run) if tree.data == "both" else left(run) | right(run)
        [inner] = tree.children
        if tree.data == "negation":
            excluded = self.source(inner)
            return lambda run: set(run.library.notes) - excluded(run)
        if tree.data == "tag":
            return lambda run: _tagged(run, inner)
        if tree.data == "folder":
            return lambda run: _in_folder(run, self.unquoted(inner))
        link = self._link(tree, inner)
        linked = _linking_to if tree.data == "incoming" else _linked_from
        return lambda run: linked(run, link(Scope(), run))


def _tagged(run: Run, tag: str) -> set[FilePage]:
    run.budget.seconds_left()
    found = {page for page in run.library.notes if page.record.tags and includes_tag(page.record.tags, tag)}
    if not found:
        run.say(f"No note has the tag {tag}. properties lists those that exist.")
    return found


def _in_folder(run: Run, folder: str) -> set[FilePage]:
    """A folder comes before a note of the same path."""
    run.budget.seconds_left()
    wanted, notes = fold(folder.strip("/")), run.library.notes
    prefix, files = f"{wanted}/" if wanted else "", (wanted, f"{wanted}.md")
    found = {page for page in notes if fold(page.record.node.path).startswith(prefix)}
    found = found or {page for page in notes if fold(page.record.node.path) in files}
    if not found:
        run.say(f'No note is in "{folder}". FROM takes the whole path of a folder or a note.')
    return found


def _linking_to(run: Run, link: Link) -> set[FilePage]:
    run.budget.seconds_left()
    return {page for page in run.library.notes if page.file.links_to(link)}


def _linked_from(run: Run, link: Link) -> set[FilePage]:
    if (page := run.library.page_of(link)) is None:
        run.say(f"{link} leads to no note.")
        return set()
    return set(filter(None, map(run.library.page_of, page.file.links)))
