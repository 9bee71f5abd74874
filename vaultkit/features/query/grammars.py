"""The two grammars. They name their rules alike, so that one evaluator serves both."""

from functools import cache
from typing import TYPE_CHECKING

from vaultkit.errors import VaultError

if TYPE_CHECKING:
    from lark import Lark, Token, Tree, UnexpectedInput

LONGEST_QUERY = 20_000

_SHARED = r"""
?comparison: sum | comparison COMPARISON sum -> compare
?sum: product | sum (PLUS | MINUS) product -> calculate
?product: unary | product TIMES unary -> calculate
?unary: postfix | "!" unary -> negation | MINUS unary -> negative
arguments: (expression ("," expression)* ","?)?
?literal: NUMBER -> number | STRING -> string | NAME -> name | "(" expression ")"
    | "[" arguments "]" -> list | "{" (pair ("," pair)* ","?)? "}" -> object
pair: (NAME | STRING) ":" expression
PLUS: "+"
MINUS: "-"
TIMES: /[*\/%]/
NUMBER.1: /[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?/
%ignore /\s+/
"""

BASES = (
    _SHARED
    + r"""
?expression: conjunction | expression _OR conjunction -> either
?conjunction: comparison | conjunction _AND comparison -> both
?postfix: literal | PATTERN -> pattern
    | NAME "(" arguments ")" -> call
    | postfix "." NAME -> member
    | postfix "." NAME "(" arguments ")" -> method
    | postfix "[" expression "]" -> index
_OR: "||"
_AND: "&&"
COMPARISON: /[=!]==?|[<>]=?/
NAME: /(?![0-9])(?:[\w$]|[^\x00-\x7f\s])+/
STRING: /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/s
PATTERN: /\/(?:[^\/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+\/[a-z]*/
"""
)

# In Dataview, AND and OR bind alike, from left to right.
DATAVIEW = (
    _SHARED
    + r"""
query: header clause*
header: TABLE [WITHOUT_ID] (named ("," named)*)? | (LIST | CALENDAR) [WITHOUT_ID] named? | TASK [WITHOUT_ID]
?clause: _FROM sources -> source | _WHERE expression -> where | _SORT order ("," order)* -> sort
    | _GROUP_BY named -> group | _FLATTEN named -> flatten | _LIMIT expression -> limit
named: expression [_AS (NAME | STRING)]
order: expression [DIRECTION]
?sources: place | sources _AND place -> both | sources _OR place -> either
?place: TAG -> tag | STRING -> folder | LINK -> incoming | _OUTGOING LINK ")" -> outgoing
    | ("!" | "-") place -> negation | "(" sources ")"

?expression: condition | PARAMETERS expression -> function
?condition: comparison | condition _AND comparison -> both | condition _OR comparison -> either
?postfix: literal | LINK -> link | DATE -> date | DURATION -> duration
    | NAME "(" arguments ")" -> call
    | "(" expression ")" "(" arguments ")" -> apply
    | postfix "." NAME -> member
    | postfix "[" expression "]" -> index
TABLE: /table\b/i
LIST: /list\b/i
TASK: /task\b/i
CALENDAR: /calendar\b/i
WITHOUT_ID.2: /without\s+id\b/i
_FROM.2: /from(?![\w-])/i
_WHERE.2: /where(?![\w-])/i
_SORT.2: /sort(?![\w(-])/i
_GROUP_BY.2: /group\s+by\b/i
_FLATTEN.2: /flatten(?![\w-])/i
_LIMIT.2: /limit(?![\w-])/i
_AS.2: /as\b/i
_AND.2: /and\b|&&?/i
_OR.2: /or\b|\|\|?/i
_OUTGOING: /outgoing\s*\(/i
DIRECTION.2: /(?:asc|desc)(?:ending)?\b/i
COMPARISON: /[!<>=]=|[<>=]/
PARAMETERS.3: /\([\w\s,-]*\)\s*=>/
DATE.3: /date\(\s*(?:\d{4}-\d\d[-\dT:.+Z]*|now|today|tomorrow|yesterday|[se]o[wmy])\s*\)/
    | /date\(\s*(?:start|end)-of-(?:week|month|year)\s*\)/
DURATION.3: /dur\(\s*-?[\d.]+\s*[a-zA-Z][\w\s,.]*\)/
LINK.3: /\[\[[^\[\]]*\]\]/
TAG: /#[^\s!-,.:-@\[-^`{-~]+/
NAME: /(?![0-9-])(?:[\w-]|[^\x00-\x7f\s])+/
STRING: /"(?:[^"\\]|\\.)*"/s
COMMENT.4: /\/\/[^\n]*/
%ignore COMMENT
"""
)

_OPERATOR, _VALUE = "an operator", "a value"
_EXPECTED = {
    **dict.fromkeys(("COMPARISON", "PLUS", "TIMES", "DOT"), _OPERATOR),
    **dict.fromkeys(("MINUS", "BANG", "LPAR", "LSQB", "LBRACE", "PATTERN", "PARAMETERS", "DATE", "DURATION")),
    "NUMBER": _VALUE, "NAME": "a name", "STRING": "text in quotes", "LINK": "a [[link]]", "TAG": "a #tag",
    "RPAR": '")"', "RSQB": '"]"', "RBRACE": '"}"', "COMMA": '","', "COLON": '":"', "$END": "the end",
    "DIRECTION": "ASC or DESC", "_OUTGOING": "outgoing([[link]])", "_AND": _OPERATOR, "_OR": _OPERATOR,
}  # fmt: skip


def parse(text: str, grammar: str, start: str) -> "Tree[Token]":
    from lark import UnexpectedInput

    if len(text) > LONGEST_QUERY:
        raise VaultError("limit", f"The query is longer than {LONGEST_QUERY:,} characters. Shorten it.")
    try:
        return _parser(grammar).parse(text, start)
    except UnexpectedInput as error:
        raise _unexpected(text, error) from error


def error_in_text(text: str, position: int, cause: str) -> VaultError:
    start = text.rfind("\n", 0, position) + 1
    line, column = text.count("\n", 0, position) + 1, position - start + 1
    before, after = text[start:position][-40:], text[position:].partition("\n")[0][:30]
    message = f"Line {line}, column {column}, at `{before}▸{after}`: {cause}"
    return VaultError("usage", message.encode(errors="replace").decode())


@cache
def _parser(grammar: str) -> "Lark":
    from lark import Lark

    starts = ["query", "expression"] if grammar == DATAVIEW else ["expression"]
    return Lark(grammar, parser="lalr", start=starts, propagate_positions=True)


def _unexpected(text: str, error: "UnexpectedInput") -> VaultError:
    is_end = getattr(getattr(error, "token", None), "type", "") == "$END"
    position = len(text.rstrip()) if is_end else error.pos_in_stream or 0
    accepted = error.interactive_parser.accepts()  # type: ignore[no-untyped-call]
    words = {_EXPECTED.get(name, name.strip("_").replace("_", " ")) for name in accepted}
    if _VALUE in words:
        words -= {"a name", "text in quotes", "a [[link]]"}
    *others, last = sorted(filter(None, words), key=lambda word: (word.isupper(), word))
    expected = f"{', '.join(others)} or {last}" if others else last
    return error_in_text(text, position, f"expected {expected}.")
