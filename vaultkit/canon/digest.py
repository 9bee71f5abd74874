"""The digest: the state of every live source in few tokens, with a count of what it leaves out."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from vaultkit.canon.canon import Canon
from vaultkit.canon.reconciling import Finding, empty_declarations, is_live_drift, reconcile
from vaultkit.canon.records import MISSING, Record, one_line, pairs, shown, value_of
from vaultkit.canon.settings import Policy
from vaultkit.canon.source import Source, SourceFailure
from vaultkit.results import Report

_MOST_DRIFT = 20
_LONGEST_CELL = 100
_MOST_TALLIED = 6  # a field with more values than this says little as a tally


class Domain(Struct, frozen=True):
    name: str
    total: int | None  # None if it was skipped, and so never read
    records: list[dict[str, Any]] = []
    left_out: int = 0
    tallies: dict[str, dict[str, int]] = {}  # over all records, when some are left out

    def _lines(self, most: int) -> Iterator[str]:
        records, total = self.records[:most], self.total or 0
        fields = list(dict.fromkeys(field for record in records for field in record))
        left_out = total - len(records)
        size = f"{len(records)} of {total}, {left_out} left out" if left_out else total
        yield f"{self.name} ({size}): {' '.join(map(shown, fields))}".removesuffix(": ")
        for record in records:
            yield " ".join(_cell(record[field]) if field in record else "-" for field in fields)
        for field, counts in self.tallies.items():
            yield f"all by {field}: " + ", ".join(f"{count} {value}" for value, count in counts.items())


class Digest(Report, frozen=True, kw_only=True):
    system: str | None = None
    problems: list[str]  # sources that could not be read
    drift: list[Finding]
    drift_total: int | None  # None where nothing is reconciled
    rules: list[str]
    last_decision: Any = None
    domains: list[Domain]

    def failed(self) -> bool:
        return bool(self.problems)

    def _lines(self, most: int = 2**31) -> Iterator[str]:
        if self.system:
            yield self.system
        yield from (f"UNREAD: {problem}" for problem in self.problems)
        if self.drift_total is not None:
            more = self.drift_total - len(self.drift)
            heading = f"drift ({self.drift_total}{f', {more} left out' if more else ''})"
            yield f"{heading}:" if self.drift else heading
            yield from (finding._text() for finding in self.drift)
        if self.rules:
            yield "rules:"
            yield from self.rules
        if self.last_decision:
            yield _decision_line(self.last_decision)
        for domain in self.domains:
            if domain.total is not None:
                yield from domain._lines(most)
        if skipped := [domain.name for domain in self.domains if domain.total is None]:
            yield f"skipped: {', '.join(skipped)}"

    def _fitted(self, size: int) -> str:
        """Shortens every domain, so that the last ones are not lost to the first."""
        most = max((len(domain.records) for domain in self.domains), default=0)
        while len((text := "\n".join(self._lines(most))).encode()) > size:
            if not most:
                return super()._fitted(size)
            most = most * 3 // 4
        return text


def digest(canon: Canon) -> Digest:
    catalog, failures = canon.catalog()
    found = reconcile(canon)
    domains, rules, about = list[Domain](), list[str](), dict[str, Any]()
    for name, (source, domain) in catalog.items():
        try:
            policy = _policy(canon, source, domain)
            if is_live_drift(canon, domain):
                continue
            if policy.skip:
                domains.append(Domain(name, None))
                continue
            records = source.query(domain)
        except SourceFailure as failure:
            failures.append(failure)
            continue
        if domain == "status":
            records = [record for record in records if str(record.get("path")) not in source.installed]
        if domain == "rules":
            kept = _kept(records, policy)
            rules += map(_sentence, kept)
            if len(kept) < len(records):
                rules.append(f"({len(records) - len(kept)} left out)")
            continue
        if domain == "meta" and len(records) == 1:
            rest = dict(records[0])
            about |= {key: rest.pop(key) for key in ("system", "last_decision") if key in rest.keys() - about}
            if not (records := [rest] if rest else []):
                continue
        domains.append(_domain(name, records, policy))
    problems = list(dict.fromkeys(failure.message for failure in failures + found.failures))
    drift = sorted(found.findings[len(found.failures) :], key=lambda finding: finding.expected)
    return Digest(
        system=one_line(about["system"]) if about.get("system") else None,
        problems=problems,
        drift=drift[:_MOST_DRIFT],
        drift_total=len(drift) if found.compared or drift else None,
        rules=rules,
        last_decision=about.get("last_decision"),
        domains=domains,
        notices=empty_declarations(canon),
    )


def rules_of(canon: Canon) -> list[str]:
    """The sentences of the sources, then the rules that reconciling enforces."""
    catalog, failures = canon.catalog()
    rules = [f"UNREAD: {failure}" for failure in failures]
    for source, domain in catalog.values():
        if domain == "rules":
            rules += map(_sentence, source.query(domain))
    for name, comparison in canon.settings.comparisons.items():
        rules += (f"{name}: {' and '.join(it.among)} have the same {it.field}." for it in comparison.same)
    return rules


def last_decision_of(canon: Canon) -> list[str]:
    catalog, failures = canon.catalog()
    for source, domain in catalog.values():
        try:
            for record in source.query(domain) if domain == "meta" and not source.declaration.git else ():
                if decision := record.get("last_decision"):
                    return [_decision_line(decision)]
        except SourceFailure as failure:
            failures.append(failure)
    return [f"UNREAD: {failure}" for failure in failures]


def schema_of(canon: Canon) -> list[str]:
    catalog, failures = canon.catalog()
    lines = []
    for name, (source, domain) in catalog.items():
        try:
            lines.append(f"{name}: {pairs(source.schema(domain))}")
        except SourceFailure as failure:
            failures.append(failure)
    return lines + list(dict.fromkeys(f"UNREAD: {failure}" for failure in failures))


def _policy(canon: Canon, source: Source, domain: str) -> Policy:
    ours = canon.settings.digest
    if chosen := ours.get(f"{source.name}.{domain}") or ours.get(domain):
        return chosen
    if source.declaration.git and domain == "status" and source.declaration.reconcile:
        return Policy(skip=True)  # Its records are the drift.
    if source.declaration.git and domain == "log":
        return Policy(fields=("date", "subject"), max=5)
    return (source.opened().policy.get(domain) if source.declaration.instance else None) or Policy()


def _kept(records: list[Record], policy: Policy) -> list[Record]:
    if policy.last is False:
        return records[: policy.max]
    return records[max(len(records) - (policy.max if policy.last is True else policy.last), 0) :]


def _domain(name: str, records: list[Record], policy: Policy) -> Domain:
    if (fields := policy.fields) is not None:
        records = [
            {field: value for field in fields if (value := value_of(record, field)) is not MISSING}
            for record in records
        ]
    kept, tallies = _kept(records, policy), {}
    for field in records[0] if len(kept) < len(records) else ():
        counts = Counter(_cell(record.get(field, MISSING)) for record in records)
        if len(counts) <= min(_MOST_TALLIED, len(records) // 2):
            tallies[field] = dict(counts.most_common())
    return Domain(name, len(records), kept, len(records) - len(kept), tallies)


def _decision_line(decision: Any) -> str:
    parts = decision.values() if isinstance(decision, dict) else [decision]
    return f"last decision: {' '.join(map(one_line, parts))}"


def _sentence(rule: Record) -> str:
    return " ".join(map(one_line, rule.values()))


def _cell(value: Any) -> str:
    text = shown(value)
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"
