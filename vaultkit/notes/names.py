"""Names of notes and of edges."""

import re
import unicodedata

from vaultkit.errors import VaultError

# File systems allow 255 bytes; this leaves room for a suffix such as " (initiative)" and for ".md".
MAX_NAME_BYTES = 160
# What Dropbox, Nextcloud, Obsidian Sync, Syncthing and `sync` add to the name of the version that lost.
CONFLICT_COPY = r"(?i) ?\([^()]*conflicted copy[^()]*\)|\.sync-conflict-\d{8}-\d{6}(?:-\w+)?"
_TITLE_WORDS = 8
_TITLE_CHARACTERS = 60


def fold(text: str) -> str:
    """A key for comparing names regardless of case and Unicode form."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())


def legal_name(title: str) -> str:
    """`title` as a file name, without ".md", that every OS accepts and a link can name."""
    if name := _legal(title):
        return name
    raise VaultError("usage", f'"{title[:60]}" cannot name a note. Use a name with a letter or a digit.')


def title_from(body: str) -> str:
    """The first words of `body`, without markup; "Untitled" if none of them can stand in a name."""
    for line in body.lstrip()[:2000].split("\n"):
        if line.lstrip().startswith(("```", "~~~")):
            continue
        title = ""
        for word in _without_markup(line).split()[:_TITLE_WORDS]:
            # A script without spaces is one long word, which is cut rather than left out.
            if len(title) + len(word) > _TITLE_CHARACTERS and len(title) >= _TITLE_CHARACTERS // 3:
                break
            title += f"{word} "
        title = title[:_TITLE_CHARACTERS].rstrip(" .,;:!?-–—。、，！？")
        if _legal(title):
            return title
    return "Untitled"


def edge_name(text: str) -> str:
    """An edge type that can be both a property's name and a field's."""
    name = edge_key(text)
    parts_of_words = all(char == "_" or unicodedata.category(char)[0] in "LMN" for char in name[:101])
    if not (parts_of_words and name.strip("_") and len(name) <= 100):
        message = (
            f'"{text[:60]}" cannot be an edge type. Use up to 100 letters, digits and "_", as in part_of.'
        )
        raise VaultError("usage", message)
    return name


def edge_key(key: str) -> str:
    """The edge type that a property or field of this name stands for."""
    return "_".join(unicodedata.normalize("NFC", key.lower()).replace("-", "_").split())


def _legal(title: str) -> str:
    title = re.sub(r"\b([A-Z])#(?!\w)", r"\1♯", title)  # or "C#" would take the name "C"
    name = re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff/\\:*?<>|#^\[\]]|%{2,}", " ", title)
    # Invisible marks would make two names that look the same.
    name = re.sub(r'["\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]', "", name)
    name = unicodedata.normalize("NFC", " ".join(re.sub("%{2,}", " ", name).split())).lstrip(". ")
    name = name.encode()[:MAX_NAME_BYTES].decode(errors="ignore").rstrip(". ")
    while name.lower().endswith(".md"):
        name = name[:-3].rstrip(". ")
    return re.sub(r"(?i)^(con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³])(?= *(?:\.|$))", r"\1_", name)


def _without_markup(line: str) -> str:
    line = re.sub(r"^(?:[\s>]|(?:[-*+]|\d{1,9}[.)]|#{1,6}|\[.\])\s|\[![\w-]+\][-+]?|[-=*_]{3,}$)+", "", line)
    line = re.sub(r"!?\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]", r"\1", line)
    line = re.sub(r"!?\[([^\[\]]*)\]\([^()]*\)", r"\1", line)
    line = re.sub(r"</?[a-zA-Z][a-zA-Z0-9]*(?:\s[^<>]*)?/?>|\bhttps?://", "", line)
    return re.sub(r"[*`]+|~~|==(?=\S)|(?<=\S)==|%%|(?<!\w)_+|_+(?!\w)|(?<!\S)#(?=\w)", "", line)
