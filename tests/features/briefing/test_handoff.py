from tests.by_hand import refused, save


def standing(vault, **options):
    return sorted(each.text for each in vault.awake(**options).handoffs)


def test_it_supersedes_the_last_of_its_initiative_and_topic(vault):
    vault.handoff("No initiative.")
    vault.handoff("Hull, first.", "hull", initiative="boat")
    vault.handoff("Boat.", initiative="boat")
    vault.handoff("Garden.", "hull", initiative="garden")
    last = vault.handoff("Hull, second.", "HULL", initiative="boat")
    vault.handoff("Still no initiative.")
    assert standing(vault, initiative="boat") == ["Boat.", "Hull, second."]
    assert standing(vault) == ["Boat.", "Garden.", "Hull, second.", "Still no initiative."]
    assert [each.text for each in vault.trace(last.path).items] == ["Hull, first."]


def test_it_takes_over_from_all_that_were_written_by_hand(vault):
    for name in ("Laptop", "Phone"):
        save(vault, f"{name}.md", f"---\ntype: Handoff\n---\nFrom the {name}.\n")
    assert standing(vault) == ["From the Laptop.", "From the Phone."]
    vault.handoff("Merged.")
    assert standing(vault) == ["Merged."]


def test_a_repeat_changes_nothing_and_an_empty_one_is_refused(vault):
    first = vault.handoff("Paint next.")
    again = vault.handoff("Paint next.")
    assert (again.path, again.commit) == (first.path, None)
    with refused(vault, "usage", "empty"):
        vault.handoff(" ")


def test_one_that_an_undo_brings_back_keeps_its_age(vault, monkeypatch):
    now = vault.workspace.clock()
    vault.handoff("Paint next.")
    monkeypatch.setattr(vault.workspace, "clock", lambda: now + 3.5 * 86400)
    vault.undo(vault.handoff("Painted.").commit)
    assert vault.awake().handoffs[0].remark == "3 days ago"
