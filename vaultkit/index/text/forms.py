"""The forms of a word among those that the index holds, in any language.

The index keeps words as they are written, and nothing says what language a word is in. So English forms
count everywhere, and the rules for other languages count wherever a text may be in one.
"""

import re
from collections.abc import Callable
from functools import cache
from itertools import islice
from typing import Literal

from msgspec import Struct
from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from vaultkit.index.text import english
from vaultkit.index.text.question_words import question_words

# What a text in Latin letters shows of its language. One with several languages is foreign.
Language = Literal["english", "unclear", "foreign"]
Terms = Callable[[str], list[tuple[str, int]]]  # from a prefix to its terms, with their frequencies

SAME_STEM = 0.8  # what "painted" is worth when the query says "painting"
SAME_START = 0.8  # the most that a word is worth for starting alike

_LATIN_STEMMERS = ("german", "french", "spanish", "italian", "dutch", "swedish")
_ENGLISH_SIGNS = frozenset(b"the and of with that this you from have were will our".split())
_FOREIGN_SIGNS = frozenset(
    b"""der die das und ist nicht ein eine mit auf den dem von zu im sind wir ich le la les des du et est une
    un dans pour sur sont avec el los las del que y una por para con il di che gli della sono de het een en
    van niet zijn os um uma em och att det og er til av ja ei ve bir bu ile dan yang untuk na se je nie od
    """.split()
)
_ACCENTED = re.compile("[\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u0300-\u036f\u1e00-\u1eff]")
_VOWELS = "aeiouyаеиоуыьэюяіαεηιουω"
_INDIC_VOWELS = frozenset("ािीुूेोািীুেো")
# Articles, conjunctions and prepositions that are written as part of the next word.
_ARABIC_ARTICLES = ("وال", "بال", "كال", "فال", "ولل", "ال", "لل")
_ARABIC_PARTICLES = ("و", "ب", "ل", "ف", "ي", "ت")
# Other letters belong to the root, and a word that lacks one of them is another word.
_ARABIC_ENDING = re.compile("(?:[هك]م|[اتنهوىيةك])+$")
_HEBREW_ARTICLES = ("וה", "שה", "מה", "וב", "ול")
_HEBREW_PARTICLES = ("ה", "ו", "ב", "ל", "מ", "ש", "כ")


class Form(Struct, frozen=True):
    token: str
    documents: int
    closeness: float
    needs: Language = "english"  # the least sign of another language that a text must show


def language_of(text: str) -> Language:
    accents = 0 if text.isascii() else len(list(islice(_ACCENTED.finditer(text), 3)))
    if accents == 3:
        return "foreign"
    words = set(text.encode("ascii", "ignore").lower().split())
    foreign, is_english = len(words & _FOREIGN_SIGNS), not words.isdisjoint(_ENGLISH_SIGNS)
    if foreign + accents >= 3 or (foreign + accents and not is_english):
        return "foreign"
    return "english" if is_english and not foreign + accents else "unclear"


def is_english(words: list[str]) -> bool:
    """Whether a question clearly is. Its "was", "in" or "a" could as well be German or Spanish."""
    if words and words[0] in question_words():  # "Wer spielt Doctor Who?"
        return False
    signs = {word.encode() for word in words}
    asks = not english.QUESTION_WORDS.isdisjoint(words)
    return asks or (not signs.isdisjoint(_ENGLISH_SIGNS) and signs.isdisjoint(_FOREIGN_SIGNS))


def forms_of(token: str, frequency: Callable[[str], int], terms: Terms) -> list[Form]:
    """The closest come first."""
    found = [Form(token, frequency(token), 1)]
    if token.isascii():
        if token.isalpha():
            found += _english_forms(token, frequency, terms) + _latin_forms(token, terms)
    elif "\u0620" <= token[0] <= "\u06ff":
        found += _behind_particles(token, terms, _ARABIC_ARTICLES, _ARABIC_PARTICLES, "arabic")
    elif "\u05d0" <= token[0] <= "\u05ea":
        found += _behind_particles(token, terms, _HEBREW_ARTICLES, _HEBREW_PARTICLES, None)
    else:
        stemmer = "greek" if "α" <= token[0] <= "ω" else "russian" if "а" <= token[0] <= "я" else None
        found += _alike(token, dict(terms(_start(token))), stemmer)
    first = {form.token: form for form in reversed(found) if form.documents}
    return sorted(first.values(), key=lambda form: (-form.closeness, -form.documents, form.token))


