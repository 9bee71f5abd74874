from tests.by_hand import commit_all, names, read, save


def due(vault):
    return [each for each in vault.reflect().items if each.kind not in ("orphan", "broken_link")]


def test_only_a_harmless_write_is_a_fix_and_each_choice_ends_its_finding(vault, agent):
    notes = {
        "A": "[[B]]", "B": "[[C]]", "C": "", "D": "[[A]] [[C]]", "X": "[[Y]]", "Y": "",
        "List": "- [ ] Oil [due:: 2020-01-01]\n- [ ] Paint [due:: 2999-01-01]\n",
        "Guess": "---\ntype: hypothesis\nstatus: supported\n---\n",
        "Open guess": "---\ntype: hypothesis\n---\n",
    }  # fmt: skip
    for name, text in notes.items():
        save(vault, f"{name}.md", text)
    commit_all(vault)
    agent.task("File the tax form", "2020-01-01")
    agent.chain("A", "C", "Mended")
    agent.chain("X", "Y", "Cut")
    agent.forget("B")
    agent.revise("X", "Nothing now.")
    agent.episode("Key", "The spare key is under the blue pot by the kitchen door.")
    agent.episode("Spare", "The spare key is under the blue pot, by the kitchen door!")
    agent.episode("Shed", "The shed key hangs on a nail in the kitchen.")
    assert [(each.kind, each.path.rpartition("/")[2], each.fix.verb) for each in due(agent)] == [
        ("near_duplicate", "Key.md", "at"),
        ("overdue_task", "List.md", "at"),
        ("overdue_task", "File the tax form.md", "at"),
        ("ready_to_settle", "Guess.md", "settle"),
        ("stale_chain", "Cut.md", "at"),
        ("stale_chain", "Mended.md", "at"),
    ]
    for each in due(agent):
        call = each.choice.call if each.choice else each.fix
        assert agent.call(call.verb, call.args).commit
    assert due(agent) == []
    assert names(agent.read_chain("Mended")) == ["A", "D", "C"]


def test_an_overdue_checkbox_is_named_alone_though_lines_move(vault):
    weekly = "- [ ] Water 🔁 every 100 years 📅 2020-01-01\n"
    save(vault, "List.md", f"{weekly}- [ ] Oil 📅 2020-01-02\n- [ ] Oil 📅 2020-01-02\n{weekly}- [ ] Oil\n")
    save(vault, "Other.md", "- [ ] Tar 📅 2020-01-01\n")
    calls = [each.choice.call for each in due(vault)]
    assert [call.args["item"] for call in calls] == [
        "line 4",
        "line 3",
        "line 2",
        "line 1",
        "Tar 📅 2020-01-01",
    ]
    assert 'only if it is finished: run {"verb":"done"' in str(vault.reflect())
    for call in calls:
        vault.call(call.verb, call.args)
    assert due(vault) == []
    assert read(vault, "List.md").count("[x]") == 4
    assert read(vault, "List.md").endswith("- [ ] Oil\n")


def test_new_notes_of_an_initiative_are_no_finding(agent):
    agent.jot("The port is 5432.", initiative="shop")
    agent.cite("Supplier", "Delivers on Mondays.", initiative="shop")
    agent.jot("The port is 6543.", initiative="blog")
    assert str(agent.reflect()) == "Nothing found."


def test_notes_from_one_template_are_no_duplicates_but_a_copy_of_one_is(vault):
    form = "## Review\nWhat did I learn, and who should read it next?\nWould I read it again, and why?\n"
    for name, pages in {"Dune": 412, "Emma": 474, "Emma 1": 474, "Ulysses": 730}.items():
        save(vault, f"Books/{name}.md", f"---\npages: {pages}\nread: true\n---\nshelf:: hall\n{form}")
    for name in ("Ana", "Bo", "Cy"):
        save(vault, f"People/{name}.md", "Where did we meet, and when?\nWhat should I ask about next time?\n")
    assert [(each.path, each.detail) for each in due(vault)] == [
        ("Books/Emma.md", "is much like Books/Emma 1.md")
    ]
