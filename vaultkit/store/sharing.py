"""core.sharedRepository: what one user's vaultkit creates, the others can use."""

import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from vaultkit.store.repository import Repository

_NAMED = {
    **dict.fromkeys(("group", "true", "yes", "on", "1"), 0o660),
    **dict.fromkeys(("all", "world", "everybody", "2"), 0o664),
}
_guard = threading.Lock()
_earlier_masks: list[int] = []


@contextmanager
def creating_shared_files(repository: Repository) -> Iterator[None]:
    """Widens the umask. A chmod afterwards would miss what libraries create, and what a crash leaves."""
    value = repository.settings.values.get("core.sharedrepository", "").lower()
    mode = _NAMED.get(value) or (int(value, 8) & 0o666 if re.fullmatch("0?[0-7]{3}", value) else 0)
    if not mode or sys.platform == "win32":
        yield
        return
    searchable = mode | (mode & 0o444) >> 2
    # They may date from before the repository was shared.
    for path, wanted in ((repository.own_dir, searchable), (repository.own_dir / "lock", mode)):
        with suppress(OSError):
            if (present := path.stat().st_mode) & wanted != wanted:
                path.chmod(present | wanted)
    with _guard:
        _earlier_masks.append(os.umask(0o077))
        os.umask(_earlier_masks[-1] & ~searchable)
    try:
        yield
    finally:
        with _guard:
            os.umask(_earlier_masks.pop())
