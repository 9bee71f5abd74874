"""Commit messages: written so that no text can pass for a trailer, and read whoever wrote them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha256
from itertools import chain

import msgspec

from vaultkit.errors import VaultError

Pairs = tuple[tuple[str, str], ...]

RECORDED_AT = "Recorded-At"
RENAMED = "Renamed"
FOLLOWS = "Follows"
REVEALED = "Revealed"
AGENTS_ADDRESS = "agent@localhost"

MOST_TEXT_BYTES = 64 * 1024  # of a caller's text in a message, which every clone keeps for good

_KEY = r"[A-Za-z0-9][A-Za-z0-9-]*"
# git stops reading at a "---" or scissors line, and takes "Key:" for a trailer. One space disarms each.
_ARMED = rf"(?= *(?:---|\S+ -+ >8|{_KEY}[ \t]*:))"
_QUOTED = r'"(?:[^"\\]|\\.)*"'


class Message(msgspec.Struct, frozen=True):
    """`renamed` holds (old path, new path) pairs, `follows` (origin, path). `recorded_at` defaults to now."""

    subject: str
    why: str = ""
    trailers: Pairs = ()
    renamed: Pairs = ()
    recorded_at: float | None = None
    allow_empty: bool = False
    follows: Pairs = ()


class Commit(msgspec.Struct, frozen=True):
    """`time` is the Recorded-At trailer, else the author time. `written` is the committer time, if later."""

    id: str
    parents: tuple[str, ...]
    time: float
    author: str
    subject: str
    why: str
    trailers: Pairs
    written: float
    squashed: tuple[Pairs, ...] = ()  # the trailers of each earlier commit that a person folded into it
    has_agents_address: bool = False

    @property
    def mark(self) -> str:
        """A name that outlasts a rebase, an amend and a purge. It says nothing of the commit's text."""
        return sha256(f"{self.time:.6f} {self.trailer('Session') or self.author}".encode()).hexdigest()[:16]

    def trailer(self, key: str) -> str | None:
        return _last(self.trailers, key)

    def every_trailer(self, key: str) -> list[str]:
        """Oldest first, those of squashed commits included."""
        return [value for name, value in chain(*self.squashed, self.trailers) if name.lower() == key.lower()]


def require_short(what: str, text: str) -> None:
    if len(text) > MOST_TEXT_BYTES or len(text.encode(errors="replace")) > MOST_TEXT_BYTES:
        limit = f"{MOST_TEXT_BYTES >> 10} KB"
        raise VaultError(
            "limit", f"{what} is over the limit of {limit}. Shorten it; long text belongs in a note."
        )


def format_message(message: Message, moment: datetime) -> bytes:
    require_short("The commit's subject", message.subject)
    for key, value in message.trailers:
        if key in ("Actor", "Session", "Initiative"):
            require_short(f"The commit's {key.lower()}", value)
        if not re.fullmatch(_KEY, key) or key.lower() in (RECORDED_AT.lower(), RENAMED.lower()):
            raise VaultError("usage", f"{key!r} cannot be the name of a trailer.")
    subject = " ".join(message.subject.split()) or "(no subject)"
    try:
        trailers = [
            *(f"{key}: {_quote(value)}" for key, value in message.trailers),
            *(
                f"{key}: {_quote(old, '->')} -> {_quote(new, '->')}"
                for key, pairs in ((RENAMED, message.renamed), (FOLLOWS, message.follows))
                for old, new in pairs
            ),
            f"{RECORDED_AT}: {moment.isoformat(timespec='microseconds')}",
        ]
        paragraphs = [
            re.sub(r"^(?=---|\S+ -+ >8)", " ", subject),
            re.sub(f"(?m)^{_ARMED}", " ", message.why),
            "\n".join(trailers),
        ]
        data = "\n\n".join(filter(None, paragraphs)).encode() + b"\n"
    except UnicodeEncodeError as error:
        raise VaultError("usage", "The commit message is not valid Unicode text. Reword it.") from error
    if b"\0" in data:
        raise VaultError("usage", "git cannot keep a NUL character in a commit message. Remove it.")
    return data


