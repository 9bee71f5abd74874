"""The words by which `statements.py` reads a sentence, for each language that it knows."""

import re
from functools import cache

from msgspec import Struct


class Language(Struct, frozen=True):
    fillers: frozenset[str]  # articles and the like, which say nothing
    speakers: frozenset[str]  # I, we
    prepositions: frozenset[str]
    copulas: frozenset[str]
    exclusive: frozenset[str]  # verbs that take one object at a time: to live in Porto is to leave Lisbon
    additive: frozenset[str]  # verbs that take many: to like jazz does not end liking folk
    negations: frozenset[str]
    changes: frozenset[str]  # say that something is different now
    events: frozenset[str]  # say that something happened, which nothing later outdates
    values: frozenset[str]  # numbers and times in words


def _language(**lists: str) -> Language:
    return Language(**{name: frozenset(words.casefold().split()) for name, words in lists.items()})


ENGLISH = _language(
    fillers="the a an s my our its his her their and so every each please do does been be will should must "
    "can",
    speakers="i we",
    prepositions="of to in on at for from by with as per under behind near over",
    copulas="is are am was were",
    exclusive="live lives work works use uses prefer prefers report reports run runs cost costs start "
    "starts end ends open opens close closes leave leaves meet meets go goes deploy deploys drive drives "
    "called named stored kept hosted set lead leads expires renews sits take takes weighs earns",
    additive="has have had like likes love loves enjoy enjoys hate hates dislike dislikes allergic own owns "
    "know knows speak speaks play plays want wants need needs support supports include includes contains "
    "eat eats drink drinks buy read call add fix ask send book visit interested good also too another",
    negations="not no never",
    changes="now longer anymore instead currently actually moved changed switched updated update correction "
    "rescheduled postponed extended raised increased lowered reduced renamed slipped",
    events="yesterday today tonight ran met saw went ate bought paid spent wrote took slept swam got sent "
    "made",
    values="monday tuesday wednesday thursday friday saturday sunday mondays tuesdays wednesdays thursdays "
    "fridays saturdays sundays january february march april may june july august september october november "
    "december one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty "
    "hundred noon midnight once twice times daily weekly monthly yearly pm "
    "second seconds minute minutes hour hours day days week weeks month months year years",
)
LANGUAGES = (
    ENGLISH,
    _language(
        fillers="der die das den dem des ein eine einen einem mein meine unser unsere und jeden jede wird",
        speakers="ich wir",
        prepositions="in im am an auf bei beim mit von vom zu zum zur nach für um pro unter aus",
        copulas="ist sind bin",
        exclusive="wohnt wohne lebt arbeitet arbeite nutzt nutzen verwendet verwenden bevorzugt läuft "
        "kostet beträgt beginnt endet öffnet schließt heißt liegt fährt findet",
        additive="hat haben habe mag liebt spricht spielt braucht kennt isst esse trinkt allergisch kaufen "
        "auch",
        negations="nicht kein keine keinen nie",
        changes="jetzt nun mehr inzwischen stattdessen verschoben geändert umgezogen",
        events="gestern heute war waren gekauft bezahlt gelaufen getroffen",
        values="montag dienstag mittwoch donnerstag freitag samstag sonntag montags dienstags mittwochs "
        "donnerstags freitags januar februar märz april mai juni juli august september oktober november "
        "dezember zwei drei vier fünf sechs sieben acht neun zehn",
    ),
    _language(
        fillers="le la les l un une des du mon ma mes notre nos et chaque s se ne n",
        speakers="je j nous",
        prepositions="de d à au aux en dans sur sous chez avec pour par",
        copulas="est sont suis",
        exclusive="habite vit travaille utilise utilisons préfère tourne coûte commence finit ouvre ferme "
        "appelle part",
        additive="a ont aime adore parle joue connaît mange boit allergique acheter aussi",
        negations="pas plus jamais",
        changes="maintenant désormais reporté reportée déplacé déplacée changé déménagé",
        events="hier aujourd ai acheté payé couru rencontré",
        values="lundi mardi mercredi jeudi vendredi samedi dimanche janvier février mars avril mai juin "
        "juillet août septembre octobre novembre décembre deux trois quatre cinq six sept huit neuf dix "
        "midi",
    ),
    _language(
        fillers="el la los las un una mi mis nuestro nuestra y cada se",
        speakers="yo nosotros",
        prepositions="de del a al en con para por bajo sobre",
        copulas="es son está están soy",
        exclusive="vive vivo trabaja trabajo usa usamos utiliza prefiere cuesta empieza termina abre cierra "
        "llama sale",
        additive="tiene tengo gusta gustan habla juega necesita conoce come bebe alérgico alérgica comprar "
        "también",
        negations="no nunca",
        changes="ahora ya cambió mudó aplazado aplazada",
        events="ayer hoy fue compré pagué corrí",
        values="lunes martes miércoles jueves viernes sábado domingo enero febrero marzo abril mayo junio "
        "julio agosto septiembre octubre noviembre diciembre dos tres cuatro cinco seis siete ocho nueve "
        "diez",
    ),
    _language(
        fillers="o os a as um uma meu minha nosso nossa e cada se",
        speakers="eu nós",
        prepositions="de do da em no na ao à às com para por",
        copulas="é são está estão sou fica",
        exclusive="mora moro vive trabalha usa usamos prefere custa começa termina abre fecha chama sai",
        additive="tem tenho gosta fala joga precisa conhece come bebe alérgico alérgica comprar também",
        negations="não nunca",
        changes="agora já mais mudou adiado adiada",
        events="ontem hoje foi comprei paguei corri",
        values="segunda terça quarta quinta sexta sábado domingo janeiro fevereiro março abril maio junho "
        "julho agosto setembro outubro novembro dezembro dois duas três quatro cinco seis sete oito nove "
        "dez",
    ),
    _language(
        fillers="il lo la i gli le l un una mio mia nostro nostra e ogni si",
        speakers="io noi",
        prepositions="di del della a al alle in nel nella con per da su",
        copulas="è sono",
        exclusive="abita vive lavora usa usiamo preferisce costa inizia finisce apre chiude chiama parte",
        additive="ha hanno piace parla gioca conosce mangia beve allergico allergica comprare anche",
        negations="non mai",
        changes="ora adesso più spostato spostata cambiato trasferito trasferita",
        events="ieri oggi comprato pagato corso",
        values="lunedì martedì mercoledì giovedì venerdì sabato domenica gennaio febbraio marzo aprile "
        "maggio giugno luglio agosto settembre ottobre novembre dicembre due tre quattro cinque sei sette "
        "otto dieci",
    ),
    _language(
        fillers="мой моя наш наша и каждый каждую это",
        speakers="я мы",
        prepositions="в во на с у по за из для под к",
        copulas="составляет находится",
        exclusive="живёт живет живу работает работаю использует используем предпочитает стоит начинается "
        "заканчивается открывается закрывается называется зовут",
        additive="есть любит говорит играет знает ест пьёт пьет аллергия купить тоже также",
        negations="не нет никогда",
        changes="теперь сейчас больше перенесли перенесена переехал переехала",
        events="вчера сегодня был была купил купила заплатил заплатила пробежал пробежала",
        values="понедельник вторник среду четверг пятницу субботу воскресенье января февраля марта апреля "
        "мая июня июля августа сентября октября ноября декабря два две три четыре пять шесть семь десять",
    ),
    _language(
        fillers="的 每 我的 我们的",
        speakers="我 我们",
        prepositions="于 从",
        copulas="是 为",
        exclusive="在 住在 使用 用 叫",
        additive="有 喜欢 会说 需要 认识 吃 喝 过敏 买 也",
        negations="不 没 不再",
        changes="现在 改为 改到 改成 搬到 已经",
        events="昨天 今天 了",
        values="一 二 两 三 四 五 六 七 八 九 十",
    ),
    _language(
        fillers="の です ます だ います ある あり ません 毎",
        speakers="私",
        prepositions="に で を から まで",
        copulas="は が",
        exclusive="住んで 働いて 使って",
        additive="好き 話し 話せ 持って 必要 食べ 飲み アレルギー 買う も",
        negations="ない ません ではありません",
        changes="今は 現在 変更 もう",
        events="昨日 今日 ました",
        values="月曜日 火曜日 水曜日 木曜日 金曜日 土曜日 日曜日",
    ),
)
# In any other language, what is left to go by is numbers, near copies and these.
OTHER = _language(
    **dict.fromkeys(Language.__struct_fields__, "")
    | {"negations": "niet geen inte ikke nie není nem değil ei tidak không δεν לא لا ليس नहीं 안"}
)

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"


@cache
def known_words(language: Language) -> frozenset[str]:
    return frozenset().union(*(getattr(language, name) for name in Language.__struct_fields__))


def language_of(words: list[str]) -> Language:
    """The one that knows most of them."""
    return max((OTHER, *LANGUAGES), key=lambda each: sum(word in known_words(each) for word in words))


def words_of(text: str) -> list[str]:
    """Of folded text. A script without spaces is read by character, but for the listed words."""
    return _word().findall(re.sub(r"(?:\bwo|\bca)?n['’]t\b|\bcannot\b", " not", text))


@cache
def _word() -> re.Pattern[str]:
    listed = (word for each in LANGUAGES for word in known_words(each) if re.match(f"[{_UNSPACED}].", word))
    unspaced = "|".join(sorted(listed, key=lambda word: (-len(word), word)))
    letter = rf"(?:[^\W\d_{_UNSPACED}]|[\u0900-\u0963\u0980-\u0dff])"  # Indic vowel signs are no \w
    number = r"\d+(?:[.,:/-]\d+)*(?:st|nd|rd|th)?"
    return re.compile(f"{letter}+[+#]*|{number}|{unspaced}|[{_UNSPACED}]")
