import tomllib

import pytest

from tests.by_hand import commit_all, git, names, read, save
from tests.features.sync.devices import in_step

BOTH_ORDERS = pytest.mark.parametrize("order", [1, -1])


def settings(vault):
    return tomllib.loads(read(vault, "vaultkit.toml"))


@BOTH_ORDERS
def test_two_new_access_tables_both_stand(desk, laptop, order):
    before = read(desk, "vaultkit.toml")
    save(desk, "Diary/Shared/Monday.md", "Quillwort.")
    save(desk, "vaultkit.toml", before + '[Access]\n"Diary/**" = "Hidden"\n"Plan.md" = "propose"\n')
    rules = '[access]\n"Diary/Shared/**" = "write"\n"Plan.md" = "read"\n"Deeds/**" = "read"\n'
    save(laptop, "vaultkit.toml", before + rules)
    assert in_step(*(desk, laptop)[::order]) == {}
    expected = {"Diary/**": "hidden", "Diary/Shared/**": "hidden", "Plan.md": "read", "Deeds/**": "read"}
    assert settings(desk)["access"] == expected
    assert "# Whether" in read(desk, "vaultkit.toml")
    assert names(laptop.as_agent().find()) == ["Plan"]


@BOTH_ORDERS
def test_a_merge_lifts_only_what_a_person_lifted(desk, laptop, order):
    def write(vault, ignore, templates, rules):
        save(
            vault, "vaultkit.toml", f'ignore = {ignore}\nfolders.templates = "{templates}"\n[access]\n{rules}'
        )

    write(desk, ["Old/"], "Forms", '"A/**" = "read"\n"B/**" = "read"\n')
    in_step(desk, laptop)
    write(desk, ["Old/", "*.log.md"], "Desk", '"A/**" = "hidden"\n"B/**" = "read"\n')
    write(laptop, ["Attic/", "!Keep.log.md"], "Laptop", "")
    in_step(*(desk, laptop)[::order])
    merged = settings(desk)
    (lost,) = {"Desk", "Laptop"} - {merged["folders"]["templates"]}
    assert merged["access"] == {"A/**": "hidden", f"{lost}/**": "propose"}
    assert merged["ignore"] == ["Attic/", "!Keep.log.md", "*.log.md"]


@BOTH_ORDERS
def test_two_new_gitignore_files_both_stand(desk, laptop, order):
    save(desk, ".gitignore", "Private/*\n")
    save(laptop, ".gitignore", "Drafts/\r\n!Private/a.md")
    assert in_step(*(desk, laptop)[::order]) == {}
    assert git(desk, "check-ignore", "Private/a.md", "Drafts/b.md") == "Private/a.md\nDrafts/b.md"


@BOTH_ORDERS
def test_a_new_link_follows_the_other_devices_moves(desk, laptop, order):
    save(desk, "Trip/Kit.md", "Rope.\n")
    save(desk, "Trip/Log.md", "Day one of many, all of them written down here at some length.\n" * 5)
    in_step(desk, laptop)
    desk.revise("Plan", rename="Scheme")
    (desk.root / "Trip").rename(desk.root / "Travel")
    (desk.root / "Map.png").rename(desk.root / "Chart.png")
    save(laptop, "Index.md", "[[Plan#Top|it]] [[Kit]] [[Trip/Kit]] ![](Map.png) [[Nothing]] `[[Plan]]`\r\n")
    save(laptop, "Board.canvas", '{"nodes": [{"id": "1", "type": "file", "file": "Trip/Kit.md"}]}')
    save(laptop, "All.base", 'filters: file.hasLink("Plan")\n')
    laptop.edit("Log", append="[[Plan]]")
    assert in_step(*(desk, laptop)[::order]) == {}
    repaired = "[[Scheme#Top|it]] [[Kit]] [[Travel/Kit]] ![](Chart.png) [[Nothing]] `[[Plan]]`\r\n"
    assert read(desk, "Index.md") == repaired
    assert '"Travel/Kit.md"' in read(desk, "Board.canvas")
    assert '"Scheme"' in read(desk, "All.base")
    assert "[[Scheme]]" in read(desk, "Travel/Log.md")


def test_links_to_a_note_that_both_renamed_take_the_name_that_stays(desk, laptop):
    for device, name in ((desk, "Scheme"), (laptop, "Design")):
        device.revise("Plan", rename=name)
        save(device, f"To {name}.md", f"[[{name}]]")
    in_step(desk, laptop)
    assert read(desk, "To Scheme.md") == read(desk, "To Design.md") == "[[Design]]"


@pytest.mark.parametrize(
    ("file", "rule"), [("vaultkit.toml", '[access]\n"Pay.md" = "hidden"\n'), (".gitignore", "Pay.md\n")]
)
def test_a_conflicted_copy_is_as_hidden_as_its_original(desk, laptop, file, rule):
    for number, device in enumerate((desk, laptop)):
        save(
            device,
            "Pay.md",
            f"---\nid: 0198c0de-0000-7000-8000-00000000000{number}\n---\nQuillwort {number}.\n",
        )
        commit_all(device)
    save(laptop, file, rule)
    in_step(desk, laptop)
    assert desk.search("quillwort").total == 2
    assert [name for name in names(desk.as_agent().find()) if "copy" in name] == []
