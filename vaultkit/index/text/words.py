"""Text to tokens, alike for notes and queries: no case, no accents, any script.

Tantivy splits at anything but letters and digits, and folds case and Latin accents. `prepared` does the
rest in one pass, which costs a third of what a regex tokenizer would add.
"""

import re
import unicodedata
from functools import cache
from itertools import groupby, takewhile

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

# Scripts that run words together, or glue particles on. Each character is a token, and a word is a phrase.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Myanmar, Khmer
    "\u1100-\u11ff\u3131-\u318e\uac00-\ud7a3"  # Korean
    "\u3005-\u3007\u3041-\u30ff\uff66-\uff9f\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # kana, Han
)
_FIRST_SYLLABIC = "\u3005"  # before it a character is a letter, and it takes more of them to make a word
# Accents, Hebrew and Arabic vowel points, the soft hyphen, the Arabic stretch, and the nuktas and viramas of
# Indic scripts, at which Tantivy would split a word.
_MARKS = (
    "\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670\u200d"
    "\u093c\u094d\u09bc\u09cd\u0a3c\u0a4d\u0abc\u0acd\u0b3c\u0b4d\u0bcd\u0c4d\u0cbc\u0ccd\u0d4d\u0dca"
)
# Letters that stand for each other: on Arabic and Persian keyboards, at the end of a Hebrew word, and so on.
_TWINS = dict(zip("ىیکةۀٱךםןףץँґ", "ييكههاכמנפצंг", strict=True))
# Letters that carry such a mark, or have a plainer form, and that Tantivy's folding leaves alone.
_MARKED = (
    "\u0130\u01a0\u01a1\u01af\u01b0\u0386\u0388-\u0390\u03aa-\u03b0\u03c2\u03ca-\u03ce\u1f00-\u1ffc"
    "\u0400\u0401\u0403\u0407\u040c-\u040e\u0419\u0439\u0450\u0451\u0453\u0457\u045c-\u045e"
    "\u0622-\u0626\u0958-\u095f\u09dc-\u09df\ufb00-\ufdff\ufe70-\ufefc\uff10-\uff19"
    "\u0490\u0660-\u0669\u06f0-\u06f9\u0966-\u096f\u09e6-\u09ef\uff21-\uff3a\uff41-\uff5a" + "".join(_TWINS)
)
# "C++" and "C#" are other words than "C".
_PLUS = re.compile(r"\+(?<=(?<![\w+#])[A-Za-z].)(?:\+|(?![\w#]))")
_SHARP = re.compile(r"#(?<=(?<![\w+#])[A-Za-z].)(?![\w+#])")
_VERSION_MARK = re.compile(r"v(?<!\wv)(?=\d+\.\d)")
MAX_TOKEN_BYTES = 200
_LETTERS_AT_ONCE = 32


def _folding() -> TextAnalyzerBuilder:
    builder = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(MAX_TOKEN_BYTES))
    return builder.filter(Filter.lowercase()).filter(Filter.ascii_fold())


ANALYZER = _folding().build()
STEMMING_ANALYZER = _folding().filter(Filter.stemmer("english")).build()


def tokens(text: str) -> list[str]:
    return ANALYZER.analyze(prepared(text))


def symbol_token(symbol: str) -> str:
    """Letters and digits that stand for it, since Tantivy keeps nothing else."""
    return "0x" + symbol.encode().hex()


def prepared(text: str) -> str:
    for pattern in (_PLUS, _SHARP):
        text = pattern.sub(lambda sign: symbol_token(sign[0]) + " ", text)
    text = _VERSION_MARK.sub("", text)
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
    if letter.isdecimal():
        return str(int(letter))
    parts = unicodedata.normalize("NFKD", letter).casefold()
    return "".join(_TWINS.get(part, part) for part in re.sub(f"[{_MARKS}]", "", parts))


def is_unspaced(token: str) -> bool:
    return not token.isascii() and _unspaced().match(token) is not None


def is_ideograph(token: str) -> bool:
    """Whether it is one character that has a meaning of its own."""
    return is_unspaced(token) and ("\u3400" <= token <= "\u9fff" or token >= "\uf900")


def without_kana_ending(parts: list[str]) -> list[str]:
    """Japanese writes a word's stem in ideographs, and its changing ending in hiragana."""
    stem = list(takewhile(is_ideograph, parts))
    return stem if stem and all("\u3041" <= part <= "\u3096" for part in parts[len(stem) :]) else parts


def likely_words(parts: list[str]) -> list[list[str]]:
    """In a run of tokens: each spaced one, and each few neighbours of the others."""
    words = []
    for unspaced, group in groupby(parts, is_unspaced):
        run = list(group)
        size = _word_length(run[0]) if unspaced else 1
        words += [run[start : start + size] for start in range(max(len(run) - size, 0) + 1)]
    return words


def is_sentence(parts: list[str]) -> bool:
    """Whether tokens that were typed without a space are too many for one word."""
    return sum(1 / _word_length(part) ** 2 for part in parts if is_unspaced(part)) > 1.5


def _word_length(character: str) -> int:
    return 3 if character < _FIRST_SYLLABIC else 2


@cache
def _unspaced() -> re.Pattern[str]:
    return re.compile(f"[{_UNSPACED}]")


@cache
def _needs_care() -> re.Pattern[str]:
    # A pattern that starts with one plain character class is scanned for several times faster.
    return re.compile(f"[{_UNSPACED}{_MARKS}{_MARKED}](?:(?<=([{_UNSPACED}]))[{_UNSPACED}]*)?")


def _cared_for(match: re.Match[str]) -> str:
    if match[1] is None:
        return bare(match[0])
    return f" {' '.join(unicodedata.normalize('NFKC', match[0]))} "
