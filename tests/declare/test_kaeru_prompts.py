from tests.surfaces import served

GUESS, TRIAL = "The pump is too weak", "Measure its flow"
# With the names that kaeru's own schemas give the arguments.
CALLS = [
    ("episode", {"name": "leak", "body": "Water in the bilge.", "layer": "hot", "visibility": "local"}),
    ("jot", {"body": "Seal is cracked", "layer": "cold", "visibility": "local"}),
    ("cite", {"name": "manual", "url": "https://example.org/", "body": "The pump's manual."}),
    ("link", {"from": "leak", "to": "manual", "edge_type": "refers-to", "weight": 0.7, "strong": False}),
    ("reweight", {"from": "leak", "to": "manual", "edge_type": "refers_to", "weight": 0.9}),
    ("claim", {"text": GUESS, "about": "leak", "layer": "warm"}),
    ("test", {"hypothesis": GUESS, "method": TRIAL}),
    ("refute", {"hypothesis": GUESS, "by": TRIAL}),
    ("confirm", {"hypothesis": GUESS, "by": TRIAL}),
    ("flag", {"target": "manual", "reason": "An older edition"}),
    ("close_review", {"target": "manual", "resolution": "The same pump"}),
    ("resolve", {"question": "Seal is cracked", "by": "leak"}),
    ("chain", {"from": TRIAL, "to": "leak", "name": "trail", "summary": "Why it floods."}),
    ("rechain", {"chain": "trail", "to": "manual"}),
    ("synthesise", {"from": ["leak"], "new_type": "idea", "new_name": "a", "new_body": "A."}),
    ("settle", {"source": "a", "new_type": "outcome", "new_name": "b", "new_body": "B."}),
    ("reopen", {"source": "b", "new_type": "draft", "new_name": "c", "new_body": "C."}),
    ("supersede", {"old": "c", "new_type": "idea", "new_name": "d", "new_body": "D.", "tier": "archival"}),
    ("revise", {"name": "d", "body": "E.", "rename": "e"}),
    ("task", {"body": "Buy a pump", "due": "2w", "layer": "hot"}),
    ("done", {"name": "Buy a pump"}),
    ("layer", {"name": "manual", "layer": "frozen"}),
    ("pin", {"name": "leak", "reason": "Still wet"}),
    ("unpin", {"name": "leak"}),
    ("attach", {"node": "manual", "to": "yard"}),
    ("rename_initiative", {"old": "yard", "new": "dock"}),
    ("delete_initiative", {"name": "dock"}),
]  # fmt: skip
READS = [
    ("awake", {}, "leak"),
    ("overview", {}, "trail"),
    ("recent", {"since": "24h"}, "leak"),
    ("recent", {"since": "3600"}, "leak"),
    ("surface", {"layers": "cold,frozen"}, "manual"),
    ("tagged", {"tag": "status:supported"}, GUESS),
    ("between", {"a": "leak", "b": "manual"}, "0.9"),
    ("path", {"from": TRIAL, "to": "manual"}, "leak"),
    ("chains", {"name": "leak"}, "trail"),
    ("read_chain", {"name": "trail"}, "Why it floods."),
    ("trace", {"name": "e"}, "c · draft"),
    ("ideas", {}, "e · idea"),
    ("outcomes", {}, "1 not valid"),
    ("reflect", {}, "ready_to_settle"),
]


def test_calls_written_for_kaeru_work(vault):
    with served(vault, "--tools", "all") as client:
        for tool, arguments in CALLS:
            assert "commit" in client.call(tool, **arguments, initiative="boat"), tool
        for tool, arguments, expected in READS:
            assert expected in client.call(tool, **arguments, initiative="boat"), tool
        for words, verb in {"todo": "tasks", "project": "attach", "decision": "settle"}.items():
            assert f" {verb}: " in client.call("verbs", query=words)
