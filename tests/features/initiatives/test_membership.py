import pytest

from tests.by_hand import commit_all, git, names, read, refused, save


def members(vault, initiative, **options):
    return sorted(names(vault.find(initiative=initiative, **options)))


def test_attach_and_detach_change_one_item(vault):
    save(vault, "Rope.md", text := "---\ninitiatives:\n  - garden\n---\nHemp.\n")
    assert 'Created the initiative "boat"' in vault.attach("Rope", "boat").notices[0]
    assert members(vault, "boat") == ["Rope", "boat"]
    assert vault.attach("Rope", "Boat").commit is None
    vault.detach("Rope", "BOAT")
    assert read(vault, "Rope.md") == text
    vault.detach("Rope", "garden")
    assert "initiatives" not in read(vault, "Rope.md")
    with refused(vault, "not_found", "Did you mean boat"):
        vault.detach("Rope", "baot")


def test_a_hub_takes_in_folders_and_tags_without_editing_them(vault):
    save(vault, "Boat.md", "---\nincludes: [Yard/, '#sail']\n---\n")
    save(vault, "Yard/Hull.md", "")
    save(vault, "Jib.md", "#sail/fore")
    assert members(vault, "Boat") == ["Boat", "Hull", "Jib"]
    assert vault.attach("Hull", "Boat").commit is None
    assert "still in Boat" in vault.detach("Hull", "Boat").notices[0]


def test_a_rename_moves_the_folder_and_every_mention(vault):
    vault.cite("Hull", "Oak. ![[memory/boat/plan.png]]", initiative="boat")
    save(vault, "memory/boat/plan.png", b"\x89PNG\xff")
    save(vault, "Plain.md", "---\ninitiatives: [Boat, garden]\n---\nSee [[boat]] and [[memory/boat/Hull]].\n")
    save(vault, "Fleet.md", "---\nincludes: [memory/boat]\n---\n")
    then = commit_all(vault)
    assert vault.rename_initiative("boat", "ketch").path == "memory/ketch/ketch.md"
    assert git(vault, "ls-files", "memory").split() == [
        "memory/ketch/Hull.md", "memory/ketch/ketch.md", "memory/ketch/plan.png",
    ]  # fmt: skip
    assert git(vault, "status", "--porcelain") == ""
    assert members(vault, "ketch") == ["Hull", "Plain", "ketch"]
    assert members(vault, "Fleet") == ["Fleet", "Hull", "ketch"]
    assert members(vault, "ketch", when=then) == ["Hull", "Plain", "boat"]
    assert [each.detail for each in vault.lint().items if each.kind == "broken_link"] == []
    vault.rename_initiative("ketch", "Ketch")
    assert read(vault, "memory/Ketch/Hull.md")


def test_an_initiative_without_a_hub_is_renamed_too(vault):
    save(vault, "A.md", "---\ninitiatives: boat\n---\n")
    save(vault, "B.md", "---\ninitiatives: ['[[boat]]', garden]\n---\n")
    vault.rename_initiative("boat", "ketch")
    assert names(vault.initiatives()) == ["garden", "ketch"]
    assert members(vault, "ketch") == ["A", "B"]
    with refused(vault, "exists", "already"):
        vault.rename_initiative("ketch", "garden")


def test_deleting_forgets_only_what_belongs_nowhere_else(vault):
    vault.episode("Only here", "x", initiative="boat")
    vault.episode("Both", "x", initiative="boat")
    vault.attach("Both", "garden")
    save(vault, "Yard/Hull.md", "Taken in.")
    then = vault.revise("boat", properties={"includes": ["Yard/"]}).commit
    vault.delete_initiative("boat")
    assert sorted(names(vault.find())) == ["Both", "Hull", "garden"]
    assert names(vault.initiatives()) == ["garden"]
    assert vault.at("Only here", when=then).body == "x\n"


def test_a_persons_own_note_outlives_being_a_hub(vault):
    save(vault, "Boat.md", "---\nincludes: [Yard/]\nlength: 9\n---\nMy boat.\n")
    vault.delete_initiative("Boat")
    assert read(vault, "Boat.md") == "---\nlength: 9\n---\nMy boat.\n"


def test_an_agents_deletion_of_a_protected_member_waits_for_approval(vault, agent):
    vault.note("Charter", "x", properties={"protected": True}, initiative="boat")
    assert agent.delete_initiative("boat").proposal
    assert members(vault, "boat") == ["Charter", "boat"]


@pytest.mark.parametrize("hub_names", ["[]", "[Shed]", "[Garden]", "[Shed, Garden]"])
def test_each_member_is_listed_once_however_it_joined(vault, hub_names):
    named = {
        "Shed": hub_names, "Alone": "[Shed]", "Twice": '[Shed, "[[shed]]"]', "Both": "[Garden, Shed]",
        "Other": "[Garden]", "Others": "[Garden, Pond]", "None": "[]",
    }  # fmt: skip
    for name, initiatives in named.items():
        save(vault, f"{name}.md", f"---\ninitiatives: {initiatives}\n---\nText\n")
    found = vault.find(initiative="Shed")
    assert [each.name for each in found.items] == ["Alone", "Both", "Shed", "Twice"]
    assert found.total == 4
    assert [each.name for each in vault.find(initiative="Shed", limit=2, offset=1).items] == ["Both", "Shed"]
    assert vault.awake(initiative="Shed").elsewhere == 3
