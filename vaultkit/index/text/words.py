"""Text to tokens, alike for notes and queries: no case, no accents, any script.

Tantivy splits at anything but letters and digits, and folds case and Latin accents. `prepared` does the
rest in one pass, which costs a third of what a regex tokenizer would add.
"""

import re
import unicodedata
from functools import cache
from itertools import groupby

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

# Scripts that run words together, or glue particles on. Each character is a token, and a word is a phrase.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Myanmar, Khmer
    "\u1100-\u11ff\u3131-\u318e\uac00-\ud7a3"  # Korean
    "\u3005-\u3007\u3041-\u30ff\uff66-\uff9f\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # kana, Han
)
_FIRST_SYLLABIC = "\u3005"  # before it a character is a letter, and it takes more of them to make a word
# Accents, Hebrew and Arabic vowel points, Indic nuktas, the soft hyphen and the Arabic stretch.
_MARKS = "\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670\u093c\u09bc"
# Letters that carry such a mark, or have a plainer form, and that Tantivy's folding leaves alone.
_MARKED = (
    "\u0130\u01a0\u01a1\u01af\u01b0\u0386\u0388-\u0390\u03aa-\u03b0\u03c2\u03ca-\u03ce\u1f00-\u1ffc"
    "\u0400\u0401\u0403\u0407\u040c-\u040e\u0419\u0439\u0450\u0451\u0453\u0457\u045c-\u045e"
    "\u0622-\u0626\u0958-\u095f\u09dc-\u09df\ufb00-\ufdff\ufe70-\ufefc\uff10-\uff19"
)
MAX_TOKEN_BYTES = 200
_LETTERS_AT_ONCE = 16


def _folding() -> TextAnalyzerBuilder:
    builder = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(MAX_TOKEN_BYTES))
    return builder.filter(Filter.lowercase()).filter(Filter.ascii_fold())


ANALYZER = _folding().build()
STEMMING_ANALYZER = _folding().filter(Filter.stemmer("english")).build()


def tokens(text: str) -> list[str]:
    return ANALYZER.analyze(prepared(text))


def prepared(text: str) -> str:
    if text.isascii():
        return text
    # A few marked letters recur all through a Russian or Greek text: each is replaced everywhere at once.
    found = _needs_care().search(text)
    for _ in range(_LETTERS_AT_ONCE):
        if not found or found[1]:
            break
        text = text.replace(found[0], bare(found[0]))
        found = _needs_care().search(text, found.start())
    return text[: found.start()] + _needs_care().sub(_cared_for, text[found.start() :]) if found else text


@cache
def bare(letter: str) -> str:
    """One character without its case and marks; a mark alone gives nothing."""
    parts = unicodedata.normalize("NFKD", letter).casefold()
    return re.sub(f"[{_MARKS}]", "", parts)


def is_unspaced(token: str) -> bool:
    return not token.isascii() and re.match(f"[{_UNSPACED}]", token) is not None


def pieces_of(parts: list[str]) -> list[list[str]]:
    """The likely words in a run of tokens: each spaced one, and each few neighbours of the others."""
    pieces = []
    for unspaced, group in groupby(parts, is_unspaced):
        run = list(group)
        size = 1 if not unspaced else 3 if run[0] < _FIRST_SYLLABIC else 2
        pieces += [run[start : start + size] for start in range(max(len(run) - size, 0) + 1)]
    return pieces


@cache
def _needs_care() -> re.Pattern[str]:
    # A pattern that starts with one plain character class is scanned for several times faster.
    return re.compile(f"[{_UNSPACED}{_MARKS}{_MARKED}](?:(?<=([{_UNSPACED}]))[{_UNSPACED}]*)?")


def _cared_for(match: re.Match[str]) -> str:
    if match[1] is None:
        return bare(match[0])
    return f" {' '.join(unicodedata.normalize('NFKC', match[0]))} "
