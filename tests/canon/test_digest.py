from tests.canon.stack import declare


def test_digest_has_drift_rules_and_the_last_decision(ferry):
    digest = ferry.state_onboard()
    assert (digest.drift_total, len(digest.rules), digest.last_decision["id"]) == (3, 2, "D-12")
    assert "tide-feed stopped 1.2.0 boathouse" in str(digest).splitlines()


def test_policy_counts_what_it_leaves_out(vault, state):
    rows = [{"n": n, "odd": n % 2 == 1, "noise": "x"} for n in range(60)]
    state(plain=rows, first=rows, latest=rows, none=rows, hidden=rows)
    policy = {"first": {"max": 1, "fields": ["n", "odd"]}, "latest": {"last": 2}, "none": {"last": 0}}
    declare(vault, digest=policy | {"hidden": {"skip": True}})
    digest = vault.state_onboard()
    plain, first, latest, none, hidden = digest.domains
    assert [each.left_out for each in (plain, first, latest, none)] == [10, 59, 58, 60]
    assert (first.records, first.tallies) == ([{"n": 0, "odd": False}], {"odd": {"false": 30, "true": 30}})
    assert [record["n"] for record in latest.records] == [58, 59]
    assert hidden.records == [] and str(digest).endswith("skipped: hidden")
    assert "first (1 of 60, 59 left out): n odd" in str(digest)
    assert digest.drift_total is None


def test_cut_digest_still_shows_every_domain(vault, state):
    state(**{f"domain{n}": [{"text": f"{row} " + "word " * 40} for row in range(50)] for n in range(8)})
    reply = vault.state_onboard().reply(8000)
    assert len(reply.encode()) <= 8000
    assert all(f"domain{n} (" in reply for n in range(8)) and reply.count("left out") == 8


def test_one_broken_source_does_not_hide_the_others(vault, state):
    declare(vault, sources={"gone": {"json": "gone.json"}})
    digest = vault.state_onboard()
    assert [domain.name for domain in digest.domains] == ["services"]
    assert '"gone"' in digest.problems[0]
