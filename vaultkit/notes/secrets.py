"""The secret guard: well-known token formats, private keys and passwords in URLs."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from msgspec import Struct

from vaultkit.notes.text import Splice, splice


class Secret(Struct, frozen=True):
    """Never holds the secret itself, so that it can be shown and logged."""

    kind: str
    line: int


_B62 = "[A-Za-z0-9]"
_B64 = "[A-Za-z0-9+/]"
_URL64 = "[A-Za-z0-9_-]"
_HEX = "[a-f0-9]"

# Each pattern starts where a word does. Its group is the random part.
_TOKENS = (
    ("AWS access key", r"(?:AKIA|ASIA|ABIA|ACCA)([A-Z0-9]{16})\b"),
    ("AWS Bedrock key", rf"ABSK({_B64}{{100,}})"),
    ("GitHub token", rf"gh[pousr]_({_B62}{{36,}})"),
    ("GitHub token", r"github_pat_([A-Za-z0-9_]{60,})"),
    ("GitLab token", rf"gl(?:pat|dt|rt|ptt|cbt|oas|soat)-({_URL64}{{20,}})"),
    ("Anthropic key", rf"sk-ant-[a-z]{{3,8}}\d\d-({_URL64}{{32,}})"),
    ("OpenRouter key", rf"sk-or-v1-({_HEX}{{64}})"),
    ("OpenAI key", rf"sk-(?:proj|svcacct|admin|None)-({_URL64}{{32,}})"),
    ("API key", rf"sk-({_B62}{{32,}})"),
    ("Stripe key", rf"[sr]k_(?:live|test|prod)_({_B62}{{20,}})"),
    ("Stripe webhook secret", rf"whsec_({_B64}{{32,}})"),
    ("Slack token", r"(?:xox[abeprs]|xapp)-\d{1,15}-([A-Za-z0-9-]{20,})"),
    (
        "Slack webhook",
        rf"hooks\.slack\.com/(?:services|workflows|triggers)/[A-Z0-9/]{{10,60}}/({_B62}{{20,}})",
    ),
    ("Discord webhook", rf"discord(?:app)?\.com/api/webhooks/\d{{17,20}}/({_URL64}{{60,}})"),
    ("Discord bot token", rf"[MNO]{_URL64}{{23,27}}\.{_URL64}{{6}}\.({_URL64}{{27,38}})(?!{_URL64})"),
    ("Telegram bot token", rf"(?:bot)?\d{{8,10}}:(AA{_URL64}{{32,33}})"),
    ("Google API key", rf"AIza({_URL64}{{35}})"),
    ("Google OAuth secret", rf"GOCSPX-({_URL64}{{28}})"),
    ("Google OAuth token", rf"ya29\.((?:[a-z]\.)?{_URL64}{{40,}})"),
    ("Azure key", rf"(?:AccountKey|SharedAccessKey)=({_B64}{{42,}})"),
    ("Hugging Face token", rf"hf_({_B62}{{34,}})"),
    ("npm token", rf"npm_({_B62}{{36}})"),
    ("PyPI token", rf"pypi-AgE({_URL64}{{50,}})"),
    ("RubyGems key", rf"rubygems_({_HEX}{{48}})"),
    ("Docker token", rf"dckr_[po]at_({_URL64}{{27,}})"),
    ("SendGrid key", rf"SG\.({_URL64}{{20,24}}\.{_URL64}{{39,}})"),
    ("Twilio key", rf"SK({_HEX}{{32}})\b"),
    ("Mailchimp key", rf"({_HEX}{{32}})-us\d\d?\b"),
    ("Shopify token", rf"shp(?:at|ca|pa|ss)_({_HEX}{{32}})"),
    ("Square token", rf"sq0(?:atp|csp)-({_URL64}{{22,}})"),
    ("DigitalOcean token", rf"do[opr]_v1_({_HEX}{{64}})"),
    ("Databricks token", rf"dapi({_HEX}{{32}})"),
    ("Doppler token", rf"dp\.(?:pt|st|sa|ct)\.(?:[a-z0-9_-]{{2,35}}\.)?({_B62}{{40,}})"),
    ("HashiCorp Vault token", rf"hv[sbr]\.({_URL64}{{24,}})"),
    ("Terraform token", rf"{_B62}{{14}}\.atlasv1\.({_URL64}{{60,}})"),
    ("Grafana token", r"gl(?:sa|c)_([A-Za-z0-9+/_]{32,})"),
    ("Sentry token", rf"sntry[su]_({_B64}{{60,}})"),
    ("Linear key", rf"lin_api_({_B62}{{40}})"),
    ("Notion token", rf"(?:ntn|secret)_({_B62}{{43,}})"),
    ("Atlassian token", rf"ATATT3({_URL64}{{100,}})"),
    ("Airtable token", rf"pat{_B62}{{14}}\.({_HEX}{{64}})"),
    ("Figma token", rf"figd_({_URL64}{{38,}})"),
    ("Postman key", rf"PMAK-({_HEX}{{24}}-{_HEX}{{34}})"),
    ("Groq key", rf"gsk_({_B62}{{48,}})"),
    ("xAI key", rf"xai-({_B62}{{70,}})"),
    ("Perplexity key", rf"pplx-({_B62}{{48}})"),
    ("Replicate token", rf"r8_({_B62}{{37}})"),
    ("LangSmith key", rf"lsv2_(?:pt|sk)_({_HEX}{{32}})"),
    ("Supabase key", rf"(?:sbp|sb_secret)_({_URL64}{{31,}})"),
    ("Netlify token", rf"nfp_({_B62}{{36}})"),
    ("Tailscale key", r"tskey-[a-z]{3,10}-([A-Za-z0-9-]{24,})"),
    ("1Password token", rf"ops_eyJ({_B64}{{100,}})"),
    ("age private key", r"AGE-SECRET-KEY-1([A-Z0-9]{58})"),
    ("JSON web token", rf"eyJ{_URL64}{{10,500}}+\.eyJ{_URL64}{{10,5000}}+\.({_URL64}{{20,}})"),
)
_PRIVATE_KEY = (
    r"(?:PRIVATE KEY(?: BLOCK)?-----|Private-Lines: \d+)"
    rf"(?:[\s>\"',]|\\[rn]|[A-Z][A-Za-z-]{{2,20}}: [^\n\\]{{0,100}}+){{0,200}}+({_B64}{{40,}})"
)
# Up to its last line; or if that was left off, as far as there are lines of Base64.
_REST_OF_KEY = (
    r"(?s)[^-]{0,20000}+-----END[A-Z ]{0,40}-----"
    rf"|=*+(?:(?:[\s>\"',]|\\[rn]){{1,40}}+(?:{_B64}{{20,}}+=*+|{_B64}++=*+(?=\n|\\n|\Z)))*+"
)
_END_OF_KEY = r"-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# Read backwards from there: a last line, which may be short, and the full ones before it.
_LINES_OF_KEY = r"\s*+[A-Za-z0-9+/=]*+(?:\s++[A-Za-z0-9+/=]{40,}+)++"
_TELLING_LENGTH = 8  # A shorter password may also be an ordinary word.
_TELLING_START = 12  # of a secret that was cut short, as in a title
_URL_PASSWORD = r"://[^\s:/@?#\[\]]{0,100}+:([^\s/@]{3,200}+)@[\w\[]"
# A random value without a format of its own counts when a label calls it a secret.
_LABEL = (
    r"(?i)(?:secret[ _-]?(?:access[ _-]?)?key|api[ _-]?(?:key|token|secret)|client[ _-]?secret|password"
    r"|(?:access|auth|refresh)[ _-]?token)[\"'`*]{0,3} ?(?:[:=]| is)[ \"'`*]{0,5}\Z|authorization: bearer \Z"
)
_PLACEHOLDER = (
    r"(?i)example|sample|placeholder|redacted|your[_-]|changeme|dummy"
    r"|x{5}|0{8}|abcdefg|1234567|\*{3}|\.{3}|…"
)
_STAND_IN_PASSWORD = (
    r"(?i)[$<{\[(].*|%\w+%|%s|(?-i:[A-Z]+(?:_[A-Z]+)+)|x+|(?:my|your|the|db|app|some)?[_-]?"
    r"(?:pass(?:word|wd)?|pwd?|secret|token|(?:api)?[_-]?key|user(?:name)?|test|admin|root|guest|postgres|foo|bar)"
    r"|x-oauth-basic"
)

# Every token is a long run of these characters, and little else is. Marking them in a copy of the bytes
# lets one substring search skip the prose, many times faster than a pattern could.
_TOKEN_BYTES = frozenset(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+/.=:")
_MARKS = bytes(ord("x") if byte in _TOKEN_BYTES else ord(" ") for byte in range(256))
_LONG_RUN = b"x" * 20
_STRETCH = re.compile(r"[0-9A-Z][A-Za-z0-9+]{7}|_[a-z]{20}")


def find_secrets(text: str) -> list[Secret]:
    return [secret for secret, _ in _secrets(text)]


def masked(texts: Sequence[str]) -> tuple[list[str], list[int]]:
    """The texts with a mark in each secret's place, and how many each held.

    A secret that one of them gives away, as by a label, goes from the others too, even if only its start is
    there.
    """
    results, counts, marks = list(texts), [0] * len(texts), dict[str, str]()
    for number, text in enumerate(texts):
        # One secret can keep another in the same run of characters from being seen.
        while hits := secret_hits(text):
            splices: list[Splice] = []
            for position, kind, value in hits:
                start, end = secret_span(text, position, kind, value)
                if not splices or start >= splices[-1][1]:
                    splices.append((start, end, f"‹{kind} removed›"))
                if len(value) >= _TELLING_LENGTH:
                    marks[value] = f"‹{kind} removed›"
            text = splice(text, splices)
            counts[number] += len(splices)
        ends = [*_ends_of_keys(text)]
        results[number] = splice(text, ends)
        counts[number] += len(ends)
    for value, mark in marks.items():
        results = [text.replace(value, mark) for text in results]
    for value, mark in marks.items():
        if is_jumbled(value):
            begins = value[:_TELLING_START]
            results = [
                re.sub(f"{re.escape(begins)}{_URL64}*", mark, text) if begins in text else text
                for text in results
            ]
    return results, counts


def _ends_of_keys(text: str) -> Iterator[Splice]:
    """The rest of a private key whose start was in another text."""
    done = 0
    for end in re.finditer(_END_OF_KEY, text):
        before = text[max(end.start() - 20_000, done) : end.start()]
        if (lines := re.match(_LINES_OF_KEY, before[::-1])) and _random(lines[0], 10):
            yield end.start() - lines.end(), end.end(), "‹private key removed›"
        done = end.end()


def secret_span(text: str, position: int, kind: str, value: str) -> tuple[int, int]:
    if kind == "private key":
        start = text.rfind("-----BEGIN", max(position - 40, 0), position)
        key = re.compile(_PRIVATE_KEY).match(text, position)
        rest = re.compile(_REST_OF_KEY).match(text, key.end() if key else position)
        return position if start < 0 else start, rest.end() if rest else len(text)
    if kind == "password in a URL":
        start = text.index(f":{value}@", position) + 1
        return start, start + len(value)
    rest = re.compile(f"{_URL64}*+=*+").match(text, text.index(value, position) + len(value))
    return position, rest.end() if rest else len(text)


def new_secrets(before: str, after: str) -> list[Secret]:
    """The secrets that `after` adds. One that was there already is in the history either way."""
    found = _secrets(after)
    known = {value for _, value in _secrets(before)} if found else set()
    return [secret for secret, value in found if value not in known]


def _secrets(text: str) -> list[tuple[Secret, str]]:
    secrets = []
    line, counted = 1, 0
    for position, kind, value in secret_hits(text):
        line, counted = line + text.count("\n", counted, position), position
        secrets.append((Secret(kind, line), value))
    return secrets


def secret_hits(text: str) -> list[tuple[int, str, str]]:
    """The position, the kind and the random part of each secret, in order."""
    # One byte for each character, so that offsets agree; no secret has a character outside ASCII.
    data = text.encode("ascii", "replace")
    hits = [*_in_long_runs(text, data)]
    if b"PRIVATE KEY" in data or b"Private-Lines" in data:
        for found in re.finditer(_PRIVATE_KEY, text):
            # Keys of one kind can share their whole first line, so more of it must tell them apart.
            key = text[found.start(1) : found.start(1) + 1000].partition("-----")[0]
            if _random(found[1], 3):
                hits.append((found.start(), "private key", re.sub(r"\\[rn]|\W", "", key)[:300]))
    if b"@" in data:
        for found in re.finditer(_URL_PASSWORD, text):
            if not re.fullmatch(_STAND_IN_PASSWORD, found[1]) and not re.search(_PLACEHOLDER, found[1]):
                hits.append((found.start(), "password in a URL", found[1]))
    return sorted(hits)


def _in_long_runs(text: str, data: bytes) -> Iterator[tuple[int, str, str]]:
    marks = data.translate(_MARKS) + b" "
    end = 0
    while (start := marks.find(_LONG_RUN, end)) >= 0:
        end = marks.find(b" ", start)
        # Addresses and paths are long runs too, but they seldom have a long stretch that is not words.
        if not _STRETCH.search(text, start, end):
            continue
        known = False
        for found in _tokens().finditer(text, start, end):
            known = True
            if _random(value := found[found.lastindex or 0], 8):
                yield found.start(), _TOKENS[(found.lastindex or 1) - 1][0], value
        if not known:
            for found in re.finditer(r"[A-Za-z0-9+/_-]{20,}", text[start:end]):
                position, value = start + found.start(), found[0]
                if re.search(_LABEL, text[max(position - 40, 0) : position]) and is_jumbled(value):
                    yield position, "labelled secret", value


def _random(value: str, kinds_of_character: int) -> bool:
    sample = value[:64]
    return len(set(sample)) >= kinds_of_character and not re.search(_PLACEHOLDER, sample)


def is_jumbled(value: str) -> bool:
    """Whether digits and letters of either case alternate more than they do in words and names."""
    sample = value[:64]
    kinds = [(char.isdigit(), char.isupper()) for char in sample if char.isalnum()]
    return _random(sample, 10) and sum(one != other for one, other in pairwise(kinds)) > 0.3 * len(sample)


@cache
def _tokens() -> re.Pattern[str]:
    return re.compile(r"(?<![A-Za-z0-9])(?:" + "|".join(pattern for _, pattern in _TOKENS) + ")")
