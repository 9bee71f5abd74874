"""Stages the new turns of conversations, in one Transaction. A long conversation gets several notes."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from itertools import count

from msgspec import Struct, field

from vaultkit.config import Config
from vaultkit.core.transaction import Transaction
from vaultkit.editing.new_notes import ensure_hub
from vaultkit.editing.places import checked_folder, require_findable
from vaultkit.features.conversations.cleaning import cleaned
from vaultkit.features.conversations.note_text import Section, sections
from vaultkit.features.conversations.readers.values import moment
from vaultkit.features.conversations.taken import Taken, turn_key
from vaultkit.features.conversations.turns import Conversation, Turn
from vaultkit.index.read.conversations import CONVERSATION, note_id
from vaultkit.index.read.node import name_of
from vaultkit.index.read.where import with_id
from vaultkit.index.scope import initiative_name
from vaultkit.notes.names import legal_name, title_from
from vaultkit.notes.properties import compose, set_properties
from vaultkit.notes.resolution import name_key
from vaultkit.notes.secrets import masked
from vaultkit.notes.times import format_time

# In characters. A note past the first size ends before the next prompt, and none grows past the second.
_LONG_ENOUGH, _LONGEST_NOTE = 30_000, 50_000


class Tally(Struct):
    conversations: int = 0  # that gained turns
    turns: int = 0
    notes: int = 0  # new ones
    unchanged: int = 0
    forgotten: int = 0
    secrets: int = 0
    skipped: Counter[str] = field(default_factory=Counter)  # by reason


def folder_for(config: Config, initiative: str | None) -> str:
    home = [legal_name(initiative_name(initiative))] if initiative else []
    return "/".join((config.folders.memory, *home, "conversations"))


class Staging:
    def __init__(self, tx: Transaction, taken: Taken, tally: Tally) -> None:
        self._tx, self._taken, self._tally = tx, taken, tally
        self._staged: dict[str, str] = {}  # paths by note id
        self._homes: dict[str | None, tuple[str, list[str]]] = {}
        self.trailers: list[tuple[str, str]] = []
        self.size = 0  # of what was added, in characters
        taken.catch_up(tx.view)

    def add(self, conversation: Conversation, initiative: str | None) -> None:
        tally = self._tally
        if not any(turn.speaker != "Files changed" for turn in conversation.turns):
            tally.skipped["empty conversation"] += 1
            return
        if (paths := self._paths(conversation)) is None:
            tally.forgotten += 1
            return
        if not (new := self._new_turns(conversation, paths)):
            tally.unchanged += 1
            return
        conversation, secrets = cleaned(conversation)
        turns = [conversation.turns[place] for place in new.values()]
        self._write(conversation, turns, paths, initiative)
        self.trailers.append(self._taken.add(conversation.uuid, len(paths), list(new)))
        tally.conversations += 1
        tally.turns += sum(turn.speaker != "Files changed" for turn in turns)
        tally.secrets += sum(secrets[place] for place in new.values())

    def _paths(self, conversation: Conversation) -> list[str] | None:
        """The paths of its notes, wherever they have been moved. None if any of them was removed."""
        uuid, paths = conversation.uuid, list[str]()
        for part in count(1):
            id = note_id(uuid, part)
            found = [self._staged[id]] if id in self._staged else []
            found = found or [node.path for node in self._tx.view.files(with_id(id))]
            if not found:
                break
            paths.append(found[0])
        return paths if len(paths) >= self._taken.parts.get(uuid, 0) else None

    def _new_turns(self, conversation: Conversation, paths: list[str]) -> dict[str, int]:
        """The index of each turn that was never taken, by its key."""
        places: dict[str, int] = {}
        for place, turn in enumerate(conversation.turns):
            if (key := turn_key(conversation, turn)) not in self._taken.keys:
                places.setdefault(key, place)
        if paths and conversation.uuid not in self._taken.parts:
            # Its notes came without their history, as from an export of another vault.
            end = moment(self._tx.note(paths[-1]).properties.get("ended")) or float("inf")
            return {
                key: place for key, place in places.items() if int(conversation.turns[place].time or 0) > end
            }
        return places

    def _write(
        self, conversation: Conversation, turns: list[Turn], paths: list[str], initiative: str | None
    ) -> None:
        tx = self._tx
        size = len(tx.text(paths[-1])) - tx.note(paths[-1]).body_start + 1 if paths else 0
        parts = _in_parts(sections(turns, tx.view.zone), size)
        for number, part in enumerate(parts):
            if not part:
                continue
            body = "\n".join(section.markdown for section in part)
            self.size += len(body)
            times = [section.time for section in part if section.time]
            if number == 0 and paths:
                text = f"{tx.text(paths[-1]).rstrip()}\n\n{body}"
                tx.write(
                    paths[-1], set_properties(text, {"ended": self._time(max(times))}) if times else text
                )
            else:
                times = times or [conversation.started or tx.view.moment]
                paths.append(self._create(conversation, turns, paths, initiative, times, body))

    def _create(
        self,
        conversation: Conversation,
        turns: list[Turn],
        earlier: list[str],
        initiative: str | None,
        times: list[float],
        body: str,
    ) -> str:
        tx, part = self._tx, len(earlier) + 1
        if earlier:
            folder, name = earlier[0].rpartition("/")[0], f"{name_of(earlier[0])} (part {part})"
            initiatives = list(tx.note(earlier[0]).initiatives)
        else:
            home, initiatives = self._home(initiative)
            day = datetime.fromtimestamp(times[0], tx.view.zone)
            prompts = (turn.text for turn in turns if turn.speaker == "Person")
            title = title_from(conversation.title.strip() or next(prompts, turns[0].text))
            # Without its markup, a title can be a secret that it was not before.
            [name], _ = masked([legal_name(f"{day:%Y-%m-%d} {title}")])
            folder = f"{home}/{day:%Y-%m}"
        path = self._free_path(folder, name, str(conversation.uuid)[:6])
        require_findable(tx, path)
        id = note_id(conversation.uuid, part)
        properties = {
            "id": id,
            "type": CONVERSATION,
            # Plain names, since links would gather every conversation around its hub in Obsidian's graph.
            "initiatives": initiatives,
            "client": conversation.client,
            # A client's clock may be ahead, and a note that is not valid yet is not found.
            "valid_from": self._time(min(*times, tx.view.moment)),
            "ended": self._time(max(times)),
        }
        tx.write(path, compose({key: value for key, value in properties.items() if value}, body))
        if earlier:
            tx.derive(path, earlier[-1])
        self._staged[id] = path
        self._tally.notes += 1
        return path

    def _home(self, initiative: str | None) -> tuple[str, list[str]]:
        """The folder for an initiative's conversations, and the `initiatives` that they get."""
        if initiative not in self._homes:
            tx, names = self._tx, []
            if initiative:
                hub = ensure_hub(tx, initiative)
                names = [name_of(hub) if hub else initiative_name(initiative)]
            folder = folder_for(tx.view.config, names[0] if names else None)
            self._homes[initiative] = checked_folder(tx, folder), names
        return self._homes[initiative]

    def _free_path(self, folder: str, name: str, tag: str) -> str:
        """A tag, not a count, tells namesakes apart: an export can hold thousands of "New chat"."""
        for number in count():
            stem = name if not number else f"{name} ({tag})" if number == 1 else f"{name} ({tag} {number})"
            path = f"{folder}/{stem}.md".lstrip("/")
            if not self._tx.paths_named(name_key(path)) and self._tx.read(path) is None:
                break
        return path

    def _time(self, seconds: float) -> str:
        return format_time(int(seconds), self._tx.view.zone)


def _in_parts(every: Iterable[Section], size: int) -> list[list[Section]]:
    """The first part continues a body that has `size` characters, and may be empty.

    The cuts fall at the same turns however many imports it took, so two devices' parts can be merged.
    """
    parts: list[list[Section]] = [[]]
    for section in every:
        is_full = size + len(section.markdown) > _LONGEST_NOTE
        if is_full or (size > _LONG_ENOUGH and section.speaker == "Person"):
            parts.append([])
            size = 0
        parts[-1].append(section)
        size += len(section.markdown) + 1  # with the blank line after it
    return parts