def parse_commit(
    commit_id: str,
    parents: tuple[str, ...],
    text: str,
    author: str,
    authored: float,
    committed: float,
    address: str = "",
) -> Commit:
    title, _, rest = text.lstrip("\n").partition("\n\n")
    why, _, last = rest.rstrip().rpartition("\n\n")
    trailers = _parse_trailers(last)
    time = _parse_moment(_last(trailers, RECORDED_AT))
    why, squashed = _without_squashed(why if trailers else rest, is_ours=time is not None)
    if time is None:
        why, time = why.strip(), authored
    elif why:
        why = re.sub(f"(?m)^ {_ARMED}", "", why)
    subject, written, by_agent = " ".join(title.split()), max(time, committed), address == AGENTS_ADDRESS
    return Commit(commit_id, parents, time, author, subject, why, trailers, written, squashed, by_agent)


def _without_squashed(body: str, *, is_ours: bool) -> tuple[str, tuple[Pairs, ...]]:
    """The words, and the trailers of the commits whose messages a squash has put among them.

    No caller's text passes for those, since its lines of their shape are indented by one more space.
    """
    if f"{RECORDED_AT}: " not in body:
        return body, ()
    # `git merge --squash` indents the messages, and puts the newest first.
    if is_log := not is_ours and re.search(r"(?m)^commit [0-9a-f]{40,}\n", body):
        body = re.sub(r"(?m)^ {4}", "", body)
    paragraphs = [(each, _parse_trailers(each.strip("\n"))) for each in body.split("\n\n")]
    squashed = tuple(trailers for _, trailers in paragraphs if _last(trailers, RECORDED_AT))
    words = "\n\n".join(text for text, trailers in paragraphs if not _last(trailers, RECORDED_AT))
    return words, squashed[::-1] if is_log else squashed


def stated_renames(commit: Commit) -> list[tuple[str, str]]:
    """The (old path, new path) pairs of the Renamed trailers."""
    return _pairs(commit.every_trailer(RENAMED))


def stated_access(commit: Commit) -> list[tuple[str, str | None]]:
    """(path, origin) for each Follows trailer, and (path, None) for each Revealed."""
    revealed = [(path, None) for key, path in commit.trailers if key.lower() == REVEALED.lower()]
    follows = _pairs(commit.every_trailer(FOLLOWS))
    if commit.squashed:
        # The commit shows nothing of a path that a file had only between two of its writes.
        origins: dict[str, list[str]] = {}
        for trailers in (*commit.squashed, commit.trailers):
            for old, new in _pairs(value for key, value in trailers if key in (RENAMED, FOLLOWS)):
                origins[new] = [*dict.fromkeys((*origins.get(new, ()), *origins.get(old, ()), old))]
        follows = [(origin, path) for path, earlier in origins.items() for origin in earlier]
    return [*((path, origin) for origin, path in follows), *revealed]


def _pairs(values: Iterable[str]) -> list[tuple[str, str]]:
    matches = (re.fullmatch(rf"({_QUOTED}|.+?) -> (.+)", value) for value in values)
    return [(_unquote(match[1]), _unquote(match[2])) for match in matches if match]


def _parse_trailers(paragraph: str) -> Pairs:
    lines = re.sub(r"\n[ \t]+", " ", paragraph.lstrip("\n")).split("\n")
    # `git cherry-pick -x` adds its remark to the trailers' paragraph.
    lines = [line for line in lines if not line.startswith("(cherry picked from")]
    matches = [re.fullmatch(rf"({_KEY}):(?:[ \t](.*))?", line) for line in lines]
    if not all(matches):
        return ()
    return tuple((match[1], _unquote((match[2] or "").strip())) for match in matches if match)


def _parse_moment(text: str | None) -> float | None:
    if text:
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(text)
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    return None


def _last(trailers: Pairs, key: str) -> str | None:
    key = key.lower()
    return next((value for name, value in reversed(trailers) if name.lower() == key), None)


def _quote(text: str, reserved: str = "\n") -> str:
    plain = text and text.isprintable() and text == text.strip() and text[0] != '"' and reserved not in text
    return text if plain else msgspec.json.encode(text).decode()


def _unquote(text: str) -> str:
    if text.startswith('"'):
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(text, type=str)
    return text
