import subprocess
import unicodedata

import pytest

from tests.by_hand import save
from vaultkit import VaultError


def names(result):
    return [hit.name for hit in result.items]


def commit(vault):
    git = ["git", "-C", vault.root, "-c", "user.name=T", "-c", "user.email=t@example.org"]
    subprocess.run([*git, "add", "-A"], check=True)
    subprocess.run([*git, "commit", "-qm", "Edit"], check=True)
    return subprocess.run(
        [*git, "rev-parse", "HEAD"], check=True, capture_output=True, text=True
    ).stdout.strip()


SCRIPTS = [
    ("明天在图书馆讨论预算方案", "预算", "预算"),
    ("来週は京都で会議があります", "京都", "京都"),
    ("도서관에서 만나요", "도서관", "도서관"),
    (unicodedata.normalize("NFD", "학교에 가요"), "학교", "학교"),
    ("พรุ่งนี้ไปห้องสมุดกัน", "ห้องสมุด", "ห้องสมุด"),
    ("ខ្ញុំទៅបណ្ណាល័យថ្ងៃស្អែក", "បណ្ណាល័យ", "បណ្ណាល័យ"),
    ("用Zotero管理", "zotero", "Zotero"),
    ("Crème brûlée", "BRULEE", "brûlée"),
    (unicodedata.normalize("NFD", "Đà Lạt người"), "nguoi", "người"),
    ("a facade", "façade", "facade"),
    ("Łódź Straße", "lodz", "Łódź"),
    ("İstanbul", "istanbul", "İstanbul"),
    ("Ο δρόμος", "ΔΡΟΜΟΣ", "δρόμος"),
    ("Ёлка стоит", "елка", "Ёлка"),
    ("كَتَبَ الدرس", "كتب", "كَتَبَ"),
    ("שָׁלוֹם עולם", "שלום", "שָׁלוֹם"),
    ("আমি গ্রন্থাগারে যাই", "গ্রন্থাগারে", "গ্রন্থাগারে"),
    ("ＱＸ７１ ｶﾞﾗｽ", "qx71", "ＱＸ７１"),
]


def test_every_script_is_found_whatever_its_case_and_accents(vault_of):
    filler = "lorem ipsum " * 40
    vault = vault_of(
        {f"n{number}": f"{filler}{text} {filler}" for number, (text, _, _) in enumerate(SCRIPTS)}
    )
    for number, (_, query, shown) in enumerate(SCRIPTS):
        found = vault.search(query)
        assert (names(found), found.notices) == ([f"n{number}"], ()), query
        assert unicodedata.normalize("NFC", shown) in unicodedata.normalize("NFC", found.items[0].snippet)


def test_a_question_without_spaces_is_answered_by_its_pieces(vault_of):
    vault = vault_of({"a": "明天在图书馆讨论预算方案", "b": "今天天气很好", "c": "도서관에서 만나요"})
    assert names(vault.search("我们在哪里讨论预算？")) == ["a"]
    assert names(vault.search("도서관을")) == ["c"]


def test_a_hyphen_inside_a_word_is_no_operator(vault_of):
    vault = vault_of({"b": "Stored in BIN-0427.", "a": "Stored in BIN-0428."})
    assert names(vault.search("BIN-0427")) == names(vault.search('"BIN-0427"')) == ["b"]
    assert names(vault.search("BIN-0429")) == []


def test_an_absent_word_does_not_empty_the_list(vault_of):
    others = {f"n{number}": "Why does it rain in the hills?" for number in range(9)}
    vault = vault_of({"valve": "Valve QX71 leaks when cold.", **others})
    assert names(vault.search("why does QX71 leak in the greenhouse?")) == ["valve"]


def test_other_forms_of_a_word_match_but_not_in_quotes(vault_of):
    vault = vault_of(
        {"a": "She painted it.", "b": "A painting.", "c": "A painter bought cherries.", "d": "Making"}
    )
    assert names(vault.search("painting")) == ["b", "a"]
    assert names(vault.search('"painting"')) == ["b"]
    assert names(vault.search("buy")) == names(vault.search("cherry")) == ["c"]
    assert names(vault.search("make")) == ["d"]


