"""Which file a link means, by Obsidian's rules.

`candidates` are the paths in the vault that have the link's `name_key`.
"""

import posixpath
from collections.abc import Sequence
from functools import lru_cache
from unicodedata import normalize


def name_key(path_or_link: str) -> str:
    """A link can only resolve to a file with the same key."""
    key = _comparable(path_or_link.rpartition("/")[2].strip())
    end = len(key)
    # More than once, since [[a.md]] can mean "a.md.md".
    while key.endswith(".md", 0, end):
        end -= 3
    return key[:end]


def resolve_link(target: str, source_path: str, candidates: Sequence[str]) -> str | None:
    return resolution(target, source_path, candidates)[0]


def resolution(target: str, source_path: str, candidates: Sequence[str]) -> tuple[str | None, bool]:
    """The file, and whether several fit, so that only nearness decided."""
    matches = _matches(target, source_path, candidates)
    if len(matches) < 2:
        return matches[0] if matches else None, False
    folder = _comparable(source_path.rpartition("/")[0])
    nearby = [path for path in matches if _comparable(path).startswith(folder)] or matches
    shortest, written = min(map(len, nearby)), target.removesuffix(".md").lstrip("./")
    nearest = min(
        (path for path in nearby if len(path) == shortest),
        key=lambda path: (not path.removesuffix(".md").endswith(written), path),
    )
    return nearest, True


def link_text(path: str, source_path: str, candidates: Sequence[str]) -> str:
    """The name if only `path` has it, else the full path."""
    everyone = [path, *(other for other in candidates if other != path)]
    bare = path[:-3] if path.lower().endswith(".md") else path
    for text in (bare.rpartition("/")[2], bare):
        if _matches(text, source_path, everyone) == [path]:
            return text
    # Without ".md", the text can mean an attachment of the same name.
    return bare if resolve_link(bare, source_path, everyone) == path else path


def relative_text(path: str, source_path: str, candidates: Sequence[str], *, dotted: bool = False) -> str:
    """The way from the source's folder, with "./" if it is wanted, or needed for the link to lead there."""
    way = _way(path, source_path)
    everyone = [path, *(other for other in candidates if other != path)]
    if not way.startswith("../") and (dotted or resolve_link(way, source_path, everyone) != path):
        way = f"./{way}"
    bare = way.removesuffix(".md")
    return bare if resolve_link(bare, source_path, everyone) == path else way


def is_relative(target: str, source_path: str, path: str, *, usual: bool) -> bool:
    """Whether a link to `path` spells the way from its folder.

    A name, or a path in a note at the root, can be read either way, so then what is `usual` decides.
    """
    if target.startswith(("./", "../")):
        return True
    spells_way = _comparable(_way(path, source_path)) in (_comparable(target), _comparable(f"{target}.md"))
    return spells_way and (usual or ("/" in target and "/" in source_path))


def _way(path: str, source_path: str) -> str:
    return posixpath.relpath(f"/{path}", posixpath.dirname(f"/{source_path}"))


@lru_cache(4096)
def _comparable(text: str) -> str:
    return text.lower() if text.isascii() else normalize("NFC", text.replace("\xa0", " ")).lower()


def _matches(target: str, source_path: str, candidates: Sequence[str]) -> list[str]:
    """The files that fit under the first rule that any file fits."""
    wanted = _comparable(target.strip())
    if not wanted:
        return [source_path]
    files = [(f"/{_comparable(path)}", path) for path in candidates]
    name = "/" + wanted.rpartition("/")[2]
    named = [file for file in files if file[0].endswith(name)] if "." in name else []
    if not named:
        wanted, name = f"{wanted}.md", f"{name}.md"
        named = [file for file in files if file[0].endswith(name)]
    if len(named) == 1 and "/" not in wanted:
        return [named[0][1]]
    if wanted.startswith(("./", "../")):
        folder = _comparable(source_path.rpartition("/")[0])
        wanted = posixpath.normpath(posixpath.join("/", folder, wanted))
    if wanted.startswith("/"):
        return [path for rooted, path in named if rooted == wanted]
    exact = [path for rooted, path in named if rooted[1:] == wanted]
    return exact or [path for rooted, path in named if rooted.endswith(wanted)]
