"""The JSON Lines file of MCP's reference memory server: a note for each entity, an edge for each relation."""

import time
from itertools import count
from pathlib import Path
from typing import Annotated, Any
from unicodedata import normalize

import msgspec
from msgspec import Meta, Struct

from vaultkit.editing.new_notes import new_id
from vaultkit.errors import VaultError
from vaultkit.features.transfer.bundle import Bundle, edge_type, file_name, malformed, text_of
from vaultkit.notes.names import fold
from vaultkit.notes.properties import compose
from vaultkit.notes.text import clean
from vaultkit.results import counted

Name = Annotated[str, Meta(min_length=1)]

_SPELLINGS = {fold(key): key for key in ("entityType", "relationType")}


class Entity(Struct, frozen=True, tag="entity", rename="camel"):
    name: Name
    entity_type: str = ""
    observations: list[str] = []


class Relation(Struct, frozen=True, tag="relation", rename="camel"):
    from_: Name = msgspec.field(name="from")
    to: Name
    relation_type: str


def read(source: Path) -> Bundle:
    records = _records(source)
    entities: dict[str, list[Entity]] = {}
    relations: dict[str, list[Relation]] = {}
    for record in records:
        if isinstance(record, Entity):
            entities.setdefault(record.name, []).append(record)
        else:
            relations.setdefault(record.from_, []).append(record)
    ends = (end for record in records if isinstance(record, Relation) for end in (record.from_, record.to))
    missing = [name for name in dict.fromkeys(ends) if name not in entities]
    stems = _stems([*entities, *missing])
    texts = {
        f"{stem}.md": _note(name, entities.get(name, []), relations.get(name, []), stems)
        for name, stem in stems.items()
    }
    notice = f"Relations name {counted(len(missing), 'thing')} with no entity; each gets an empty note."
    return Bundle(format="memory-server", texts=texts, notices=(notice,) if missing else ())


def _records(source: Path) -> list[Entity | Relation]:
    records, faults = [], []
    for number, line in enumerate(text_of(source.name, source.read_bytes()).split("\n"), 1):
        if not line.strip():
            continue
        try:
            written = msgspec.json.decode(line, type=dict[str, Any])
            fields = {_SPELLINGS.get(fold(key), fold(key)): value for key, value in written.items()}
            for key in ("type", "name", "from", "to"):
                if isinstance(value := fields.get(key), str):
                    # Names that look the same are the same.
                    tidy = " ".join(normalize("NFC", value).split())
                    fields[key] = fold(tidy) if key == "type" else tidy
            records.append(msgspec.convert(fields, Entity | Relation))
        except (msgspec.MsgspecError, RecursionError) as error:
            faults.append((source.name, number, f"not an entity or a relation as one line of JSON: {error}"))
    if faults:
        raise malformed(faults if records else faults[:1])
    if not records:
        raise VaultError("not_found", f"{source} is empty. Name the memory server's file.")
    return records


def _stems(names: list[str]) -> dict[str, str]:
    """The server tells "Ada" from "ada"; a vault does not."""
    stems, taken = {}, set()
    for name in names:
        stem = file_name(name)
        choices = (stem if number == 1 else f"{stem} ({number})" for number in count(1))
        stems[name] = next(choice for choice in choices if fold(choice) not in taken)
        taken.add(fold(stems[name]))
    return stems


def _note(name: str, entities: list[Entity], relations: list[Relation], stems: dict[str, str]) -> str:
    properties: dict[str, object] = {"id": new_id(time.time()), "type": "entity"}
    if kinds := list(dict.fromkeys(entity.entity_type for entity in entities if entity.entity_type)):
        properties["entity_type"] = kinds if len(kinds) > 1 else kinds[0]
    if stems[name] != name:
        properties["aliases"] = [name]
    edges: dict[str, dict[str, None]] = {}
    for relation in relations:
        kind = edge_type(relation.relation_type)
        links = edges.setdefault(f"has_{kind}" if kind in properties else kind, {})
        links[f"[[{stems[relation.to]}]]"] = None
    observations = dict.fromkeys(clean(each).strip() for entity in entities for each in entity.observations)
    body = "".join("- " + each.replace("\n", "\n  ") + "\n" for each in observations if each)
    return compose(properties | {kind: list(links) for kind, links in edges.items()}, body)
