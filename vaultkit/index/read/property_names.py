"""Which names of properties and inline fields the visible files have."""

from collections.abc import Iterable, Iterator

from vaultkit.index.read.reader import Reader
from vaultkit.index.read.where import Where, has_term
from vaultkit.notes.named_values import property_key

# The terms leave these out, since nearly every note has them.
_TAKEN_AS_KNOWN = ("type", "id")
_KINDS = "t.kind IN ('property', 'field')"


def holding(name: str) -> Where:
    """Files that may have a property, a nested property or an inline field of this name."""
    return has_term("property", property_key(name)) | has_term("field", property_key(name))


def unknown_property_notices(reader: Reader, names: Iterable[str]) -> Iterator[str]:
    """One for each name that no file has, so that "0 results" is not taken for an answer."""
    unknown = [name for name in dict.fromkeys(names) if not is_known_property(reader, name)]
    if not unknown or reader.is_before_history:  # Then the time is at fault, not the name.
        return
    from rapidfuzz import fuzz, process

    from vaultkit.notes.reserved_properties import RESERVED

    known = reader.remember("property names", lambda: _all_names(reader))
    for name in unknown[:5]:
        near = process.extract(property_key(name), known, scorer=fuzz.WRatio, limit=3, score_cutoff=70)
        nearest = ", ".join(f'"{each}"' for each, score, _ in near if score >= near[0][1] - 5)
        is_typo = nearest and name not in RESERVED
        hint = f"Did you mean {nearest}?" if is_typo else "properties lists those that exist."
        yield f'No note has the property "{name[:80]}". {hint}'


def is_known_property(reader: Reader, name: str) -> bool:
    if (key := property_key(name)) in _TAKEN_AS_KNOWN:
        return True
    visible = reader.visible
    sql = f"""SELECT 1 FROM terms t CROSS JOIN versions v USING (content)
        WHERE {_KINDS} AND t.value = ? AND {visible.sql} LIMIT 1"""
    return bool(reader.index.db.one(sql, key.encode(errors="replace").decode(), *visible.values))


def _all_names(reader: Reader) -> list[str]:
    names = reader.index.db.execute(f"SELECT DISTINCT value FROM terms t WHERE {_KINDS}").fetchall()
    return sorted({"type", *(property_key(name) for (name,) in names if is_known_property(reader, name))})
