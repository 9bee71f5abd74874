"""Whether one note repeats or updates another, or only looks like it.

Notes from one template, entries of a series, and one sentence about two subjects are distinct.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from msgspec import Struct

from vaultkit.notes.fields import read_fields
from vaultkit.notes.names import edge_key, fold
from vaultkit.notes.reserved_properties import RESERVED
from vaultkit.notes.statement_words import ENGLISH, language_of, words_of
from vaultkit.notes.statements import Relation, Statement, relation_of_statements

_COMPARED_CHARACTERS = 20_000
_SHORT = 40  # words; up to here a text is read as a statement
_NEARLY_ALL = 0.9
_TEMPLATE_HOLDERS = 3
_TELLING_FACTS = 3
_NOT_PROSE = re.compile(r"#{1,6} .*|(?:#\S+\s+)*#\S+|[\W_]*|(?:```|~~~).*|!\[\[.*\]\]")
_NOT_FACTS = (RESERVED - {"url", "due"}) | {"created", "modified", "updated"}
_NAME_MARKS = frozenset(("new", "old", "again", "copy", "latest", "current", "revised", "v"))
_PRONOUNS = frozenset(("he", "she", "it", "they", "this", "that"))


class Content(Struct, frozen=True):
    """What a note says."""

    name: str
    lines: tuple[str, ...]  # its prose, folded, without fields
    facts: Mapping[str, str]  # its own properties and fields


def content(name: str, properties: Mapping[str, object], body: str) -> Content:
    facts = {
        edge_key(key): fold(str(value))
        for key, value in properties.items()
        if value not in (None, "", []) and edge_key(key) not in _NOT_FACTS
    }
    lines = []
    for line in body[:_COMPARED_CHARACTERS].split("\n"):
        for field in reversed(read_fields(line, 0, len(line)) if "::" in line else []):
            if value := fold(line[field.value_start : field.value_end].strip()):
                facts[field.key] = facts.get(field.key, "") + value
            line = line[: field.start] + line[field.end :]
        if not _NOT_PROSE.fullmatch(line := fold(line.strip())):
            lines.append(line)
    return Content(name, tuple(lines), facts)


def common_lines(notes: Iterable[Content]) -> set[str]:
    """Lines that several longer notes have are a template's, even if the template is not in the vault."""
    holders = Counter(line for note in notes if len(note.lines) > 1 or note.facts for line in {*note.lines})
    return {line for line, count in holders.items() if count >= _TEMPLATE_HOLDERS}


def relation(old: Content, new: Content, template_lines: Collection[str] = ()) -> Relation | None:
    if any(old.facts[key] != new.facts[key] for key in old.facts.keys() & new.facts.keys()):
        return None
    old_text, new_text = (
        " ".join(line for line in note.lines if line not in template_lines) for note in (old, new)
    )
    after = words_of(new_text)
    if _is_far_longer(old_text, len(after)):
        return None
    before = words_of(old_text)
    if _is_named_as_a_copy(old, new) and (old.lines, old.facts) == (new.lines, new.facts):
        return "repeat" if before or len(old.facts) >= _TELLING_FACTS else None
    if not (before and after) or _are_of_a_series(old, new):
        return None
    if max(len(before), len(after)) > _SHORT:
        return _of_texts(before, after, _name_words(old), _name_words(new))
    language = language_of(before + after)
    said, says = Statement(before, language), Statement(after, language)
    if _name_other_subjects(old, new, said, says):
        return None
    return relation_of_statements(said, says) or _of_namesakes(old, new, said, says)


def _is_far_longer(text: str, words: int) -> bool:
    """Whether its start alone has twice as many, which spares reading the rest."""
    most = 2 * max(words, _SHORT)
    return len(text) > 10 * most and len(words_of(text[: 10 * most])) > most


def _name_words(note: Content) -> set[str]:
    words = words_of(fold(note.name))
    return set(Statement(words, ENGLISH).telling) if words else set()


def _is_named_as_a_copy(old: Content, new: Content) -> bool:
    """As Obsidian and file managers name one: "Dune 1", "Dune copy", "Dune (2)"."""
    short, long = sorted((fold(old.name), fold(new.name)), key=len)
    return bool(re.fullmatch(re.escape(short) + r"(?: 1| \(\d\)|(?: -)? copy)", long))


def _are_of_a_series(old: Content, new: Content) -> bool:
    """Their names number or date them differently. A name that quotes its note's first words does not."""

    def numbers(note: Content) -> list[str]:
        name, said = words_of(fold(note.name)), words_of(" ".join(note.lines)[:100])
        is_quote = len(name) > 2 and name[:3] == said[:3]
        return [] if is_quote else [word for word in name if word[0].isdigit() or word in ENGLISH.values]

    is_a_day = any(re.fullmatch(r"\d{4}\W\d\d\W\d\d(?:\W+\w+day)?", note.name) for note in (old, new))
    return is_a_day or bool(numbers(old) and numbers(new) and numbers(old) != numbers(new))


def _of_texts(before: list[str], after: list[str], name: set[str], new_name: set[str]) -> Relation | None:
    from rapidfuzz.distance import Indel

    if before == after:
        return "repeat"
    if Indel.normalized_similarity(before, after, score_cutoff=_NEARLY_ALL) < _NEARLY_ALL:
        return None
    # Each name has a word that its own text has more often: one form, filled in for two subjects.
    old, new = (Counter(Statement(words, ENGLISH).telling) for words in (before, after))
    is_a_form = (name - new_name) & (old - new).keys() and (new_name - name) & (new - old).keys()
    return None if is_a_form else "update"


def _name_other_subjects(old: Content, new: Content, said: Statement, says: Statement) -> bool:
    """A text such as "Born in 1980" is about whatever its note's name says."""
    name, new_name = (_name_words(note) - _NAME_MARKS for note in (old, new))
    spoken = {*Statement(said.words + says.words, ENGLISH).telling}
    own, new_own = (
        {word for word in one - other - spoken if not said.is_value(word)}
        for one, other in ((name, new_name), (new_name, name))
    )
    if own and new_own and name & new_name:
        return True
    has_subject = said.verb is not None and said.words[0] not in _PRONOUNS and not said.is_event
    if has_subject or (name | new_name) & spoken:
        return False
    later_words = [*old.name.split()[1:], *new.name.split()[1:]]
    proper = words_of(fold(" ".join(word for word in later_words if word[0].isupper())))
    return bool(own and new_own) or not (own | new_own).isdisjoint(proper)


def _of_namesakes(old: Content, new: Content, said: Statement, says: Statement) -> Relation | None:
    """The note "Office" says Lisbon, and "Office in Porto" or "Office (new)" says Porto."""
    name, new_name = _name_words(old), _name_words(new)
    added = new_name - name
    is_bare = max(len(said.words), len(says.words)) <= 3 and not (said.is_event or says.is_event)
    is_update = added == {"new"} or (is_bare and added == {*says.telling})
    return "update" if name and name < new_name and is_update else None
