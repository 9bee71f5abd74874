from tests.by_hand import read, save


def test_a_link_is_never_pinned_to_a_far_file_when_a_near_one_fits(vault):
    notes = {"a/Map": "", "b/gear/Map": "", "b/trips/Log": "[[Map]]", "c/Log": "| [[Map]] | 1 |"}
    for name, text in notes.items():
        save(vault, f"{name}.md", text)
    far, tie = (each for each in vault.lint().items if each.kind == "ambiguous_link")
    assert (far.fix.verb, tie.fix.verb) == ("at", "edit")
    assert "b/gear/Map.md is nearer" in far.detail
    vault.call(tie.fix.verb, tie.fix.args)
    assert read(vault, "c/Log.md") == "| [[a/Map\\|Map]] | 1 |"
