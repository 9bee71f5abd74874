"""Runs git-filter-repo on a job read from stdin. The library keeps global state, so it gets a process."""

import re
import sys
from typing import Any

import msgspec


class Job(msgspec.Struct, frozen=True):
    revisions: list[str]
    files: dict[tuple[bytes, bytes], tuple[bytes, bytes] | None]  # (path, blob): what takes its place
    messages: dict[bytes, bytes]  # by the id of a commit or a tag


def main() -> None:
    import git_filter_repo as filter_repo

    job = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Job)
    paths = {old[0]: new[0] for old, new in job.files.items() if new}

    def changed(change: Any) -> Any:
        version = change.filename, change.blob_id
        if change.type == b"D" or (version in job.files and not job.files[version]):
            return filter_repo.FileChange(b"D", paths.get(change.filename, change.filename))
        return filter_repo.FileChange(b"M", *(job.files.get(version) or version), change.mode)

    def rewrite_commit(commit: Any, known: dict[str, Any]) -> None:
        commit.file_changes = [changed(change) for change in commit.file_changes]
        if commit.original_id in job.messages:
            message = job.messages[commit.original_id]
            commit.message = re.sub(rb"(\b[0-9a-f]{7,40}\b)", known["commit_rename_func"], message)

    def rewrite_tag(tag: Any, known: dict[str, Any]) -> None:
        tag.message = job.messages.get(tag.original_id, tag.message)

    # A commit that ends up empty stays, with its time and its trailers.
    words = ["--force", "--quiet", "--prune-empty=never", "--prune-degenerate=never", "--refs"]
    options = filter_repo.FilteringOptions.parse_args([*words, *job.revisions])
    filter_repo.RepoFilter(options, commit_callback=rewrite_commit, tag_callback=rewrite_tag).run()


if __name__ == "__main__":
    main()
