"""Reading one note, and listing notes by property, time or tag."""

from vaultkit.features.recall.conditions import values_of
from vaultkit.features.recall.one_note import at

__all__ = ["at", "values_of"]
