"""What must travel with the notes when devices sync, and what does not travel."""

import os
import re
from collections.abc import Mapping

from vaultkit.core.removals import Hold, why_not_covered
from vaultkit.features.connect import is_clients_own
from vaultkit.index.indexer import Index
from vaultkit.index.kinds import is_dotted
from vaultkit.notes.text import decode, encode
from vaultkit.obsidian import settings_folder
from vaultkit.store import Change, Message, Store, run_git
from vaultkit.store.whereabouts import may_hold_moved_files


def own_settings(store: Store, arriving: Mapping[str, bytes | None]) -> set[str]:
    """Of Obsidian's files that a person committed, the arriving ones that this device keeps as it has them.

    Those that an earlier sync kept, and those behind a symlink.
    """
    folder = settings_folder(store.root).name
    if not (paths := [path for path in arriving if path.startswith(f"{folder}/")]):
        return set()
    listed = os.fsdecode(run_git(store.work_tree, "ls-files", "-z", "-t", "--", folder).stdout)
    skipped = {row[2:] for row in listed.split("\0") if row.startswith("S")}  # skip-worktree
    root = store.work_tree.resolve()
    return {path for path in paths if path in skipped or (root / path).resolve() != root / path}


def share_ignore_rules(store: Store, message: Message) -> list[str]:
    """Adds to .gitignore each tracked note that only a rule of this device hides, and gives their paths."""
    options = ("-z", "--cached", "--ignored", "--exclude-standard")
    listed = run_git(store.work_tree, "ls-files", *options).stdout.split(b"\0")
    notes = [b"./" + path for path in listed if path.lower().endswith((b".md", b".canvas"))]
    if not notes or not (head := store.head()):
        return []
    asked = ("check-ignore", "--stdin", "-z", "--verbose", "--no-index")
    answer = run_git(store.work_tree, *asked, input=b"\0".join(notes), check=False).stdout
    fields = os.fsdecode(answer).split("\0")
    sent = {
        source
        for source in set(fields[:-1:4])
        if source.rpartition("/")[2] == ".gitignore"
        and (committed := store.file_at(head, source))
        and committed.splitlines() == (store.read(source) or b"").splitlines()
    }
    before = store.read(".gitignore")
    text = decode(before or b"")
    rules = {
        path[2:]: re.sub(r"[\\*?[]", r"\\\g<0>", path[1:]).replace("\n", "?")
        for source, path in zip(fields[::4], fields[3::4], strict=False)
        if source not in sent
    }
    if rules := {path: rule for path, rule in rules.items() if rule not in text.splitlines()}:
        text = "\n".join((*text.splitlines(), *rules.values(), ""))
        store.commit({".gitignore": Change(before, encode(text, before))}, message)
    return sorted(rules)


def left_behind(index: Index, held: Mapping[str, Hold]) -> dict[str, str]:
    """By path, why the other devices will not have it as it is here. A folder stands for all in it."""
    root, left = index.store.work_tree, {}
    settings = f"{settings_folder(root).name}/"
    options = ("--porcelain", "-z", "--untracked-files=all", "--ignored=matching", "--no-renames")
    for row in run_git(root, "--no-optional-locks", "status", *options).stdout.split(b"\0")[:-1]:
        state, path = row[:2].decode(), row[3:].decode(errors="replace")
        # Untracked dot files are programs' own, unless they are notes.
        is_note = path.lower().endswith(".md") and not path.startswith(settings) and not is_clients_own(path)
        if state in ("??", "!!") and is_dotted(path) and not (is_note and may_hold_moved_files(path)):
            continue
        if state == "!!":
            left[path] = "is ignored by git"
        elif state[0] not in " ?":
            left[path] = "is staged in git. Commit it, or run `git restore --staged` on it"
        elif reason := why_not_covered(index, path):
            left[path] = f"{reason}. To send it, commit it with git"
        else:
            left[path] = "cannot be read, is a symlink or another repository, or has only just changed"

    def unreadable(error: OSError) -> None:
        left[f"{inner(error.filename)}/"] = "cannot be read"

    def inner(file: str) -> str:
        return os.path.relpath(file, root).replace(os.sep, "/")

    for folder, names, _ in os.walk(root, onerror=unreadable):
        names[:] = [
            name
            for name in filter(may_hold_moved_files, names)
            if name[0] != "." and f"{inner(os.path.join(folder, name))}/" not in left
        ]
    return dict(sorted((left | {path: hold.detail for path, hold in held.items()}).items()))
