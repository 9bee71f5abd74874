import json

from hypothesis import given
from hypothesis import strategies as st

from vaultkit.features.connect.json_text import load, rewritten

KEYS = st.sampled_from(["a", "b", "//", "é"])
VALUES = st.recursive(
    st.none() | st.integers(2, 4) | st.sampled_from(["/* x */", '", ]', "\\", "[\n]", "a\u2028b"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)
OBJECTS = st.dictionaries(KEYS, VALUES)
GAPS = st.sampled_from(["", " ", "\n", "\n\t", ' // "note", }\n', "/* note\n*/"])


def written(value, draw):
    """With comments, odd spaces and last commas wherever they may stand."""
    if not isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, dict):
        members = [f'"{key}"{draw(GAPS)}:{draw(GAPS)}{written(it, draw)}' for key, it in value.items()]
    else:
        members = [written(it, draw) for it in value]
    inside = ",".join(draw(GAPS) + member + draw(GAPS) for member in members)
    inside += "," * (bool(members) and draw(st.booleans())) + draw(GAPS)
    return f"{{{inside}}}" if isinstance(value, dict) else f"[{inside}]"


@given(OBJECTS, OBJECTS, st.data())
def test_any_text_can_be_brought_to_any_data(old, new, data):
    text = written(old, data.draw)
    assert load(text, comments=True) == old
    assert load(rewritten(text, new), comments=True) == new


@given(OBJECTS, OBJECTS, st.sampled_from([None, 2, "\t"]))
def test_strict_json_stays_strict(old, new, indent):
    assert json.loads(rewritten(json.dumps(old, indent=indent), new)) == new


@given(OBJECTS, VALUES, st.data())
def test_adding_and_removing_keeps_every_comment(old, value, data):
    text = written(old, data.draw)
    added = rewritten(text, old | {"new": value})
    assert added.count("note") == rewritten(added, old).count("note") == text.count("note")


def test_an_addition_follows_the_files_indentation():
    text = '{\n\t"a": {\n\t\t"b": 1 // about b\n\t}\n}\n'
    assert rewritten(text, {"a": {"b": 1, "c": {"d": ["x", "y"]}}}) == (
        '{\n\t"a": {\n\t\t"b": 1, // about b\n\t\t"c": {\n\t\t\t"d": ["x", "y"]\n\t\t}\n\t}\n}\n'
    )
