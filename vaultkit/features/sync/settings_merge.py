"""Merges vaultkit.toml and .gitignore by meaning. What one side protects, the other's change cannot lift."""

import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import tomlkit

from vaultkit.config import Access, parse_config
from vaultkit.editing.toml_text import update_table
from vaultkit.errors import VaultError
from vaultkit.index.access import STRICTNESS, AccessTable, literal_pattern
from vaultkit.index.kinds import PathRules
from vaultkit.notes.merge import merge_lines

Table = dict[str, Any]
Rules = dict[str, Access]


def merge_patterns(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
    """Both sides' additions and removals. The last match decides, so new exceptions go before new rules."""
    kept = [line for line in ours if line in base and line in theirs]
    mine, other = ([line for line in side if line not in base] for side in (ours, theirs))
    if mine == other:
        return kept + mine

    def excepts(lines: list[str]) -> bool:
        return any(line.startswith("!") for line in lines)

    first, last = sorted((mine, other), key=excepts, reverse=True)
    added = [line for line in first if line not in last] + last
    return kept + (sorted(added, key=lambda line: not line.startswith("!")) if excepts(last) else added)


class SettingsMerge:
    """`text` is the merged file. `clashes` names the settings where this device's value had to stand."""

    def __init__(self, base: str, ours: str, theirs: str, paths: Collection[str]) -> None:
        """`paths` are the files of both sides."""
        self.clashes: list[str] = []
        try:
            before = _table(base)
        except VaultError:
            before = {}
        mine, other = _table(ours), _table(theirs)
        wanted = self._merged("", before, mine, other)
        access = _strictest(
            wanted.get("access", {}), [t.get("access", {}) for t in (before, mine, other)], paths
        )
        if "folders.templates" in self.clashes:
            # A template changes only with approval, and so it stays in the folder that lost.
            lost = other.get("folders", {}).get("templates", "").strip("/") or "templates"
            sides: list[Rules] = [{}, access, {f"{lost}/**": "propose"}]
            access = _strictest(sides[2] | access, sides, paths)
        if access:
            wanted["access"] = access
        self.text = _written(wanted, base, ours, theirs)

    def _merged(self, name: str, base: Any, ours: Any, theirs: Any) -> Any:
        """None stands for a setting that is not there."""
        if theirs in (base, ours):
            return ours
        if ours == base:
            return theirs
        if all(isinstance(each, dict | None) for each in (base, ours, theirs)):
            tables = [each or {} for each in (base, ours, theirs)]
            merged = {
                key: self._merged(f"{name}.{key}".lstrip("."), *(table.get(key) for table in tables))
                for key in tables[1] | tables[2]
            }
            return {key: value for key, value in merged.items() if value is not None}
        if name.startswith("access."):
            return _stricter(ours or "write", theirs or "write")
        if name == "ignore":
            return merge_patterns(base or [], ours or [], theirs or [])
        if name == "autocommit" and (ours is False or theirs is False):
            return False
        if name.startswith("obsidian."):
            return theirs  # only a copy: this device goes on reading its own files
        self.clashes.append(name)
        return theirs if ours is None and name != "folders.templates" else ours


def with_rules_for_copies(text: str, copies: Mapping[str, str], ignored: Collection[str]) -> str | None:
    """Settings that protect each copy as its original is; None if these do. `ignored` are git's."""
    table, rules, added = _table(text), PathRules(parse_config(text.encode())), {}
    access = AccessTable(table.get("access", {}))
    for copy, original in copies.items():
        is_private = original in ignored or rules.kind(original) == "ignored" != rules.kind(copy)
        level = "hidden" if is_private else access.rule(original).level
        if STRICTNESS[level] > STRICTNESS[access.rule(copy).level]:
            added[f"/{literal_pattern(copy)}"] = level
    return _written(table | {"access": table.get("access", {}) | added}, text, text, text) if added else None


def _table(text: str) -> Table:
    """Spelt as `parse_config` reads it, but without the defaults."""
    config = parse_config(text.encode())
    table = {key.lower(): value for key, value in tomllib.loads(text).items()}
    return table | {"access": dict(config.access)} if "access" in table else table


def _stricter(*levels: Access) -> Access:
    return max(levels, key=STRICTNESS.__getitem__)


def _strictest(merged: Rules, sides: Sequence[Rules], paths: Collection[str]) -> Rules:
    """Tightens each rule that, as the longest pattern, would open a path that the other side closed."""
    merged = dict(merged)
    patterns: Rules = {each: "hidden" for side in (merged, *sides) for each in side}
    table = AccessTable(patterns)
    # Each pattern also stands for the files that it is yet to match.
    samples = {re.sub(r"\*+|\?", "x", each.strip("/")) + end for each in patterns for end in ("", "/x.md")}
    overlaps = {
        frozenset(rule.pattern for rule in table.matching(path) if rule.pattern)
        for path in {*paths, *samples}
    }

    def deciding(rules: Rules, matching: frozenset[str]) -> str:
        return max(
            sorted(rules.keys() & matching), key=lambda each: (len(each), STRICTNESS[rules[each]]), default=""
        )

    settled = False
    while not settled:
        settled = True
        for matching in sorted(overlaps, key=sorted):
            base, ours, theirs = (side.get(deciding(side, matching), "write") for side in sides)
            wanted = theirs if ours == base else ours if theirs == base else _stricter(ours, theirs)
            pattern = deciding(merged, matching)
            if _stricter(level := merged.get(pattern, "write"), wanted) != level:
                source = deciding(sides[1] if ours == wanted else sides[2], matching)
                merged[max(pattern, source, key=len)], settled = wanted, False
    return merged


def _written(wanted: Table, base: str, ours: str, theirs: str) -> str:
    """The first text that has this meaning: with both sides' comments, with ours, or with none."""
    document = tomlkit.parse(ours)
    for key in list(document):
        if key != key.lower():
            document[key.lower()] = document.pop(key)
    update_table(document, document.unwrap(), wanted)
    for text in (merge_lines(base, ours, theirs).text, tomlkit.dumps(document)):
        try:
            if _table(text) == wanted:
                return text
        except VaultError:
            continue
    return tomlkit.dumps(wanted)
