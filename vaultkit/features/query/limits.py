"""What one query may cost. A query is data, and may come from anyone who can write a note."""

import time

from vaultkit.errors import VaultError
from vaultkit.notes.values import Value

SECONDS = 3.0
SECONDS_PER_FILE = 0.0003
# Sizes are in cells: an item of a list, or eight characters of a text.
LARGEST_VALUE = 1_000_000
CELLS = 8_000_000
CELLS_PER_FILE = 200
CELLS_PER_ROW = 16
DEEPEST_VALUE = 64
CHARACTERS_PER_CELL = 8


def over_limit(cause: str) -> VaultError:
    return VaultError("limit", f"{cause}. Narrow the query with FROM or a filter, or make it simpler.")


class Budget:
    def __init__(self, files: int) -> None:
        self._seconds = SECONDS + SECONDS_PER_FILE * files
        self._deadline = time.monotonic() + self._seconds
        self.cells_left = CELLS + CELLS_PER_FILE * files

    def seconds_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise self.out_of_time()
        return left

    def out_of_time(self) -> VaultError:
        return over_limit(f"The query ran past its limit of {self._seconds:.0f} seconds")

    def spend(self, cells: int) -> None:
        self.cells_left -= cells
        if self.cells_left < 0:
            raise over_limit("The query makes more rows and values than fit its limit on memory")

    def require_room(self, characters: float) -> None:
        """Before a text of that length is made."""
        if characters > LARGEST_VALUE * CHARACTERS_PER_CELL:
            raise over_limit("The query makes a text of over 8 million characters")

    def charge(self, value: Value) -> Value:
        """Pays for a new value. Parts that it shares count each time, as whatever reads it meets them."""
        if isinstance(value, str | list | dict):
            self.spend(_cells(value, LARGEST_VALUE, 0))
            self.seconds_left()
        return value

    def charge_all(self, values: list[Value]) -> list[Value]:
        """For keys that are about to be made of them. One large value may stand in every row."""
        for value in values:
            if isinstance(value, list | dict) or (isinstance(value, str) and len(value) > 200):
                self.charge(value)
        return values


def _cells(value: Value, room: int, depth: int) -> int:
    if isinstance(value, str):
        size = 1 + len(value) // CHARACTERS_PER_CELL
    elif depth > DEEPEST_VALUE:
        raise over_limit(f"The query nests lists or objects over {DEEPEST_VALUE} deep")
    else:
        size = 1 + len(value)
        for each in value.values() if isinstance(value, dict) else value:
            if isinstance(each, str | list | dict):
                size += _cells(each, room - size, depth + 1)
    if size > room:
        raise over_limit("The query makes a value that is too large")
    return size
