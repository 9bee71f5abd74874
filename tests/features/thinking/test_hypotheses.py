from tests.by_hand import refused, save


def edges_into(vault, name):
    return [(each.edge_type, each.name) for each in vault.drill(name).incoming]


def test_the_cycle_reads_the_same_as_one_written_by_hand(vault):
    vault.episode("Leak", "Water in the bilge.")
    vault.claim("The gland leaks", about="Leak")
    assert vault.at("The gland leaks").status == "open"
    vault.test("The gland leaks", "Dust it with chalk")
    vault.confirm("The gland leaks", "Dust it with chalk")
    save(vault, "Keel.md", "---\ntype: hypothesis\nstatus: Supported\n---\nSee [[Leak]].\n")
    save(vault, "Tap.md", '---\ntype: experiment\ntargets: "[[Keel]]"\n---\nverifies:: [[Keel]]\n')
    for claim, experiment in (("The gland leaks", "Dust it with chalk"), ("Keel", "Tap")):
        assert (vault.at(claim).status, vault.at(experiment).type) == ("supported", "experiment")
        assert edges_into(vault, claim) == [("targets", experiment), ("verifies", experiment)]
        assert vault.confirm(claim, experiment).commit is None
    assert edges_into(vault, "Leak") == [("refers_to", "Keel"), ("refers_to", "The gland leaks")]


def test_a_new_verdict_replaces_that_evidences_own_and_names_the_rest(vault):
    vault.claim("It leaks")
    for name in ("Chalk", "Dye"):
        vault.episode(name, "x")
        vault.confirm("It leaks", name)
    written = vault.refute("It leaks", "Dye")
    assert edges_into(vault, "It leaks") == [("falsifies", "Dye"), ("verifies", "Chalk")]
    assert vault.at("It leaks").status == "refuted"
    assert '"Chalk" still verifies it' in written.notices[0]


def test_a_hypothesis_is_not_its_own_evidence(vault):
    vault.claim("It leaks")
    with refused(vault, "usage", "itself"):
        vault.confirm("It leaks", "It leaks")
    with refused(vault, "not_found"):
        vault.claim("It rots", about="Nothing")


def test_a_verdict_on_what_is_no_hypothesis_says_so(vault):
    vault.claim("The gland leaks")
    vault.test("The gland leaks", "Dust it with chalk")
    assert vault.confirm("The gland leaks", "Dust it with chalk").notices == ()
    assert "is not a hypothesis" in vault.confirm("Dust it with chalk", "The gland leaks").notices[0]