def test_operators_and_filters(vault_of):
    vault = vault_of({
        "Shed/a": "---\ntype: Idea\nstatus: done\nsize: 7\nup: '[[Home page]]'\n---\n"
        "red oak plank #Wood/hard",
        "Shed/deep/b": "---\nstatus: undone\nsize: 17\ndue: 2026-03-01\n---\noak red",
        "Shedding/c": "---\ntags: [wood]\nstatus:\n---\nred pine planks",
    })  # fmt: skip
    expected = {
        '"red oak"': "a", "red -oak": "c", "red NOT pine": "ab", "oak AND plank": "a", "pine OR oak": "abc",
        "red (pine OR -plank)": "bc", "pla*": "ac", "-pine": "ab",
        "tag:#wood": "ac", "tag:wood/hard red": "a",
        "tag:woo": "", "path:deep": "b", 'path:"shed/"': "ab", "file:c": "c", "[status:done]": "a",
        "[size]": "ab", "[size:7]": "a", "[size:>8]": "b", "[due:<2026-04-01]": "b", "[status:null]": "c",
        "[up:home]": "a", "[status:done OR undone]": "ab", "red -[size]": "c", "": "", "?!": "",
        'where is the "red oak" kept?': "a", "which plank is the widest? tag:wood": "ac",
    }  # fmt: skip
    assert {query: "".join(sorted(names(vault.search(query)))) for query in expected} == expected
    assert names(vault.search("red", type="idea")) == ["a"]
    assert sorted(names(vault.search("red", tag="#WOOD"))) == ["a", "c"]
    assert sorted(names(vault.search("red", folder="shed"))) == ["a", "b"]


def test_a_query_over_the_limit_is_refused(vault_of):
    with pytest.raises(VaultError) as refusal:
        vault_of({}).search("a " * 2049)
    assert refusal.value.code == "limit"


def test_a_misspelling_is_tried_only_when_nothing_matches(vault_of):
    vault = vault_of(
        {
            "a": "x " * 200 + "Quince marmalade",
            "b": "Prince",
            "c": "---\nvalid_to: 2020-01-01\n---\nquinze",
        }
    )
    assert names(vault.search("prince")) == ["b"]
    assert names(vault.search("quinze")) == names(vault.search('"marmelade"')) == []
    near = vault.search("marmelade")
    assert names(near) == ["a"]
    assert "marmalade" in near.items[0].snippet
    assert "near matches" in str(near)


def test_a_name_or_alias_comes_first(vault_of):
    vault = vault_of({
        "Kiln log": "Empty.",
        "Oven": "---\naliases: [The big one, To be OR not]\n---\n",
        "🔥": "Empty.",
        "About the kiln log": "# Kiln log\n" + "kiln log, the big one, to be. " * 9,
    })  # fmt: skip
    first = [
        vault.search(query).items[0].name for query in ("kiln LOG", "the big one?", "To be OR not", "🔥")
    ]
    assert first == ["Kiln log", "Oven", "Oven", "🔥"]


def test_a_long_note_is_found_by_its_best_section(vault_of):
    parts = [f"## Part {number}\n" + "Other matters entirely. " * 50 for number in range(40)]
    parts[3] += "A kettle."
    parts[25] = (
        "## Care\nTo descale the kettle, boil vinegar. Descale each kettle monthly.\n" + "Rinse well. " * 80
    )
    passing = {f"n{number}": "kettle " + "word " * 300 + "descale" for number in range(12)}
    found = vault_of({"Manual": "\n".join(parts), **passing}).search("descale kettle")
    assert (found.total, found.items[0].name, found.items[0].heading) == (13, "Manual", "Care")
    assert found.items[0].snippet.startswith("To descale the kettle")


