from hypothesis import given
from hypothesis import strategies as st

from tests.by_hand import commit_all, git, read, save
from vaultkit.features.review.word_diff import Piece, marked_up, word_diff


def subjects(listing):
    return [item.subject for item in listing.items]


def test_audit_lists_verbs_and_hand_edits_newest_first(vault, agent):
    made = agent.note("Plan", "Draft.", why="Asked for it")
    save(vault, "Mine.md", "By hand.\n")
    commit_all(vault, "Write mine")

    by_hand, by_agent, _ = vault.audit().items

    assert (by_hand.role, by_hand.actor, by_hand.verb) == ("person", "A Person", None)
    assert (by_agent.commit, by_agent.role, by_agent.actor) == (made.commit, "agent", "test-agent")
    assert (by_agent.verb, by_agent.why, by_agent.paths) == ("note", "Asked for it", [made.path])
    assert "Write mine (Mine.md)" in str(vault.audit())


def test_audit_filters(vault, agent):
    first = agent.note("Plan", "Draft.", why="Straße 100%", initiative="boat")
    vault.revise("Plan", rename="Route")
    vault.as_agent("other").note("List", "Rope.")

    assert subjects(vault.audit(since=first.commit)) == ["note: List", "revise: Plan -> Route"]
    assert subjects(vault.audit(actor="OTHER")) == ["note: List"]
    assert subjects(vault.audit(verb="note", limit=1, offset=1)) == ["note: Plan"]
    assert subjects(vault.audit(name="Route")) == ["revise: Plan -> Route", "note: Plan"]
    assert subjects(vault.audit(query="100% STRAßE")) == ["note: Plan"]
    assert subjects(vault.audit(initiative="boat")) == ["revise: Plan -> Route", "note: Plan"]
    assert vault.audit(when=first.commit).items[0].commit == first.commit


def test_diff_gives_properties_edges_and_words(vault, agent):
    save(vault, "Kiln.md", "---\nheat: 900\nglaze: blue\n---\nFired at dawn, see [[Clay]].\n")
    save(vault, "Clay.md", "Red.\n")
    save(vault, "Ash.md", "Grey.\n")
    start = commit_all(vault)
    agent.revise("Kiln", body="Fired at noon, see [[Ash]].\n", properties={"heat": 1100, "glaze": None})
    agent.revise("Kiln", rename="Oven")

    (change,) = vault.diff(start).items

    assert (change.change, change.old_path, change.path) == ("renamed", "Kiln.md", "Oven.md")
    properties = [(each.name, each.before, each.after) for each in change.properties]
    assert properties == [("heat", 900, 1100), ("glaze", "blue", None)]
    assert [edge.target for edge in change.edges_added + change.edges_removed] == ["Ash", "Clay"]
    assert "Fired at[- dawn-]{+ noon+}, see [[[-Clay-]{+Ash+}]]." in str(vault.diff(start))


def test_diff_says_which_note_stopped_being_valid(vault):
    start = vault.cite("Office", "Lisbon", valid_from="2024-01-01").commit
    vault.supersede("Office", "Porto", name="Office in Porto", valid_from="2025-05-01")

    old, new = sorted(vault.diff(start).items, key=lambda item: item.name)

    assert (old.was_valid, old.valid, new.was_valid, new.valid) == (True, False, None, True)
    assert "no longer valid" in str(vault.diff(start))


def test_diff_is_net_and_counts_uncommitted_edits_unless_until_is_given(vault):
    save(vault, "Kept.md", "Old.\n")
    save(vault, "Gone.md", "Soon lost.\n")
    start = commit_all(vault)
    vault.note("Brief", "Here and gone.")
    vault.forget("Brief")
    vault.edit("Kept", append="More.")
    end = vault.undo().commit
    save(vault, "New.md", "Fresh.\n")
    (vault.root / "Gone.md").unlink()

    changes = [(item.path, item.change) for item in vault.diff(start).items]
    assert changes == [("Gone.md", "removed"), ("New.md", "created")]
    assert vault.diff(start, name="New").total == 1
    assert vault.diff(start, until=end).total == 0


def test_diff_by_actor_leaves_out_what_others_did_in_between(vault, agent):
    save(vault, "Log.md", "start\n")
    start = commit_all(vault)
    agent.edit("Log", append="alpha")
    agent.edit("Log", append="beta")
    vault.edit("Log", append="mine")
    agent.edit("Log", append="gamma")

    items = vault.diff(start, actor="test-agent").items

    added = [" ".join(piece.text for piece in item.body if piece.kind == "added").split() for item in items]
    assert added == [["alpha", "beta"], ["gamma"]]


def test_blame_follows_renames_and_marks_uncommitted_lines(vault, agent):
    save(vault, "Poem.md", "one\ntwo\n")
    first = commit_all(vault)
    second = agent.edit("Poem", old="two", new="TWO", why="Louder").commit
    vault.revise("Poem", rename="Ode")
    save(vault, "Ode.md", read(vault, "Ode.md") + "three\n")

    lines = [(item.line, item.text, item.commit, item.why) for item in vault.blame("Ode").items]

    assert lines == [(1, "one", first, None), (2, "TWO", second, "Louder"), (3, "three", None, None)]
    assert [item.commit for item in vault.blame("Ode", when=first).items] == [first, first]


def test_blame_gives_a_merged_line_to_the_side_that_wrote_it(vault):
    save(vault, "Poem.md", "a\nb\nc\nd\ne\n")
    commit_all(vault)
    git(vault, "switch", "-qc", "side")
    save(vault, "Poem.md", "A\nb\nc\nd\ne\n")
    side = commit_all(vault)
    git(vault, "switch", "-q", "main")
    save(vault, "Poem.md", "a\nb\nc\nd\nE\n")
    main = commit_all(vault)
    git(vault, "merge", "-q", "side")

    items = vault.blame("Poem").items

    assert (items[0].commit, items[4].commit) == (side, main)


@given(st.text("ab \n.図\r"), st.text("ab \n.図\r"))
def test_the_pieces_of_a_word_diff_join_to_both_texts(before, after):
    pieces = word_diff(before, after)
    assert "".join(piece.text for piece in pieces if piece.kind != "added") == before
    assert "".join(piece.text for piece in pieces if piece.kind != "removed") == after


def test_a_word_diff_is_narrow_in_chinese_and_short_in_a_long_text():
    assert word_diff("明天开会", "后天开会") == [
        Piece("removed", "明"),
        Piece("added", "后"),
        Piece("equal", "天开会"),
    ]
    long = "filler line\n" * 500
    assert len(marked_up(word_diff(f"{long}old\n{long}", f"{long}new\n{long}"))) < 200


def test_a_lost_zero_shows_beside_another_change(vault, agent):
    save(vault, "Quay.md", "---\nzip: 01234\nversion: 1.10\n---\nOld text.\n")
    commit_all(vault, "Add the quay")
    agent.revise("Quay", body="---\nzip: 1234\nversion: 1.20\n---\nNew text.\n")
    assert "zip: 01234 -> 1234\n" in (review := str(vault.review()))
    assert "version: 1.10 -> 1.20\n" in review
