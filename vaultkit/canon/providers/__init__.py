"""The kinds of source, and how each is opened."""

import os
from collections.abc import Sequence
from datetime import tzinfo
from pathlib import Path

from msgspec import Struct

from vaultkit.canon.extension import Reconciler, StateProvider
from vaultkit.canon.providers.command import output_of
from vaultkit.canon.providers.document import DocumentProvider, domains_in, parse, time_in
from vaultkit.canon.providers.git import GitProvider, GitReconciler
from vaultkit.canon.providers.instance import load_instance
from vaultkit.canon.providers.sqlite import SqliteProvider
from vaultkit.canon.settings import Declaration, Policy


class Opened(Struct, frozen=True):
    provider: StateProvider
    updated: float | None = None  # when its data was last written, if that is known
    reconcilers: Sequence[Reconciler] = ()
    policy: dict[str, Policy] = {}


def open_source(name: str, source: Declaration, base: Path, zone: tzinfo) -> Opened:
    if source.sqlite:
        database = SqliteProvider(base / os.path.expanduser(source.sqlite), source)
        return Opened(database, database.updated)
    if source.git:
        tree = GitProvider(base / os.path.expanduser(source.git), source.timeout)
        return Opened(tree, reconcilers=[GitReconciler(tree, name)])
    if source.instance:
        return Opened(*load_instance(source, base))
    updated = None
    if source.http:
        from vaultkit.canon.providers.http import fetch_pages  # urllib is slow to import

        pages = fetch_pages(name, source)
    elif source.command:
        pages = [parse(output_of(source, base), source, "its output")]
    else:
        file = base / os.path.expanduser(source.json)
        updated, pages = file.stat().st_mtime, [parse(file.read_bytes(), source, file.name)]
    domains = DocumentProvider([domains_in(page, name, source) for page in pages])
    return Opened(domains, time_in(pages[0], source.time, zone) if source.time else updated)
