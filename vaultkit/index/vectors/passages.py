"""A note's text, cut into pieces that a small model can read whole."""

from itertools import pairwise

from vaultkit.notes.note import Note

Passage = tuple[int, str]  # its offset in the note, and its text

SHORTEST, LONGEST = 300, 1000  # characters
MOST_PASSAGES = 24


def passages(note: Note, text: str) -> list[Passage]:
    starts = [note.body_start]
    for heading in note.headings:
        if heading.start - starts[-1] >= SHORTEST:
            starts.append(heading.start)
    pieces = []
    for start, end in pairwise([*starts, len(text)]):
        for rank in range(MOST_PASSAGES):
            stop = end
            if end - start > LONGEST:
                stop = text.rfind("\n", start + SHORTEST, start + LONGEST) + 1 or start + LONGEST
            if piece := text[start:stop].strip():
                pieces.append((rank, start, piece))
            if (start := stop) == end:
                break
    # In a very long note, the start of each section comes before the rest of any.
    return [(start, piece) for _, start, piece in sorted(pieces)[:MOST_PASSAGES]]
