"""Queries and verdicts: the records of a domain, and whether a claim about them holds."""

import time
from collections.abc import Iterator
from typing import Any

import msgspec

from vaultkit.canon.canon import Canon
from vaultkit.canon.reconciling import is_live_drift, reconcile
from vaultkit.canon.records import MISSING, Record, agrees, matches, pairs, shown, unknown_fields, value_of
from vaultkit.canon.sides import Sides
from vaultkit.canon.source import Source, SourceFailure
from vaultkit.errors import VaultError
from vaultkit.notes.times import format_time
from vaultkit.results import Report, counted

_MOST_SHOWN = 20


class Verdict(Report, frozen=True, kw_only=True):
    holds: bool
    actual: list[dict[str, Any]] = []  # the matching records, those that disagree first
    mismatches: list[dict[str, Any]] = []  # each {subject, field, expected, actual}, and maybe missing
    evidence: dict[str, Any]
    error: str | None = None  # why the source could not be read

    def failed(self) -> bool:
        return not self.holds

    def _reason(self) -> str:
        if self.error:
            return self.error
        if not (matched := self.evidence["matched"]):
            return f"no record of {self.evidence['domain']} matches {pairs(self.evidence['filter'])}".strip()
        reasons = list(_in_words(self.mismatches))
        if reasons and (more := self.evidence["disagreeing"] - len(self.actual)) > 0:
            reasons.append(f"{counted(more, 'more record')} too")
        return "; ".join(reasons) or f"for {counted(matched, 'record')}"

    def _lines(self) -> Iterator[str]:
        yield f"{'HOLDS' if self.holds else 'DOES NOT HOLD:'} {self._reason()}"
        yield from map(pairs, self.actual[:3])
        if unobserved := [it for it, side in self.evidence.get("judged_on", {}).items() if side == "shown"]:
            yield f"{', '.join(unobserved)}: not observed, so judged on the record that state_query shows"
        if not self.error:
            written = f", written {self.evidence['updated_at']}" if "updated_at" in self.evidence else ""
            yield f"read just now from {self.evidence['source']}{written}"


def _in_words(mismatches: list[dict[str, Any]]) -> Iterator[str]:
    lacking: dict[str, list[str]] = {}
    for each in mismatches:
        if each.get("missing"):
            lacking.setdefault(each["field"], []).append(each["subject"])
        else:
            actual, expected = shown(each["actual"]), shown(each["expected"])
            yield f"{each['subject']} has {each['field']}={actual}, not {expected}"
    for field, (first, *others) in lacking.items():
        yield f"{first} {f'and {len(others)} more have' if others else 'has'} no field {field}"


def query(canon: Canon, domain: str, filter: Record | None = None) -> list[Record]:
    if is_live_drift(canon, domain):
        return _drift(canon, filter)
    source, name = canon.locate(domain)
    return source.query(name, filter)


def verify(canon: Canon, domain: str, expect: Record, filter: Record | None = None) -> Verdict:
    """Raises for a caller's mistake and for a source that is not trusted; any other failure is a verdict."""
    if not expect and not filter:
        raise VaultError("usage", 'Say what to expect, as in {"state": "running"}.')
    evidence: dict[str, Any] = {"domain": domain, "filter": filter or {}}
    try:
        records, key = _judged(canon, domain, filter or {}, expect, evidence)
        with_fields = records or _judged(canon, domain, {}, (filter or {}) | expect, {})[0]
    except SourceFailure as failure:
        if failure.code == "untrusted":
            raise
        return Verdict(holds=False, evidence=evidence | {"error": failure.message}, error=failure.message)
    wrong = [record for record in records if not matches(record, expect)]
    mismatches = [
        {
            "subject": shown(record.get(key, next(iter(record.values()), None))),
            "field": field,
            "expected": wanted,
            **({"actual": None, "missing": True} if actual is MISSING else {"actual": actual}),
        }
        for record in wrong[:_MOST_SHOWN]
        for field, wanted in expect.items()
        if not agrees(actual := value_of(record, field), wanted)
    ]
    read_at = format_time(time.time(), canon.zone)
    return Verdict(
        holds=bool(records) and not wrong,
        actual=sorted(records, key=lambda record: matches(record, expect))[:_MOST_SHOWN],
        mismatches=mismatches,
        evidence=evidence | {"matched": len(records), "disagreeing": len(wrong), "read_at": read_at},
        notices=unknown_fields(with_fields, [*(filter or ()), *expect]),
    )


def _drift(canon: Canon, filter: Record | None) -> list[Record]:
    found = reconcile(canon)
    if found.failures:
        raise found.failures[0]
    return [record for record in msgspec.to_builtins(found.findings) if matches(record, filter)]


def _judged(
    canon: Canon, domain: str, filter: Record, expect: Record, evidence: dict[str, Any]
) -> tuple[list[Record], str]:
    """The records that a claim is about, as observed wherever they are, and the field that names one."""
    if is_live_drift(canon, domain):
        evidence["source"] = "the reconcilers"
        return _drift(canon, filter), "subject"
    key, sides = "name", None
    for name, table in canon.settings.comparisons.items():
        if _same_domain(canon, domain, table.declared):
            shown, observed = query(canon, domain), query(canon, table.observed)
            # With nothing observed, any field could be one that would be.
            fields = table.compare or () if observed else [field for record in shown for field in record]
            sides = Sides(observed, shown, table.key, {table.status_field, *fields} - {table.key})
        if sides or domain in (name, table.observed):
            domain, key = table.observed, table.key
            break
    source, name = _locate_observed(canon, domain)
    evidence |= {"source": source.name, "domain": domain}
    if (updated := source.opened().updated) is not None:
        evidence["updated_at"] = format_time(updated, canon.zone)
    if not (sides := sides or _sides_in_instance(source, name)):
        return source.query(name, filter or None), key
    records, evidence["judged_on"] = sides.judged(filter, expect)
    return records, sides.key


def _sides_in_instance(source: Source, domain: str) -> Sides | None:
    for place, reconciler in enumerate(source.opened().reconcilers if source.declaration.instance else ()):
        if reconciler.domain == domain:
            observed = source.observe(place)
            fields = {reconciler.status_field, *(reconciler.compare or ())}
            if not observed:
                fields.update(field for record in source.declared(place) for field in record)
            shown = source.query(domain) if domain in source.domains() else []
            return Sides(observed, shown, reconciler.key, fields - {reconciler.key})
    return None


def _same_domain(canon: Canon, one: str, other: str) -> bool:
    """Whether two names mean one domain. Either may be spelled `source.domain`."""
    if one.rpartition(".")[2] != other.rpartition(".")[2]:
        return False
    return one == other or canon.locate(one) == canon.locate(other)


def _locate_observed(canon: Canon, domain: str) -> tuple[Source, str]:
    """A reconciler may observe a domain that its provider does not list."""
    try:
        return canon.locate(domain)
    except VaultError as error:
        for source in canon.sources.values() if error.code == "not_found" else ():
            if source.declaration.instance and any(it.domain == domain for it in source.opened().reconcilers):
                return source, domain
        raise
