"""Further words that a text is found by: the parts of names in code, symbols, and "ue" for "ü"."""

import re
import unicodedata
from collections.abc import Iterator

from vaultkit.index.text.words import MAX_TOKEN_BYTES, symbol_token, tokens

# A pattern that starts with a plain character is scanned for ten times faster than one with a class. So
# humps are looked for in a copy that has "a" for each small letter or digit, and "A" for each capital.
_CASES = bytes(
    ord("A" if letter.isupper() else "a" if letter.isalnum() else " ") for letter in map(chr, range(256))
)
_HUMP = re.compile(rb"A(?:(?<=aA)|(?<=AA)(?=aa))[Aa]*")
_PART_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# Operators, and names such as ".NET".
_IN_CODE = [
    re.compile(pattern)
    for pattern in (
        r"=(?:==|>)", r"!==?", r"<=>?", r">=", r":=", r"->", r"&&", r"\|[|>]", r"\?[?.]", r"::", r"\+\+",
        r"\.(?=[A-Za-z])(?<![^\s(`]\.)[A-Za-z]{2,20}",
    )
]  # fmt: skip
# As a whole, "3.1" is not in "2.3.1"; and "v20" is how people ask for "v20.11".
_FROM_FIRST_DOT = re.compile(r"\.(?<=\d\.)\d+(?:\.\d+)*")
_MAJOR_VERSION = re.compile(r"v(?<!\wv)\d+(?=\.\d)")
# Currencies, arrows, mathematics and emoji, but neither box drawing nor skin tones. A flag is two signs.
_SIGN = re.compile(
    "[\u00a2-\u00a5\u00a7\u00a9\u00ae\u00b0\u00b1\u00d7\u00f7\u203c\u2049\u20a0-\u20bf\u2122\u2190-\u23ff"
    "\u25a0-\u27bf\u2900-\u2bff\U0001f000-\U0001f3fa\U0001f400-\U0001faff]"
    "(?:(?<=[\U0001f1e6-\U0001f1ff])[\U0001f1e6-\U0001f1ff])?"
)
_VIETNAMESE = "ơưạảấầậắặếềệểịọốồộớờợụủứừự\u0309\u031b\u0323"  # its commonest letters, and their marks
_DIGRAPHS = {"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"}
_WITH_DIGRAPH = "äöüøåÄÖÜØÅ\u0308\u030a"


def other_spellings(text: str) -> str:
    """To be indexed after the text itself."""
    parts = map(in_parts, _names_in_code(text))
    majors = _MAJOR_VERSION.findall(text)
    return " ".join([*parts, *majors, *symbols(text), *with_tones(text), with_digraphs(text)])


def in_parts(name: str) -> str:
    """From "refreshTideTable" to "refresh Tide Table"."""
    return _PART_START.sub(" ", name)


def symbols(text: str) -> list[str]:
    """Tokens for the emoji, the signs, the operators, versions, and names such as ".NET"."""
    found = [each for pattern in _IN_CODE for each in pattern.findall(text)]
    found += _dotted_numbers(text)
    return [symbol_token(each.lower()) for each in (found if text.isascii() else found + _SIGN.findall(text))]


def with_digraphs(text: str) -> str:
    """The words that have "ä" or its like, as they are typed on a keyboard without it."""
    if text.isascii() or not any(letter in text for letter in _WITH_DIGRAPH):
        return ""
    words = " ".join(word for word in dict.fromkeys(text.split()) if not word.isascii())
    words = " ".join(
        filter(re.compile(f"[{_WITH_DIGRAPH}]").search, unicodedata.normalize("NFC", words).lower().split())
    )
    for letter, digraph in _DIGRAPHS.items():
        words = words.replace(letter, digraph)
    return words


def with_tones(text: str) -> list[str]:
    """Tokens for the words of a Vietnamese text as they are written: without tones, too many are alike."""
    if text.isascii() or not any(letter in text for letter in _VIETNAMESE):
        return []
    words = re.findall(r"\w+", unicodedata.normalize("NFC", text).lower())
    return [symbol_token(word) for word in dict.fromkeys(words) if not word.isascii()]


def indexed_tokens(text: str) -> list[str]:
    return tokens(f"{text}\n{other_spellings(text)}")


def _dotted_numbers(text: str) -> Iterator[str]:
    for found in _FROM_FIRST_DOT.finditer(text):
        start = found.start()
        while text[start - 1 : start].isdecimal():
            start -= 1
        if text[start - 1 : start] != ".":
            yield text[start : found.end()]


def _names_in_code(text: str) -> list[str]:
    cases = text.encode("latin-1", "replace").translate(_CASES)
    spans = ((cases.rfind(b" ", 0, hump.start()) + 1, hump.end()) for hump in _HUMP.finditer(cases))
    return list(dict.fromkeys(text[start:end] for start, end in spans if end - start < MAX_TOKEN_BYTES))
