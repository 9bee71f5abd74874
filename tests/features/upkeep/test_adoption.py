from tests.by_hand import git, names, save
from vaultkit import Vault


def test_adopted_notes_do_not_count_as_changed(tmp_path):
    with Vault.open(tmp_path) as vault:
        for name in ("Moss", "Fern"):
            save(vault, f"{name}.md", "Green.\n")
        vault.run("init")
        assert names(vault.recent()) == names(vault.recent("1d")) == []
        assert "init adopted" in str(vault.recent())
        vault.edit("Fern", append="Tall.")
        assert names(vault.recent()) == names(vault.recent("1d")) == ["Fern"]


def test_an_agent_is_the_author_and_the_person_the_committer(vault):
    vault.note("Moss", "Green.")
    git(vault, "config", "user.name", "Ada")
    save(vault, "Fern.md", "By hand.\n")
    with Vault.open(vault.root, agent=True, actor="<scribe>") as agent:
        agent.edit("Fern", append="Tall.")
    assert git(vault, "log", "-2", "--format=%an/%cn").split() == ["scribe/Ada", "Ada/Ada"]
