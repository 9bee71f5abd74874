"""What has become of a note's headings and block ids in an edit."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC
from difflib import SequenceMatcher
from functools import cached_property

from vaultkit.notes.block_ids import block_ids
from vaultkit.notes.note import Heading
from vaultkit.notes.parse import parse_note
from vaultkit.notes.sections import linked_heading
from vaultkit.notes.text import line_end, line_start

_NOT_IN_A_LINK = re.compile(r"[:#|^\\\[\]]|%%")
_LONGEST_HEADING = 200
_MOST_PAIRS = 2500


class RenamedParts:
    def __init__(self, before: str, after: str) -> None:
        old, new = parse_note(before, UTC), parse_note(after, UTC)
        self._before, self._after = before, after
        self._old, self._new = old.headings, new.headings
        self._old_ids, self._new_ids = block_ids(before, old.body_start), block_ids(after, new.body_start)

    @property
    def may_break_links(self) -> bool:
        kept = [(each.level, each.text) for each in self._new[: len(self._old)]]
        same_headings = kept == [(each.level, each.text) for each in self._old]
        return not same_headings or not self._old_ids.keys() <= self._new_ids.keys()

    def follow(self, subpath: str) -> str | None:
        """What a link's "#Heading" or "#^id" must be now, or None if that part is gone."""
        if subpath.startswith("#^"):
            return self._follow_block(subpath)
        if (was := linked_heading(self._old, subpath)) is None:
            return subpath
        found, now = linked_heading(self._new, subpath), self._successors.get(was)
        if now is None or now == found:
            return None if found is None else subpath
        steps = [step for step in subpath.split("#") if step]
        followed = "".join(self._step(steps[: count + 1]) for count in range(len(steps)))
        for each in (followed, _as_step(self._new[now])):
            if linked_heading(self._new, each) == now and len(self._new[now].text) <= _LONGEST_HEADING:
                return each
        return None if found is None else subpath

    def _step(self, steps: list[str]) -> str:
        was = linked_heading(self._old, "#" + "#".join(steps))
        if was is None or was not in self._successors:
            return ""
        now = self._new[self._successors[was]]
        return f"#{steps[-1]}" if now.text == self._old[was].text else _as_step(now)

    def _follow_block(self, subpath: str) -> str | None:
        id = subpath[2:].lower()
        if id in self._new_ids or id not in self._old_ids:
            return subpath
        line = _line_before(self._before, self._old_ids[id][0])
        for new_id, (start, end) in self._new_ids.items():
            if new_id not in self._old_ids and _line_before(self._after, start) == line:
                return f"#{self._after[start:end]}"
        return None

    @cached_property
    def _successors(self) -> dict[int, int]:
        """Each old heading's index among the new ones."""
        found: dict[int, int] = {}
        before, after = ([each.text for each in side] for side in (self._old, self._new))
        for change, *ends in SequenceMatcher(None, before, after).get_opcodes():
            old, new = range(*ends[:2]), range(*ends[2:])
            found.update(zip(old, new, strict=True) if change == "equal" else self._renamed(old, new))
        return found

    def _renamed(self, old: range, new: range) -> Iterator[tuple[int, int]]:
        """A heading was renamed if its text stayed much the same, or in its old place, its title did."""
        from rapidfuzz.fuzz import ratio

        scores = []
        for was, now in ((a, b) for a in old for b in new) if len(old) * len(new) <= _MOST_PAIRS else ():
            texts = _own_text(self._before, self._old, was), _own_text(self._after, self._new, now)
            in_place = len(old) == len(new) and was - old.start == now - new.start
            alike = ratio(*texts) if in_place or all(texts) else 0
            if alike >= 75 or (in_place and ratio(self._old[was].text, self._new[now].text) >= 75):
                scores.append((alike, in_place, was, now))
        old_left, new_left = set(old), set(new)
        for *_, was, now in sorted(scores, reverse=True):
            if was in old_left and now in new_left:
                old_left.remove(was)
                new_left.remove(now)
                yield was, now


def _as_step(heading: Heading) -> str:
    return "#" + " ".join(_NOT_IN_A_LINK.sub(" ", heading.text).split())


def _own_text(text: str, headings: Sequence[Heading], index: int) -> str:
    end = headings[index + 1].start if index + 1 < len(headings) else len(text)
    return text[line_end(text, headings[index].start) : end].strip()[:2000]


def _line_before(text: str, position: int) -> str:
    """The last line of the block whose id is at `position`."""
    above = text[:position].rstrip()
    return above[line_start(above, len(above)) :]
