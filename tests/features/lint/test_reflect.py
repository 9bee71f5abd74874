from tests.by_hand import commit_all, names, save


def due(vault):
    return [each for each in vault.reflect().items if each.kind not in ("orphan", "broken_link")]


def test_each_finding_goes_when_its_call_is_run(vault, agent):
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
        ("near_duplicate", "Key.md", "resolve"),
        ("overdue_task", "List.md", "done"),
        ("overdue_task", "File the tax form.md", "done"),
        ("ready_to_settle", "Guess.md", "settle"),
        ("stale_chain", "Cut.md", "expire"),
        ("stale_chain", "Mended.md", "rechain"),
    ]
    for each in due(agent):
        assert agent.call(each.fix.verb, each.fix.args).commit
    assert due(agent) == []
    assert names(agent.read_chain("Mended")) == ["A", "D", "C"]
