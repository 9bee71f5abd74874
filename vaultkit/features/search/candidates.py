"""The passages of the best notes, each with a score."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from math import log, sqrt

from msgspec import Struct

from vaultkit.core.view import View
from vaultkit.features.search.scoring import Scored, has_question, standing, usual_rate
from vaultkit.index.read.conversations import CONVERSATION
from vaultkit.index.read.node import Node
from vaultkit.index.read.search import searched_text
from vaultkit.index.text.documents import date_of, readable_properties, without_bookkeeping
from vaultkit.index.text.keywords import NAMED
from vaultkit.index.text.mentions import Counts, Mentions
from vaultkit.index.text.pieces import spans_of
from vaultkit.notes.note import Note
from vaultkit.notes.passages import LONGEST, Passage, last_break, passages

BESIDE = 0.3  # what a passage passes to the one before and the one after it
AFTER_QUESTION = 0.6  # and to the one after it if it asks something
FADING, REACH = 0.6, 3  # what is left of that after each further step, and the distance at which none is
# A passage is one step, or a part of one if it is short: in a chat, one thought takes several messages.
STEP_CHARACTERS, LEAST_STEP = 120, 0.25
NOTE_WEIGHT = 0.5  # of the best note, against the best passage
MEANING_WEIGHT = 1.0  # of the nearest passage in meaning, likewise
MEANING_PASSED = 0.6  # the part of that which its neighbours have a share in
HEADING_COUNT = 0.5  # what a word counts in the passage's heading or in its note's name
SATURATION, LENGTH_EFFECT = 0.6, 0.3  # BM25's k1 and b. Passages are short, so neither says much
# A paragraph that opens with "Ines:" or "Decision:" is by or about that, if the question names it.
LABEL_WEIGHT = 1.7
OPENING_WEIGHT = 1.3  # a note's first passage tends to say what matters
TIME_WEIGHT = 1.7  # in a note of the day or month that the question names
_LABEL = re.compile(r"[\W_]*([^:\n]{1,30}):")
LEAST_NOTE = 0.05  # the share of the best note's score under which a note is not read
LEAST_PIECE = 0.4  # the same among the pieces of one long note
READ_CHARACTERS = 10_000  # and five for each byte of the budget
READ_FOR_MEANING = 1.5  # times as much, since meaning finds passages in notes that words rank low


class Source(Struct, frozen=True, eq=False):
    node: Node
    note: Note
    text: str
    score: float  # from 0 to 1
    standing: float


class Candidate(Struct, eq=False):
    source: Source
    passage: Passage
    place: float  # of its middle, in steps; passages with a gap between them are far apart
    counts: Counts
    is_opening: bool = False
    score: float = 0

    @property
    def text(self) -> str:
        return self.source.text[self.passage.start : self.passage.end]

    @property
    def heading(self) -> str | None:
        return self.source.note.headings[self.passage.section - 1].text if self.passage.section else None


def scored_passages(view: View, scored: Scored, mentions: Mentions, budget: int) -> list[Candidate]:
    """The best come first. Those that nothing speaks for are left out."""
    characters = (READ_CHARACTERS + 5 * budget) * (READ_FOR_MEANING if scored.nearest.among else 1)
    by_note = list(_read(view, scored, mentions, int(characters)))
    everything = [each for note in by_note for each in note]
    own = _by_words(everything, mentions)
    meaning = _by_meaning(own, scored)
    for each, score in meaning.items():
        own[each] += MEANING_PASSED * score
    is_asked_for = cache(mentions.in_text)
    for candidates in by_note:
        source, nearby = candidates[0].source, _with_neighbours(candidates, own)
        is_of_the_time = _is_of_the_time(source, scored)
        weight = source.standing * (TIME_WEIGHT if is_of_the_time else 1)
        # A note that was found by its date or by a link has no words that say where to look.
        is_whole = is_of_the_time or not any(nearby)
        for each, near in zip(candidates, nearby, strict=True):
            if near or is_whole:
                kept = (1 - MEANING_PASSED) * meaning.get(each, 0)
                each.score = (near + kept + NOTE_WEIGHT * source.score) * weight
                if each.is_opening:
                    each.score *= OPENING_WEIGHT
                if each.counts and (label := _LABEL.match(each.text)) and is_asked_for(label[1]):
                    each.score *= LABEL_WEIGHT
    return sorted((each for each in everything if each.score), key=lambda each: -each.score)


def _with_neighbours(candidates: list[Candidate], own: dict[Candidate, float]) -> list[float]:
    scores = [own[each] for each in candidates]
    for at, giver in enumerate(candidates):
        if not (score := own[giver]):
            continue
        after = AFTER_QUESTION if has_question(giver.text) else BESIDE
        for share, others in ((BESIDE, range(at - 1, -1, -1)), (after, range(at + 1, len(candidates)))):
            for other in others:
                if (distance := abs(candidates[other].place - giver.place)) >= REACH:
                    break
                scores[other] += score * share * FADING ** max(distance - 1, 0)
    return scores


def _read(view: View, scored: Scored, mentions: Mentions, characters: int) -> Iterator[list[Candidate]]:
    weight = standing(view)
    scores = {node: score / weight(node) for node, score in scored.best}
    # A note that bears the query as its name counts as a little better than the best of the others.
    best = max((score % NAMED for score in scores.values()), default=0) or 1
    for node, score in scores.items():
        share = 1.5 if score >= NAMED else score / best if any(scores.values()) else 1
        if characters <= 0 or share < LEAST_NOTE:
            continue
        source = Source(node, *searched_text(view, node), share, weight(node))
        stretches = _stretches(source, scored.keywords.pieces_of(node.path), characters // 3)
        nearest = [at for at in scored.nearest.within(node.blob) if at < len(source.text)]
        stretches = _joined([*stretches, *(_around(source, at, at + LONGEST) for at in nearest)])
        characters -= sum(end - start for start, end in stretches)
        if candidates := _candidates(source, stretches, mentions):
            yield candidates


def _stretches(source: Source, pieces: dict[int, float], characters: int) -> list[tuple[int, int]]:
    """The body, or if it is long, the parts in which the index found most."""
    start, text = source.note.body_start, source.text
    if not pieces:
        return [(start, _line_end(text, start + max(characters, 16_000)))]
    spans = spans_of(text, start)
    chosen, least = list[tuple[int, int]](), LEAST_PIECE * max(pieces.values())
    for number, score in pieces.items():
        if number in spans and score >= least and (not chosen or characters > 0):
            first, last = spans[number]
            chosen.append(_around(source, first, last))
            characters -= last - first
    return chosen


def _around(source: Source, first: int, last: int) -> tuple[int, int]:
    """The passages beside a match may hold the answer."""
    above = max(first - LONGEST // 2, 0)
    above = max(last_break(source.text, max(above - LONGEST, 0), above), source.note.body_start)
    return above, _line_end(source.text, last + LONGEST // 2)


def _joined(stretches: list[tuple[int, int]]) -> list[tuple[int, int]]:
    joined: list[tuple[int, int]] = []
    for first, last in sorted(stretches):
        if joined and first <= joined[-1][1]:
            first, last = joined[-1][0], max(last, joined.pop()[1])
        joined.append((first, last))
    return joined


def _line_end(text: str, offset: int) -> int:
    end = offset + LONGEST
    return text.find("\n", offset, end) + 1 or (
        last_break(text, offset, end) if end < len(text) else len(text)
    )


def _candidates(source: Source, stretches: list[tuple[int, int]], mentions: Mentions) -> list[Candidate]:
    note, text = source.note, source.text
    stretched = [passages(note, text, *stretch) for stretch in stretches]
    body = [passage for each in stretched for passage in each]
    sections = list({passage.section for passage in body} - {0})
    in_name, in_properties, *counted = mentions.in_each([
        " ".join((source.node.name, *note.aliases)),
        without_bookkeeping(text[: note.body_start]),
        *(note.headings[section - 1].text for section in sections),
        *(text[passage.start : passage.end] for passage in body),
    ])  # fmt: skip
    counts = iter(counted)
    above = {0: in_name} | {section: in_name | next(counts) for section in sections}
    is_about_it = not body or 2 * len(in_name) > len(source.node.name.split())
    by_name = dict.fromkeys(in_name if is_about_it else (), HEADING_COUNT)
    # A conversation's properties are only ours, and no one said them.
    has_properties = (in_properties or by_name) and source.node.type != CONVERSATION
    found, place = _properties(source, mentions, by_name) if has_properties else [], 0.0
    for stretch in stretched:
        place += REACH
        for passage in stretch:
            own = next(counts)
            for which in above[passage.section]:
                own[which] = own.get(which, 0) + HEADING_COUNT
            step = min(max((passage.end - passage.start) / STEP_CHARACTERS, LEAST_STEP), 1)
            is_opening = passage is body[0] and stretches[0][0] == note.body_start
            found.append(Candidate(source, passage, place + step / 2, own, is_opening))
            place += step
    return found


def _properties(source: Source, mentions: Mentions, by_name: Counts) -> list[Candidate]:
    """The matching parts of the frontmatter, or all if the note is asked for. They have no neighbours."""
    frontmatter = source.text[: source.note.body_start].rstrip()
    inside = [
        each for run in readable_properties(frontmatter) for each in passages(Note(), frontmatter, *run)
    ]
    counts = mentions.in_each([frontmatter[each.start : each.end] for each in inside])
    return [
        Candidate(source, passage, -number * REACH, by_name | own)
        for number, (passage, own) in enumerate(zip(inside, counts, strict=True))
        if own or by_name
    ]


def _by_words(candidates: list[Candidate], mentions: Mentions) -> dict[Candidate, float]:
    """BM25, from 0 to 1. A word weighs by its rarity both among all notes and among these passages."""
    holding = Counter(which for each in candidates for which in each.counts)
    weights = {
        which: sqrt(1 + mentions.weights[which]) * log(1 + len(candidates) / count)
        for which, count in holding.items()
    }
    lengths = [each.passage.end - each.passage.start for each in candidates]
    usual, scores = sum(lengths) / (len(lengths) or 1), dict.fromkeys(candidates, 0.0)
    for each, length in zip(candidates, lengths, strict=True):
        if not each.counts:
            continue
        damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * length / usual)
        scores[each] = sum(weights[which] * count / (count + damping) for which, count in each.counts.items())
    best = max(scores.values(), default=0) or 1
    return {each: score / best for each, score in scores.items()}


def _by_meaning(by_words: dict[Candidate, float], scored: Scored) -> dict[Candidate, float]:
    if not scored.nearest.among:
        return {}
    spans = [(each.source.node.blob, each.passage.start, each.passage.end) for each in by_words]
    closeness = zip(by_words, scored.nearest.among(spans), strict=True)
    known = {each: own for each, own in closeness if own is not None}
    rate = usual_rate([(by_words[each], own) for each, own in known.items()])
    return {each: MEANING_WEIGHT * known.get(each, min(rate * words, 1)) for each, words in by_words.items()}


def _is_of_the_time(source: Source, scored: Scored) -> bool:
    date = date_of(source.node.name, source.note) if scored.keywords.times else None
    return date is not None and any(start <= date < end for start, end, _ in scored.keywords.times)
