"""Canon: verbs that read live systems, and tie notes to them."""

from collections.abc import Iterator
from typing import Annotated, Any

from msgspec.structs import asdict, replace

from vaultkit.canon import answers, checks
from vaultkit.canon.answers import Verdict
from vaultkit.canon.canon import Canon
from vaultkit.canon.code.file_checks import FileCheck, check_files, pin_files, renew
from vaultkit.canon.code.projects import Projects
from vaultkit.canon.digest import Digest, digest
from vaultkit.canon.reconciling import Finding, empty_declarations, reconcile
from vaultkit.canon.records import MISSING, pairs, shown, unknown_fields, value_of
from vaultkit.core.call import Call
from vaultkit.core.lookup import resolve
from vaultkit.declare.declaration import NoteName, verb
from vaultkit.errors import VaultError
from vaultkit.index.read.page import Page
from vaultkit.results import Checked, Listing, Written, counted

Filter = Annotated[dict[str, Any] | None, 'Fields that must be equal: {"name": "api"}']
Expect = Annotated[dict[str, Any], '{"state": "running"}']


class Row(dict[str, Any]):
    """A record as an item of a list."""

    def _cells(self) -> dict[str, str]:
        return {field: shown(value) for field, value in self.items()}

    def _text(self) -> str:
        return pairs(self) or "-"


class Reconciled(Listing[Finding], frozen=True, kw_only=True):
    unexpected: int
    paths: list[str] = []
    commit: str | None = None
    proposal: str | None = None

    def failed(self) -> bool:
        return self.unexpected > 0

    def _heading(self, shown: int) -> str:
        return f"drift: {super()._heading(shown)}" if self.total else "No drift."


class Grounded(Written, frozen=True, kw_only=True):
    grounded: str
    reason: str
    check: Checked

    def _lines(self) -> Iterator[str]:
        yield from super()._lines()
        mark = self.check.mark()
        yield mark if self.reason in mark else f"{mark}: {self.reason}"


@verb(reaches_out=True, cost="moderate", unlisted=("initiative",))
def state_onboard(canon: Canon) -> Digest:
    """What is so now in the live systems: drift, rules and each domain in brief."""
    return digest(canon)


@verb(reaches_out=True, unlisted=("initiative",))
def state_query(
    canon: Canon, page: Page, domain: str, filter: Filter = None, fields: list[str] | None = None
) -> Listing[Any]:
    """Read live records of one domain."""
    records = answers.query(canon, domain, filter)
    notices = unknown_fields(records or answers.query(canon, domain), [*(filter or ()), *(fields or ())])
    items = [
        Row({it: value for it in fields or record if (value := value_of(record, it)) is not MISSING})
        for record in page.cut(records)
    ]
    return Listing(items=items, total=len(records), offset=page.offset, notices=notices)


@verb(reaches_out=True, unlisted=("initiative",))
def state_verify(canon: Canon, domain: str, expect: Expect, filter: Filter = None) -> Verdict:
    """Check a claim against what is observed now. It holds if records match and all are as expected."""
    return answers.verify(canon, domain, expect, filter)


@verb(reaches_out=True, may_write=True, cost="moderate")
def state_reconcile(
    call: Call,
    canon: Canon,
    page: Page,
    domain: str | None = None,
    record: Annotated[bool, "Keep the drift as dated notes"] = False,
    expected: Annotated[list[str] | None, "Drift to let pass: subject or kind:subject"] = None,
    why: str = "",
) -> Reconciled:
    """List drift: where the live systems differ from what was declared."""
    if record:
        call.require_writer()
    found = reconcile(canon, domain, expected or ())
    if untrusted := [failure for failure in found.failures if failure.code == "untrusted"]:
        raise untrusted[0]
    if not found.compared and not found.failures:
        raise VaultError(
            "usage", "There is nothing to compare. Add a [canon.reconcile] table to vaultkit.toml."
        )
    unexpected = sum(not finding.expected for finding in found.findings)
    listing = replace(page.listing(found.findings), notices=empty_declarations(canon))
    result = Reconciled(**asdict(listing), unexpected=unexpected)
    if not record:
        return result
    from vaultkit.canon import recording

    if telling := [name for name in canon.names_hidden_notes if name in found.compared]:
        raise VaultError(
            "forbidden",
            f'Drift of the source "{telling[0]}" could name hidden notes, so it is not recorded. '
            "Give --domain, or set reconcile = false on that source.",
        )
    loaded = [] if found.failures or domain else list(canon.sources)
    with call.transaction() as tx:
        written = recording.record(tx, found, loaded)
    said = next(written._lines())
    if written.commit:
        said = f"Recorded in {counted(len(written.paths), 'file')}, commit {written.commit[:10]}."
    notices = (*result.notices, said, *written.notices)
    return replace(
        result, paths=written.paths, commit=written.commit, proposal=written.proposal, notices=notices
    )


@verb(writes=True, reaches_out=True)
def ground(
    call: Call,
    name: NoteName,
    domain: str | None = None,
    expect: Expect | None = None,
    filter: Filter = None,
    files: Annotated[list[str] | None, "The project's files, each path or path#text"] = None,
    if_hash: Annotated[str | None, "Refuse unless the note still has this hash"] = None,
    confirm: Annotated[bool, "The note is still true of its code as that is now"] = False,
) -> Grounded:
    """Tie a note to a live check or to code, or confirm it after its code changed. Reads then give a verdict.

    With only a name, runs the note's check again and waits for it.
    """
    if not domain and (expect or filter):
        raise VaultError("usage", "expect and filter need a domain.")
    changes = checks.claim_properties(domain, expect or {}, filter or {}) if domain else {}
    notices: list[str] = []
    with call.view() as view:
        node, projects = resolve(view, name), Projects(call, view)
        present, sidecar = view.note(node).properties, view.index.sidecar.home
        if files:
            changes |= pin_files(projects, files).properties()
        elif confirm:
            changes |= _confirmed(projects, checks.read_check(present), node.name, notices).properties()
        if not (check := checks.read_check({**present, **changes})):
            raise VaultError("usage", f"{node.name} has no check yet. Give a domain with expect, or files.")
        outcome = check_files(projects, check.files) if check.files else None
    if check.claim:
        # The source is read before the lock is taken: it may be slow.
        canon = Canon.for_call(call)
        of_claim = checks.check_claim(canon, check.claim)
        checks.LastVerdict(sidecar, canon, check.claim, agent=call.caller.agent).write(of_claim)
        outcome = checks.worst(of_claim, outcome)
    with call.transaction() as tx:
        if if_hash is not None:
            tx.expect(node.path, if_hash)
        tx.set_properties(node.path, changes)
        tx.notices += notices
        written = tx.commit(f"ground: {node.name}", node.path)
    outcome = checks.worst(outcome)
    return Grounded(**asdict(written), grounded=outcome.verdict, reason=outcome.reason, check=outcome)


def _confirmed(projects: Projects, check: checks.Check | None, name: str, notices: list[str]) -> FileCheck:
    if not check or not check.files:
        raise VaultError("usage", f"{name} is tied to no files, so there is nothing to confirm. Give files.")
    renewed, gone = renew(projects, check.files)
    if not renewed.pins:
        raise VaultError(
            "not_found",
            f"Its code is gone: {', '.join(gone)}. Give other files, or supersede or expire the note.",
        )
    if gone:
        notices.append(f"It is no longer tied to what is gone: {', '.join(gone)}.")
    return renewed
