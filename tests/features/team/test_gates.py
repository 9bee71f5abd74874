import random
import shlex
from contextlib import suppress

import pytest

from tests.by_hand import git, read, refused, save
from tests.features.team.hosting import SECRET, every_object, notes_in
from tests.surfaces import cli
from vaultkit import VaultError


def test_a_note_needs_an_initiative_and_all_of_them_team(ann, cloud):
    ann.cite("Loose", "Of no initiative.")
    ann.cite("Diary", "Of a private one.", initiative="home")
    ann.note("Both", "Of two.", initiative="boat", properties={"initiatives": ["[[home]]"]})
    for name, reason in (("Loose", "no team initiative"), ("Diary", "home is private"), ("Both", "home is")):
        with refused(ann, "forbidden", reason):
            ann.share(name)
    assert notes_in(cloud) == {}


def test_the_secret_guard_reads_every_push_even_a_persons(ann, cloud):
    ann.cite("Deploy", "Run it.", initiative="boat")
    ann.share("Deploy")
    ann.edit("Deploy", append=SECRET)
    with refused(ann, "secret", "GitHub token on line"):
        ann.share("Deploy")
    assert SECRET.encode() not in every_object(cloud)


def test_making_an_initiative_private_again_stops_updates_but_not_withdrawal(ann, cloud):
    ann.cite("Hull", "Oak.", initiative="boat")
    ann.share("Hull")
    assert ann.policy("private", initiative="boat").policy == "private"
    with refused(ann, "forbidden"):
        ann.share("Hull")
    ann.unshare("Hull")
    assert notes_in(cloud) == {}


def test_an_agents_team_policy_waits_for_a_person(ann):
    ann.cite("Diary", "Mine.", initiative="home")
    agent = ann.as_agent("helper")
    asked = agent.policy("team", initiative="home")
    assert asked.proposal
    assert (asked.policy, agent.policy(initiative="home").policy) == ("private", "private")
    with refused(ann, "forbidden"):
        agent.share("Diary")


def test_policy_makes_a_hub_for_an_initiative_that_is_only_named(ann):
    save(ann, "Oars.md", "---\ninitiatives: [rowing]\n---\nAsh.\n")
    assert ann.policy("team", initiative="rowing").path == "memory/rowing/rowing.md"
    assert ann.share("Oars").cloud_commit
    with refused(ann, "usage", "needs an initiative"):
        ann.policy("team")
    with refused(ann, "not_found"):
        ann.policy(initiative="rowign")


def test_a_share_that_becomes_a_proposal_publishes_nothing(ann, cloud):
    ann.note("Charter", "Ours.", initiative="boat", properties={"protected": True})
    asked = ann.as_agent("helper").share("Charter")
    assert asked.proposal
    assert (asked.cloud_commit, notes_in(cloud)) == (None, {})


def test_an_agent_cannot_share_or_hear_of_a_hidden_note(ann):
    save(ann, "vaultkit.toml", read(ann, "vaultkit.toml") + '[access]\n"Diary/**" = "hidden"\n')
    ann.note("Worries", "Mine.", initiative="boat", folder="Diary")
    ann.cite("Hull", "See [[Worries]].", initiative="boat")
    agent = ann.as_agent("helper")
    with refused(ann, "not_found"):
        agent.share("Worries")
    assert agent.share("Hull").private_links == []
    assert "Worries" not in str(agent.sync_review())


def test_a_note_that_git_ignores_stays_here(ann, cloud):
    save(ann, ".gitignore", "Draft.md\n")
    save(ann, "Draft.md", "---\nid: d1\nvisibility: shared\ninitiatives: [boat]\n---\nRough.\n")
    with refused(ann, "forbidden", "ignored by git"):
        ann.share("Draft")
    assert notes_in(cloud) == {}


def test_sync_review_splits_local_notes_with_reasons(ann):
    ann.cite("Out", "Shared.", initiative="boat")
    ann.share("Out")
    ann.cite("Key", SECRET, initiative="boat")
    ann.cite("Loose", "Nowhere.")
    save(ann, "Marked.md", "---\nvisibility: shared\ninitiatives: [boat]\n---\nOnly marked.\n")
    review = ann.sync_review()
    assert {item.name: (item.could_share, item.reason[:28]) for item in review.items} == {
        "Marked": (True, "it is marked shared, but no "),
        "boat": (True, "it passes both gates"),
        "Key": (False, "it holds what looks like a s"),
        "Loose": (False, "it is in no team initiative"),
    }
    assert (review.could_share, review.keep_local) == (2, 2)
    assert SECRET not in str(review)


@pytest.mark.parametrize("seed", range(3))
def test_no_object_in_the_cloud_holds_a_byte_that_did_not_pass_both_gates(ann, cloud, seed):
    """Every piece of text is unique. A model, which knows nothing of vaultkit, says which may leave."""
    rng, made, allowed, notes = random.Random(seed), [], set(), {}
    policies = {"boat": "team", "home": "private", "work": "private"}
    for name in ("home", "work"):
        ann.jot("First.", initiative=name)

    def piece():
        made.append(f"piece{len(made):03}x")
        return made[-1]

    def offer(name):
        note = notes[name]
        is_team = note["in"] and all(policies[each] == "team" for each in note["in"])
        if is_team and SECRET not in note["text"]:
            allowed.update([name, *note["text"]])

    def capture(caller):
        name, text, home = piece(), piece(), rng.choice(["boat", "boat", "home", "work", None])
        notes[name] = {"text": [text], "in": {home} - {None}}
        if visibility := rng.choice([None, None, "shared"]):
            offer(name)
        try:
            caller.note(name, text, initiative=home, folder=piece(), why=piece(), visibility=visibility)
        except VaultError:
            del notes[name]

    def append(caller, name):
        text = SECRET if rng.random() < 0.3 else piece()
        caller.edit(name, append=text, why=piece())
        notes[name]["text"].append(text)

    def rewrite(caller, name):
        caller.revise(name, body=(text := piece()))
        notes[name]["text"] = [text]

    def move(_, name):
        notes[name]["in"] = set(rng.sample(sorted(policies), rng.choice([0, 1, 1, 2])))
        ann.revise(name, properties={"initiatives": sorted(notes[name]["in"]), "visibility": "shared"})

    def set_policy(caller, _):
        name, wanted = rng.choice(["home", "work"]), rng.choice(["team", "private"])
        caller.policy(wanted, initiative=name)
        if caller is ann or wanted == "private":
            policies[name] = wanted

    def share(caller, name):
        offer(name)
        caller.share(name, why=piece())

    def other(caller, name):
        caller.call(rng.choice(["unshare", "pull"]), {"name": name, "why": piece()})

    for _ in range(70):
        caller = rng.choice([ann, ann.as_agent("helper")])
        with suppress(VaultError):
            if len(notes) < 3 or rng.random() < 0.1:
                capture(caller)
            else:
                step = rng.choice([append, append, rewrite, move, set_policy, share, share, share, other])
                step(caller, rng.choice(sorted(notes)))

    objects = every_object(cloud)
    assert allowed
    assert {each for each in [*made, SECRET] if each.encode() in objects} == allowed
    assert not any(commit.encode() in objects for commit in git(ann, "rev-list", "--all").split())


def test_a_refusal_gives_the_command_that_lifts_it(ann):
    ann.cite("Beans", "Climbing.", initiative="Kitchen garden")
    with refused(ann, "forbidden") as caught:
        ann.share("Beans")
    assert cli(ann, *shlex.split(caught.value.message.split("`")[1])[1:]).returncode == 0
    assert ann.share("Beans").cloud_commit
