"""An `id` that is no UUID is a property like any other."""

from uuid import UUID

import pytest

from tests.by_hand import commit_all, names, read, refused, save


def with_id(id, body="Beans."):
    return f"---\nid: {id}\n---\n{body}\n"


def test_it_never_beats_a_name_an_alias_or_a_former_name(vault):
    save(vault, "Garden 2025.md", with_id("Garden"))
    save(vault, "Garden.md", "Roses.\n")
    save(vault, "Shed.md", with_id("Plot"))
    save(vault, "Allotment.md", "---\naliases: [Plot]\n---\n")
    commit_all(vault)
    assert vault.at("Plot").path == "Allotment.md"
    assert vault.forget("Garden").path == "Garden.md"
    with refused(vault, "not_found"):
        vault.forget("Garden")
    assert {each.path for each in vault.history("Garden").items} == {"Garden.md"}


def test_it_finds_a_note_that_nothing_else_names_and_a_tie_is_an_error(vault):
    save(vault, "Beans.md", with_id("zk4471"))
    assert "id: zk4471" in str(vault.at("zk4471"))
    assert names(vault.search("zk4471")) == ["Beans"]
    save(vault, "Peas.md", with_id("zk4471"))
    with refused(vault, "ambiguous"):
        vault.forget("zk4471")


def test_it_neither_joins_nor_splits_histories(vault):
    save(vault, "Beans.md", with_id(1))
    save(vault, "Boat.md", with_id(7, "Varnish the mast."))
    commit_all(vault)
    save(vault, "Beans.md", with_id(2))
    (vault.root / "Boat.md").unlink()
    commit_all(vault)
    save(vault, "Tax.md", with_id(7, "File it."))
    commit_all(vault)
    assert (vault.history("Beans").total, vault.history("Tax").total) == (2, 1)


@pytest.mark.parametrize("id", ["same", "7", "[a, b]", "{isbn: 1}"])
def test_lint_has_nothing_to_say_of_it(vault, id):
    save(vault, "A.md", with_id(id, "[[B]]"))
    save(vault, "B.md", with_id(id, "[[A]]"))
    assert vault.lint().items == []


def test_a_new_note_keeps_the_id_of_its_template_or_its_author(vault):
    save(vault, "templates/book.md", with_id("shelf-3", ""))
    made = [vault.note("Dune", "Sand.", type="book"), vault.note("Emma", "Tea.", properties={"id": "b-2"})]
    notes = [vault.at(each.path) for each in made]
    assert [each.properties["id"] for each in notes] == ["shelf-3", "b-2"]
    assert [UUID(each.id).version for each in notes] == [7, 7]


def test_an_import_keeps_it_and_tells_notes_apart_by_it(vault, tmp_path):
    save(vault, "Beans.md", with_id(1))
    (source := tmp_path / "source").mkdir()
    (source / "Beans.md").write_text(with_id(2))
    (path,) = vault.call("import", {"path": str(source)}).paths
    assert read(vault, path) == with_id(2)
