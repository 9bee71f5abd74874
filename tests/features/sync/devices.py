"""Syncing, as the tests of devices do it."""

from tests.by_hand import git, on_disk

PLAN = "---\ntags: [a, b]\n---\nOne.\n\nTwo.\n\nThree.\n"


def sync(vault):
    return vault.run("sync")


def in_step(*devices):
    """Syncs them all, and gives the conflicts."""
    conflicts = {
        path: what for each in (*devices, *devices[:-1]) for path, what in sync(each).conflicts.items()
    }
    for each in devices:
        assert on_disk(each)[0] == on_disk(devices[0])[0]
        assert git(each, "status", "--porcelain") == ""
    return conflicts
