"""What an instance module builds on: StateProvider, Reconciler and Drift."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from vaultkit.canon.records import MISSING, Record, agrees, shown, value_of


class Drift(Struct, frozen=True):
    """One way in which what is observed differs from what was declared.

    The usual kinds are declared_but_missing, orphan, mismatch, duplicate_key, rule_violation and stale.
    """

    kind: str
    subject: str
    detail: str = ""
    evidence: Any = {}

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


class StateProvider(ABC):
    """Reads a live system as domains of records. It never writes."""

    @abstractmethod
    def list_domains(self) -> list[str]: ...

    @abstractmethod
    def query(self, domain: str, filter: Record | None = None) -> list[Record]:
        """The records that equal `filter` on every key. Returning more is harmless."""

    def schema(self, domain: str) -> dict[str, Any]:
        """The domain's fields, each with its type."""
        types: dict[str, Any] = {}
        for record in self.query(domain):
            for field, value in record.items():
                if types.get(field, "null") == "null":
                    types[field] = "null" if value is None else type(value).__name__
        return types


class Reconciler(ABC):
    """Compares what should be with what is. A record without a status counts as active."""

    domain: str = "services"
    key: str = "name"
    status_field: str = "state"
    active_values: Collection[Any] = ("active", "running")
    compare: Sequence[str] | None = ()  # fields that must be as declared; None is all that both sides have
    rules: Sequence[Callable[[list[Record], list[Record]], list[Drift]]] = ()

    @abstractmethod
    def declared(self) -> list[Record]: ...

    @abstractmethod
    def observe(self) -> list[Record]: ...

    def diff(self) -> list[Drift]:
        declared, observed = list(self.declared()), list(self.observe())
        drift: list[Drift] = []
        should = self._by_key(declared, "declared", drift)
        does = self._by_key(observed, "observed", drift)
        for subject, record in should.items():
            drift += self._differences(subject, record, does.get(subject))
        drift += (
            Drift("orphan", subject, "observed, but not declared", {"observed": record})
            for subject, record in does.items()
            if subject not in should and self._is_active(record)
        )
        return drift + [each for rule in self.rules for each in rule(declared, observed) or ()]

    def _is_active(self, record: Record | None) -> bool:
        if record is None:
            return False
        status = value_of(record, self.status_field)
        return status is MISSING or any(
            agrees(status, each) or str(status).lower() == str(each).lower() for each in self.active_values
        )

    def _by_key(self, records: list[Record], side: str, drift: list[Drift]) -> dict[str, Record]:
        groups: dict[str, list[Record]] = {}
        for record in records:
            if (subject := value_of(record, self.key)) in (MISSING, None):
                raise ValueError(f'a record of the {side} side has no "{self.key}", the reconciler\'s key')
            groups.setdefault(str(subject), []).append(record)
        drift += (
            Drift("duplicate_key", subject, f"{side} {len(twins)} times", {side: twins})
            for subject, twins in groups.items()
            if len(twins) > 1
        )
        return {subject: max(twins, key=self._is_active) for subject, twins in groups.items()}

    def _differences(self, subject: str, declared: Record, observed: Record | None) -> Iterator[Drift]:
        if observed is None:
            if self._is_active(declared):
                yield Drift(
                    "declared_but_missing", subject, "declared, but not observed", {"declared": declared}
                )
            return
        shared = [field for field in declared if observed.get(field) is not None]
        fields = shared if self.compare is None else self.compare
        differing = {
            field: (wanted, actual)
            for field in fields
            if field not in (self.key, self.status_field)
            and (wanted := value_of(declared, field)) not in (MISSING, None)
            and not agrees(actual := value_of(observed, field), wanted)
        }
        if self._is_active(declared) != self._is_active(observed):
            wanted, actual = (value_of(side, self.status_field) for side in (declared, observed))
            statuses = ("active" if wanted is MISSING else wanted, "active" if actual is MISSING else actual)
            differing = {self.status_field: statuses} | differing
        if differing:
            detail = "; ".join(
                f"{field} is {shown(actual)}, declared {shown(wanted)}"
                for field, (wanted, actual) in differing.items()
            )
            is_down = self._is_active(declared) and not self._is_active(observed)
            kind = "declared_but_missing" if is_down else "mismatch"
            yield Drift(kind, subject, detail, {"declared": declared, "observed": observed})
