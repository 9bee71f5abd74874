"""The lines around a text, which is what `path#text` ties a note to. It goes by layout, in any language."""

import re

_CONTEXT = 3
_KEYWORDS = (
    "def|class|function|fn|func|fun|sub|type|struct|enum|trait|interface|impl|module|const|let|var|val"
)
_HEADING = re.compile(r"(#{1,6}) ")


def region(lines: list[str], text: str, *, markdown: bool) -> list[int]:
    """The numbers of those lines, from 0. Where the text is defined, its mere uses do not count."""
    holding = [number for number, line in enumerate(lines) if text in line]
    word = re.compile(rf"(?<!\w){re.escape(text)}(?!\w)")
    holding = [number for number in holding if word.search(lines[number])] or holding
    defining = [number for number in holding if _defines(lines, number, text, markdown=markdown)]
    numbers: set[int] = set()
    for number in defining or holding:
        if number not in numbers or not defining:
            end = _section_end(lines, number) if markdown else _block_end(lines, number)
            if end == number:
                end = _paragraph_edge(lines, number, 1)
            numbers.update(range(_paragraph_edge(lines, number, -1), end + 1))
    return sorted(numbers)


def _defines(lines: list[str], number: int, text: str, *, markdown: bool) -> bool:
    line = lines[number][:500]
    if markdown:
        return bool(_HEADING.match(line))
    name = rf"\w*{re.escape(text)}\w*"
    after_keyword = rf"\s*(?:[\w()]+ )*(?:{_KEYWORDS}) (?:\([^)]*\) )?{name}"
    assigned = rf"{name}\s*(?::|=(?!=))"
    # As in C, Java and methods of JavaScript, where no keyword says so.
    with_body = rf"\s*(?!(?:if|while|for|switch|else|return)\b)(?:[\w<>\[\],*&:]+ )*\*?{name}\([^;]*\{{\s*$"
    return any(re.match(pattern, line) for pattern in (after_keyword, assigned, with_body))


def _paragraph_edge(lines: list[str], number: int, step: int) -> int:
    for _ in range(_CONTEXT):
        if not 0 <= number + step < len(lines) or not lines[number + step].strip():
            break
        number += step
    return number


def _block_end(lines: list[str], start: int) -> int:
    """The last line that is indented under this one, or that closes its brackets."""
    depth, end = _indent(lines[start]), start
    for number in range(start + 1, len(lines)):
        if words := lines[number].strip():
            indent = _indent(lines[number])
            if indent < depth or (indent == depth and not words.startswith((")", "]", "}", "{"))):
                break
            end = number
    return end


def _section_end(lines: list[str], start: int) -> int:
    if not (heading := _HEADING.match(lines[start])):
        return start
    end, fenced = start, False
    for number in range(start + 1, len(lines)):
        fenced ^= lines[number].startswith(("```", "~~~"))
        if not fenced and (other := _HEADING.match(lines[number])) and len(other[1]) <= len(heading[1]):
            break
        if lines[number].strip():
            end = number
    return end


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
