"""Who made a commit, also after a person has squashed or reworded it."""

from typing import NamedTuple

from vaultkit.store.message import Commit

BETWEEN_ACTORS = " + "  # of a commit that holds the writes of several


class Writer(NamedTuple):
    verb: str | None
    role: str  # "mixed" if an agent's write may share the commit with what is not its own
    actor: str
    session: str | None


def writer_of(commit: Commit) -> Writer:
    verb, actor, session = map(commit.trailer, ("Verb", "Actor", "Session"))
    role = stated if (stated := commit.trailer("Role")) in ("agent", "hook") else "person"
    writes = [dict(trailers) for trailers in (*commit.squashed, commit.trailers)]
    by_agents = [each for each in writes if each.get("Role") == "agent"]
    if commit.squashed and by_agents:
        actors = dict.fromkeys(each.get("Actor") or commit.author for each in by_agents)
        role = "agent" if len(by_agents) == len(writes) else "mixed"
        return Writer(
            verb or by_agents[-1].get("Verb"), role, BETWEEN_ACTORS.join(actors), by_agents[-1].get("Session")
        )
    if commit.has_agents_address and not any("Role" in each for each in writes):
        role = "mixed"
    return Writer(verb, role, actor or commit.author, session)
