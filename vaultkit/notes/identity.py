"""Which property says that two files are one note. An `id` that is no UUID is the person's own."""

import re
from collections.abc import Mapping

from vaultkit.notes.names import edge_key

UUID_PATTERN = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
# Holds the UUID where the person has a use for `id`.
SPARE_ID = "vaultkit_id"
ID_PROPERTIES = (SPARE_ID, "id")


def is_uuid(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch(UUID_PATTERN, value.strip()) is not None


def is_identity(name: str, value: object) -> bool:
    return edge_key(name) in ID_PROPERTIES and is_uuid(value)


def id_property(properties: Mapping[str, object]) -> str:
    """Where a note with these properties has its UUID, or can be given one."""
    for name, value in properties.items():
        if edge_key(name) == SPARE_ID or (edge_key(name) == "id" and not is_uuid(value)):
            return SPARE_ID
    return "id"