def test_pages_of_tied_notes_follow_their_paths(vault_of):
    vault = vault_of({f"n{number:02}": "lantern " * 2500 for number in range(60)})
    pages = [vault.search("lantern", limit=25, offset=offset) for offset in (0, 25, 50, 75)]
    assert [name for page in pages for name in names(page)] == [f"n{number:02}" for number in range(60)]
    assert {page.total for page in [*pages, vault.search("lantern", limit=0)]} == {60}
    assert len(str(vault.search("lantern")).encode()) < 2500


def test_notes_that_are_not_valid_do_not_use_up_the_limit(vault_of):
    line = {
        f"Locker code {day}": f"---\nvalid_from: 2020-01-{day:02}\n"
        f"supersedes: '[[Locker code {day - 1}]]'\n---\nLocker code"
        for day in range(1, 32)
    }
    line["Locker code 31"] += " with a long story" * 200
    vault = vault_of(line)
    found = vault.search("locker code", limit=3)
    assert (names(found), found.total, found.not_valid) == (["Locker code 31"], 1, 30)
    assert names(vault.search("locker code", valid_at="2020-01-05")) == ["Locker code 5"]
    assert vault.search("locker code", valid_at="any").total == 31


def test_the_past_is_searched_as_it_was(vault_of):
    vault = vault_of({"Hive": "clover honey"})
    then = commit(vault)
    (vault.root / "Hive.md").write_text("heather honey")
    assert [hit.snippet for hit in vault.search("honey").items] == ["heather honey"]
    assert [hit.snippet for hit in vault.search("honey", when=then).items] == ["clover honey"]
    assert vault.search("clover").total == vault.search("heather", when=then).total == 0


def test_an_initiative_counts_the_hits_elsewhere(vault_of):
    vault = vault_of({
        "boat": "---\ntype: initiative\nincludes: [Dock/]\n---\n",
        "a": "---\ninitiatives: ['[[boat]]']\n---\nrope",
        "Dock/b": "rope",
        "c": "rope",
    })  # fmt: skip
    found = vault.search("rope", initiative="boat")
    assert (sorted(names(found)), found.total, found.elsewhere) == (["a", "b"], 2, 1)
    assert "1 elsewhere" in str(found)


LINKED = {
    "Asked": "Which glaze suits the teapot? See [[Answer]], [[Diary/Secret]] and [[Old]].",
    "Answer": "Celadon, thinly.",
    "Diary/Secret": "A surprise. [[Behind]]",
    "Old": "---\nvalid_to: 2020-01-01\n---\nTenmoku.",
    "Behind": "Unrelated.",
}


def test_a_question_adds_linked_notes_and_other_queries_do_not(vault_of):
    vault = vault_of(LINKED)
    found = vault.search("what glaze for the teapot?")
    assert {hit.name: hit.via for hit in found.items} == {
        "Asked": None, "Answer": "Asked", "Secret": "Asked",
    }  # fmt: skip
    assert (found.total, names(found)[0]) == (3, "Asked")
    for query in ("teapot", '"suits the teapot"', "glaze AND suits AND teapot"):
        assert names(vault.search(query)) == ["Asked"]
    assert names(vault.search("what glaze for the teapot?", folder="Diary")) == []


def test_credit_neither_reaches_nor_crosses_a_hidden_note(vault_of):
    vault = vault_of(LINKED, agent=True)
    with (vault.root / "vaultkit.toml").open("a") as settings:
        settings.write('[access]\n"Diary/**" = "hidden"\n')
    assert names(vault.search("what glaze for the teapot?")) == ["Asked", "Answer"]
    assert vault.search("surprise").total == vault.search("surprize").total == 0


