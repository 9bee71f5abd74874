"""The canon: what is so now, read from live systems. `__all__` lists its extension points."""

# Those imported under their own name are for other features only.
from vaultkit.canon.code.checkout import repository_of as repository_of
from vaultkit.canon.code.connecting import project_name as project_name
from vaultkit.canon.code.connecting import register_project as register_project
from vaultkit.canon.code.connecting import unregister_project as unregister_project
from vaultkit.canon.code.projects import project_root as project_root
from vaultkit.canon.extension import Drift, Reconciler, StateProvider
from vaultkit.canon.progress import Distance as Distance
from vaultkit.canon.progress import Progress as Progress
from vaultkit.canon.providers.document import JsonStateProvider
from vaultkit.canon.providers.freshness import FreshnessReconciler
from vaultkit.canon.providers.git import GitReconciler, GitStateProvider
from vaultkit.canon.providers.sqlite import SqliteStateProvider
from vaultkit.canon.settings import read_settings as read_settings

__all__ = [
    "Drift",
    "FreshnessReconciler",
    "GitReconciler",
    "GitStateProvider",
    "JsonStateProvider",
    "Reconciler",
    "SqliteStateProvider",
    "StateProvider",
]
