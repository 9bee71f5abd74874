import shutil

from tests.by_hand import commit_all, read, save
from vaultkit import Vault


def edges(graph):
    return {
        (note.path, kind, graph.items[number].path)
        for note in graph.items
        for kind, numbers in note.edges.items()
        for number in numbers
    }


def test_edges_are_those_that_drill_finds_in_a_real_vault(kepano_vault, tmp_path):
    with Vault.open(shutil.copytree(kepano_vault, tmp_path / "kepano")) as vault:
        vault.run("init")
        graph = vault.graph()
        drilled = {
            (note.path, other.edge_type, other.path)
            for note in graph.items
            for other in vault.drill(f"./{note.path}").outgoing
        }
    assert edges(graph) == drilled and len(drilled) > 20


def test_both_times_apply_to_notes_and_edges(vault):
    save(vault, "Trip.md", "[[Office]]\n\n[causal:: [[Plan]]] [link_to:: 2025-06-01]")
    save(vault, "Plan.md", "")
    save(vault, "Office.md", "---\nvalid_from: 2024-01-01\n---\nLisbon")
    before = commit_all(vault)
    save(vault, "Porto.md", '---\nvalid_from: 2025-09-01\nsupersedes: "[[Office]]"\n---\n')
    now = vault.graph()
    assert ([note.name for note in now.items], now.not_valid, edges(now)) == (
        ["Plan", "Porto", "Trip"],
        1,
        set(),
    )
    assert edges(vault.graph(when=before)) == {("Trip.md", "refers_to", "Office.md")}
    assert ("Trip.md", "causal", "Plan.md") in edges(vault.graph(valid_at="2025-01-01"))
    ever = vault.graph(valid_at="any")
    assert [note.name for note in ever.items if not note.valid] == ["Office"]
    assert ("Porto.md", "supersedes", "Office.md") in edges(ever)


def test_a_link_follows_the_names_of_its_time(vault):
    save(vault, "near/Source.md", "[[Twin]]")
    save(vault, "far/Twin.md", "")
    before = commit_all(vault)
    save(vault, "near/Twin.md", "")
    targets = [edges(vault.graph(when=when)).pop()[2] for when in (None, before, None)]
    assert targets == ["near/Twin.md", "far/Twin.md", "near/Twin.md"]


def test_members_by_name_folder_and_tag(vault):
    save(vault, "Boat.md", '---\nincludes: ["deck/", "#sail"]\n---\n')
    save(vault, "deck/Mast.md", "[[Loose]]")
    save(vault, "Jib.md", "---\ninitiatives: [Shop]\n---\n#sail")
    save(vault, "Loose.md", "")
    found = {note.name: note.initiatives for note in vault.graph().items}
    assert found == {"Boat": ["Boat"], "Mast": ["Boat"], "Jib": ["Shop", "Boat"], "Loose": []}
    within = vault.graph(initiative="Boat")
    assert (within.total, edges(within)) == (3, set())


def test_an_agent_learns_nothing_of_hidden_notes(vault, agent):
    save(vault, "vaultkit.toml", read(vault, "vaultkit.toml") + '\n[access]\n"diary/" = "hidden"\n')
    save(vault, "diary/Affair.md", '---\nincludes: ["#open"]\ncontradicts: "[[Open]]"\n---\n')
    save(vault, "Open.md", "#open [[Affair]]")
    assert len(edges(vault.graph())) == 2
    seen = agent.graph()
    (note,) = seen.items
    assert (seen.total, note.number, note.edges, note.initiatives, note.under_review) == (1, 0, {}, [], False)


def test_numbers_hold_across_pages_and_a_reply_is_cut(vault, agent):
    for number in range(80):
        save(vault, f"n{number:02}.md", f"[[n{79 - number:02}]]")
    assert vault.graph(offset=70, limit=2).items == vault.graph().items[70:72]
    reply = agent.graph().reply(1024)
    assert len(reply.encode()) <= 1024 and "for more" in reply and "#0 n00.md · refers_to #79" in reply
