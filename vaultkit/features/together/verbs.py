"""Several writes as one commit, or none."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated, Any

import msgspec
from msgspec.structs import asdict

from vaultkit.core.call import Call
from vaultkit.core.transaction import Transaction
from vaultkit.declare.arguments import checked_arguments, read_request
from vaultkit.declare.declaration import Trait, Verb, verb
from vaultkit.declare.dispatch import dispatch_once
from vaultkit.declare.registry import find_verb, triggered_by
from vaultkit.errors import VaultError
from vaultkit.features.together.steps import StepCall, Whole
from vaultkit.results import Written

MOST_WRITES = 200
Writes = Annotated[list[dict[str, Any]], 'In order, each {"verb": ..., "args": {...}}', Trait.FROM_STDIN]


class WrittenTogether(Written, frozen=True, kw_only=True):
    notes: list[str | None]  # for each write, the note that it was about, at the path that it had then

    def _lines(self) -> Iterator[str]:
        yield from super()._lines()
        yield from (f"{number}. {path}" for number, path in enumerate(self.notes, 1) if path)


@verb(destructive=True, cost="moderate")
def together(call: Call, tx: Transaction, writes: Writes) -> WrittenTogether:
    """Make several writes as one commit, or none: a batch to move, tag, link or edit many notes at once.

    Later writes see the earlier ones. It is reviewed and undone as one.
    """
    if not writes:
        raise VaultError("usage", 'writes is empty. Give a list of {"verb": ..., "args": {...}}.')
    if len(writes) > MOST_WRITES:
        raise VaultError("limit", f"{len(writes)} writes are over the limit of {MOST_WRITES}. Send fewer.")
    planned = []
    for number, write in enumerate(writes, 1):
        with _naming(number, write):
            planned.append(_planned(write))
    whole, notes, index = Whole(tx), list[str | None](), tx.view.index
    context = StepCall(**asdict(call), whole=whole)
    index.complete_past()  # It cannot be read while files are only supposed.
    with ExitStack() as staged:
        for number, (wanted, args) in enumerate(planned, 1):
            if whole.last_staged:
                staged.enter_context(index.supposing(whole.last_staged))
            with _naming(number, writes[number - 1]):
                result = dispatch_once(context, wanted, args)
            notes.append(result.path if isinstance(result, Written) else None)
            tx.notices += [f"{number}: {notice}" for notice in result.notices]
    tx.why = "\n".join(filter(None, dict.fromkeys([tx.why, *(args.get("why") for _, args in planned)])))
    written = tx.commit(_subject(whole.subjects), needs_approval=whole.needs_approval)
    return WrittenTogether(**asdict(written), notes=notes)


def _planned(write: dict[str, Any]) -> tuple[Verb, dict[str, Any]]:
    asked = read_request(msgspec.json.encode(write), "It")
    wanted = find_verb(asked.verb)
    if not wanted.writes:
        raise VaultError("usage", f"{wanted.name} only reads. Call it before or after.")
    if Transaction not in wanted.needs or wanted.for_people or wanted.group in ("Review", "Together"):
        raise VaultError("usage", f"{wanted.name} needs a commit of its own. Call it alone.")
    values = checked_arguments(wanted, asked.args or {})
    if any(triggered_by(values)) or values.get("cloud"):
        raise VaultError("usage", "What reaches a cloud cannot be taken back. Share in a call of its own.")
    return wanted, values


@contextmanager
def _naming(number: int, write: dict[str, Any]) -> Iterator[None]:
    try:
        yield
    except VaultError as error:
        which = f"Write {number} ({str(write.get('verb', 'no verb'))[:50]})"
        raise VaultError(error.code, f"{which} failed, so none was made. {error.message}") from error


def _subject(subjects: list[str]) -> str:
    if len(subjects) == 1:
        return subjects[0]
    counts = Counter(subject.partition(":")[0] for subject in subjects)
    return "together: " + ", ".join(f"{count} {name}" for name, count in counts.items())
