from tests.by_hand import read, refused, save

PLAIN = "---\r\n# mine\r\nplot: B7\r\n---\r\nBeans.\r\n"


def test_layer_and_pin_write_one_line_and_take_it_back(vault):
    save(vault, "Bed.md", PLAIN)
    vault.layer("Bed", "hot")
    assert read(vault, "Bed.md") == PLAIN.replace("B7\r\n", "B7\r\nlayer: hot\r\n")
    assert vault.layer("Bed", "HOT").commit is None
    vault.layer("Bed", "warm")
    vault.pin("Bed", "sow in May")
    assert vault.pin("Bed").commit is None
    assert [each.remark for each in vault.awake().pinned] == ["sow in May"]
    vault.unpin("Bed")
    assert read(vault, "Bed.md") == PLAIN
    assert vault.unpin("Bed").commit is None


def test_a_reason_that_reads_as_false_still_pins(vault):
    vault.episode("Bed", "x", layer="frozen")
    vault.pin("Bed", "no")
    assert [each.name for each in vault.awake().pinned] == ["Bed"]


def test_a_note_with_bad_yaml_is_named_by_lint_and_left_alone(vault):
    save(vault, "Oven.md", "---\nsummary: Oven: runs hot\n---\nUse the lower rack.\n")
    assert vault.lint().items[0].kind == "bad_yaml"
    with refused(vault, "format", "YAML"):
        vault.layer("Oven", "hot")
