"""What a capture says of an earlier note that it seems to update."""

import msgspec

from vaultkit.core.transaction import Transaction
from vaultkit.features.search import MEANT_TO_REPEAT, repeated_by
from vaultkit.index.read.node import holds, name_of
from vaultkit.notes.repeats import content


def supersede_hints(tx: Transaction, path: str, body: str) -> list[str]:
    """The note is written by now, so `supersede` would write it twice: the call is `resolve`."""
    view, note = tx.view, tx.note(path)
    if note.type in MEANT_TO_REPEAT or not holds(None, note.valid_to, view.moment):
        return []
    new = content(name_of(path), note.properties, body)
    for old in repeated_by(view, new, path, note.initiatives)[:1]:
        call = msgspec.json.encode({"verb": "resolve", "args": {"question": old.path, "by": path}}).decode()
        return [f'If this updates "{view.handle(old)}", use supersede next time, and now run {call}']
    return []
