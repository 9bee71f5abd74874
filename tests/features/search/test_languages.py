import pytest

FORMS = [
    ("Häuser", "Haus"),
    ("chevaux", "cheval"),
    ("Wir haben drei Bücher gekauft", "Buch"),
    ("Las canciones del verano", "canción"),
    ("I gatti della nonna", "gatto"),
    ("Nie mam książek", "książka"),
    ("Kütüphanelerde sessizlik", "kütüphane"),
    ("Talossamme on kylmä", "talo"),
    ("Vi köpte bilarna i går", "bil"),
    ("Beszéltünk a házakról", "ház"),
    ("新しい船を買いました", "買う"),
    ("Мы говорили о собаках", "собака"),
    ("Οι άνθρωποι", "άνθρωπος"),
    ("ذهبت إلى المكتبة", "مكتبه"),
    ("ישבנו בספרייה", "ספרייה"),
    ("लड़कियों ने कहा", "लड़की"),
    ("I said that to them. Die Gärten sind grün. That is all of it.", "Garten"),
]
KEYBOARDS = [
    ("Ask Müller about the lease", "Mueller"),
    ("Ask Schroeder about the lease", "Schröder"),
    ("Ærøskøbing", "aeroeskoebing"),
    ("Ålesund", "Aalesund"),
    ("Großbritannien", "grossbritannien"),
    ("Diyarbakır", "diyarbakir"),
    ("Timişoara", "Timișoara"),
    ("کیک", "كيك"),
    ("سنة ١٩٨٤", "1984"),
    ("می\u200cخواهم", "میخواهم"),
    ("The Wi-Fi is down", "wifi"),
    ("Send an email", "e-mail"),
]
CODE = [
    ("Call refreshTideTable() first", "tide"),
    ("Call refreshTideTable() first", "TideTable"),
    ("Call refreshTideTable() first", "refreshtidetable"),
    ("Call refreshTideTable() first", "refresh_tide_table"),
    ("def load_berth_plan():", "loadBerthPlan"),
    ("parseHTMLDocument", "html"),
    ("Shipped v2.14.1", "2.14.1"),
    ("Shipped 3.7.2", "v3.7.2"),
    ("Needs v20.11", "v20"),
    ("Runs on Node.js", "nodejs"),
    ("Off to 🇩🇪", "🇩🇪"),
    ("Back from 🇸🇩🇪🇸", "🇪🇸"),
    ("That went well🔥", "🔥"),
    ("Agreed 👍🏽", "👍"),
    ("Yes ❤️", "❤"),
    ("a ?? b", "??"),
    ("It costs 20€", "€"),
]


@pytest.mark.parametrize("cases", [FORMS, KEYBOARDS, CODE], ids=["forms", "keyboards", "code"])
def test_a_word_is_found_as_people_type_it(vault_of, cases):
    texts = list(dict.fromkeys(text for text, _ in cases))
    vault = vault_of({f"n{number}": "1 " * 200 + f"\n\n{text}" for number, text in enumerate(texts)})
    for text, query in cases:
        found = vault.search(query)
        assert ([hit.name for hit in found.items], found.notices) == ([f"n{texts.index(text)}"], ()), query
        assert any(word in found.items[0].snippet for word in text.split()), query
        assert [item.text for item in vault.gather(query).items][-1].endswith(text), query


def test_symbols_tell_names_apart(vault_of):
    notes = {
        "a": "Templates in C++17.",
        "b": "Records in C#, on .NET",
        "c": "Vitamin C. More vitamin C.",
        "d": "A net, and a net",
    }
    vault = vault_of(notes)
    found = {query: [hit.name for hit in vault.search(query).items] for query in ("C++", "c#", "C", ".NET")}
    assert found == {"C++": ["a"], "c#": ["b"], "C": ["c"], ".NET": ["b", "d"]}


def test_a_version_comes_before_a_longer_one_that_holds_its_digits(vault_of):
    vault = vault_of({"a": "In 2.3.1", "b": "That was mended at last in 3.1, after a year."})
    for verb in (vault.search, vault.gather):
        assert [item.name for item in verb("3.1").items] == ["b", "a"]


def test_the_rules_of_other_languages_leave_english_alone(vault_of):
    vault = vault_of({"a": "The planet and the printer.", "b": "print plans", "c": "Die Häuser sind schön."})
    assert [vault.search(f"{word} OR xyz").total for word in ("plane", "prince", "planks", "plan")] == [
        0,
        0,
        0,
        1,
    ]


def test_tones_tell_vietnamese_words_apart(vault_of):
    vault = vault_of({"a": "Tôi mua một cái bàn", "b": "Tôi gặp một người bạn cũ hôm qua"})
    assert [hit.name for hit in vault.search("bạn").items] == ["b", "a"]


def test_a_question_of_names_finds_the_note_in_its_own_language(vault_of):
    vault = vault_of({
        "de": "Doctor Who reist mit der Zeit und ist nicht allein.",
        "en": "Doctor Who travels with the times.",
        "ro": "Doctor Who călătorește în timp și în spațiu, mereu.",
    })  # fmt: skip
    asked = {"de": "Wer spielt Doctor Who?", "en": "Who plays Doctor Who?", "ro": "Cine joacă Doctor Who?"}
    assert {name: vault.search(question).items[0].name for name, question in asked.items()} == {
        name: name for name in asked
    }


def test_an_english_word_is_not_taken_for_a_question_word_without_its_accent(vault_of):
    vault = vault_of({"a": "Our cat sneezes.", "b": "Ines is ill."})
    assert {hit.name for hit in vault.search("is my cat ill?").items} == {"a", "b"}
