from datetime import UTC, datetime
from urllib.parse import unquote

from tests.by_hand import commit_all, save
from vaultkit.web import reads
from vaultkit.web.note_reads import page_note
from vaultkit.web.reads import page_state


def shown(vault, path):
    return vault.run(page_note, {"path": path})


def midnight(day):
    return datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp()


def test_obsidian_link_holds_the_whole_path(vault):
    file = save(vault, "a & b/Çay #1.md", "Tea")
    link = shown(vault, "a & b/Çay #1.md").obsidian
    assert unquote(link) == f"obsidian://open?path={file}" and not set(link) & set("&# ")


def test_a_correction_splits_the_span_that_it_masks(vault):
    save(vault, "Old.md", "---\nvalid_from: 2024-01-01T00:00:00Z\n---\n")
    span = "valid_from: 2025-01-01T00:00:00Z\nvalid_to: 2025-02-01T00:00:00Z"
    save(vault, "Fix.md", f'---\n{span}\nsupersedes: "[[Old]]"\n---\n')
    start, cut, back = map(midnight, ("2024-01-01", "2025-01-01", "2025-02-01"))
    spans = [(fact.name, fact.spans) for fact in shown(vault, "Old.md").line]
    assert spans == [("Old", [(start, cut), (back, None)]), ("Fix", [(cut, back)])]


def test_mark_changes_with_all_that_the_page_shows(vault, agent):
    def mark():
        return vault.run(page_state, {}).mark

    vault.note("Rules", "Keep them.", properties={"protected": True}, valid_to="+1d")
    marks = [mark()]
    assert vault.run(page_state, {"seen": marks[0]}).commits == []
    now = vault.workspace.clock()
    for change in (
        lambda: save(vault, "By hand.md", "Not committed"),
        lambda: commit_all(vault),
        lambda: agent.edit("Rules", append="A proposal"),
        lambda: setattr(vault.workspace, "clock", lambda: now + 2 * 86400),
    ):
        change()
        marks.append(mark())
    assert len(set(marks)) == 5 and mark() == marks[-1]


def test_a_long_history_is_thinned_but_keeps_its_ends(vault, monkeypatch):
    monkeypatch.setattr(reads, "_MOST_STOPS", 3)
    for number in range(4):
        vault.cite(f"Fact {number}", "So.")
    every = [event.commit for event in reversed(vault.audit().items)]
    assert [stop.commit for stop in vault.run(page_state, {}).commits] == every[::2]