@pytest.mark.parametrize(
    ("text", "links"), [("The ferry leaves at nine in winter.", 1), ("The ferry leaves at nine.", 5)]
)
def test_a_good_hit_is_not_padded_with_what_it_links_to(vault_of, text, links):
    others = {f"n{number}": "Something else." for number in range(links)}
    vault = vault_of({"Times": text + "".join(f" [[{name}]]" for name in others), **others})
    found = vault.search("when does the ferry leave in winter?")
    assert (names(found), found.total) == (["Times"], 1)


def test_a_conversation_ranks_below_a_note(vault_of):
    said = {f"said{n}": "---\ntype: conversation\n---\nThe mooring fee, the mooring fee." for n in range(30)}
    vault = vault_of({"Dues": "Among many other things, the harbour raised its mooring fee.", **said})
    found = vault.search("mooring fee", limit=2)
    assert (names(found), found.total) == (["Dues", "said0"], 31)
    assert vault.gather("mooring fee").items[0].name == "Dues"


def test_a_hub_does_not_bring_all_that_links_to_it(vault_of):
    vault = vault_of({"Hub": "The teapot glaze.", **{f"n{number}": "[[Hub]]" for number in range(30)}})
    assert names(vault.search("what glaze for the teapot?")) == ["Hub"]


def test_a_date_in_a_question_favours_the_notes_of_that_time(vault_of):
    dated = {
        f"n{month}": f"---\nvalid_from: 2024-{month:02}-09\n---\nFired the kiln." for month in range(1, 8)
    }
    vault = vault_of({**dated, "2023-02-11": "Fired the kiln, slowly this time."})
    assert names(vault.search("how did the kiln fire in June 2024?"))[0] == "n6"
    assert names(vault.search("what happened on 11 February 2023?")) == ["2023-02-11"]


def test_properties_are_searchable_but_bookkeeping_is_not(vault_of):
    vault = vault_of({
        "a": "---\nauthor: Ines Duarte\nlayer: cold\n---\n",
        "b": "\ufeff---\r\nsummary: Oven: runs hot\r\n---\r\nUse the lower rack.\r\n",
    })  # fmt: skip
    assert "Ines Duarte" in vault.search("duarte").items[0].snippet
    assert vault.search("cold").total == 0
    assert [hit.snippet for hit in vault.search("rack").items] == ["Use the lower rack."]


def test_under_a_watcher_a_search_sees_every_kind_of_write(vault_of):
    notes = {"Edited": "kiln log", "Gone": "kiln door", "Old": "kiln at Lisbon", "Moved": "kiln key"}
    vault = vault_of(notes, watch=True)
    save(vault, "vaultkit.toml", 'format = 1\n[access]\n"Diary/**" = "hidden"\n')
    then, agent = commit(vault), vault.as_agent()
    assert agent.search("kiln").total == 4

    vault.cite("New", "Two kilns")
    vault.forget("Gone")
    vault.supersede("Old", "kiln at Porto", name="Later")
    vault.revise("Moved", folder="Diary")
    save(vault, "Edited.md", "oven log")
    found = agent.search("kiln")
    assert (sorted(names(found)), found.total, found.not_valid) == (["Later", "New"], 2, 1)
    assert [hit.snippet for hit in agent.search("oven").items] == ["oven log"]
    assert sorted(names(agent.search("kiln", when=then))) == ["Edited", "Gone", "Old"]
    assert names(vault.search("key")) == ["Moved"]


def test_a_minus_excludes_a_version_but_is_a_numbers_sign(vault_of):
    vault = vault_of({"a": "libfoo v2.14.1", "b": "libfoo 2.14.10", "c": "It froze at -5."})
    for query, wanted in (("libfoo -2.14.1", "b"), ("froze -5", "c"), ('froze -"5"', "")):
        assert "".join(hit.name for hit in vault.search(query).items) == wanted


def test_an_arabic_word_may_lose_its_ending_but_no_letter_of_its_root(vault_of):
    vault = vault_of({"a": "ضع الكلمة بين أقواس", "b": "هذا كتاب جديد"})
    assert [hit.name for hit in vault.search("أقوم كتابهم").items] == ["b"]
