import random
from itertools import pairwise

import networkx
import pytest

from tests.by_hand import commit_all, names, refused, save


def draw(vault, **notes):
    for name, text in notes.items():
        save(vault, f"{name}.md", text)


def random_graph(vault, seed, size=40):
    """Weights are in tenths, so that many paths tie."""
    rng, graph = random.Random(seed), networkx.DiGraph()
    graph.add_nodes_from(f"n{number}" for number in range(size))
    for _ in range(rng.randrange(size, 2 * size)):
        graph.add_edge(*rng.sample(sorted(graph), 2), tenths=rng.choice([0, 1, 2, 3, 5, 7, 9, 10, 10]))
    for name in graph:
        edges = (
            f"- [causal:: [[{to}]]] [weight:: {edge['tenths'] / 10}]\n" for to, edge in graph[name].items()
        )
        save(vault, f"{name}.md", "".join(edges))
    return rng, graph


@pytest.mark.parametrize("seed", range(6))
def test_path_and_walk_agree_with_networkx(vault, seed):
    rng, directed = random_graph(vault, seed)
    graph = networkx.Graph()
    graph.add_nodes_from(directed)
    for a, b, tenths in sorted(directed.edges(data="tenths"), key=lambda edge: edge[2]):
        graph.add_edge(a, b, cost=(10 - tenths) * 1000 + 1)
    for _ in range(50):
        a, b = rng.choices(sorted(graph), k=2)
        found = names(vault.path(a, b))
        if networkx.has_path(graph, a, b):
            assert (found[0], found[-1]) == (a, b)
            cost = sum(graph.edges[hop]["cost"] for hop in pairwise(found))
            assert cost == networkx.shortest_path_length(graph, a, b, "cost")
        else:
            assert found == []
    for direction, model in {"both": graph, "outgoing": directed, "incoming": directed.reverse()}.items():
        start = rng.choice(sorted(graph))
        walked = {each.name: each.depth for each in vault.walk(start, direction=direction, depth=3).items}
        assert walked | {start: 0} == networkx.single_source_shortest_path_length(model, start, 3)


def test_pages_of_a_walk_add_up_to_the_whole(vault):
    random_graph(vault, 1)
    whole = vault.walk("n1", depth=99).items
    assert len(whole) > 14
    pages = (vault.walk("n1", depth=99, limit=7, offset=offset).items for offset in range(0, 49, 7))
    assert [item for page in pages for item in page] == whole


def test_traversals_end_on_cycles_and_keep_to_their_types(vault):
    draw(vault, A="derived_from:: [[B]]\n[[D]]", B="derived_from:: [[C]]", C="derived_from:: [[A]]", D="")
    assert [(each.name, each.depth, each.via) for each in vault.trace("A").items] == [
        ("B", 1, "A"),
        ("C", 2, "B"),
    ]
    assert names(vault.walk("A", ["derived-from"], "out", 10**9)) == ["B", "C"]
    assert names(vault.walk("A", depth=0)) == []


def test_a_hub_of_ten_thousand_gives_a_cut_reply_with_its_total(vault, agent):
    save(vault, "Hub.md", "")
    for number in range(10_000):
        save(vault, f"Spokes/{number}.md", "[[Hub]]")
    reply = agent.walk("Hub", limit=1000).reply(8000)
    assert len(reply.encode()) <= 8000
    assert " of 10000 (offset=" in reply
    assert names(agent.path("17", "9000")) == ["17", "Hub", "9000"]


def test_edges_follow_both_times(vault):
    draw(vault, A="[causal:: [[B]]] [link_to:: 2020-01-01]", B="", C="---\nvalid_to: 2020-01-01\n---\n[[B]]")
    then = commit_all(vault)
    draw(vault, A="[[C]]")
    assert names(vault.walk("B")) == names(vault.path("A", "B")) == []
    assert [(each.name, each.valid) for each in vault.walk("A").items] == [("C", False)]
    assert names(vault.path("A", "B", valid_at="2019-01-01")) == ["A", "C", "B"]
    assert names(vault.path("A", "B", valid_at="2019-01-01", when=then)) == ["A", "B"]
    assert (vault.between("B", "A", when=then).total, vault.between("B", "A", when=then).not_valid) == (0, 1)


def test_an_agent_never_passes_through_a_hidden_note(vault, agent):
    save(vault, "vaultkit.toml", 'format = 1\n[access]\n"Diary/**" = "hidden"\n')
    draw(vault, A="[[Day]]", B="", **{"Diary/Day": "[[A]] [[B]]"})
    assert names(vault.path("A", "B")) == ["A", "Day", "B"]
    assert agent.path("A", "B").total == agent.walk("A").total == agent.walk("B").total == 0


def test_edges_that_cross_initiatives_are_followed_and_marked(vault):
    for name, initiative in (("Hull", "boat"), ("Keel", "boat"), ("Shed", "garden")):
        vault.episode(name, "See [[Hull]].", initiative=initiative)
    walked = vault.walk("Hull", initiative="boat")
    assert [(each.name, each.crosses_to) for each in walked.items] == [("Keel", []), ("Shed", ["garden"])]
    assert vault.between("Hull", "Shed").items[0].crosses_to == ["boat"]


def test_between_gives_both_ways_and_what_a_successor_inherits(vault):
    draw(vault, A="blocks:: [[B]]\n[[Old]]", B="part_of:: [[A]]\nsupersedes:: [[Old]]", Old="")
    edges = vault.between("A", "B").items
    assert [(each.source, each.edge_type, each.target, each.inherited) for each in edges] == [
        ("A.md", "blocks", "B.md", False),
        ("A.md", "refers_to", "Old.md", True),
        ("B.md", "part_of", "A.md", False),
    ]


def test_reweight_changes_the_strongest_path_even_for_a_link_in_prose(vault):
    draw(vault, A="See [[C]].\ncausal:: [[B]]\n", B="[causal:: [[C]]] [weight:: 0.9]\n", C="")
    assert names(vault.path("A", "C")) == ["A", "C"]
    vault.reweight("A", "C", 0.1)
    assert names(vault.path("A", "C")) == ["A", "B", "C"]
    assert vault.reweight("B", "C", 0.9, "causal").commit is None
    with refused(vault, "not_found", "other way"):
        vault.reweight("C", "A", 1)
    with refused(vault, "usage", "0 to 1"):
        vault.reweight("A", "B", 2)
