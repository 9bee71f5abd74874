"""Finds a phrase that reaches from one piece of a long note far into the next, so that neither holds it."""

from collections.abc import Callable

from vaultkit.index.text import queries as q
from vaultkit.index.text.reader import TextReader
from vaultkit.index.text.words import tokens

TextOf = Callable[[int], str]  # by version; empty for one that the caller may not see

_RUN = 3  # tokens; so few fit in the overlap of two pieces
_MOST_RUNS = 32


def rarest_runs(reader: TextReader, parts: list[str]) -> list[list[str]]:
    """Short runs from all along a phrase, the rarest first. None if no long note can have it in parts."""
    if len(parts) <= _RUN or not reader.has_pieces:
        return []
    runs = [parts[at : at + _RUN] for at in range(0, len(parts) - _RUN + 1, len(parts) // _MOST_RUNS + 1)]
    return sorted(runs, key=reader.phrase_frequency) if all(map(reader.phrase_frequency, runs)) else []


def owners_across_cuts(
    reader: TextReader, parts: list[str], runs: list[list[str]], position: int, text_of: TextOf
) -> list[int]:
    """The index narrows it to the notes whose pieces have all the runs, and their text decides."""

    def having(words: list[str]) -> set[int]:
        return set(reader.piece_scores(q.in_order("body", words), position))

    owners = having(runs[0]) - having(parts)
    for run in runs[1:]:
        owners = owners and owners & having(run)
    phrase = f" {' '.join(parts)} "
    versions = reader.versions_of(owners, position) if owners else {}
    return [owner for owner, at in versions.items() if phrase in f" {' '.join(tokens(text_of(at)))} "]
