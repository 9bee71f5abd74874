"""What Obsidian takes for a tag."""

import re
from collections.abc import Iterable, Mapping

from vaultkit.errors import VaultError
from vaultkit.notes.names import fold

TAG = r"[^\s\x00-,.:-@\[-^`{-\x7f\u2000-\u200c\u200e-\u206f\u2e00-\u2e7f]++"
_DEEPEST = 64


def tag_key(tag: str) -> str:
    """The same for all spellings of one tag."""
    return fold(tag).removeprefix("#")


def includes_tag(tags: Iterable[str], wanted: str) -> bool:
    """Whether one of them is that tag, or is nested in it."""
    prefix = f"{tag_key(wanted).strip('/')}/"
    return any(f"{tag_key(tag)}/".startswith(prefix) for tag in tags)


def with_parents(tags: Iterable[str]) -> list[str]:
    """`a/b` gives `a` and `a/b`."""
    paths = [tag.split("/", _DEEPEST) for tag in tags]
    return list(dict.fromkeys("/".join(parts[: end + 1]) for parts in paths for end in range(len(parts))))


def tag_fault(written: str) -> str | None:
    """Why it is no tag, and what to write instead."""
    tag = written.removeprefix("#")
    shown, parts = f'"{written[:60]}" is no tag to Obsidian', re.findall(TAG, tag[:60])
    if tag.isdecimal():
        return f"{shown}, since it has only digits. Add a letter, as in y{tag[:20]}"
    if not tag or re.fullmatch(TAG, tag):
        return None
    if len(parts) > 1 and re.search("[,;#]", tag):
        return f"{shown}, which does not split a text. Make it a list: [{', '.join(parts)}]"
    example = f", as in {'-'.join(parts)}" if parts else ""
    return f"{shown}. Use only letters, digits, _, - and /{example}"


def checked_tags(given: Iterable[str]) -> list[str]:
    """A caller's tags as they are written: without "#", and with "-" for a space."""
    tags = {"-".join(tag.strip().removeprefix("#").split()): tag for tag in given if tag.strip("# ")}
    for tag, written in tags.items():
        if tag_fault(tag):
            raise VaultError("usage", f"{tag_fault(written.strip())}.")
    return list(tags)


def require_tags(properties: Mapping[str, object]) -> None:
    """Refuses a caller's `tags` property if Obsidian would not read all of it."""
    for name, value in properties.items():
        for tag in (value if isinstance(value, list) else [value]) if name.lower() == "tags" else ():
            if tag is not None and (fault := tag_fault(str(tag).strip())):
                raise VaultError("usage", f"{fault}.")
