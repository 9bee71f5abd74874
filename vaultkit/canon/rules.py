"""Reconciling without code: two domains, and the rules of a [canon.reconcile] table."""

from collections.abc import Iterator

from vaultkit.canon.canon import Canon
from vaultkit.canon.extension import Drift, Reconciler
from vaultkit.canon.records import MISSING, Record, agrees, shown, value_of
from vaultkit.canon.settings import Comparison
from vaultkit.canon.source import SourceFailure
from vaultkit.errors import VaultError


def compare_domains(canon: Canon, name: str, comparison: Comparison) -> list[Drift]:
    try:
        return _Tabled(canon, comparison).diff()
    except SourceFailure:
        raise
    except (VaultError, ValueError) as error:
        # The source may have lost a list or a field, and that must not pass for "no drift".
        raise SourceFailure("format", f"canon.reconcile.{name} cannot run: {error}") from error


class _Tabled(Reconciler):
    def __init__(self, canon: Canon, table: Comparison) -> None:
        self._canon, self._table = canon, table
        self.key, self.status_field = table.key, table.status_field
        self.active_values, self.compare = table.active_values, table.compare
        self.rules = (self._broken_rules,)

    def declared(self) -> list[Record]:
        source, domain = self._canon.locate(self._table.declared)
        return source.query(domain)

    def observe(self) -> list[Record]:
        source, domain = self._canon.locate(self._table.observed)
        return source.query(domain)

    def _broken_rules(self, declared: list[Record], observed: list[Record]) -> list[Drift]:
        self._require_fields(declared, observed)
        actual = self._by_key(observed, "observed", [])
        known = actual.keys() | self._by_key(declared, "declared", []).keys()
        return [*self._unequal(actual, known), *self._unmet(declared, actual)]

    def _require_fields(self, declared: list[Record], observed: list[Record]) -> None:
        """A misspelt field would make a comparison that cannot fail."""
        table, usual = self._table, Comparison("")
        named = [(field, declared) for field in table.compare or ()]
        if table.depends_on != usual.depends_on:
            named.append((table.depends_on, declared))
        if table.status_field != usual.status_field:
            named.append((table.status_field, declared + observed))
        for field, records in named:
            if declared and all(value_of(record, field) is MISSING for record in records):
                raise ValueError(f'no record of {table.declared} has the field "{field}".')

    def _unequal(self, actual: dict[str, Record], known: set[str]) -> Iterator[Drift]:
        for rule in self._table.same:
            subject = f"{rule.field} of {', '.join(rule.among)}"
            if strangers := [name for name in rule.among if name not in known]:
                yield Drift("rule_violation", subject, f"{strangers[0]} is neither declared nor observed")
                continue
            values = {name: value_of(actual[name], rule.field) for name in rule.among if name in actual}
            first = next(iter(values.values()), None)
            if any(value is MISSING or not agrees(value, first) for value in values.values()):
                evidence = {name: None if value is MISSING else value for name, value in values.items()}
                detail = "must match, but are " + ", ".join(map(shown, values.values()))
                yield Drift("rule_violation", subject, detail, evidence)

    def _unmet(self, declared: list[Record], actual: dict[str, Record]) -> Iterator[Drift]:
        for record in declared:
            name, needs = str(value_of(record, self.key)), value_of(record, self._table.depends_on)
            if needs in (MISSING, None, "") or name not in actual or not self._is_active(actual[name]):
                continue
            for needed in map(str, needs if isinstance(needs, list) else [needs]):
                found = actual.get(needed)
                if found is None or not self._is_active(found):
                    state = "not observed" if found is None else shown(value_of(found, self.status_field))
                    evidence = {"observed": found}
                    yield Drift("rule_violation", f"{name} needs {needed}", f"{needed} is {state}", evidence)
