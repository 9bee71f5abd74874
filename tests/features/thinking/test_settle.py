from tests.by_hand import names, read, refused, save


def test_synthesise_derives_from_each_source(vault):
    vault.episode("A", "a")
    vault.episode("B", "b")
    vault.synthesise(["A", "B", "a"], "Both", "a and b")
    assert (vault.at("Both").type, names(vault.trace("Both"))) == ("summary", ["A", "B"])
    with refused(vault, "not_found"):
        vault.synthesise(["A", "Missing"], "Half", "x")
    with refused(vault, "usage", "empty"):
        vault.synthesise([], "None", "x")


def test_without_a_name_the_note_itself_crosses_and_comes_back(vault):
    save(vault, "Plan.md", text := "---\ntype: draft\n---\nHull first.\n")
    vault.consolidate_out("Plan")
    assert [each.name for each in vault.awake().archival] == ["Plan"]
    assert vault.settle("Plan", "plan").commit is None
    vault.reopen("Plan")
    assert read(vault, "Plan.md") == text
    vault.settle("Plan", body="Hull, then rig.", type="outcome", layer="core")
    assert read(vault, "Plan.md") == "---\ntype: outcome\nlayer: core\n---\nHull, then rig.\n"
    vault.reopen("Plan")
    assert (vault.at("Plan").type, vault.at("Plan").tier) == ("outcome", "operational")
    with refused(vault, "usage", "for a new note"):
        vault.settle("Plan", tags=["x"])


def test_with_a_name_a_new_note_takes_over_and_keeps_its_provenance(vault):
    vault.episode("Survey", "x")
    vault.episode("Plan", "Hull first.", initiative="boat")
    vault.link("Plan", "Survey", "derived_from", weight=0.9)
    assert vault.settle("Plan", "Decision").path == "memory/boat/Decision.md"
    decision = vault.at("Decision")
    assert (decision.type, decision.tier, decision.body[:12]) == ("outcome", "archival", "Hull first.\n")
    vault.reopen("Decision", "Second thoughts", "Rig first?")
    assert vault.at("Second thoughts").tier == "operational"
    assert [(each.name, each.depth, each.valid) for each in vault.trace("Second thoughts").items] == [
        ("Plan", 1, False), ("Decision", 1, False), ("Survey", 1, True),
    ]  # fmt: skip
    assert vault.path("Second thoughts", "Survey").items[1].weight == 0.9
