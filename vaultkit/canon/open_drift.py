"""The drift that there is now, set beside the notes that record drift."""

from msgspec import Struct

from vaultkit.canon.canon import Canon
from vaultkit.canon.reconciling import Finding, reconcile
from vaultkit.canon.recording import identity_in, identity_of
from vaultkit.core.call import Call
from vaultkit.errors import VaultError
from vaultkit.index.read.where import one_of


class OpenDrift(Struct, frozen=True):
    state: str  # found, fixed (only its note is left) or unknown
    kind: str
    domain: str
    subject: str
    detail: str
    evidence: object = None
    path: str | None = None  # of the note that records it
    since: str | None = None


def open_drift(call: Call) -> tuple[list[OpenDrift], list[str]]:
    """All that is not expected, and the domains that could be compared. A failure is an entry too."""
    try:
        found = reconcile(Canon(call))
        findings, compared = found.findings, found.compared
        failures = findings[: len(found.failures)]
    except VaultError as error:
        failures = [Finding(kind="stale", domain="canon", subject="canon", detail=error.message)]
        findings, compared = failures, set()
    recorded: dict[tuple[str, ...], OpenDrift] = {}
    with call.view() as view:
        for node in view.but(initiative=None).notes(one_of("type", "drift")):
            properties = view.note(node).properties
            is_ours = "drift_subject" in properties and not node.is_pulled
            kind, domain, subject = identity = (
                identity_in(properties) if is_ours else ("", node.path, node.name)
            )
            has_cleared = is_ours and (domain in compared or (kind == "stale" and not failures))
            recorded[identity] = OpenDrift(
                "fixed" if has_cleared else "unknown",
                kind,
                domain if is_ours else "",
                subject,
                str(properties.get("drift_detail") or ""),
                path=node.path,
                since=view.time(node.valid_from),
            )
    entries = []
    for each in findings:
        note = recorded.get(identity_of(each))
        path, since = (note.path, note.since) if note else (None, None)
        state = "unknown" if each in failures else "found"
        if not each.expected:
            entries.append(
                OpenDrift(
                    state, each.kind, each.domain, each.subject, each.detail, each.evidence, path, since
                )
            )
    live = set(map(identity_of, findings))
    return [*entries, *(each for identity, each in recorded.items() if identity not in live)], sorted(
        compared
    )
