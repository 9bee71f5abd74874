"""A domain that a reconciler covers has two sides: what is observed, and what `state_query` shows."""

from collections.abc import Collection

from msgspec import Struct

from vaultkit.canon.records import MISSING, Record, matches, value_of


class Sides(Struct, frozen=True):
    observed: list[Record]
    shown: list[Record]
    key: str
    always_observed: Collection[str]  # fields in which what was declared must never pass for a fact

    def judged(self, filter: Record, expect: Record) -> tuple[list[Record], dict[str, str]]:
        """The records that a claim is about, and the side on which each of its fields is judged."""
        asked = [*filter, *expect]
        seen = [record for record in self.observed if matches(record, filter)]
        only_shown = [field for field in asked if not self._is_observed(field) and _has(self.shown, field)]
        if any(side and not _has(side, self.key) for side in (self.shown, self.observed)):
            # Nothing pairs the two, so they may be different things, such as tasks and the sessions on them.
            is_state = any(field in self.always_observed for field in expect)
            if not self.shown or is_state or (seen and not only_shown):
                return seen, dict.fromkeys(expect, "observed")
            return [it for it in self.shown if matches(it, filter)], dict.fromkeys(expect, "shown")
        # A record that is not observed does not show that its subject exists.
        only_shown = [field for field in only_shown if field != self.key]
        sides = {field: "shown" if field in only_shown else "observed" for field in expect}
        return self._paired(filter) if only_shown else seen, sides

    def _paired(self, filter: Record) -> list[Record]:
        twins: dict[str, list[Record]] = {}
        for record in self.observed:
            twins.setdefault(str(value_of(record, self.key)), []).append(record)
        theirs = {*self.always_observed, *(field for record in self.observed for field in record)} - {
            self.key
        }
        of_state = {field: value for field, value in filter.items() if field in self.always_observed}
        return [
            {field: value for field, value in record.items() if field not in theirs} | twin
            for record in self.shown
            for twin in twins.get(str(value_of(record, self.key)), [{}])
            # What is not observed is still chosen by its other fields, or a claim about all would skip it.
            if matches(record | twin, filter) and matches(twin, of_state)
        ]

    def _is_observed(self, field: str) -> bool:
        return field in self.always_observed or _has(self.observed, field)


def _has(records: list[Record], field: str) -> bool:
    return any(value_of(record, field) is not MISSING for record in records)
