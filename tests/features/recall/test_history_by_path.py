import pytest

from tests.by_hand import commit_all, refused, save


@pytest.mark.parametrize("folder", ["", "Pots/"])
def test_a_path_finds_a_note_that_has_left_it(vault, folder):
    for path in (f"{folder}Kiln.md", f"{folder}Glaze.md", "Other/Glaze.md"):
        save(vault, path, f"About {path}.")
    commit_all(vault)
    vault.revise("Kiln", rename="Oven")
    vault.forget(f"./{folder}Glaze.md")
    for spelling in ("./{}.md", "./{}", "/{}.md", ".\\{}.md"):
        for name, last in (("Kiln", "renamed"), ("Glaze", "removed")):
            versions = vault.history(spelling.format(folder + name)).items
            assert [version.change for version in versions] == [last, "created"]
    with refused(vault, "not_found"):
        vault.history("./Elsewhere/Kiln.md")
