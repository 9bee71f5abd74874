"""The `sync` command, and what it reports."""

from collections.abc import Iterator

from vaultkit.core.call import Call
from vaultkit.core.protections import uncommitted_settings
from vaultkit.declare.declaration import command
from vaultkit.features.team import Clouds
from vaultkit.results import Report, counted


class Synced(Report, frozen=True, kw_only=True):
    remote: str
    commit: str | None
    received: list[str]
    pushed: bool
    conflicts: dict[str, str]  # by path: where the two versions are
    left_behind: dict[str, str]  # by path: why

    def _lines(self) -> Iterator[str]:
        done = [f"received {counted(len(self.received), 'file')}"] if self.received else []
        if self.pushed:
            done.append("pushed")
        state = "Partly synced" if self.left_behind else "In step"
        yield f"{state} with {self.remote}" + (f": {', '.join(done)}" if done else "")
        yield from (f"Not synced: {path} {why}." for path, why in self.left_behind.items())
        yield from (f"Conflict in {path}: {what}" for path, what in self.conflicts.items())


@command(for_people=True, writes=True, reaches_out=True)
def sync(call: Call, clouds: Clouds) -> Synced:
    """Bring this vault and its own git remote in step: snapshot, fetch, merge, push.

    A true conflict keeps both versions, where `lint` shows them. It never forces a push.
    """
    from vaultkit.features.sync import devices

    done = devices.sync(call, clouds)
    ignored = (
        f"Added {path} to .gitignore: git ignores it here, so it is hidden on your other devices too."
        for path in done.newly_ignored
    )
    kept = (
        f"The other device changed {path}. This one keeps its own, so their answers may differ."
        for path in sorted(done.kept)
    )
    return Synced(
        remote=done.remote,
        commit=done.head,
        received=sorted(done.received),
        pushed=done.pushed,
        conflicts=done.conflicts,
        left_behind=done.left_behind,
        notices=(*ignored, *kept, *map(str, uncommitted_settings(call.workspace.store))),
    )
