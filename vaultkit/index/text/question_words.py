"""Words that ask, in other languages than English. Notes seldom have them, so they would pass for rare."""

from functools import cache

from vaultkit.index.text.words import tokens

# Those that are also English words, with or without accents ("come", "dove", "cât"), are left out.
_BY_LANGUAGE = {
    "Arabic": "ما ماذا من متى أين كيف لماذا كم هل أي هو هي الذي التي كان كانت في على إلى عن",
    "Czech, Slovak": "kdo kdy kde jaký jaká jaké který která které kolik kedy prečo koľko",
    "Danish, Norwegian, Swedish": "hvad hva hvem hvor hvornår hvorfor hvordan "
    "hvilken hvilke vad vem varför vilken vilka",
    "Dutch": "wat wie waar wanneer waarom welk welke hoeveel",
    "Finnish": "mikä mitä kuka missä milloin miksi miten kuinka",
    "French": "qui que quoi quel quelle quels quelles quand où pourquoi combien",
    "German": "wer wen wem wessen wo wann warum wieso wie welche welcher welches "
    "welchen welchem viele wofür woher wohin womit",
    "Greek": "τι ποιος ποια ποιο ποιοι ποιες ποιον ποιου πότε πού πώς γιατί πόσο πόσα πόσοι πόσες",
    "Hebrew": "מה מי מתי איפה איך למה כמה איזה האם",
    "Hindi": "क्या कौन कब कहाँ क्यों कैसे कितना कितने कितनी किस किसने किसे किसके",
    "Indonesian": "apa siapa kapan mengapa bagaimana berapa",
    "Italian": "che cosa quale quali quando perché quanto quanti quante",
    "Persian": "چه چرا کجا چگونه چند کدام آیا",
    "Polish": "kto kiedy gdzie dlaczego jak jaki jaka jakie który która które czy",
    "Portuguese": "quem qual quais onde quantos quantas",
    "Romanian": "ce cine când unde câte câți",
    "Russian": "что кто когда где куда почему зачем как какой какая какое "
    "какие каком какого какую каких каков какова сколько чем кого",
    "Spanish": "qué quién quiénes cuál cuáles cuándo dónde cómo cuánto cuánta cuántos cuántas",
    "Turkish": "ne nedir neydi neden nerede nereye nasıl hangi hangisi kaç kimdir kimdi",
    "Ukrainian": "що хто коли де чому як який яка яке які скільки",
    "Vietnamese": "gì nào đâu nhiêu",
}  # fmt: skip

# A word that most notes in the language have, and few in others. Another script needs none.
_SIGNS = {
    "Czech, Slovak": "ze", "Danish, Norwegian, Swedish": "og och", "Dutch": "het", "Finnish": "ja",
    "French": "et", "German": "und", "Indonesian": "yang", "Italian": "il", "Polish": "się",
    "Portuguese": "em", "Romanian": "și", "Spanish": "y", "Turkish": "ve", "Vietnamese": "của",
}  # fmt: skip


def language_signs(words: list[str]) -> list[str]:
    """Common words of the languages in which these words ask."""
    return [sign for asking, signs in _asking_and_signs() if not asking.isdisjoint(words) for sign in signs]


@cache
def _asking_and_signs() -> list[tuple[set[str], list[str]]]:
    return [(set(tokens(_BY_LANGUAGE[name])), tokens(signs)) for name, signs in _SIGNS.items()]


@cache
def question_words() -> frozenset[str]:
    return frozenset(tokens(" ".join(_BY_LANGUAGE.values())))
