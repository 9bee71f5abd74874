"""Fills a budget with the best passages, and puts them back in their notes' order."""

from collections.abc import Container, Iterator
from datetime import UTC, datetime
from functools import cache
from hashlib import sha1

from msgspec.structs import replace

from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.features.search.candidates import Candidate, Source, scored_passages
from vaultkit.features.search.gathered import GAP, Excerpt, Gathered, heading_line
from vaultkit.features.search.scoring import Scored, score_notes
from vaultkit.index.read.commits import recorded_at
from vaultkit.index.read.conversations import CONVERSATION
from vaultkit.index.text.documents import date_of
from vaultkit.index.text.keywords import Filters
from vaultkit.index.text.mentions import Mentions
from vaultkit.index.text.syntax import Parsed, Word, as_words, parse
from vaultkit.notes.fences import Fences
from vaultkit.notes.literal import without_joiners
from vaultkit.notes.passages import LONGEST

DEFAULT_BUDGET, MOST_BUDGET = 2000, 100_000  # tokens
BYTES_PER_TOKEN = 3
FEW_WORDS = 1 / 3
LEAST_NOTES = 20
LEAST_SHARE = 0.15  # of the best passage's score. What is worse would only fill the budget


def gather_passages(
    view: View,
    question: str,
    budget: int,
    filters: Filters,
    *,
    passed_over: Container[str] = (),
    prose: bool = False,
) -> Gathered:
    """`passed_over` are `keys` of earlier results. In `prose`, of any length, nothing is an operator."""
    if not 1 <= budget <= MOST_BUDGET:
        raise VaultError("usage", f"budget must be from 1 to {MOST_BUDGET:,} tokens, not {budget}.")
    size = budget * BYTES_PER_TOKEN
    query = as_words(question) if prose else parse(question)
    scored = _scored(view, query, filters, max(LEAST_NOTES, budget // 50))
    mentions = Mentions(scored.keywords.sought)
    candidates = scored_passages(view, scored, mentions, size)

    room = _worth_filling(size, candidates, scored)
    notices = (*scored.notices, *(() if prose else _left_out(scored, candidates, mentions)))
    room -= sum(len(notice.encode()) + 1 for notice in notices)
    headers: dict[Source, Excerpt] = {}
    chosen: dict[Source, dict[str, Candidate]] = {}
    keys, sections = set[str](), set[tuple[Source, int]]()
    fences = cache(lambda source: Fences(source.text, source.note.body_start))
    for each in candidates:
        if each.score < LEAST_SHARE * candidates[0].score:
            break
        source, cost = each.source, len(each.text.encode()) + len(GAP.encode())
        if cost > room or (key := _key(each)) in keys or key in passed_over:
            continue
        if each.heading and (source, each.passage.section) not in sections:
            cost += len(heading_line(each.heading).encode())
        cost += _fence_bytes(fences(source), each)
        if source not in chosen:
            headers[source] = headers.get(source) or _header(view, source)
            cost += len(headers[source].note_line().encode())
        if cost <= room:
            room -= cost
            chosen.setdefault(source, {})[key] = each
            keys.add(key)
            sections.add((source, each.passage.section))

    counts = [each.counts for own in chosen.values() for each in own.values()]
    fullest = max(counts, key=mentions.coverage, default={})
    is_too_small = bool(candidates) and not chosen and not passed_over
    return Gathered(
        items=[
            excerpt
            for source, own in chosen.items()
            for excerpt in _excerpts(headers[source], own, fences(source))
        ],
        budget=size,
        coverage=round(mentions.coverage(fullest), 3),
        words_covered=len(fullest),
        not_valid=scored.hits.not_valid,
        elsewhere=scored.hits.elsewhere,
        notices=notices if chosen else (*scored.notices, _why_nothing(scored, is_too_small)),
    )


def _left_out(scored: Scored, candidates: list[Candidate], mentions: Mentions) -> Iterator[str]:
    if count := scored.hits.not_valid:
        yield f"{count} not valid, see valid_at."
    # Where no passage has most of the question, the answer may lie outside the initiative.
    if (count := scored.hits.elsewhere) and all(mentions.coverage(each.counts) <= 0.5 for each in candidates):
        yield f"{count} more elsewhere, see initiative=*."


def _scored(view: View, query: Parsed, filters: Filters, wanted: int) -> Scored:
    """A question often quotes a title or a remark from memory, and not quite as the note has it."""
    scored = score_notes(view, query, filters, wanted)
    hits, parts = scored.hits, query.tree.parts
    kinds = {part.kind if isinstance(part, Word) else "operator" for part in parts}
    is_misquoted = kinds == {"bare", "quoted"} and not (hits.total or hits.not_valid or hits.elsewhere)
    if not (is_misquoted and scored.keywords.asks):
        return scored
    unquoted = " ".join(part.text for part in parts if isinstance(part, Word))
    scored = score_notes(view, as_words(unquoted), filters, wanted)
    return (
        replace(
            scored, notices=("No note has what is quoted; these match the question's words.", *scored.notices)
        )
        if scored.best
        else scored
    )


def _worth_filling(size: int, candidates: list[Candidate], scored: Scored) -> int:
    """Less than all if few of the question's words were found."""
    sought = scored.keywords.sought
    found = len(set[int]().union(*(each.counts for each in candidates)))
    if scored.nearest.closeness or scored.keywords.times or found > FEW_WORDS * len(sought):
        return size
    return min(size, max(size // 4, 2 * LONGEST)) if sought else size


def _fence_bytes(fences: Fences, candidate: Candidate) -> int:
    lines = fences.around(candidate.passage.start, candidate.passage.end)
    return sum(len(line.encode()) + 1 for line in lines if line)


def _key(candidate: Candidate) -> str:
    return sha1(" ".join(candidate.text.split()).encode(errors="replace")).hexdigest()[:12]


def _header(view: View, source: Source) -> Excerpt:
    node = source.node
    if node.valid_from is None and (day := date_of(node.name, source.note)) is not None:
        date = datetime.fromtimestamp(day, UTC).date().isoformat()
    else:
        time = node.valid_from if node.valid_from is not None else recorded_at(view, view.changed_at(node))
        date = str(view.time(time))[:10]
    return view.ref(node, Excerpt, heading=None, text="", date=date)


def _excerpts(header: Excerpt, chosen: dict[str, Candidate], fences: Fences) -> Iterator[Excerpt]:
    runs: list[list[str]] = []
    last = None
    for key in sorted(chosen, key=lambda key: chosen[key].passage.start):
        each = chosen[key]
        between = each.source.text[last.passage.end : each.passage.start] if last else GAP
        # A wider gap would take more room than was set aside for it.
        if between.strip() or len(between.encode()) > len(GAP.encode()):
            runs.append([])
        runs[-1].append(key)
        last = each
    for run in runs:
        first, final = chosen[run[0]], chosen[run[-1]]
        text = first.source.text[first.passage.start : final.passage.end]
        if first.source.node.type == CONVERSATION:
            text = without_joiners(text)
        around = fences.around(first.passage.start, final.passage.end)
        yield replace(header, heading=first.heading, text=text, keys=tuple(run), fences=around)


def _why_nothing(scored: Scored, is_too_small: bool) -> str:
    hits = scored.hits
    if is_too_small:
        return "No passage fits the budget. Raise it."
    reasons = [f"{hits.total} found by search, with no text to give"] if hits.total else []
    if hits.not_valid:
        reasons.append(f"{hits.not_valid} not valid, see valid_at=any")
    if hits.elsewhere:
        reasons.append(f"{hits.elsewhere} elsewhere, see initiative=*")
    return f"No passage matches ({'; '.join(reasons)})." if reasons else "No passage matches."
