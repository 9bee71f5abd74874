"""The canon: what is so now, read from live systems. `__all__` lists its extension points."""

from vaultkit.canon.extension import Drift, Reconciler, StateProvider
from vaultkit.canon.providers.document import JsonStateProvider
from vaultkit.canon.settings import read_settings as read_settings  # for other features only

__all__ = ["Drift", "JsonStateProvider", "Reconciler", "StateProvider"]
