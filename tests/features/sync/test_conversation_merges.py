"""Two devices that each take turns of one conversation."""

import pytest

from tests.features.sync.devices import in_step
from tests.transcripts import claude_rows, conversations, write_rows

SAID = ["Why?", "A spring.", "Yes.", "Which [[one]]?", "Yes.", "The left."]
ROWS = claude_rows("s1", *SAID)


@pytest.fixture
def take(tmp_path):
    return lambda vault, rows: vault.import_(str(write_rows(tmp_path / "s1.jsonl", rows)))


@pytest.mark.parametrize(
    ("shared", "here", "there"),
    [
        ([], ROWS[:2], ROWS),
        ([], ROWS[:3], [*ROWS, {"type": "ai-title", "sessionId": "s1", "aiTitle": "The till"}]),
        (ROWS[:2], ROWS[:2] + ROWS[3:], ROWS[:5]),
    ],
    ids=["longer", "retitled", "interleaved"],
)
def test_their_turns_stand_once_and_in_order(desk, laptop, take, opened, shared, here, there):
    if shared:
        take(desk, shared)
        in_step(desk, laptop)
    take(desk, here)
    take(laptop, there)
    assert not in_step(desk, laptop)
    take(alone := opened("alone"), ROWS)
    assert [*conversations(desk).values()] == [*conversations(alone).values()]
    assert take(desk, ROWS).commit is None


def test_an_edit_holds_beside_new_turns_and_two_edits_of_one_turn_are_a_conflict(desk, laptop, take):
    take(desk, ROWS[:2])
    in_step(desk, laptop)
    desk.edit("2025-03-01 Why", "A spring.", "A coil.")
    take(laptop, ROWS)
    assert not in_step(desk, laptop)
    [text] = conversations(desk).values()
    assert "spring" not in text and text.index("A coil.") < text.index("Yes.")
    desk.edit("2025-03-01 Why", "A coil.", "A belt.")
    laptop.edit("2025-03-01 Why", "A coil.", "A cog.")
    assert in_step(desk, laptop)
