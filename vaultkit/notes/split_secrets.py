"""Puts together a secret that line breaks have split, so that the secret guard sees it."""

import re
from itertools import accumulate, pairwise

from vaultkit.notes.secrets import is_jumbled, secret_hits, secret_span
from vaultkit.notes.text import Splice, splice

_NEXT_PIECE = r"(\n\s*+)([!-~]{0,2000}+)"
_MOST_PIECES = 12
_SHORT_PIECE = 4  # characters, of which random ones often read like a word
# "Thanks", "fooBar", "API" or "x86", with at most four consonants in a row.
_WORD = r"(?!.*(?i:[^aeiouy\d]{5}))(?:[A-Z]?[a-z]+(?:[A-Z][a-z]{2,})*|[A-Z]*)\d*"
_PLAIN_WORD = "[A-Za-z][a-z]+"


def with_whole_secrets(text: str) -> str:
    """Line breaks within a secret, as between the blocks of a message, are moved to behind it."""
    splices: list[Splice] = []
    next_piece, done = re.compile(_NEXT_PIECE), 0
    for first in next_piece.finditer(text):
        if first.start() < done:
            continue
        head = text[max(first.start() - 300, done) : first.start()].rpartition("\n")[2]
        pieces, found = list[re.Match[str]](), next_piece.match(text, first.start())
        while found and found[2] and len(pieces) < _MOST_PIECES:
            pieces.append(found)
            found = next_piece.match(text, found.end())
        if taken := _continuing(head.rstrip(), [each[2] for each in pieces]):
            pieces = pieces[: taken[-1] + 1]
            start, done = first.start() - len(head) + len(head.rstrip()), pieces[-1].end()
            rest = (each[1 if number in taken else 0] for number, each in enumerate(pieces))
            splices.append((start, done, "".join([*(pieces[number][2] for number in taken), *rest])))
    return splice(text, splices)


def _continuing(head: str, pieces: list[str]) -> list[int]:
    """Which of the pieces belong to a secret that begins in `head`."""
    joined = [*accumulate(pieces, initial=head)]
    if not (head and pieces and secret_hits("\n".join(joined[1:]))):
        return []
    words = set[int]()  # They stand between random pieces, and may be what a person wrote.
    taken, apart = 0, {value for *_, value in secret_hits("\n".join((head, *pieces)))}
    for number, (before, text) in enumerate(pairwise(joined), 1):
        piece = pieces[number - 1]
        if secret_hits(piece) or (number > 1 and secret_hits(text[len(head) :]) and not taken):
            break
        # Where the secret is whole already, the piece is more of it unless it reads like a word or a name.
        if begun := [hit for hit in secret_hits(before) if secret_span(before, *hit)[1] == len(before)]:
            hit = next((each for each in secret_hits(text) if each[0] == begun[0][0]), None)
            end = secret_span(text, *hit)[1] if hit else len(before)
            more, is_name = text[len(before) : end], re.match(r"[:/.(]*\w", text[end:])
            # Pieces that happen to read like words may yet have more of the secret behind them.
            passed = pieces[taken : number - 1]
            if is_jumbled(more) or (not is_name and _ends_a_secret(passed, more)):
                if not _is_short_gap(passed):
                    words |= {at for at, each in enumerate(passed, taken) if re.fullmatch(_PLAIN_WORD, each)}
                taken = number
            elif more != piece:
                break
        # Many lines of one word each are more often a list.
        elif new := [hit for hit in secret_hits(text) if hit[2] not in apart]:
            is_list = all(map(_is_words, pieces[:number])) and not any(_is_no_list(text, *hit) for hit in new)
            if number == 1 or not is_list:
                taken = number
        if taken and not any(secret_span(text, *hit)[1] == len(text) for hit in secret_hits(text)):
            break
    return [number for number in range(taken) if number not in words]


def _ends_a_secret(passed: list[str], last: str) -> bool:
    """The more words lie between a secret and `last`, the more random all of them must look."""
    if _is_short_gap(passed) and not _is_words(last):
        return True
    return not re.fullmatch(_PLAIN_WORD, last) and is_jumbled("".join(passed) + last)


def _is_short_gap(passed: list[str]) -> bool:
    """Only the first piece may be long, and then not one that starts a sentence."""
    return not any(len(each) > _SHORT_PIECE and (at or each.istitle()) for at, each in enumerate(passed))


def _is_no_list(text: str, position: int, _kind: str, value: str) -> bool:
    # An AWS key can be all capitals. "ASIA" may head a list of them, but "AKIA" is no word.
    return is_jumbled(value) or text.startswith("AKIA", position) or (value.isupper() and not value.isalpha())


def _is_words(text: str) -> bool:
    return all(re.fullmatch(_WORD, part) for part in re.split(r"[\W_]", text))
