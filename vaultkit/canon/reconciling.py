"""Runs every reconciler, those of vaultkit.toml and those that sources bring, against the live sources."""

from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

from msgspec import Struct

from vaultkit.canon.canon import Canon
from vaultkit.canon.extension import Drift
from vaultkit.canon.providers import Opened
from vaultkit.canon.records import one_line, plain
from vaultkit.canon.rules import compare_domains
from vaultkit.canon.source import Source, SourceFailure
from vaultkit.errors import VaultError
from vaultkit.results import Item


class Finding(Item, frozen=True, kw_only=True):
    kind: str
    domain: str
    subject: str
    detail: str
    evidence: Any = {}
    expected: bool = False

    def _cells(self) -> dict[str, str]:
        kind = f"{self.kind} (expected)" if self.expected else self.kind
        return {"kind": kind, "domain": self.domain, "subject": self.subject, "detail": self.detail}

    def _text(self) -> str:
        text = f"{self.kind} {self.domain}/{self.subject}: {self.detail}"
        return f"{text} (expected)" if self.expected else text


class Reconciliation(Struct, frozen=True):
    findings: list[Finding]
    compared: set[str]  # domains that were compared in full, so that drift missing from them has cleared
    failures: list[SourceFailure]  # each is among the findings too, as stale


def reconcile(canon: Canon, domain: str | None = None, expected: Sequence[str] = ()) -> Reconciliation:
    runs = list(_runs(canon, domain))
    chosen = [(name, run) for name, run in runs if domain in (None, name)]
    if domain is not None and not chosen:
        # A source that cannot be loaded may be the one that has it.
        chosen = [(name, run) for name, run in runs if isinstance(run, SourceFailure)]
        if not chosen:
            names = ", ".join(dict.fromkeys(name for name, _ in _runs(canon, None))) or "none"
            raise VaultError("not_found", f'No reconciler covers "{domain[:100]}". There are: {names}.')
    patterns = (*canon.settings.expected, *expected)
    findings, failed = list[Finding](), list[tuple[str, SourceFailure]]()
    for name, run in chosen:
        try:
            if isinstance(run, SourceFailure):
                raise run
            findings += [_finding(name, drift, patterns) for drift in run()]
        except SourceFailure as failure:
            failed.append((name, failure))
    stale = [Finding(kind="stale", domain=name, subject=name, detail=why.message) for name, why in failed]
    compared = {name for name, _ in chosen} - {name for name, _ in failed}
    return Reconciliation(stale + findings, compared, [why for _, why in failed])


def empty_declarations(canon: Canon) -> tuple[str, ...]:
    """Notices that explain why everything is an orphan."""
    return tuple(
        f'The source "{name}" is empty: no valid note has the type "{each.declaration.notes}"'
        + (f" in {each.declaration.folder}." if each.declaration.folder else ".")
        for name, each in canon.sources.items()
        if each.declaration.notes and not each.query(name)
    )


def is_live_drift(canon: Canon, domain: str) -> bool:
    """Whether the reconcilers compute this `drift` domain. A stored list would outlive the repair."""
    return domain == "drift" and any(_runs(canon, None))


def _runs(
    canon: Canon, domain: str | None
) -> Iterator[tuple[str, Callable[[], list[Drift]] | SourceFailure]]:
    for name, comparison in canon.settings.comparisons.items():
        yield name, partial(compare_domains, canon, name, comparison)
    for source in canon.sources.values():
        if source.declaration.git and source.declaration.reconcile:
            yield source.name, partial(_diff, source, 0)
        elif source.declaration.instance:
            try:
                reconcilers = source.opened().reconcilers
            except SourceFailure as failure:
                if domain not in canon.settings.comparisons:
                    yield source.name, failure
                continue
            for place, reconciler in enumerate(reconcilers):
                yield str(reconciler.domain), partial(_diff, source, place)


def _diff(source: Source, place: int) -> list[Drift]:
    def work(opened: Opened) -> list[Drift]:
        found = opened.reconcilers[place].diff()
        return [Drift(str(it.kind), str(it.subject), str(it.detail), plain(it.evidence)) for it in found]

    return [drift for drift in source.ask(("diff", place), work) if drift.subject not in source.installed]


def _finding(domain: str, drift: Drift, patterns: Sequence[str]) -> Finding:
    subject = one_line(drift.subject)
    names = [f"{kind}{place}{subject}" for kind in ("", f"{drift.kind}:") for place in ("", f"{domain}/")]
    return Finding(
        kind=drift.kind,
        domain=domain,
        subject=subject,
        detail=one_line(drift.detail),
        evidence=drift.evidence,
        expected=any(name == pattern or fnmatchcase(name, pattern) for name in names for pattern in patterns),
    )
