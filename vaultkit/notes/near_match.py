"""Says what a note has in place of a text that it lacks."""

import unicodedata

_PLAIN = str.maketrans("‘’‚‛′“”„‟″«»‐‑‒–—−\xa0\u202f\u2009\t\n", '\'\'\'\'\'"""""""------     ')
# The search takes time in proportion to both lengths.
_LONGEST_WANTED, _MOST_WORK = 1000, 50_000_000


def near_match(text: str, wanted: str, start: int, end: int) -> str | None:
    """A sentence with the line and the exact text of the closest passage, if one is close."""
    from rapidfuzz import fuzz

    plain, sought = text[start:end].translate(_PLAIN), wanted.translate(_PLAIN)
    if (position := plain.find(sought)) >= 0:
        first, last = position, position + len(sought)
    else:
        sought = sought[:_LONGEST_WANTED]
        found = fuzz.partial_ratio_alignment(sought, plain[: _MOST_WORK // len(sought)], score_cutoff=75)
        if not found or len(plain) < len(sought) // 2:
            return None
        first, last = found.dest_start, found.dest_end
        while first and found.dest_start - first < 20 and not plain[first - 1].isspace():
            first -= 1
        while last < len(plain) and last - found.dest_end < 20 and not plain[last].isspace():
            last += 1
    passage = text[start + first : start + last][: 2 * _LONGEST_WANTED]
    unseen = {each for each in passage if each not in wanted and each != "\n" and not each.isprintable()}
    names = ", ".join(sorted(f"U+{ord(each):04X} {unicodedata.name(each, '')}".strip() for each in unseen))
    line = text.count("\n", 0, start + first) + 1
    holding = f" (it holds {names})" if names else ""
    return f"Line {line} comes close{holding}. If you mean that, give it as old:\n{passage}"
