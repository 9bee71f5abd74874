from tests.by_hand import commit_all, names, refused, save


def test_recent_is_newest_first_with_who_changed_it(vault, agent):
    vault.workspace.clock = lambda: 4_000_000_000
    save(vault, "Old.md", "x")
    commit_all(vault)
    agent.episode("New", "y")
    save(vault, "Unsaved.md", "z")
    assert names(vault.recent()) == ["Unsaved", "New", "Old"]
    assert [each.actor for each in vault.recent().items] == [None, "test-agent", "A Person"]
    assert names(vault.recent(vault.history("Old").items[0].commit)) == ["Unsaved", "New"]
    assert names(vault.recent("1d"))[0] == "Unsaved"
    assert "Old" not in names(vault.recent("1d"))


def test_tagged_takes_a_tag_or_a_property(vault):
    save(vault, "A.md", "#Boat/hull")
    save(vault, "B.md", "---\nstatus: Open\ntags: [boat]\n---\n")
    save(vault, "C.md", "---\ntags: ['status:open']\n---\n")
    save(vault, "D.md", "---\nstatus: open\nvalid_to: 2020-01-01\n---\n")
    assert names(vault.tagged("#boat")) == ["A", "B"]
    assert (names(found := vault.tagged("status:open")), found.not_valid) == (["B", "C"], 1)
    assert names(vault.tagged("status:")) == ["B"]


def test_ideas_and_outcomes_are_those_of_the_initiative(vault):
    vault.note("Wings", "Try a wing sail.", type="idea", initiative="boat")
    vault.note("Beans", "Runner beans.", type="idea", initiative="garden")
    save(vault, "Done.md", "---\ntype: OUTCOME\n---\n")
    assert [each.text for each in vault.ideas(initiative="boat").items] == ["Try a wing sail."]
    assert names(vault.outcomes()) == ["Done"]


def test_surface_reaches_what_awake_leaves_out(vault):
    for layer in ("hot", "cold", "frozen"):
        vault.episode(layer, "x", layer=layer)
    assert names(vault.surface()) == ["frozen", "cold"]
    assert names(vault.surface("Hot,cold")) == ["cold", "hot"]
    with refused(vault, "usage", "tepid"):
        vault.surface(["tepid"])