def stems(words: list[str], language: str = "english") -> list[str]:
    return _stemmer(language).analyze(" ".join(words))


def _english_forms(token: str, frequency: Callable[[str], int], terms: Terms) -> list[Form]:
    [stem] = stems([token])
    irregular = english.irregular_forms(token, stem)
    found = [Form(form, frequency(form), SAME_STEM) for form in irregular]
    if irregular:
        [stem] = stems(irregular[:1])
    for beginning in english.beginnings(stem) if len(stem) > 2 else ():
        near = dict(terms(beginning))
        pairs = zip(near, stems(list(near)), strict=True)
        found += [Form(form, near[form], SAME_STEM) for form, its_stem in pairs if its_stem == stem]
    return found


def _latin_forms(token: str, terms: Terms) -> list[Form]:
    if len(token) < 3:
        return []
    alike = _alike(token, dict(terms(_start(token))), None)
    # In English, a final "e" makes another word: "plan" and "plane".
    words = [form.token for form in alike if form.token.rstrip("es") != token.rstrip("es")]
    kin = set[str]()
    for language in _LATIN_STEMMERS if words else ():
        stem, *others = stems([token, *words], language)
        kin.update(word for word, its_stem in zip(words, others, strict=True) if its_stem == stem)
    return [
        Form(form.token, form.documents, form.closeness, "unclear" if form.token in kin else "foreign")
        for form in alike
    ]


def _start(token: str) -> str:
    """What is left of a word without the longest ending that it is likely to have."""
    if len(token) <= 4:
        return token[:3] if token[-1] in _VOWELS or not token.isascii() else token
    return token[: 4 if len(token) <= 7 else 5]


def _alike(token: str, near: dict[str, int], stemmer: str | None) -> list[Form]:
    """Those that have its stem, or differ from it by what could be an ending."""
    if len(token) < 3:
        return []
    kin = set()
    if stemmer:
        stem, *others = stems([token, *near], stemmer)
        kin = {word for word, its_stem in zip(near, others, strict=True) if its_stem == stem}
    found = []
    for word, documents in near.items():
        shared = len(token)
        while not word.startswith(token[:shared]):
            shared -= 1
        # Nothing but a last vowel is lost, as is usual, so a longer ending is still likely.
        is_kept = shared == len(token) or (len(token) > 3 and token[shared:] in _INDIC_VOWELS)
        longest_ending = 2 * shared - (1 if is_kept else 3)
        if word in kin:
            found.append(Form(word, documents, SAME_STEM))
        elif len(word) - shared <= longest_ending and not any(map(str.isdigit, word[shared:])):
            found.append(Form(word, documents, SAME_START * (2 * shared / (len(token) + len(word))) ** 0.5))
    return found


def _behind_particles(
    token: str, terms: Terms, articles: tuple[str, ...], particles: tuple[str, ...], stemmer: str | None
) -> list[Form]:
    bare = next((token[len(each) :] for each in articles if token.startswith(each)), token)
    # A single letter may as well belong to the word, so both readings count.
    readings = [bare, token[1:]] if bare == token and token.startswith(particles) else [bare]
    found = []
    for word in readings:
        root = _ARABIC_ENDING.sub("", word) if stemmer == "arabic" else ""
        for prefix in ("", *articles, *particles) if len(word) > 2 else ():
            near = {term[len(prefix) :]: documents for term, documents in terms(prefix + _start(word))}
            for form in _alike(word, near, stemmer):
                if form.token.startswith(root):
                    found.append(Form(prefix + form.token, form.documents, form.closeness))
    return found


@cache
def _stemmer(language: str) -> TextAnalyzer:
    return TextAnalyzerBuilder(Tokenizer.whitespace()).filter(Filter.stemmer(language)).build()
