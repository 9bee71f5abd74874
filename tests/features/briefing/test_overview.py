from tests.by_hand import save


def test_it_says_what_this_is_what_is_settled_and_what_is_open(vault):
    save(vault, "Boat.md", "---\nincludes: [Yard/]\n---\nRefitting a ketch.\n")
    save(vault, "Yard/Hull/Survey.md", "Osmosis aft. [[Plan]]\n- [ ] Dry the hull\n")
    save(vault, "Yard/Plan.md", "---\npinned: read first\n---\nHull, then rig.\n")
    save(vault, "Yard/Rig.md", "See [[Plan]].\n")
    vault.synthesise(["Survey", "Plan"], "Hull first", "Dry it all winter.", "outcome", initiative="Boat")
    vault.claim("The mast is sound", initiative="Boat")
    vault.flag("Rig", "The rig was replaced.")
    vault.note("Beans", "x", type="outcome", initiative="garden")
    result = vault.overview(initiative="Boat")
    assert result.about[0].text == "Refitting a ketch."
    assert [(each.name, each.parts) for each in result.settled] == [("Hull first", ["Survey", "Plan"])]
    sections = (result.start, result.hypotheses, result.reviews, result.tasks, result.central)
    assert [[each.name for each in section] for section in sections] == [
        ["Plan"], ["The mast is sound"], ["Rig"], ["Survey"], ["Plan"],
    ]  # fmt: skip
    assert "Yard/ (3): Hull/ (1)" in str(result)
    assert [each.name for each in vault.overview().initiatives] == ["Boat", "garden"]


def test_it_fits_one_reply_and_counts_the_rest(vault):
    for number in range(300):
        save(vault, f"Folder {number}/Note {number}.md", "---\ntype: outcome\n---\n" + "word " * 100)
    result = vault.overview()
    assert len(str(result).encode()) <= 7500
    assert len(result.settled) + result.left_out["settled"] == 300
    assert len(result.folders) + result.left_out["folders"] == 300
