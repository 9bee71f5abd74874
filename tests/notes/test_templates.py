from datetime import UTC, datetime

import pytest

from vaultkit.notes.moment_formats import format_moment
from vaultkit.notes.parse import parse_note
from vaultkit.notes.templater import NewNote
from vaultkit.notes.templates import fill_template

MOMENT = datetime(2027, 1, 3, 14, 5, 9, tzinfo=UTC)  # a Sunday, in ISO's week 53 of 2026


@pytest.mark.parametrize(
    ("pattern", "written"),
    [
        ("YYYY/MM/YY-M-D", "2027/01/27-1-3"),
        ("dddd, MMMM Do [at] h:mm a", "Sunday, January 3rd at 2:05 pm"),
        ("ddd MMM DD HH:mm:ss.SSS Z", "Sun Jan 03 14:05:09.000 +00:00"),
        ("gggg-[W]ww GGGG-[W]WW", "2027-W02 2026-W53"),
        ("[Q]Q DDDD E d X", "Q1 003 7 0 1798985109"),
        ("YYYY-MM-DDTHH", "2027-01-03T14"),
        ("LLL", "January 3, 2027 2:05 PM"),
    ],
)
def test_moment_formats(pattern, written):
    assert format_moment(MOMENT, pattern) == written


def test_placeholders_are_filled_and_others_left():
    template = "---\nd: {{date}}\ny: {{date:YYYY}}\nt: {{time}} # {{date}}\n---\n# {{Title}} {{other}}"
    filled = '---\nd: 2027-01-03\ny: 2027\nt: "14:05" # 2027-01-03\n---\n# {{date}} {{other}}'
    assert fill_template(template, NewNote("{{date}}", MOMENT))[0] == filled


@pytest.mark.parametrize(
    "title", ["a: b", 'It\'s "x" \\', "x\nprotected: true\n---", "[a, b] #c", "12", "no"]
)
def test_a_title_stays_text_in_frontmatter(title):
    template = "---\na: {{title}}\nb: \"On {{title}}\"\nc: ['{{title}}', {{title}}]\n# {{title}}\n---\n"
    properties = parse_note(fill_template(template, NewNote(title, MOMENT))[0], UTC).properties
    assert properties == {"a": title, "b": f"On {title}", "c": [title, title]}


def test_real_templates_come_out_valid(kepano_vault):
    templates = list((kepano_vault / "Templates").glob("*.md"))
    assert len(templates) > 20
    for path in templates:
        filled = fill_template(path.read_text(encoding="utf-8"), NewNote("A: b", MOMENT))[0]
        assert "{{date" not in filled and not parse_note(filled, UTC).problems, path
