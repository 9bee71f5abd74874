"""The two gates that a note passes before it leaves: its initiatives' policy, and the secret guard."""

from shlex import quote

from vaultkit.core.transaction import Transaction
from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.index.read.conversations import CONVERSATION
from vaultkit.index.read.initiatives import initiatives_of, is_shareable
from vaultkit.index.read.node import Node
from vaultkit.notes.secrets import find_secrets


def why_private(view: View, node: Node) -> str | None:
    """None if the note is in team initiatives only."""
    if is_shareable(view, node):
        return None
    if node.type == CONVERSATION:
        return "it is a conversation"
    if private := _private_initiatives(view, node):
        return f"its initiative {private[0]} is private"
    return (
        "one of its initiatives is private" if initiatives_of(view, node) else "it is in no team initiative"
    )


def policy_of(view: View, initiative: str) -> str:
    hub = view.hub(initiative)
    return view.note(hub).share_policy if hub else "private"


def secret_in(name: str, data: bytes) -> str | None:
    """What looks like a secret in the name or the bytes, if anything does."""
    if found := find_secrets(data.decode(errors="replace")):
        return f"it holds what looks like a secret ({found[0].kind} on line {found[0].line})"
    if found := find_secrets(name):
        return f"its name looks like a secret ({found[0].kind})"
    return None


def require_shareable(view: View, node: Node) -> None:
    if not (reason := why_private(view, node)):
        return
    advice = "A note may leave only if it has an initiative and all its initiatives are team."
    if node.type == CONVERSATION:
        advice = "Write what the team should know in a note, and share that."
    elif private := _private_initiatives(view, node):
        commands = (f"`vaultkit policy team --initiative {quote(name)}`" for name in private)
        advice += f" To allow that, run {' and '.join(commands)}."
    elif not initiatives_of(view, node):
        advice += " Give it one with `attach`, then run `vaultkit policy team --initiative NAME`."
    raise VaultError("forbidden", f'"{node.name}" cannot be shared: {reason}. {advice}')


def require_no_secret(name: str, data: bytes) -> None:
    if reason := secret_in(name, data):
        what = "The note" if secret_in(name, b"") else name
        raise VaultError("secret", f"{what} cannot be shared: {reason}. Remove it first.")


def require_capture_may_be_shared(tx: Transaction, path: str) -> None:
    """Refuses a staged note that would not pass the gates, before anything is written."""
    with tx.pending() as pending:
        if node := pending.file(path):
            require_shareable(pending, node)
    require_no_secret(path, tx.read(path) or b"")


def _private_initiatives(view: View, node: Node) -> list[str]:
    return [name for name in initiatives_of(view, node) if policy_of(view, name) != "team"]
