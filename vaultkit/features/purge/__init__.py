"""Taking a note or a text out of the files and the whole history."""

from vaultkit.features.purge.traces import unfinished_mark

__all__ = ["unfinished_mark"]
