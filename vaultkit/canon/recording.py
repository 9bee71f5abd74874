"""Drift as history: one note for each, valid from when it was first seen until it clears."""

import json
from collections.abc import Collection, Mapping

from vaultkit.canon.reconciling import Finding, Reconciliation
from vaultkit.core.transaction import Transaction
from vaultkit.editing.capture import Capture
from vaultkit.editing.linking import link_to
from vaultkit.editing.new_notes import create_note
from vaultkit.editing.superseding import end_fact
from vaultkit.index.read.where import has_term, one_of
from vaultkit.notes.resolution import name_key
from vaultkit.notes.secrets import find_secrets
from vaultkit.results import Written

_IDENTITY = ("drift_kind", "drift_domain", "drift_subject")
_WITHHELD = "(withheld, since it looks like a secret)"
_LONGEST_EVIDENCE = 4000


def record(tx: Transaction, found: Reconciliation, loaded: Collection[str]) -> Written:
    """Drift stays open in a domain that could not be compared. `loaded` are sources known to work."""
    view = tx.view.but(initiative=None)
    current: dict[tuple[str, ...], list[Finding]] = {}
    for finding in found.findings:
        current.setdefault(identity_of(finding), []).append(finding)
    unrecorded, changed, cleared = dict(current), 0, 0
    for node in view.notes(one_of("type", "drift") & has_term("property", "drift_subject")):
        properties = view.note(node).properties
        kind, domain, _ = identity = identity_in(properties)
        if node.is_pulled:
            continue
        if identity in current:
            unrecorded.pop(identity, None)
            if properties.get("drift_detail") != (detail := _detail(current[identity])):
                tx.set_properties(node.path, {"drift_detail": detail})
                changed += 1
        elif domain in found.compared or (kind == "stale" and domain in loaded):
            end_fact(tx, node, "now")
            cleared += 1
    for identity, findings in unrecorded.items():
        _create(tx, identity, findings)
    counts = {"new": len(unrecorded), "changed": changed, "cleared": cleared}
    summary = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    return tx.commit(f"state_reconcile: drift {summary}")


def identity_of(finding: Finding) -> tuple[str, ...]:
    return finding.kind, finding.domain, _safe(finding.subject)


def identity_in(properties: Mapping[str, object]) -> tuple[str, ...]:
    """That of the drift which a note records."""
    return tuple(str(properties.get(name)) for name in _IDENTITY)


def _create(tx: Transaction, identity: tuple[str, ...], findings: list[Finding]) -> None:
    kind, _, subject = identity
    detail = _detail(findings)
    evidence = _safe(json.dumps(findings[0].evidence, indent=2, ensure_ascii=False))[:_LONGEST_EVIDENCE]
    # In a code block, a live system's text cannot become a link, a tag or an edge.
    body = f"When first seen:\n\n```text\nDetail: {detail}\nEvidence: {evidence}\n```\n"
    path = create_note(
        tx,
        f"Drift in {subject[:80]} ({kind.replace('_', ' ')})",
        body,
        Capture(valid_from="now"),
        type="drift",
        properties={**dict(zip(_IDENTITY, identity, strict=True)), "drift_detail": detail},
        automatic=True,
    )
    namesakes = tx.view.named(name_key(f"{subject}.md"))
    if len(namesakes) == 1:
        tx.set_properties(path, {"refers_to": link_to(tx, next(iter(namesakes)), path)})


def _detail(findings: list[Finding]) -> str:
    return _safe("; ".join(sorted(finding.detail for finding in findings)))[:_LONGEST_EVIDENCE]


def _safe(text: str) -> str:
    """Git never forgets, and nobody has read this text before it is committed."""
    return _WITHHELD if find_secrets(text) else text
