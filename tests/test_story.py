from tests.by_hand import git
from tests.surfaces import served


def test_work_goes_from_an_observation_to_an_outcome_that_a_newcomer_finds(vault):
    seen, guess, trial = "Phones are logged out at noon", "Their tokens expire early", "Compare both clocks"
    with served(vault, env={"VAULTKIT_INITIATIVE": "auth"}) as client:

        def run(verb, **args):
            assert "commit" in client.call("run", verb=verb, args=args)

        client.call("jot", body=seen)
        run("claim", body=guess, about=seen)
        run("test", hypothesis=guess, method=trial)
        run("confirm", hypothesis=guess, by=trial)
        run("synthesise", **{"from": [seen, guess, trial]}, name="Clock drift", body="Phone clocks run fast.")
        run("settle", source="Clock drift", new_name="Token leeway", new_body="Allow two minutes of leeway.")
        run("chain", **{"from": seen}, to="Token leeway", name="Why leeway")
        client.call("handoff", body="Leeway is decided. Ship it next.")
    with served(vault, client_name="newcomer") as client:
        briefing = client.call("awake", initiative="auth")
        sources = client.call("ask", verb="trace", args={"name": "Token leeway"})
        chains = client.call("ask", verb="chains", args={"name": seen})
    assert "Leeway is decided. Ship it next." in briefing
    assert "Allow two minutes of leeway." in briefing.partition("## Settled")[2].partition("##")[0]
    assert "Clock drift · summary · NOT VALID" in sources
    assert all(f"1 {name}" in sources for name in (seen, guess, trial))
    assert "Why leeway" in chains
    assert git(vault, "status", "--porcelain") == ""
