"""What search knows of English: the words that say little, and the forms of a word."""

_QUESTION_WORDS = "what when where which who whom whose why how"
_STOP_WORDS = """
a an the this that these those some any each such both either other
i me my mine we us our ours you your yours he him his she her hers it its they them their theirs
myself yourself himself herself itself ourselves themselves
am is are was were be been being do does did doing done have has had having
can could will would shall should might must
and or but nor if so than then as because while not no also too very just there here
of in on at to for from by with about into onto over under up out off during through between before after
s t d ll m re ve don didn doesn isn wasn aren weren many much
"""
_IRREGULAR = """
become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
choose chose chosen, come came, draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten,
fall fell fallen, feed fed, feel felt, fight fought, find found, fly flew flown, forget forgot forgotten,
freeze froze frozen, get got gotten, give gave given, go goes going went gone, grow grew grown, hear heard,
hide hid hidden, hold held, keep kept, know knew known, lead led, leave left, lend lent, lose lost,
make made, mean meant, meet met, pay paid, ride rode ridden, run ran, say said, see saw seen, seek sought,
sell sold, send sent, shoot shot, show shown, sing sang sung, sit sat, sleep slept, speak spoke spoken,
spend spent, stand stood, steal stole stolen, swim swam swum, take took taken, teach taught, tell told,
think thought, throw threw thrown, understand understood, wake woke woken, wear wore worn, win won,
write wrote written, child children, foot feet, man men, mouse mice, person people, tooth teeth, woman women
"""

QUESTION_WORDS = frozenset(_QUESTION_WORDS.split())
STOP_WORDS = QUESTION_WORDS | frozenset(_STOP_WORDS.split())
_FAMILIES = {form: family for family in map(str.split, _IRREGULAR.split(",")) for form in family}


def beginnings(stem: str) -> list[str]:
    """Every regular form with this stem starts in one of these ways: "make" and "making", "happy"."""
    if stem.endswith("e"):
        return [stem, stem[:-1] + "i"]
    return [stem, stem[:-1] + "y"] if stem.endswith("i") else [stem]


def irregular_forms(word: str, stem: str) -> list[str]:
    """The plain form comes first."""
    return _FAMILIES.get(word) or _FAMILIES.get(stem, [])
