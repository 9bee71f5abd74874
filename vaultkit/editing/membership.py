"""Stages a note's joining or leaving an initiative."""

from vaultkit.core.transaction import Transaction
from vaultkit.index.scope import initiative_key
from vaultkit.notes.links import whole_link
from vaultkit.notes.resolution import name_key


def written_list(tx: Transaction, path: str, name: str) -> list[object]:
    """A list property as the note spells it. A lone value is a list of one."""
    held = next((value for key, value in tx.note(path).properties.items() if key.lower() == name), None)
    return held if isinstance(held, list) else [] if held in (None, "") else [held]


def replace_initiative(tx: Transaction, path: str, old: str, new: str | None) -> None:
    """Where the note names the initiative `old`, it names the new one instead, or none."""

    def is_old(value: object) -> bool:
        while isinstance(value, list) and len(value) == 1:  # YAML reads a bare [[Name]] as a nested list.
            value = value[0]
        mention = whole_link(str(value))
        return name_key(mention.link.target if mention else str(value)) == initiative_key(old)

    held = written_list(tx, path, "initiatives")
    wanted = [each for each in (new if is_old(value) else value for value in held) if each is not None]
    if wanted != held:
        tx.set_properties(path, {"initiatives": wanted or None})
