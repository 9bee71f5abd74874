"""What the rules in force say of a path, whichever note is there."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from msgspec import Struct

from vaultkit.config import CONFIG_FILE, Access
from vaultkit.index.kinds import matcher
from vaultkit.notes.names import fold
from vaultkit.store import Store

STRICTNESS: dict[Access, int] = {"write": 0, "propose": 1, "read": 2, "hidden": 3}


class Rule(Struct, frozen=True):
    level: Access
    pattern: str | None = None  # None for the default, and for git's ignore rules

    def __str__(self) -> str:
        return f'"{self.pattern}" = "{self.level}"' if self.pattern else "git's ignore rules"


OPEN, IGNORED = Rule("write"), Rule("hidden")


class InForce(Struct, frozen=True):
    """All that access depends on besides the history. When it changes, every note is judged anew."""

    written: dict[str, Access] = {}  # [access] as the file has it
    intended: dict[str, Access] = {}  # as people last left it; the stricter of the two counts
    lost_ignores: dict[str, list[str]] = {}  # by file: the intended patterns, if the file lacks some
    lifted: dict[str, Access] = {}  # what people once set and have since removed
    git_ignores: str = ""  # changes with git's ignore rules, and is empty without any

    @property
    def restricts(self) -> bool:
        levels = {*self.written.values(), *self.intended.values()}
        return bool(levels - {"write"} or self.lost_ignores)


class Rules:
    def __init__(self, in_force: InForce, store: Store) -> None:
        self.in_force = in_force
        self._store = store
        self._by_path: dict[str, Rule] = {}

    def at(self, path: str) -> Rule:
        if path not in self._by_path:
            self.prepare([path])
        return self._by_path[path]

    def prepare(self, paths: Iterable[str]) -> None:
        """Asking git about many paths at once costs a fraction."""
        new = [path for path in paths if path not in self._by_path]
        ignored = self._store.matching_ignore_rules(new) if self.in_force.git_ignores else set()
        for path in new:
            if path in ignored or self.was_ignored(path):
                self._by_path[path] = IGNORED
            else:
                rules = (table.rule(path) for table in self._tables)
                self._by_path[path] = max(rules, key=lambda rule: STRICTNESS[rule.level])

    def opens(self, path: str, origin: str) -> bool:
        """Whether the rule at `path` is there to let agents in, and so frees a note that comes from `origin`.

        A rule that covers `origin` too names no place of its own. `read` and `propose` open only where they
        stand against a stricter rule; elsewhere they are meant to close.
        """
        rule, table = self.at(path), self._tables[0]
        if rule.pattern is None or rule in table.matching(origin):
            return False
        overruled = (STRICTNESS[other.level] > STRICTNESS[rule.level] for other in table.matching(path))
        return rule.level == "write" or any(overruled)

    def was_restricted(self, path: str) -> bool:
        """By a rule that has since been lifted."""
        return self._lifted.rule(path).level != "write"

    def was_ignored(self, path: str) -> bool:
        """By a pattern that its file has lost without a person's doing."""
        return any(
            path.startswith(folder) and matches(fold(path[len(folder) :]))
            for folder, matches in self._lost_ignores
        )

    @cached_property
    def _tables(self) -> list["AccessTable"]:
        written, intended = self.in_force.written, self.in_force.intended
        return [AccessTable(each) for each in ([written] if written == intended else [written, intended])]

    @cached_property
    def _lifted(self) -> "AccessTable":
        return AccessTable(self.in_force.lifted)

    @cached_property
    def _lost_ignores(self) -> list[tuple[str, Callable[[str], bool]]]:
        return [
            ("" if file == CONFIG_FILE else file.removesuffix(".gitignore"), matcher(*patterns))
            for file, patterns in self.in_force.lost_ignores.items()
        ]


class AccessTable:
    """An [access] table. The longest pattern wins, and among equals the stricter."""

    def __init__(self, levels: Mapping[str, Access]) -> None:
        ordered = sorted(levels, key=lambda pattern: (-len(pattern), -STRICTNESS[levels[pattern]]))
        self._rules = [(pattern_matcher(pattern), Rule(levels[pattern], pattern)) for pattern in ordered]

    def matching(self, path: str) -> list[Rule]:
        return [rule for matches, rule in self._rules if matches(fold(path))]

    def rule(self, path: str) -> Rule:
        return next(iter(self.matching(path)), OPEN)


def pattern_matcher(pattern: str) -> Callable[[str], bool]:
    """Alone, a pattern is no negation or comment: "!Inbox" is a folder's name. It takes folded paths."""
    return matcher(f"\\{pattern}" if pattern.startswith(("!", "#")) else pattern)


def literal_pattern(path: str) -> str:
    return re.sub(r"[\\*?\[\]]", r"\\\g<0>", path)
